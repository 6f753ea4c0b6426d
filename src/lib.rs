//! Syntax from raw text, in twenty languages: sentences, words, lemmas, tags, entities, and dependency and
//! constituency trees.
//!
//! ```
//! let pipeline = treeline::Pipeline::embedded("en")?;
//! let document = pipeline.analyze("Rex barks.")?;
//!
//! let rex = &document.sentences[0].words[0];
//! assert_eq!((rex.form.as_str(), rex.upos.as_deref()), ("Rex", Some("PROPN")));
//! assert_eq!((rex.head, rex.deprel.as_deref()), (Some(2), Some("nsubj")));
//! # Ok::<(), treeline::Error>(())
//! ```
//!
//! [`Pipeline::builder`] chooses layers and other settings, or detects each text's language.
//!
//! | Cargo feature | Gives | Default |
//! |---|---|---|
//! | `english` | The models `en` and `en-lm`, embedded | Yes |
//! | `languages` | A model for each of nineteen more languages, embedded | Yes |
//! | `cli` | The `treeline` binary, with `server` | Yes |
//! | `server` | The HTTP service | Yes |
//! | `train` | Training, for the binary | No |
//!
//! With `default-features = false` and `features = ["english"]`, no HTTP stack is compiled.

// Each module imports only from those below it in `docs/architecture.md`.
#[cfg(feature = "cli")]
pub mod cli;
pub mod decode;
pub mod doc;
pub mod engine;
pub mod eval;
pub mod format;
pub mod grammar;
pub mod interrupt;
mod library;
pub mod markup;
pub mod model;
pub mod nn;
pub mod search;
#[cfg(feature = "server")]
pub mod server;
mod simd;
pub mod stage;
pub mod syntax;
#[cfg(feature = "train")]
pub mod train;

pub use doc::{
    Alternatives, Block, Constituent, DependencyParse, Document, EnhancedArc, Entity, Layer, Metadata,
    MultiwordToken, OffsetUnit, PhraseParse, Sentence, SentenceError, Text, Word, WordSpan,
};
pub use engine::{EngineError as Error, LoadError, SentenceMode};
pub use library::{Pipeline, PipelineBuilder};
pub use syntax::{Argument, Clause};

/// Property tests see the same cases in every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
