//! Writes parts of documents so that threads can each write some, and the results can simply be joined.

use std::sync::Arc;

use serde::Serialize;

use super::scores::ScoredSentence;
use super::{Format, FormatOptions, Table, brackets, conllu, is_separator, json};
use crate::doc::{OffsetUnit, Part, Sentence, SentenceError};

/// Writes one sentence's JSON.
pub type SentenceWriter = Arc<dyn Fn(&mut Vec<u8>, &Sentence, OffsetUnit) + Send + Sync>;

#[derive(Clone)]
pub enum Output {
    /// A list of documents, or with `lines` an [`json::Analysis`] on a line for each.
    Json {
        lines: bool,
        sentence: SentenceWriter,
    },
    Conllu {
        token_ranges: bool,
    },
    /// A line for each sentence, which is empty if the sentence has no tree.
    Brackets,
    Sentences,
    Table(Table),
}

impl Output {
    /// `None` for a format that is written from whole documents.
    pub fn new(
        FormatOptions { format, token_ranges }: FormatOptions,
        lines: bool,
        table: Table,
    ) -> Option<Self> {
        match format {
            Format::Json => Some(Self::analysis(lines)),
            Format::Conllu => Some(Self::Conllu { token_ranges }),
            Format::Brackets => Some(Self::Brackets),
            Format::Sentences => Some(Self::Sentences),
            Format::Tsv => Some(Self::Table(table)),
            Format::Svg | Format::Spacy => None,
        }
    }

    pub fn analysis(lines: bool) -> Self {
        Self::json(lines, |out, sentence, unit| push_json(out, &json::Sentence::new(sentence, unit)))
    }

    pub fn scores(lines: bool) -> Self {
        Self::json(lines, |out, sentence, unit| push_json(out, &ScoredSentence::new(sentence, unit)))
    }

    pub fn json(
        lines: bool,
        sentence: impl Fn(&mut Vec<u8>, &Sentence, OffsetUnit) + Send + Sync + 'static,
    ) -> Self {
        Self::Json { lines, sentence: Arc::new(sentence) }
    }

    /// What goes before the first part and after the last. `model` is the first document's.
    pub fn frame(&self, model: &str) -> [Vec<u8>; 2] {
        match self {
            Self::Json { lines: false, .. } => analysis_frame(model),
            Self::Table(table) => [table.header().into(), Vec::new()],
            _ => Default::default(),
        }
    }

    pub fn write(&self, parts: &[Part], unit: OffsetUnit) -> Written {
        let sentences = || parts.iter().flat_map(|part| (part.place.sentences + 1..).zip(&part.sentences));
        let words = sentences().map(|(_, sentence)| sentence.words.len()).sum();
        let mut text = String::new();
        match self {
            Self::Json { lines, sentence } => {
                let mut bytes = Vec::with_capacity(320 * words);
                parts.iter().for_each(|part| {
                    write_json(&mut bytes, part, *lines, |out, own| sentence(out, own, unit))
                });
                return Written { bytes, words, failures: Failure::among(parts).collect() };
            }
            Self::Conllu { token_ranges } => {
                text.reserve(72 * words);
                for (number, sentence) in sentences() {
                    conllu::write_with_ranges(&mut text, sentence, number, token_ranges.then_some(unit));
                }
            }
            Self::Brackets => {
                for (_, sentence) in sentences() {
                    if sentence.constituents.is_some() {
                        brackets::write(&mut text, sentence);
                    }
                    text.push('\n');
                }
            }
            Self::Sentences => sentences().for_each(|(_, sentence)| write_line(&mut text, sentence)),
            Self::Table(table) => parts.iter().for_each(|part| table.write(&mut text, part, unit)),
        }
        Written { bytes: text.into(), words, failures: Failure::among(parts).collect() }
    }
}

#[derive(Default)]
pub struct Written {
    pub bytes: Vec<u8>,
    pub words: usize,
    pub failures: Vec<Failure>,
}

/// A sentence or a whole document that has no analysis. Both numbers count from 1.
#[derive(Debug, thiserror::Error)]
#[error("document {document}{}: {}", sentence.map(|number| format!(", sentence {number}")).unwrap_or_default(), error.detail)]
pub struct Failure {
    pub document: usize,
    pub sentence: Option<usize>,
    pub error: SentenceError,
}

impl Failure {
    pub fn among(parts: &[Part]) -> impl Iterator<Item = Self> {
        parts.iter().flat_map(|Part { metadata, sentences, place, .. }| {
            let whole =
                metadata.error.iter().filter(|_| place.parts_in_document == 0).map(|error| (None, error));
            let numbered = (place.sentences_in_document + 1..).zip(sentences);
            let each =
                numbered.filter_map(|(number, sentence)| Some((Some(number), sentence.error.as_ref()?)));
            whole.chain(each).map(|(sentence, error)| Self {
                document: place.documents + 1,
                sentence,
                error: error.clone(),
            })
        })
    }
}

pub fn push_json(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(out, value).expect("plain data serialises");
}

/// The text before and after the items of a value's last field, which is an empty list.
pub fn json_frame(value: &impl Serialize) -> [Vec<u8>; 2] {
    let mut start = Vec::new();
    push_json(&mut start, value);
    let end = start.split_off(start.len() - "]}".len());
    [start, end]
}

fn analysis_frame(model: &str) -> [Vec<u8>; 2] {
    json_frame(&json::Analysis { model, documents: Vec::new() })
}

fn write_json(out: &mut Vec<u8>, part: &Part, own_line: bool, write: impl Fn(&mut Vec<u8>, &Sentence)) {
    if part.place.parts_in_document == 0 {
        match own_line {
            true => out.extend(&analysis_frame(&part.metadata.model)[0]),
            false => out.extend((part.place.documents > 0).then_some(b',')),
        }
        out.extend(&json_frame(&json::Document::without_sentences(&part.metadata))[0]);
    }
    for (index, sentence) in part.sentences.iter().enumerate() {
        out.extend((part.place.sentences_in_document + index > 0).then_some(b','));
        write(out, sentence);
    }
    if part.closes {
        out.extend(if own_line { &b"]}]}\n"[..] } else { b"]}" });
    }
}

/// Without its markup, and with one space for each run of white space.
fn write_line(out: &mut String, sentence: &Sentence) {
    let norm = sentence.norm(1, sentence.words.len());
    let runs = norm.as_deref().unwrap_or(&sentence.text).split(is_separator).filter(|run| !run.is_empty());
    runs.enumerate().for_each(|(index, run)| out.extend([if index > 0 { " " } else { "" }, run]));
    out.push('\n');
}
