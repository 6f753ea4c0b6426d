//! The loaded models, what each can be asked, and the threads that do the work. The server and the
//! command line both go through here.

mod constraints;
mod grammars;
mod job;
mod layers;
mod models;
mod options;
mod oracle;
mod pipeline;
mod pool;
mod reading;
mod scoring;
mod stream;

pub use constraints::WrittenConstraint;
pub use grammars::{Matching, to_dependencies};
pub use job::{Job, MAX_SUMMED_WORDS, MAX_TRACED_WORDS, MAX_WORDS, checked_beam, checked_k, too_long};
pub use models::{Analyser, DEFAULT_MODEL, DEFAULT_SCORER, LoadError, Models};
pub use options::{Extra, Options, SentenceMode};
pub use oracle::{Coverage, Derivation, Oracle};
pub use pipeline::{Batch, Content, Prepared, Source};
pub use pool::{WorkerPool, all_threads};
pub use reading::{BlockReader, Input, TextKind, read_record};
pub use scoring::{
    Gold, ScoringError, bare, confidence_of_model, model_perplexity, pair_sources, parse_by_seed, predict,
    score_model, score_pairs,
};
pub use stream::analyze_stream;

use crate::doc::Layer;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("`{kind}`: there is no {kind} `{name}`; choose from {known}")]
    Unknown { kind: &'static str, name: String, known: String },
    #[error("the model `{model}` has no `{layer}` layer; choose a model that lists it")]
    MissingLayer { model: String, layer: Layer },
    #[error("`{field}`: {cause}")]
    Invalid { field: String, cause: String },
    #[error("the reply would be larger than {0} bytes; send less, or ask for less")]
    ReplyTooLarge(usize),
    /// A fault of ours, never of the caller's.
    #[error("the analysis failed unexpectedly")]
    Panicked,
}

impl EngineError {
    pub fn invalid(field: impl Into<String>, cause: impl Into<String>) -> Self {
        Self::Invalid { field: field.into(), cause: cause.into() }
    }
}
