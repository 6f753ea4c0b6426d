//! Runs the built binary as its users do. One test program, since each takes long to link.

mod adapters;
mod command_line;
mod grammars;
mod hard_inputs;
mod inference;
mod limits;
mod operations;
mod requests;
mod support;
#[cfg(feature = "train")]
mod training;
