//! Layers that rules derive from a dependency tree.
//!
//! A new layer is a file with a function over a [`tree::Tree`] and a [`rules::Rules`] constant, listed in [`STAGES`].

mod clauses;
mod enhanced;
mod lexicon;
mod noun_chunks;
mod relatives;
mod rules;
mod subjects;
#[cfg(test)]
mod tests;
mod tree;

pub use clauses::{Argument, Clause};

use crate::stage::Stage;

/// In the order in which they run. Each is given only where `layers` names it.
pub const STAGES: &[&dyn Stage] = &[&enhanced::RULES, &noun_chunks::RULES, &clauses::RULES];
