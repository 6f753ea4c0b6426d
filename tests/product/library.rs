//! The crate as a Rust program uses it. Its documentation has more examples, which run too.

use std::num::NonZeroUsize;

use treeline::{Error, Layer, OffsetUnit, Pipeline};

use crate::support::{fixture, output};

#[test]
fn it_gives_what_the_command_line_gives() {
    let text = "Zoë didn't sell the café. It's hers.";
    let builder = Pipeline::builder().offsets(OffsetUnit::Codepoint).confidence(true).k(2);
    let document = builder.threads(NonZeroUsize::MIN).build().unwrap().analyze(text).unwrap();
    assert_eq!(document.to_json(), output(&["parse", "--confidence", "-k", "2"], text));
    assert_eq!(document.sentences[0].alternatives().unwrap().dependency.as_ref().unwrap().len(), 2);

    let pipeline = Pipeline::builder().model("en").layers([Layer::NOUN_CHUNKS]).build().unwrap();
    let documents = pipeline.analyze_all(["", text]).unwrap();
    let chunk = &documents[1].sentences[0].noun_chunks()[1];
    assert_eq!((documents[0].sentences.len(), &text[chunk.start..chunk.end]), (0, "the café"));
}

#[test]
fn its_errors_are_typed() {
    assert!(matches!(Pipeline::embedded("xx"), Err(Error::UnknownModel { .. })));
    assert!(matches!(Pipeline::from_file(fixture("tiny.ptb")), Err(Error::Load(_))));
    let scorer = Pipeline::builder().model("en-lm").layers([Layer::Dependency]);
    assert!(matches!(scorer.build(), Err(Error::MissingLayer { layer: Layer::Dependency, .. })));
    let greek = "Το πλοίο έφυγε από το λιμάνι νωρίς το πρωί και έφτασε στο νησί το απόγευμα.";
    let refused = Pipeline::builder().build().unwrap().analyze(greek);
    assert!(matches!(refused, Err(Error::Refused(error)) if error.code == "unsupported_language"));
}
