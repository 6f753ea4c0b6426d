//! The loaded models, what each can be asked, and the threads that do the work. The server and the
//! command line both go through here.

mod job;
mod lane;
mod models;
mod pipeline;
mod reading;
mod scoring;
mod stream;

pub use job::{Job, Options, SentenceMode};
pub use lane::{Lane, all_threads};
pub use models::{DEFAULT_MODEL, LoadError, Models};
pub use pipeline::{Batch, Content, MAX_SENTENCE_WORDS, Prepared, Source};
pub use reading::{BlockReader, Input};
pub use scoring::{Gold, ScoringError, score_model};
pub use stream::analyze_stream;

use crate::doc::Layer;

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    #[error("`model`: there is no model `{name}`; choose from {known}")]
    UnknownModel { name: String, known: String },
    #[error("the model `{model}` has no `{layer}` layer; choose a model that lists it")]
    MissingLayer { model: String, layer: Layer },
    #[error("`{field}`: {cause}")]
    Invalid { field: String, cause: String },
    /// A fault of ours, never of the caller's.
    #[error("the analysis failed unexpectedly")]
    Panicked,
}

impl EngineError {
    pub fn invalid(field: impl Into<String>, cause: impl Into<String>) -> Self {
        Self::Invalid { field: field.into(), cause: cause.into() }
    }
}
