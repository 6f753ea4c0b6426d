//! Sentences sampled from a grammar, as JSON.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::EngineError;
use crate::doc::SentenceError;
use crate::format::{brackets, push_json, whole_number};
use crate::grammar::{Grammar, Sample, Sampling, SamplingError};
use crate::stage::Cost;

#[derive(Default, Deserialize, clap::Args, ToSchema)]
#[serde(default)]
pub struct GenerateOptions {
    /// How many sentences; by default 1.
    #[arg(long, short)]
    #[serde(deserialize_with = "whole_number")]
    n: Option<usize>,
    /// The same seed gives the same sentences. By default one is chosen, and the JSON names it.
    #[arg(long)]
    #[serde(deserialize_with = "whole_number")]
    seed: Option<usize>,
    /// A longer sentence is drawn again; by default 100. `n` times this may be at most 1,000,000.
    #[arg(long, value_name = "N")]
    #[serde(deserialize_with = "whole_number")]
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
pub struct GeneratedSentence {
    pub text: String,
    tokens: Vec<String>,
    pub brackets: String,
    /// Of the tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    log_prob: Option<f64>,
}

pub struct Generation {
    grammar: Arc<Grammar>,
    sampling: Sampling,
}

fn invalid(error: SamplingError) -> EngineError {
    EngineError::Refused(SentenceError { code: "invalid_input", detail: error.to_string() })
}

impl Generation {
    pub fn new(grammar: Arc<Grammar>, GenerateOptions { n, seed, max_words }: GenerateOptions) -> Self {
        // A chosen seed is small enough for JavaScript to send back.
        let seed = seed.map_or_else(|| RandomState::new().hash_one(()) >> 32, |seed| seed as u64);
        Self {
            grammar,
            sampling: Sampling { sentences: n.unwrap_or(1), max_words: max_words.unwrap_or(100), seed },
        }
    }

    pub fn plan(&self) -> Result<Cost, EngineError> {
        self.grammar.plan_sampling(self.sampling).map_err(invalid)
    }

    pub fn for_each(&self, mut visit: impl FnMut(GeneratedSentence)) -> Result<(), EngineError> {
        let write = |Sample { words, tree, log_prob }| {
            let brackets = brackets::tree_to_string(&tree);
            visit(GeneratedSentence { text: words.join(" "), brackets, tokens: words, log_prob });
        };
        self.grammar.generate(self.sampling, write).map_err(invalid)
    }

    /// A [`Generated`], written a sentence at a time.
    pub fn to_json(&self) -> Result<Vec<u8>, EngineError> {
        let mut json = Vec::new();
        let documents = vec![GeneratedDocument { sentences: Vec::new() }];
        push_json(&mut json, &Generated { seed: self.sampling.seed, documents });
        let end = json.split_off(json.len() - "]}]}".len());
        self.for_each(|sentence| {
            json.extend((!json.ends_with(b"[")).then_some(b','));
            push_json(&mut json, &sentence);
        })?;
        json.extend(end);
        Ok(json)
    }
}
