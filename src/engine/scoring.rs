//! Scores a model on gold data, through the path that serves it.

use std::sync::Arc;

use super::{Content, EngineError, Job, Lane, Options, Prepared, Source};
use crate::doc::{Layer, Sentence, Word};
use crate::eval::{Metrics, Mismatch, raw_text, score_brackets, score_conll};
use crate::model::Model;

#[derive(Clone, Copy)]
pub enum Gold<'a> {
    /// CoNLL-U, of which the model gets the raw text.
    Text(&'a [Sentence]),
    /// CoNLL-U, of which the model gets the sentences and words.
    Words(&'a [Sentence]),
    /// Phrase trees, of which the model gets the words, and the labels that do not count.
    Trees(&'a [Sentence], &'a [String]),
}

#[derive(Debug, thiserror::Error)]
pub enum ScoringError {
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
}

pub fn score_model(lane: &Lane, name: &str, model: &Arc<Model>, gold: Gold) -> Result<Metrics, ScoringError> {
    let bare = |sentence: &Sentence| Sentence {
        words: sentence.words.iter().map(|word| Word::new(word.form.clone())).collect(),
        multiword_tokens: sentence.multiword_tokens.clone(),
        ..Sentence::default()
    };
    let content = match gold {
        Gold::Text(sentences) => Content::Text(raw_text(sentences)),
        Gold::Words(sentences) | Gold::Trees(sentences, _) => {
            Content::Sentences(sentences.iter().map(bare).collect())
        }
    };
    let layers = match gold {
        Gold::Trees(..) => vec![Layer::Constituency],
        _ => model.layers().into_iter().filter(|&layer| layer != Layer::Constituency).collect(),
    };
    let job = Job::new(name, model, Options { layers: Some(layers), ..Options::default() })?;
    let analysis = Prepared::new(&job, vec![Source::whole(None, content)])?.analyze(lane, |parts| parts);
    let parts = futures::executor::block_on(analysis)?.into_iter().flatten();
    let system: Vec<Sentence> = parts.flat_map(|part| part.sentences).collect();
    Ok(match gold {
        Gold::Text(gold) | Gold::Words(gold) => score_conll(gold, &system)?,
        Gold::Trees(gold, ignored) => score_brackets(gold, &system, ignored)?,
    })
}
