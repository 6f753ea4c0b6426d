//! Entities given as character spans in JSON lines, as annotation tools export them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::doc::{Entity, OffsetUnit, Sentence, Text};
use crate::format::{self, Lines, ReadError, excerpt};

/// Other fields are passed over. The aliases are doccano's.
#[derive(Deserialize)]
struct Record {
    text: String,
    #[serde(alias = "entities", alias = "label", alias = "labels")]
    spans: Option<Vec<Span>>,
    /// Prodigy's verdict on the record.
    answer: Option<String>,
}

/// Also read from `[start, end, label]`. Offsets count code points.
#[derive(Deserialize)]
struct Span {
    #[serde(alias = "start_offset")]
    start: usize,
    #[serde(alias = "end_offset")]
    end: usize,
    label: Text,
}

pub struct Spans {
    pub sentences: Vec<Sentence>,
    /// A message for each span that fits no words. Its sentences teach nothing about entities.
    pub misfits: Vec<String>,
}

/// `segment` finds the sentences and words of a text.
pub fn read(path: &Path, segment: impl Fn(&str) -> Result<Vec<Sentence>>) -> Result<Spans> {
    let records = format::read_file(path, |reader| read_records(Lines::new(reader)))?;
    let labels: BTreeSet<_> = records
        .iter()
        .flat_map(|(_, record)| record.spans.iter().flatten())
        .map(|span| &span.label)
        .collect();
    ensure!(
        !labels.is_empty(),
        "{} has no `spans`, each with a `start`, an `end` and a `label`",
        path.display()
    );
    let mut all = Spans { sentences: Vec::new(), misfits: Vec::new() };
    for (line, Record { text, spans, .. }) in records {
        let mut sentences = segment(&text)?;
        sentences.iter_mut().for_each(|sentence| sentence.entities = Some(Vec::new()));
        let characters: Vec<char> = text.chars().collect();
        let mut spans: Vec<_> = spans.into_iter().flatten().map(|span| span.trimmed(&characters)).collect();
        spans.sort_by_key(|span| (span.start, span.end));
        spans.dedup_by(|a, b| (a.start, a.end, &a.label) == (b.start, b.end, &b.label));
        let offsets: Vec<_> = sentences.iter().map(word_offsets).collect();
        for span in spans {
            let from = offsets.partition_point(|words| words.last().is_none_or(|word| word[1] <= span.start));
            let to = offsets.partition_point(|words| words.first().is_none_or(|word| word[0] < span.end));
            let placed = match &mut sentences[from..to.max(from)] {
                [sentence] => span.place(&offsets[from], sentence),
                [] => Err("covers no word"),
                _ => Err("crosses the end of a sentence"),
            };
            if let Err(cause) = placed {
                sentences[from..to.max(from)].iter_mut().for_each(|sentence| sentence.entities = None);
                let covered = excerpt(&String::from_iter(&characters[span.start..span.end]));
                let Span { start, end, label } = span;
                all.misfits.push(format!(
                    "{}, line {line}: the {label} at {start} to {end}, {covered}, {cause}",
                    path.display()
                ));
            }
        }
        all.sentences.extend(sentences);
    }
    Ok(all)
}

fn read_records(mut lines: Lines<format::Reader>) -> Result<Vec<(usize, Record)>, ReadError> {
    let mut records = Vec::new();
    while lines.advance()? {
        if lines.record().is_empty() {
            continue;
        }
        let record: Record =
            format::read_line(lines.record(), "`text` and `spans`").map_err(|cause| lines.error(cause))?;
        let length = record.text.chars().count();
        for Span { start, end, label } in record.spans.iter().flatten() {
            if start >= end || *end > length {
                return Err(lines.error(format!(
                    "the span from {start} to {end} is not within the text's {length} characters"
                )));
            } else if label.trim().is_empty() || label.contains(char::is_control) {
                return Err(lines.error(format!("the span from {start} to {end} needs a label on one line")));
            }
        }
        if record.answer.as_deref().is_none_or(|answer| answer.eq_ignore_ascii_case("accept")) {
            records.push((lines.number(), record));
        }
    }
    Ok(records)
}

/// Where each word starts and ends in its document, in code points.
fn word_offsets(sentence: &Sentence) -> Vec<[usize; 2]> {
    let offset = OffsetUnit::Codepoint.converter(&sentence.text, sentence.start);
    sentence.words.iter().map(|word| [word.span.start, word.span.end].map(&offset)).collect()
}

impl Span {
    /// A selection often takes in a space. IOB and CoNLL-U cannot hold one inside a label.
    fn trimmed(self, text: &[char]) -> Self {
        let spaces = |character: &&char| character.is_whitespace();
        let start = self.start + text[self.start..self.end].iter().take_while(spaces).count();
        let end = self.end - text[start..self.end].iter().rev().take_while(spaces).count();
        Self { start, end, label: self.label.split_whitespace().collect::<Vec<_>>().join("_").into() }
    }

    /// Spans must be placed from left to right.
    fn place(&self, words: &[[usize; 2]], sentence: &mut Sentence) -> Result<(), &'static str> {
        let first = 1 + words.iter().position(|word| word[0] == self.start).ok_or("starts inside a word")?;
        let last = 1 + words.iter().rposition(|word| word[1] == self.end).ok_or("ends inside a word")?;
        let Some(entities) = &mut sentence.entities else { return Ok(()) };
        if entities.last().is_some_and(|before| before.last >= first) {
            return Err("overlaps another span");
        }
        entities.push(Entity { id: None, label: self.label.clone(), first, last, prob: None });
        Ok(())
    }
}
