//! The models, what each can be asked, and the threads that do the work. The library, the server and the command
//! line all go through here.
//!
//! A [`Job`] holds a caller's options, and gives each document a [`Pipeline`]. [`Prepared::new`] cuts the documents
//! into units, [`Prepared::segment`] finds their sentences and deals them into batches, and [`Batch::analyze`] runs
//! the stages on one batch.

mod batch;
mod constraints;
mod conversion;
mod error;
mod generation;
mod grammar_query;
mod group;
mod job;
mod layers;
mod model_file;
mod options;
mod oracle;
mod pipeline;
mod pool;
mod prepared;
mod reading;
mod records;
mod registry;
mod scoring;
mod segmented;
mod source;
mod stream;
mod text_options;

pub use batch::{Batch, analyze_batches};
pub use constraints::WrittenConstraint;
pub use conversion::{HeadRules, to_dependencies};
pub use error::{EngineError, LoadError};
pub use generation::{GenerateOptions, Generated, Generation};
pub use grammar_query::{GrammarAnswer, GrammarOptions, GrammarQuery};
pub use job::Job;
pub use options::{DefaultLayers, Options};
pub use oracle::{Coverage, Derivation, Oracle};
pub use pipeline::Pipeline;
pub use pool::{WorkerPool, all_threads};
pub use prepared::Prepared;
pub use reading::{BlockReader, Input, TextKind};
pub use records::RecordFields;
pub use registry::{DEFAULT_MODEL, DEFAULT_SCORER, Registry};
pub use scoring::{
    Gold, bare, confidence_of_model, model_perplexity, pair_sources, parse_by_seed, predict, score_agreement,
    score_model, score_pairs,
};
pub use source::{Content, Source, with_written_tree};
pub use stream::{analyze, analyze_stream};
pub use text_options::{SentenceMode, TextOptions};
