//! Each kind of input to `treeline parse`, in each markup.
#![no_main]

use std::sync::{Arc, LazyLock};

use treeline::internals::engine::{
    BlockReader, Content, Input, Job, Options, RecordFields, TextOptions, WorkerPool, predict,
};
use treeline::internals::format::{brackets, conllu};
use treeline::internals::markup::{Markup, Newlines};

const TERMS: &str =
    r#"[{"text": "a b", "label": "X", "one_token": true}, {"regex": "[0-9]+-?", "upos": "NUM"}]"#;

static JOBS: LazyLock<[(Newlines, Arc<Job>); 2]> = LazyLock::new(|| {
    [Newlines::Space, Newlines::Auto].map(|newlines| {
        let terms = serde_json::from_str(TERMS).unwrap();
        let text =
            TextOptions { newlines, terms, abbreviations: vec!["e.g".into()], ..TextOptions::default() };
        let options = Options { model: Some("en".into()), text, ..Options::default() };
        (newlines, Job::new(&treeline::internals::engine::Registry::embedded(), options).unwrap())
    })
});

fn printing(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| !character.is_whitespace())
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let plain = [Input::Text, Input::Tokens, Input::Conllu, Input::Jsonl].map(|input| (input, Markup::Plain));
    let kinds = plain.into_iter().chain([Markup::Markdown, Markup::Html].map(|markup| (Input::Text, markup)));
    let fields = RecordFields::default();
    for ((input, markup), (newlines, job)) in kinds.flat_map(|kind| JOBS.iter().map(move |job| (kind, job))) {
        let mut reader = BlockReader::new(file, input, job, &fields, None).or_markup(markup);
        for source in std::iter::from_fn(|| reader.next_block(drop).ok().flatten()).flatten() {
            let text = source.content.text();
            let is_given = matches!(source.content, Content::Sentences(_));
            let sentences =
                predict(&WorkerPool::inline(), job, source.content).expect("what was read can be analysed");
            let slices = sentences
                .iter()
                .flat_map(|sentence| sentence.tokens().map(|token| &sentence.text[token.span]));
            let keeps_all = !is_given && markup == Markup::Plain && *newlines == Newlines::Space;
            assert!(slices.flat_map(printing).eq(printing(&text)) || !keeps_all, "a character was lost");
            for sentence in &sentences {
                let mut written = String::new();
                conllu::write(&mut written, sentence, 1);
                let again = conllu::read(written.as_bytes()).expect("written CoNLL-U can be read");
                assert_eq!(again[0].heads(), sentence.heads());
                let tree = brackets::read(brackets::to_string(sentence).as_bytes())
                    .expect("a written tree can be read");
                assert_eq!(tree[0].words.len(), sentence.words.len());
            }
        }
    }
});
