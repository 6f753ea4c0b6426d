//! `/v1/generate`

use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::format::brackets;
use crate::format::whole_number;
use crate::grammar::Sampling;
use crate::server::App;
use crate::server::problem::{Code, Problem};
use crate::server::reply::Reply;
use crate::server::work::{Plan, json_endpoint};

const MAX_TOTAL_WORDS: usize = 1_000_000;

/// Give exactly one of `grammar` and `rules`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"grammar": "telescope", "n": 3, "seed": 1}))]
pub struct GenerateRequest {
    /// A name from `/v1/models`.
    grammar: Option<String>,
    /// A grammar in NLTK's text form. Without probabilities, a symbol's rules are equally likely.
    rules: Option<String>,
    /// How many sentences; by default 1.
    #[serde(default, deserialize_with = "whole_number")]
    n: Option<usize>,
    /// The same seed gives the same sentences. By default one is chosen, and the reply names it.
    #[serde(default, deserialize_with = "whole_number")]
    seed: Option<usize>,
    /// A longer sentence is drawn again; by default 100. `n` times this may be at most 1,000,000.
    #[serde(default, deserialize_with = "whole_number")]
    max_words: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct Generated {
    seed: u64,
    documents: Vec<GeneratedDocument>,
}

#[derive(Serialize, ToSchema)]
struct GeneratedDocument {
    sentences: Vec<GeneratedSentence>,
}

#[derive(Serialize, ToSchema)]
struct GeneratedSentence {
    text: String,
    tokens: Vec<String>,
    brackets: String,
    /// Of the tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    log_prob: Option<f64>,
}

json_endpoint! {
    /// Sample sentences from a grammar
    generate, "/v1/generate", "grammars", GenerateRequest => Generated, plan
}

fn plan(app: &App, request: GenerateRequest) -> Result<Plan, Problem> {
    let grammar = super::chosen(app, request.grammar.as_deref(), request.rules.as_deref())?;
    // A chosen seed is small enough for JavaScript to send back.
    let seed = request.seed.map_or_else(|| RandomState::new().hash_one(()) >> 32, |seed| seed as u64);
    let sampling =
        Sampling { sentences: request.n.unwrap_or(1), max_words: request.max_words.unwrap_or(100), seed };
    let words = sampling.sentences.saturating_mul(sampling.max_words.max(10));
    if words.max(sampling.max_words) > MAX_TOTAL_WORDS {
        return Err(Code::InvalidInput
            .problem(format!("`n` times `max_words` is past {MAX_TOTAL_WORDS}; lower one of them")));
    }
    Ok(Plan::one_task(4 * words + sampling.patience() / 200, move || {
        let rarely = || {
            format!(
                "`max_words`: the grammar rarely or never ends a sentence within {} words",
                sampling.max_words
            )
        };
        let samples = grammar.sample(sampling).ok_or_else(|| Code::InvalidInput.problem(rarely()))?;
        let sentences = samples.into_iter().map(|sample| GeneratedSentence {
            text: sample.words.join(" "),
            brackets: brackets::tree_to_string(&sample.tree),
            tokens: sample.words,
            log_prob: sample.log_prob,
        });
        Ok(Reply::json(
            &Generated { seed, documents: vec![GeneratedDocument { sentences: sentences.collect() }] },
            0,
        ))
    }))
}
