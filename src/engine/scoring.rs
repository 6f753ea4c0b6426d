//! Scores a model on gold data, through the path that serves it.

use std::sync::Arc;

use super::{Analyser, Content, EngineError, Job, Lane, Options, Prepared, Source};
use crate::doc::{Layer, Sentence, Word};
use crate::eval::{Judgements, Mismatch, Report, judge, raw_text, score_brackets, score_conll};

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

/// The sentences with nothing but their words.
fn bare(sentences: &[Sentence]) -> Content {
    let bare = |sentence: &Sentence| Sentence {
        words: sentence.words.iter().map(|word| Word::new(word.form.clone())).collect(),
        multiword_tokens: sentence.multiword_tokens.clone(),
        ..Sentence::default()
    };
    Content::Sentences(sentences.iter().map(bare).collect())
}

fn predict(lane: &Lane, job: &Arc<Job>, content: Content) -> Result<Vec<Sentence>, EngineError> {
    let analysis = Prepared::new(job, vec![Source::whole(None, content)])?.analyze(lane, Ok);
    Ok(futures::executor::block_on(analysis)?.into_iter().flatten().flat_map(|part| part.sentences).collect())
}

pub fn score_model(lane: &Lane, analyser: &Analyser, gold: Gold) -> Result<Report, ScoringError> {
    let layers = match gold {
        Gold::Trees(..) => vec![Layer::Constituency],
        _ => analyser.column_layers(),
    };
    let job =
        Job::new(analyser.clone(), Options { layers: Some(layers), unbudgeted: true, ..Options::default() })?;
    Ok(match gold {
        Gold::Text(gold) => score_conll(gold, &predict(lane, &job, Content::Text(raw_text(gold)))?)?,
        Gold::Words(gold) => score_conll(gold, &predict(lane, &job, bare(gold))?)?,
        Gold::Trees(gold, ignored) => score_brackets(gold, &predict(lane, &job, bare(gold))?, ignored)?,
    })
}

/// The model's probabilities for its answers on the gold words, and whether each was right.
pub fn judge_model(
    lane: &Lane,
    analyser: &Analyser,
    gold: &[Sentence],
) -> Result<[Judgements; 4], EngineError> {
    let job = Job::new(analyser.clone(), Options { confidence: true, ..Options::default() })?;
    Ok(judge(gold, &predict(lane, &job, bare(gold))?))
}
