//! Writes parts of documents so that threads can each write some, and the results can simply be joined.

use serde::Serialize;

use super::{brackets, conllu, json};
use crate::doc::{OffsetUnit, Part, Sentence, SentenceError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output {
    /// One [`json::Analysis`] of all the documents.
    Json,
    /// One [`json::Analysis`] on a line for each document.
    JsonLines,
    Conllu,
    /// A line for each sentence, which is empty if the sentence has no tree.
    Brackets,
}

#[derive(Clone)]
pub struct Writer {
    pub output: Output,
    pub model: String,
    pub offsets: OffsetUnit,
}

#[derive(Default)]
pub struct Written {
    pub bytes: Vec<u8>,
    pub words: usize,
    pub failures: Vec<Failure>,
}

/// A sentence that has no analysis. Both numbers count from 1.
#[derive(Debug, thiserror::Error)]
#[error("document {document}, sentence {sentence}: {}", error.detail)]
pub struct Failure {
    pub document: usize,
    pub sentence: usize,
    pub error: SentenceError,
}

impl Failure {
    pub fn among(parts: &[Part]) -> impl Iterator<Item = Self> {
        parts.iter().flat_map(|part| {
            (part.place.sentences_in_document + 1..).zip(&part.sentences).filter_map(|(sentence, parsed)| {
                Some(Self { document: part.place.documents + 1, sentence, error: parsed.error.clone()? })
            })
        })
    }
}

pub fn push_json(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(out, value).expect("plain data serialises");
}

impl Writer {
    /// What goes before the first part and after the last.
    pub fn frame(&self) -> [Vec<u8>; 2] {
        if self.output == Output::Json { self.json_frame() } else { Default::default() }
    }

    fn json_frame(&self) -> [Vec<u8>; 2] {
        json_frame(&json::Analysis { model: &self.model, documents: Vec::new() })
    }

    pub fn write(&self, parts: &[Part]) -> Written {
        let sentences = || parts.iter().flat_map(|part| (part.place.sentences + 1..).zip(&part.sentences));
        let words = sentences().map(|(_, sentence)| sentence.words.len()).sum();
        let mut text = String::new();
        let bytes = match self.output {
            Output::Json | Output::JsonLines => {
                let mut bytes = Vec::with_capacity(320 * words);
                parts.iter().for_each(|part| self.write_json(&mut bytes, part));
                bytes
            }
            Output::Conllu => {
                text.reserve(72 * words);
                sentences().for_each(|(number, sentence)| conllu::write(&mut text, sentence, number));
                text.into_bytes()
            }
            Output::Brackets => {
                for (_, sentence) in sentences() {
                    if sentence.constituents.is_some() {
                        brackets::write(&mut text, sentence);
                    }
                    text.push('\n');
                }
                text.into_bytes()
            }
        };
        Written { bytes, words, failures: Failure::among(parts).collect() }
    }

    fn write_json(&self, out: &mut Vec<u8>, part: &Part) {
        let own_frame = (self.output == Output::JsonLines).then(|| self.json_frame());
        write_json_part(out, part, own_frame, |out, _, sentence| {
            push_json(out, &json::Sentence::new(sentence, self.offsets))
        });
    }
}

/// The text before and after the items of a value's last field, which is an empty list.
pub fn json_frame(value: &impl Serialize) -> [Vec<u8>; 2] {
    let mut start = Vec::new();
    push_json(&mut start, value);
    let end = start.split_off(start.len() - "]}".len());
    [start, end]
}

/// Writes a part of a list of documents, or of a line that has `own_frame`. `write` gets each sentence with
/// its index in the whole input.
pub fn write_json_part(
    out: &mut Vec<u8>,
    part: &Part,
    own_frame: Option<[Vec<u8>; 2]>,
    write: impl Fn(&mut Vec<u8>, usize, &Sentence),
) {
    if part.place.parts_in_document == 0 {
        match &own_frame {
            Some([start, _]) => out.extend(start),
            None => out.extend((part.place.documents > 0).then_some(b',')),
        }
        out.extend(&json_frame(&json::Document { id: part.id.as_deref(), sentences: Vec::new() })[0]);
    }
    for (index, sentence) in part.sentences.iter().enumerate() {
        out.extend((part.place.sentences_in_document + index > 0).then_some(b','));
        write(out, part.place.sentences + index, sentence);
    }
    if part.closes {
        out.extend(b"]}");
        out.extend(own_frame.iter().flat_map(|[_, end]| end.iter().chain(b"\n")));
    }
}
