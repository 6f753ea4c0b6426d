//! Each reader of annotations, and what is done with the sentences that it accepts.
#![no_main]

use treeline::internals::doc::{OffsetUnit, Sentence, TransitionSystem};
use treeline::internals::engine::{Oracle, to_dependencies};
use treeline::internals::eval::evaluate;
use treeline::internals::format::{AnnotationFormat, Lines, brackets, conllu, json, pairs, push_json, svg};

fn as_conllu(sentences: &[Sentence]) -> String {
    let mut text = String::new();
    (1..).zip(sentences).for_each(|(number, sentence)| conllu::write(&mut text, sentence, number));
    text
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let _ = pairs::read(file);
    for tree in brackets::trees(Lines::new(file)).flatten() {
        let written = brackets::tree_to_string(&tree);
        // At the very start of a file, a label that begins with NUL cannot be told from UTF-16.
        let line = format!("\n{written}");
        let again = brackets::trees(Lines::new(line.as_bytes()))
            .map(|tree| tree.expect("a written tree can be read"));
        assert_eq!(again.map(|tree| brackets::tree_to_string(&tree)).collect::<Vec<_>>(), [written]);
    }
    let _ = AnnotationFormat::of(file);
    for format in [AnnotationFormat::Conllu, AnnotationFormat::Brackets, AnnotationFormat::Iob] {
        let Ok(mut sentences) = format.read(file) else { continue };
        let _ = evaluate(format, &sentences, &sentences, &[]);
        if let [first, .., last] = &sentences[..] {
            let _ = evaluate(format, std::slice::from_ref(first), std::slice::from_ref(last), &[]);
        }
        if format == AnnotationFormat::Conllu {
            let again = conllu::read(as_conllu(&sentences).as_bytes()).expect("written CoNLL-U can be read");
            assert!(again.iter().map(Sentence::heads).eq(sentences.iter().map(Sentence::heads)));
        }
        svg::draw(sentences.iter());
        for sentence in &mut sentences {
            let _ = to_dependencies(sentence);
            push_json(&mut Vec::new(), &json::Sentence::new(sentence, OffsetUnit::Utf16));
            let _ = Oracle { system: TransitionSystem::Swap, pseudo_projective: false }.derive(sentence);
            let _ = Oracle { system: TransitionSystem::ArcHybrid, pseudo_projective: true }.derive(sentence);
        }
    }
});
