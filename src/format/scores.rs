//! The JSON form of the probabilities of sentences and trees.

use serde::Serialize;
use utoipa::ToSchema;

use super::json;
use crate::doc::{OffsetUnit, Sentence, Word, perplexity};

#[derive(Serialize, ToSchema)]
pub struct Scores<'a> {
    pub model: &'a str,
    pub documents: Vec<ScoredDocument<'a>>,
}

#[derive(Serialize, ToSchema)]
pub struct ScoredDocument<'a> {
    #[schema(nullable = false)]
    id: Option<&'a str>,
    #[schema(nullable = false)]
    language: Option<&'a str>,
    #[schema(nullable = false)]
    model: Option<&'a str>,
    sentences: Vec<ScoredSentence<'a>>,
}

#[derive(Serialize, ToSchema)]
pub struct ScoredSentence<'a> {
    text: &'a str,
    start: usize,
    end: usize,
    /// Of the sentence; or of a given tree, with its words under a grammar and given its words under a parser.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    log_prob: Option<f64>,
    /// Of a sentence, for each word that the model saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    perplexity: Option<f64>,
    /// Why the probability is zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    reason: Option<&'a str>,
    /// From a model that reads left to right.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    words: Option<Vec<ScoredWord<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<json::SentenceError<'a>>,
}

#[derive(Serialize, ToSchema)]
struct ScoredWord<'a> {
    id: usize,
    text: &'a str,
    start: usize,
    end: usize,
    /// Minus the log-probability of the word after those before it. They sum to minus the sentence's `log_prob`.
    surprisal: f32,
}

impl<'a> ScoredSentence<'a> {
    pub fn new(sentence: &'a Sentence, unit: OffsetUnit) -> Self {
        let offset = unit.converter(&sentence.text, sentence.start);
        let likelihood = sentence.likelihood();
        let of_tree = sentence.inference.as_ref().and_then(|inference| inference.tree_log_prob.as_ref());
        let answer = of_tree.or(likelihood.map(|likelihood| &likelihood.log_prob));
        let log_prob = answer.and_then(|answer| answer.as_ref().ok().copied());
        let word = |((id, word), &surprisal): ((usize, &'a Word), &f32)| ScoredWord {
            id,
            text: &word.form,
            start: offset(word.span.start),
            end: offset(word.span.end),
            surprisal,
        };
        let surprisals = likelihood.and_then(|likelihood| likelihood.surprisals.as_ref());
        Self {
            text: &sentence.text,
            start: sentence.start,
            end: offset(sentence.text.len()),
            log_prob,
            perplexity: log_prob
                .zip(likelihood)
                .map(|(log_prob, likelihood)| perplexity(log_prob, likelihood.words)),
            reason: answer.and_then(|answer| answer.as_ref().err()).map(String::as_str),
            words: surprisals
                .map(|surprisals| (1..).zip(&sentence.words).zip(surprisals).map(word).collect()),
            error: sentence.error.as_ref().map(Into::into),
        }
    }
}
