//! Syntax from raw text: words, tags, dependency and constituency trees.
//!
//! Each module imports only from those listed after it; `docs/architecture.md` says what each is for:
//! `cli`, `server`, `train`, `engine`, `eval`, `model`, `grammar`, `nn`, `decode`, `format`, `doc`, `simd`.

pub mod cli;
pub mod decode;
pub mod doc;
pub mod engine;
pub mod eval;
pub mod format;
pub mod grammar;
pub mod interrupt;
pub mod markup;
pub mod model;
pub mod nn;
pub mod search;
pub mod server;
mod simd;
pub mod stage;
pub mod syntax;
#[cfg(feature = "train")]
pub mod train;

/// Property tests see the same cases in every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
