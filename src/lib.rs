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

#![cfg_attr(not(feature = "internals"), deny(missing_docs))]
// Only a build with every part shows what nothing uses.
#![cfg_attr(not(all(feature = "cli", feature = "train")), allow(dead_code, unused_imports))]

// Each module imports only from those below it in `docs/architecture.md`.
#[cfg(feature = "cli")]
mod cli;
mod decode;
mod doc;
mod engine;
mod eval;
mod format;
mod grammar;
mod interrupt;
mod library;
mod markup;
mod model;
mod nn;
mod search;
#[cfg(feature = "server")]
mod server;
mod simd;
mod stage;
mod syntax;
#[cfg(feature = "train")]
mod train;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use doc::{
    Alternatives, Block, Constituent, DependencyParse, Document, EnhancedArc, Entity, Layer, Metadata,
    MultiwordToken, OffsetUnit, PhraseParse, Sentence, SentenceError, Text, TreeFault, Word, WordSpan,
    check_tree, is_projective,
};
pub use engine::{EngineError as Error, LoadError, SentenceMode};
pub use format::ReadError;
pub use library::{Pipeline, PipelineBuilder};
pub use syntax::{Argument, Clause};

/// For the benchmarks and the fuzz targets. Nothing here is stable.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! open {
        ($($module:ident),*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }
    open!(decode, doc, engine, eval, format, grammar, markup, model, nn, search, stage, syntax);
}

/// Property tests see the same cases in every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
