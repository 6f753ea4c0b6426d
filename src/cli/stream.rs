//! What the commands that analyse files share: reading them in blocks, a progress bar, and faults that do not stop the rest.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result, ensure};
use futures::SinkExt;
use futures::channel::mpsc::{Sender, channel};
use futures::executor::{block_on, block_on_stream};
use indicatif::{ProgressBar, ProgressStyle};

use super::print;
use crate::doc::Part;
use crate::engine::{
    BlockReader, Input, Job, RecordFields, SentenceMode, Source, TextOptions, WorkerPool, analyze_stream,
};
use crate::format::{self, Failure, FileError, Output};
use crate::markup::Markup;

#[derive(clap::Args)]
pub struct Inputs {
    /// Files to read, unpacked if they end in .gz; or folders, whose files are read but for hidden ones
    /// [default: standard input]
    pub files: Vec<PathBuf>,
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    pub input: Input,
    #[command(flatten)]
    pub fields: RecordFields,
}

/// What is reported on standard error while the rest goes on.
#[derive(Clone)]
pub struct Report {
    pub bar: ProgressBar,
    faults: Arc<AtomicUsize>,
}

impl Report {
    pub fn new(files: &[PathBuf]) -> Result<Self> {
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

impl Inputs {
    /// Settles what depends on the kind of input.
    pub fn fit(&self, text: &mut TextOptions) -> Result<()> {
        text.sentences = text.sentences.or((self.input == Input::Lines).then_some(SentenceMode::Lines));
        ensure!(
            self.input == Input::Jsonl || self.fields == RecordFields::default(),
            "`--text-field` and `--keep-fields` go with `--input jsonl`"
        );
        Ok(())
    }

    /// Prints the job's output in order, as it comes.
    pub fn print(self, job: &Arc<Job>, threads: NonZeroUsize, output: Output) -> Result<()> {
        let [mut header, _] = output.frame("");
        let unit = job.offsets();
        let write = move |parts: Vec<Part>| output.write(&parts, unit).bytes;
        // A file that cannot be opened leaves no output at all.
        self.analyze(job, threads, write, |bytes| {
            print(std::mem::take(&mut header)).and_then(|()| print(bytes))
        })
    }

    /// `finish` gets each batch on the thread that parsed it, and `take` gets its results in order.
    pub fn analyze<T: Send + 'static>(
        self,
        job: &Arc<Job>,
        threads: NonZeroUsize,
        finish: impl Fn(Vec<Part>) -> T + Clone + Send + 'static,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let files = expand(&self.files)?;
        let named = files.len() > 1 || self.files.iter().any(|path| path.is_dir());
        let pool = WorkerPool::new("parse", threads)?;
        let report = Report::new(&files)?;
        let (mut sender, blocks) = channel(0);
        let reader_job = job.clone();
        let reader_report = report.clone();
        // Not joined: after an error it may be waiting for input that never comes.
        std::thread::spawn(move || {
            let read = |path: &PathBuf| self.read(path, named, &reader_job, &reader_report, &mut sender);
            if let Err(error) = files.iter().try_for_each(read) {
                let _ = block_on(sender.send(Err(error)));
            }
        });
        let finish = move |parts: Vec<Part>| {
            let words: usize =
                parts.iter().flat_map(|part| &part.sentences).map(|sentence| sentence.words.len()).sum();
            (words, Failure::among(&parts).collect::<Vec<_>>(), finish(parts))
        };
        let mut total = 0;
        let outcome =
            block_on_stream(Box::pin(analyze_stream(&pool, job, blocks, finish))).try_for_each(|batch| {
                let (words, failures, result) = batch?;
                failures.iter().for_each(|failure| report.fault(failure));
                total += words;
                report.bar.set_message(format!("{total} words"));
                take(result)
            });
        report.bar.finish_and_clear();
        outcome?;
        job.finish()?;
        let faults = report.faults.load(Relaxed);
        ensure!(
            faults == 0,
            "{faults} of the records or sentences could not be analysed; all the others were"
        );
        Ok(())
    }

    fn read(
        &self,
        path: &Path,
        named: bool,
        job: &Job,
        report: &Report,
        blocks: &mut Sender<Result<Vec<Source>>>,
    ) -> Result<()> {
        let id = named.then(|| path.display().to_string());
        let mut reader =
            BlockReader::new(report.bar.wrap_read(format::open(path)?), self.input, job, &self.fields, id)
                .or_markup(Markup::of_file(path));
        let in_file = |cause| FileError::Read(path.into(), cause);
        while let Some(block) = reader.next_block(|cause| report.fault(in_file(cause))).map_err(in_file)? {
            block_on(blocks.send(Ok(block)))?;
        }
        Ok(())
    }
}

/// Each folder gives its files, at any depth and in the order of their names. No paths mean standard input.
pub fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::from_iter(paths.is_empty().then(|| "-".into()));
    let output = same_file::Handle::stdout().ok();
    // Reading a file while appending to it would never end.
    let is_output =
        |path: &Path| path.is_file() && output.is_some() && same_file::Handle::from_path(path).ok() == output;
    for path in paths {
        if !path.is_dir() {
            ensure!(!is_output(path), "{} is also the output; write to another file", path.display());
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        let walk = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        }) {
            let entry = entry.with_context(|| format!("cannot read {}", path.display()))?;
            files
                .extend((entry.file_type().is_file() && !is_output(entry.path())).then(|| entry.into_path()));
        }
        ensure!(files.len() > before, "{} has no files", path.display());
    }
    Ok(files)
}
