//! Runs the built binary as its users do. One test program, since each takes long to link.

mod adapters;
mod agreement;
mod architecture;
mod command_line;
#[cfg(feature = "train")]
mod distillation;
mod entities;
#[cfg(feature = "train")]
mod fine_tuning;
mod grammars;
mod hard_cases;
mod hard_inputs;
mod induction;
mod inference;
mod languages;
mod layers;
mod library;
mod limits;
mod markup;
mod memory;
mod operations;
mod outputs;
mod readers;
mod requests;
mod scoring;
mod search;
mod shipped;
mod support;
mod taggers;
mod terms;
#[cfg(feature = "train")]
mod training;
mod transitions;
