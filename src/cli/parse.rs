//! `treeline parse`

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result, bail, ensure};
use futures::SinkExt;
use futures::channel::mpsc::{Sender, channel};
use futures::executor::{block_on, block_on_stream};
use indicatif::{ProgressBar, ProgressStyle};

use super::print;
use crate::doc::{Column, Layer, OffsetUnit};
use crate::engine::{
    BlockReader, DEFAULT_MODEL, Input, Job, Options, SentenceMode, Source, WorkerPool, analyze_stream,
};
use crate::format::{self, FileError, Output, Writer};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files to read, unpacked if they end in .gz [default: standard input]
    files: Vec<PathBuf>,
    /// A model or a grammar
    #[arg(long, value_name = "NAME", default_value = DEFAULT_MODEL)]
    model: String,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    input: Input,
    #[arg(long, value_enum, ignore_case = true, default_value = "json")]
    format: Format,
    /// The layers to predict [default: all that the model has, but for CoNLL-U no constituency, and no entities
    /// where the input's MISC is kept]
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',')]
    layers: Option<Vec<Layer>>,
    /// How sentences are found [default: auto for text and jsonl, else lines]
    #[arg(long, value_enum, ignore_case = true)]
    sentences: Option<SentenceMode>,
    /// Words whose full stop does not by itself end a sentence
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    abbreviations: Vec<String>,
    /// The unit of offsets in JSON
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    offsets: OffsetUnit,
    /// Forbid crossing arcs
    #[arg(long)]
    projective: bool,
    /// Add probabilities to tags, heads, relations and phrases
    #[arg(long)]
    confidence: bool,
    /// Add this many alternative trees of each kind to JSON
    #[arg(long, short)]
    k: Option<usize>,
    /// A JSON list of tags, arcs and phrases to require or forbid
    #[arg(long, value_name = "JSON")]
    constraints: Option<String>,
    /// Which tree an induced grammar gives [default: minimum_risk]
    #[arg(long, value_enum, ignore_case = true)]
    decoder: Option<crate::model::Decoder>,
    /// Add each sentence's latent vector, from a compound grammar, to JSON
    #[arg(long)]
    latent: bool,
    /// How many parses a transition model follows at once; 1 is greedy [default: the model's own]
    #[arg(long, value_name = "N")]
    beam: Option<usize>,
    /// Add the actions of a transition model to JSON
    #[arg(long)]
    trace: bool,
    /// Columns of CoNLL-U input to leave alone
    #[arg(long, value_enum, ignore_case = true, value_name = "COLUMNS", value_delimiter = ',')]
    keep: Vec<Column>,
    #[command(flatten)]
    engine: super::Engine,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A line for each document, in the shape of the service's reply
    Json,
    Conllu,
    /// A tree on each line
    Brackets,
}

/// What is reported on standard error while the rest goes on.
#[derive(Clone)]
struct Report {
    bar: ProgressBar,
    faults: Arc<AtomicUsize>,
}

impl Report {
    fn new(files: &[PathBuf]) -> Result<Self> {
        let size = |path: &PathBuf| {
            path.metadata()
                .ok()
                .filter(|file| file.is_file() && !format::is_packed(path))
                .map(|file| file.len())
        };
        let (bar, template) = match files.iter().map(size).sum::<Option<u64>>() {
            _ if std::io::stdout().is_terminal() => (ProgressBar::hidden(), ""),
            Some(total) => {
                (ProgressBar::new(total), "{wide_bar} {bytes} of {total_bytes}, {msg}, {eta} left")
            }
            None => (ProgressBar::no_length(), "{spinner} {bytes} read, {msg}, {elapsed}"),
        };
        Ok(Self { bar: bar.with_style(ProgressStyle::with_template(template)?), faults: Arc::default() })
    }

    fn fault(&self, fault: impl std::fmt::Display) {
        self.faults.fetch_add(1, Relaxed);
        self.bar.suspend(|| eprintln!("treeline: {fault}"));
    }
}

pub fn run(arguments: Arguments) -> Result<()> {
    let mut files = arguments.files;
    let name = arguments.model;
    let input = arguments.input;
    let model = arguments.engine.folders.get(&name)?;
    let (output, layers) = match (arguments.format, arguments.layers) {
        (Format::Json, layers) => (Output::JsonLines, layers),
        (Format::Conllu, layers) => {
            (Output::Conllu, layers.or_else(|| Some(model.column_layers(input != Input::Conllu))))
        }
        (Format::Brackets, layers) => {
            (Output::Brackets, Some([layers.unwrap_or_default(), vec![Layer::Constituency]].concat()))
        }
    };
    let sentences = arguments.sentences.or((input == Input::Lines).then_some(SentenceMode::Lines));
    ensure!(
        !arguments.confidence || output != Output::Brackets,
        "`--format brackets` has no place for `--confidence`"
    );
    let constraints =
        serde_json::from_str(arguments.constraints.as_deref().unwrap_or("[]")).context("`--constraints`")?;
    let options = Options {
        layers,
        sentences,
        constraints,
        abbreviations: arguments.abbreviations,
        offsets: arguments.offsets,
        projective: arguments.projective,
        keep: arguments.keep,
        confidence: arguments.confidence,
        k: arguments.k,
        decoder: arguments.decoder,
        latent: arguments.latent,
        beam: arguments.beam,
        trace: arguments.trace,
        ..Options::default()
    };
    if let Some(flag) = options.needing_json().filter(|_| output != Output::JsonLines) {
        bail!("only `--format json` has a place for `--{flag}`");
    }
    let job = Job::new(model, options)?;
    let pool = WorkerPool::new("parse", arguments.engine.threads)?;
    let writer = Writer { output, model: name, offsets: job.offsets };
    if files.is_empty() {
        files.push("-".into());
    }

    let report = Report::new(&files)?;
    let (mut sender, blocks) = channel(0);
    let reader_job = job.clone();
    let reader_report = report.clone();
    // Not joined: after an error it may be waiting for input that never comes.
    std::thread::spawn(move || {
        if let Err(error) = read(&files, input, &reader_job, &reader_report, &mut sender) {
            let _ = block_on(sender.send(Err(error)));
        }
    });
    let mut words = 0;
    let outcome =
        block_on_stream(Box::pin(analyze_stream(&pool, &job, blocks, move |parts| writer.write(&parts))))
            .try_for_each(|written| {
                let written = written?;
                written.failures.iter().for_each(|failure| report.fault(failure));
                words += written.words;
                report.bar.set_message(format!("{words} words"));
                print(written.bytes)
            });
    report.bar.finish_and_clear();
    outcome?;
    job.finish()?;
    let faults = report.faults.load(Relaxed);
    ensure!(faults == 0, "{faults} of the records or sentences could not be analysed; all the others were");
    Ok(())
}

fn read(
    files: &[PathBuf],
    input: Input,
    job: &Job,
    report: &Report,
    blocks: &mut Sender<Result<Vec<Source>>>,
) -> Result<()> {
    for path in files {
        let id = (files.len() > 1).then(|| path.display().to_string());
        let mut reader = BlockReader::new(report.bar.wrap_read(format::open(path)?), input, job, id);
        let named = |cause| FileError::Read(path.clone(), cause);
        while let Some(block) = reader.next_block(|cause| report.fault(named(cause))).map_err(named)? {
            block_on(blocks.send(Ok(block)))?;
        }
    }
    Ok(())
}
