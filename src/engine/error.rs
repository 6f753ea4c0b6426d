//! What can go wrong with a job as a whole.

use std::path::PathBuf;
use std::sync::Arc;

use crate::doc::{Layer, SentenceError};

/// Why an analysis could not be done.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// No model has the name.
    #[error(
        "`model`: there is no model `{name}`; choose from {known}. `--models DIR` and `--grammars DIR` add the files \
         of a folder, and `treeline train` makes new ones"
    )]
    UnknownModel {
        /// The name that was given.
        name: String,
        /// Those that exist.
        known: String,
    },
    /// No grammar has the name.
    #[error("`grammar`: there is no grammar `{name}`; choose from {known}, or give `rules`")]
    UnknownGrammar {
        /// The name that was given.
        name: String,
        /// Those that exist.
        known: String,
    },
    /// No model is for the language.
    #[error(
        "there is no model for {language}; there are models for {known}. Train one from a treebank with \
         `treeline train`, or name a `language` or `model` to analyse the text all the same"
    )]
    UnsupportedLanguage {
        /// Its name or code.
        language: String,
        /// The codes of those that have one.
        known: String,
    },
    /// The model does not predict a layer that was asked for.
    #[error("the model `{model}` has no `{layer}` layer; choose a model that lists it")]
    MissingLayer {
        /// Its name.
        model: String,
        /// What it lacks.
        layer: Layer,
    },
    /// The work cannot be done as asked, as when a text is in a language with no model.
    #[error("{}", .0.detail)]
    Refused(SentenceError),
    /// An option or the input is at fault.
    #[error("`{field}`: {cause}")]
    Invalid {
        /// Which.
        field: String,
        /// How.
        cause: String,
    },
    /// A model's file cannot be read, or is damaged.
    #[error(transparent)]
    Load(#[from] LoadError),
    /// One step of the work needs more memory than all the work may have.
    #[error("a step of the work needs about {} MB and the limit is {} MB; divide the input, or ask for less", .0 >> 20, .1 >> 20)]
    OutOfMemory(usize, usize),
    /// The model is not in memory, and this thread must not wait for it.
    #[doc(hidden)]
    #[error("the model is not loaded yet")]
    NotLoaded,
    /// A fault of ours, never of the caller's.
    #[error("the analysis failed unexpectedly")]
    Panicked,
}

impl EngineError {
    pub(crate) fn invalid(field: impl Into<String>, cause: impl Into<String>) -> Self {
        Self::Invalid { field: field.into(), cause: cause.into() }
    }
}

/// A file or folder of models that cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot load {}: {cause}", path.display())]
pub struct LoadError {
    pub(crate) path: PathBuf,
    pub(crate) cause: Arc<dyn std::error::Error + Send + Sync>,
}

impl LoadError {
    pub(super) fn new(
        path: impl Into<PathBuf>,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self { path: path.into(), cause: cause.into().into() }
    }
}
