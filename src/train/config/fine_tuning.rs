//! The recipe for fine-tuning a model on some files.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{Config, Source};
use crate::format::{self, AnnotationFormat};

/// Low rates and few steps, so that the model stays near where it started.
const SETTINGS: &str = "[parser]
    features = 5000
    [parser.schedule]
    epochs = 20
    most_words = 600_000
    batch_words = 500
    learning_rate = 0.0004
    embedding_rate = 0.003
    pretrained_rate = 0.00005
    weight_decay = 0.0
    dropout = 0.1
    word_dropout = 0.2";

/// Enough of a file to tell its format.
const START_BYTES: u64 = 1 << 20;

impl Config {
    pub fn for_fine_tuning(model: PathBuf, train: &[PathBuf], dev: &[PathBuf]) -> Result<Self> {
        let sources = |files: &[PathBuf]| files.iter().map(|file| source(file)).collect::<Result<Vec<_>>>();
        let config = Self::parse_any_language(SETTINGS, sources(train)?)?;
        Ok(Self { from: Some(model), dev: sources(dev)?, ..config })
    }
}

fn source(file: &Path) -> Result<Source> {
    ensure!(file != "-", "fine-tuning reads its data from files, and not from standard input");
    ensure!(
        file.extension().is_none_or(|ending| ending != "toml"),
        "`--from` takes files of data, and no recipe"
    );
    let mut start = Vec::new();
    let read = format::open(file)?.take(START_BYTES).read_to_end(&mut start);
    read.with_context(|| format!("cannot read {}", file.display()))?;
    let mut source =
        Source { name: file.file_name().map(|name| name.display().to_string()), ..Source::default() };
    let line = AnnotationFormat::first_line(&start);
    let field = match AnnotationFormat::of(&start) {
        _ if format::is_json_lines(file) || line.starts_with("{\"") => &mut source.spans,
        AnnotationFormat::Conllu => &mut source.conllu,
        AnnotationFormat::Brackets => &mut source.trees,
        AnnotationFormat::Iob => &mut source.entities,
    };
    *field = Some(file.into());
    Ok(source)
}
