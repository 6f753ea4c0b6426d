//! Arguments, progress bars and exit codes.

mod agreement;
mod convert;
mod eval;
mod generate;
mod health;
mod import;
mod induce;
mod oracle;
mod parse;
mod score;
mod search;
mod serve;
mod stream;
mod train;
mod upgrade;

use std::io::{ErrorKind, Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use clap::Parser;

use crate::doc::Sentence;
use crate::engine::{LoadError, Registry};
use crate::format::{self, AnnotationFormat, FileError};
use crate::model::Model;

/// Words, tags, dependency trees and phrase trees from raw text.
#[derive(Parser)]
#[command(name = "treeline", version)]
enum Command {
    /// Run the HTTP service
    Serve(serve::Arguments),
    /// Analyse files or standard input
    Parse(Box<parse::Arguments>),
    /// Find Tregex or Semgrex patterns in text or in treebanks
    Search(Box<search::Arguments>),
    /// Say how probable sentences or trees are
    Score(score::Arguments),
    /// Sample sentences from a grammar
    Generate(generate::Arguments),
    /// Score a system's file, or a model, against a gold file
    Eval(eval::Arguments),
    /// Test a scorer on a treebank's subject-verb agreement
    Agreement(agreement::Arguments),
    /// Turn phrase trees into CoNLL-U by head rules, and say whether trees are projective
    Convert(convert::Arguments),
    /// Print the transitions that build each dependency tree of a file
    Oracle(oracle::Arguments),
    /// Train a model or a grammar
    Train(train::Arguments),
    /// Induce a grammar from raw text
    Induce(induce::Arguments),
    /// Turn a pretrained language model of the GPT-2 family into a model file
    Import(import::Arguments),
    /// Write a model or grammar file of an earlier version in the current one, which opens faster
    Upgrade(upgrade::Arguments),
    /// Exit with 0 if a running server is ready
    Health(crate::server::Address),
}

#[derive(clap::Args)]
struct Folders {
    /// A folder of .model files, each named after its file
    #[arg(long, env = "TREELINE_MODELS", value_name = "DIR")]
    models: Option<PathBuf>,
    /// A folder of .cfg, .pcfg and .grammar files, each named after its file
    #[arg(long, env = "TREELINE_GRAMMARS", value_name = "DIR")]
    grammars: Option<PathBuf>,
}

impl Folders {
    /// A `model` that is no model's name but a file's path is added, and replaced by its name.
    fn registry(&self, model: Option<&mut String>) -> Result<Registry, LoadError> {
        let mut models = Registry::new(self.models.as_deref(), self.grammars.as_deref())?;
        let is_path = |name: &str| Path::new(name).is_file() || name.contains(std::path::is_separator);
        if let Some(model) = model.filter(|name| !models.contains(name) && is_path(name)) {
            *model = models.add_file(Path::new(model));
        }
        Ok(models)
    }

    fn get(&self, name: &str) -> anyhow::Result<Arc<Model>> {
        let mut name = name.to_owned();
        Ok(self.registry(Some(&mut name))?.get(&name)?)
    }
}

#[derive(clap::Args)]
struct Engine {
    #[command(flatten)]
    folders: Folders,
    /// Threads for analysis
    #[arg(long, env = "TREELINE_THREADS", value_name = "N", default_value_t = crate::engine::all_threads())]
    threads: NonZeroUsize,
}

/// Runs the `treeline` command.
pub fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Serve(arguments) => serve::run(arguments),
        Command::Parse(arguments) => parse::run(*arguments),
        Command::Search(arguments) => search::run(*arguments),
        Command::Score(arguments) => score::run(arguments),
        Command::Generate(arguments) => generate::run(arguments),
        Command::Upgrade(arguments) => upgrade::run(arguments),
        Command::Eval(arguments) => eval::run(arguments),
        Command::Agreement(arguments) => agreement::run(arguments),
        Command::Convert(arguments) => convert::run(arguments),
        Command::Oracle(arguments) => oracle::run(arguments),
        Command::Train(arguments) => train::run(arguments),
        Command::Induce(arguments) => induce::run(arguments),
        Command::Import(arguments) => import::run(arguments),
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

#[cfg(not(feature = "train"))]
fn needs_training(verb: &str) -> anyhow::Error {
    anyhow::anyhow!("this build cannot {verb}; build treeline with the Cargo feature `train`")
}

fn save(path: &Path, file: &[u8]) -> anyhow::Result<()> {
    format::write_whole(path, file)?;
    eprintln!("wrote {}", path.display());
    Ok(())
}

fn read_bytes(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut file = Vec::new();
    format::open(path)?.read_to_end(&mut file).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(file)
}

fn annotated(
    path: &Path,
    file: &[u8],
    format: Option<AnnotationFormat>,
) -> anyhow::Result<(Vec<Sentence>, AnnotationFormat)> {
    let format = format.unwrap_or_else(|| AnnotationFormat::of(file));
    Ok((format.read(file).map_err(|cause| FileError::Read(path.into(), cause))?, format))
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
