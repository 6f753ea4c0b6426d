//! Raw text for training: plain, or as JSON lines.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::run::{Random, Run};
use crate::doc::Sentence;
use crate::engine::{
    Content, DEFAULT_MODEL, Job, Options, RecordFields, Registry, SentenceMode, TextKind, WorkerPool, predict,
};
use crate::format::{self, Lines, ReadError};
use crate::model::Model;
use crate::model::subwords::is_unspaced;

/// The paragraphs, or the lines that are sentences, in a fixed random order, until they have `words`. A larger sample starts with a smaller one.
pub fn sample(path: &Path, kind: TextKind, words: Option<usize>) -> Result<Vec<String>> {
    let json = format::is_json_lines(path);
    let mut paragraphs = format::read_file(path, |reader| read_paragraphs(Lines::new(reader), json, kind))?;
    ensure!(!paragraphs.is_empty(), "{} has no text", path.display());
    paragraphs.shuffle(&mut Random::seed_from_u64(0));
    let mut taken = 0;
    paragraphs.retain(|paragraph| {
        let wanted = words.is_none_or(|words| taken < words);
        taken += if wanted { count_words(paragraph) } else { 0 };
        wanted
    });
    Ok(paragraphs)
}

/// In a script without spaces, two characters count as a word.
fn count_words(paragraph: &str) -> usize {
    paragraph.split_whitespace().count() + paragraph.matches(is_unspaced).count() / 2
}

/// All the paragraphs of a recipe's raw text, whatever their `words`.
pub fn whole(run: &Run) -> Result<Vec<String>> {
    let mut paragraphs = Vec::new();
    for source in &run.config.train {
        if let Some(path) = &source.text {
            paragraphs.extend(sample(&run.data.join(path), source.input, None)?);
        }
    }
    Ok(paragraphs)
}

/// Finds sentences and words, where they are not given, by `model` or else the default one.
pub fn segmenting_job(model: Option<&Model>, kind: TextKind) -> Result<Arc<Job>> {
    let mut options = Options::with_layers([]);
    options.text.sentences = (kind != TextKind::Text).then_some(SentenceMode::Lines);
    Ok(match model {
        Some(model) => Job::for_model(model, options)?,
        None => Job::new(&Registry::embedded(), Options { model: Some(DEFAULT_MODEL.into()), ..options })?,
    })
}

pub fn segment(
    pool: &WorkerPool,
    model: Option<&Model>,
    kind: TextKind,
    paragraphs: &[String],
) -> Result<Vec<Sentence>> {
    let job = segmenting_job(model, kind)?;
    let mut found = Vec::new();
    for paragraphs in paragraphs.chunks(10_000) {
        let content = match kind {
            TextKind::Tokens => Content::Tokens(
                paragraphs.iter().map(|line| line.split_whitespace().map(Into::into).collect()).collect(),
            ),
            _ => Content::Text(paragraphs.join("\n\n")),
        };
        found.extend(predict(pool, &job, content)?);
    }
    Ok(found)
}

fn read_paragraphs(
    mut lines: Lines<format::Reader>,
    json: bool,
    kind: TextKind,
) -> Result<Vec<String>, ReadError> {
    let mut text = String::new();
    while lines.advance()? {
        if !json {
            text.push_str(lines.line());
        } else if !lines.record().is_empty() {
            let record = RecordFields::default().read(lines.record()).map_err(|cause| lines.error(cause))?;
            text.extend([&record.content.text(), "\n\n"]);
        }
    }
    let text = text.replace("\r\n", "\n");
    let lines: Vec<&str> = text.split(['\r', '\n']).map(str::trim).collect();
    let paragraphs = lines.chunk_by(|a, b| kind == TextKind::Text && !a.is_empty() && !b.is_empty());
    Ok(paragraphs.map(|lines| lines.join(" ")).filter(|paragraph| !paragraph.is_empty()).collect())
}
