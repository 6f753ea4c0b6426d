//! Arguments, progress bars and exit codes.

mod eval;
mod health;
mod parse;
mod serve;
mod train;

use std::io::{ErrorKind, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Words, tags, dependency trees and phrase trees from raw text.
#[derive(Parser)]
#[command(name = "treeline", version)]
enum Command {
    /// Run the HTTP service
    Serve(serve::Arguments),
    /// Analyse files or standard input
    Parse(parse::Arguments),
    /// Score a system's file, or a model, against a gold file
    Eval(eval::Arguments),
    /// Train a model on treebanks
    Train(train::Arguments),
    /// Exit with 0 if a running server is ready
    Health(crate::server::Address),
}

#[derive(clap::Args)]
struct Engine {
    /// A folder of .model files, each named after its file
    #[arg(long, env = "TREELINE_MODELS", value_name = "DIR")]
    models: Option<PathBuf>,
    #[arg(long, env = "TREELINE_THREADS", value_name = "N", default_value_t = crate::engine::all_threads())]
    threads: NonZeroUsize,
}

pub fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Serve(arguments) => serve::run(arguments),
        Command::Parse(arguments) => parse::run(arguments),
        Command::Eval(arguments) => eval::run(arguments),
        Command::Train(arguments) => train::run(arguments),
        Command::Health(address) => health::run(&address),
    };
    let reader_left = |error: &anyhow::Error| error.downcast_ref::<OutputClosed>().is_some();
    match result {
        Err(error) if !reader_left(&error) => {
            eprintln!("treeline: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// The reader has all it wants, as `head` does. That is no failure.
#[derive(Debug, thiserror::Error)]
#[error("the output was closed")]
struct OutputClosed;

fn print(bytes: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let mut out = std::io::stdout().lock();
    out.write_all(bytes.as_ref()).and_then(|()| out.flush()).map_err(|error| match error.kind() {
        ErrorKind::BrokenPipe => OutputClosed.into(),
        _ => anyhow::Error::new(error).context("cannot write the output"),
    })
}
