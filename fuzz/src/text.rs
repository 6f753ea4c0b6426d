//! Each kind of input to `treeline parse`, through a tiny model.
#![no_main]

use std::sync::{Arc, LazyLock};

use treeline::engine::{Analyser, BlockReader, Content, Input, Job, WorkerPool, Options, predict};
use treeline::format::{brackets, conllu};
use treeline::model::Model;
use treeline::nn::Tensors;

static JOB: LazyLock<Arc<Job>> = LazyLock::new(|| {
    let file = include_bytes!("../../tests/fixtures/version-1/neural.model");
    let (tensors, card) = Tensors::open_stored(&file.to_vec().into()).unwrap();
    let model = Arc::new(Model::from_tensors(&tensors, card, None).unwrap());
    let options = Options { abbreviations: vec!["e.g".into()], ..Options::default() };
    Job::new(Analyser { name: String::new(), model, grammar: None }, options).unwrap()
});

fn printing(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| !character.is_whitespace())
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for input in [Input::Text, Input::Tokens, Input::Conllu, Input::Jsonl] {
        let mut reader = BlockReader::new(file, input, &JOB, None);
        for source in std::iter::from_fn(|| reader.next_block(drop).ok().flatten()).flatten() {
            let text = source.content.text();
            let given = matches!(source.content, Content::Sentences(_));
            let sentences =
                predict(&WorkerPool::inline(), &JOB, source.content).expect("what was read can be analysed");
            let tokens = sentences.iter().flat_map(|sentence| sentence.tokens());
            assert!(
                given || tokens.flat_map(|token| printing(token.form)).eq(printing(&text)),
                "a character was lost"
            );
            for sentence in &sentences {
                let mut written = String::new();
                conllu::write(&mut written, sentence, 1);
                let again = conllu::read(written.as_bytes()).expect("written CoNLL-U can be read");
                assert_eq!(again[0].tree(), sentence.tree());
                let tree = brackets::read(brackets::to_string(sentence).as_bytes())
                    .expect("a written tree can be read");
                assert_eq!(tree[0].words.len(), sentence.words.len());
            }
        }
    }
});
