//! Runs the built binary as its users do. One test program, since each takes long to link.

mod adapters;
mod architecture;
mod command_line;
#[cfg(feature = "train")]
mod distillation;
mod entities;
mod grammars;
mod hard_inputs;
mod induction;
mod inference;
mod limits;
mod operations;
mod requests;
mod scoring;
mod shipped;
mod support;
mod taggers;
#[cfg(feature = "train")]
mod training;
mod transitions;
