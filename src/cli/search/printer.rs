//! Takes what the threads found, in order, and prints or counts it.

use std::fmt::Write;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use super::concordance::printable;
use super::rows::{Fault, Finder, Found, Row, View, push_printable_cell};
use crate::cli::print;
use crate::doc::{Metadata, Part, Place};
use crate::format::Output;
use crate::search::{Arranger, Node, TOO_COSTLY};

pub struct Printer<'a> {
    finder: &'a Finder,
    /// Each match is numbered by its sentence in the whole input.
    arranger: Option<Arranger<Row>>,
    /// What comes before the next sentences.
    place: Place,
    /// Whether the document's JSON has a sentence yet.
    listed: bool,
    out: String,
    counts: [usize; 2],
    last_counted: Option<(usize, Node)>,
    frequencies: FxHashMap<String, usize>,
}

impl<'a> Printer<'a> {
    pub fn new(finder: &'a Finder) -> Self {
        Self {
            finder,
            arranger: (!matches!(finder.view, View::Json)).then(|| finder.pattern().arranger()),
            place: Place::default(),
            listed: false,
            // It waits for the first results, so a file that cannot be opened leaves no output at all.
            out: if matches!(finder.view, View::Table) { finder.header() } else { String::new() },
            counts: [0; 2],
            last_counted: None,
            frequencies: FxHashMap::default(),
        }
    }

    pub fn has_begun(&self) -> bool {
        self.place.documents + self.place.parts_in_document > 0
    }

    pub fn take(&mut self, Found { metadata, rows, sentences, fault, closes }: Found) -> Result<()> {
        if self.place.parts_in_document == 0 {
            self.listed = false;
            self.frame(&metadata, false);
        }
        let document = self.document(&metadata);
        for mut row in rows {
            let number = self.place.sentences_in_document + row.sentence;
            match self.finder.view {
                View::Concordance(_) => row.text.insert_str(0, &format!("{document}{:<6} ", number + 1)),
                View::Table => row.text.insert_str(0, &format!("{document}\t{number}")),
                View::Json => {
                    let comma = if std::mem::replace(&mut self.listed, true) { "," } else { "" };
                    row.text.insert_str(0, &format!("{comma}{{\"sentence\":{number},"));
                }
                View::Count | View::Frequencies(_) => {}
            }
            row.sentence += self.place.sentences;
            let row = match &mut self.arranger {
                Some(arranger) => arranger.push(std::mem::take(&mut row.key), row),
                None => Some(row),
            };
            row.into_iter().for_each(|row| self.add(row));
        }
        self.place.sentences += sentences;
        self.place.sentences_in_document += sentences;
        self.place.parts_in_document += 1;
        if closes || fault.is_some() {
            self.frame(&metadata, true);
        }
        print(std::mem::take(&mut self.out))?;
        match fault {
            Some(Fault::File(error)) => return Err(error.into()),
            Some(Fault::Sentence(error)) => {
                let advice = if error.code == TOO_COSTLY { "; or raise `--effort`" } else { "" };
                let document = metadata.id.map(|id| id.chars().map(printable).collect::<String>() + ", ");
                let number = self.place.sentences_in_document + 1;
                bail!("{}sentence {number}: {}{advice}", document.unwrap_or_default(), error.detail);
            }
            None if closes => {
                self.place = Place {
                    documents: self.place.documents + 1,
                    sentences: self.place.sentences,
                    ..Place::default()
                };
            }
            None => {}
        }
        Ok(())
    }

    /// How a row names its document.
    fn document(&self, metadata: &Metadata) -> String {
        match (&self.finder.view, &metadata.id) {
            (View::Concordance(_), Some(id)) => id.chars().map(printable).chain([':']).collect(),
            (View::Concordance(_), None) if self.place.documents > 0 => {
                format!("{}:", self.place.documents + 1)
            }
            (View::Table, Some(id)) => {
                let mut cell = String::new();
                push_printable_cell(&mut cell, id);
                cell.split_off(1)
            }
            (View::Table, None) => self.place.documents.to_string(),
            _ => String::new(),
        }
    }

    /// In JSON, what goes before a document's sentences, or after them.
    fn frame(&mut self, metadata: &Metadata, closes: bool) {
        if matches!(self.finder.view, View::Json) {
            let part = Part {
                metadata: metadata.clone(),
                text: String::new(),
                sentences: Vec::new(),
                place: self.place,
                closes,
            };
            let written = Output::analysis(true).write(&[part], self.finder.task.offsets);
            self.out.push_str(&String::from_utf8_lossy(&written.bytes));
        }
    }

    fn add(&mut self, Row { sentence, node, text, .. }: Row) {
        match self.finder.view {
            View::Concordance(_) | View::Table => self.out.extend([&text, "\n"]),
            View::Json => self.out.push_str(&text),
            View::Frequencies(_) => *self.frequencies.entry(text).or_default() += 1,
            View::Count => {
                let last = self.last_counted.replace((sentence, node));
                self.counts[0] += usize::from(last.is_none_or(|last| last.0 != sentence));
                self.counts[1] += usize::from(last != self.last_counted);
            }
        }
    }

    pub fn finish(mut self) -> Result<()> {
        let mut held: Vec<_> = self.arranger.take().into_iter().flat_map(Arranger::finish).collect();
        if matches!(self.finder.view, View::Count) {
            // Counting needs the matches of a node side by side.
            held.sort_by_key(|row| (row.sentence, row.node.first));
        }
        held.into_iter().for_each(|row| self.add(row));
        let mut frequencies: Vec<_> = self.frequencies.iter().collect();
        frequencies.sort_unstable_by_key(|&(cells, count)| (std::cmp::Reverse(count), cells));
        for (cells, count) in frequencies {
            writeln!(self.out, "{count}{cells}")?;
        }
        if matches!(self.finder.view, View::Count) {
            writeln!(self.out, "{}\t{}", self.counts[0], self.counts[1])?;
        }
        print(self.out)
    }
}
