//! The loaders of model and grammar files. The checksum is skipped, or no change would get past it.
#![no_main]

use std::sync::{Arc, LazyLock};

use treeline::engine::{Analyser, Content, Job, Lane, Options, predict};
use treeline::grammar::Grammar;
use treeline::model::{Ability, Model};
use treeline::nn::Tensors;

static SPARE: LazyLock<Arc<Model>> = LazyLock::new(|| {
    let file = include_bytes!("../../tests/fixtures/version-2/neural.model");
    let (tensors, card) = Tensors::open_stored(&file.to_vec().into()).unwrap();
    Arc::new(Model::from_tensors(&tensors, card, None).unwrap())
});

fn load(file: &[u8]) -> Option<Analyser> {
    let (tensors, name) = (Tensors::parse_foreign(&file.to_vec().into()).ok()?, String::new());
    if let Ok(model) = Model::from_tensors(&tensors, Default::default(), Some(&SPARE.segmenter)) {
        return Some(Analyser { name, model: Arc::new(model), grammar: None });
    }
    let grammar = Grammar::from_tensors(&tensors, Default::default()).ok().filter(|grammar| grammar.check().is_ok())?;
    Some(Analyser { name, model: SPARE.clone(), grammar: Some(Arc::new(grammar)) })
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Some(analyser) = load(file) else { return };
    let can = |ability| analyser.abilities().contains(&ability);
    let options = Options {
        confidence: can(Ability::Confidence),
        k: can(Ability::K).then_some(2),
        likelihood: can(Ability::SentenceScores),
        trace: can(Ability::Trace),
        ..Options::default()
    };
    if let Ok(job) = Job::new(analyser, options) {
        predict(&Lane::inline(), &job, Content::Text("The cat didn't sleep. Go".into())).expect("no task panics");
    }
});
