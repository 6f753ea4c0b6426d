//! The work of each thread: searching some sentences, and writing all of each match but its place in the input.

use std::fmt::Write;

use super::columns::{Column, MATCH};
use super::concordance::Style;
use crate::doc::{Metadata, Sentence, SentenceError, Text};
use crate::format::{FileError, json, push_cell};
use crate::search::{Bound, Hit, Match, Node, Pattern, Search};
use crate::stage::{Stage, Task};

pub enum View {
    Concordance(Style),
    Table,
    Json,
    Count,
    Frequencies(Vec<Column>),
}

/// A match, or in JSON a sentence with its matches.
pub struct Row {
    /// From 0, within its [`Found`] until the printer numbers it.
    pub sentence: usize,
    pub node: Node,
    /// What `:: uniq` and `:: sort` go by.
    pub key: Vec<Text>,
    pub text: String,
}

/// What was found in consecutive sentences of one document.
pub struct Found {
    pub metadata: Metadata,
    pub rows: Vec<Row>,
    /// How many were searched.
    pub sentences: usize,
    /// Why the search cannot go on with the next.
    pub fault: Option<Fault>,
    /// Whether the document ends here.
    pub closes: bool,
}

pub enum Fault {
    File(FileError),
    Sentence(SentenceError),
}

pub struct Finder {
    pub search: Search,
    pub view: View,
    pub task: Task,
}

impl Finder {
    pub fn pattern(&self) -> &Pattern {
        &self.search.patterns[0]
    }

    pub fn find(
        &self,
        metadata: Metadata,
        mut sentences: impl Iterator<Item = Result<Sentence, FileError>>,
        closes: bool,
    ) -> Found {
        let mut rows = Vec::new();
        let mut searched = 0;
        let outcome = sentences.try_for_each(|sentence| {
            let sentence = sentence.map_err(Fault::File)?;
            if sentence.error.is_none() {
                self.add_rows(sentence, searched, &mut rows).map_err(Fault::Sentence)?;
            }
            searched += 1;
            Ok(())
        });
        Found { metadata, rows, sentences: searched, fault: outcome.err(), closes }
    }

    fn add_rows(
        &self,
        mut sentence: Sentence,
        index: usize,
        rows: &mut Vec<Row>,
    ) -> Result<(), SentenceError> {
        if matches!(self.view, View::Json) {
            self.search.run(&mut [&mut sentence], &self.task);
            if let Some(first) = sentence.derived.get::<Vec<Match>>().and_then(|matches| matches.first()) {
                rows.push(Row {
                    sentence: index,
                    node: first.matched.node,
                    key: Vec::new(),
                    text: self.json(&sentence),
                });
            }
            return sentence.error.map_or(Ok(()), Err);
        }
        self.search.complete(&mut sentence, &self.task);
        sentence.error.take().map_or(Ok(()), Err)?;
        for hit in self.search.find(&sentence)? {
            let text = match &self.view {
                View::Concordance(style) => style.line(&hit, &sentence),
                View::Table => self.cells(&hit, &sentence),
                View::Frequencies(columns) => columns.iter().fold(String::new(), |mut cells, column| {
                    push_printable_cell(&mut cells, &column.value(&hit, &sentence));
                    cells
                }),
                View::Count | View::Json => String::new(),
            };
            rows.push(Row {
                sentence: index,
                node: hit.node,
                key: self.pattern().key(&hit, &sentence),
                text,
            });
        }
        Ok(())
    }

    /// The sentence's fields, without the `{` before them.
    fn json(&self, sentence: &Sentence) -> String {
        #[derive(serde::Serialize)]
        struct Identified<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            sent_id: Option<&'a str>,
            #[serde(flatten)]
            sentence: json::Sentence<'a>,
        }
        let sent_id = sentence.comment("sent_id");
        let sentence = json::Sentence::new(sentence, self.task.offsets);
        serde_json::to_string(&Identified { sent_id, sentence }).expect("plain data serialises").split_off(1)
    }

    pub fn header(&self) -> String {
        let mut header = format!("document\tsentence\tsent_id\tfirst\tlast\t{MATCH}");
        self.pattern().names().for_each(|(_, name, _)| push_cell(&mut header, name));
        header + "\ttext\n"
    }

    /// Those after `document` and `sentence`.
    fn cells(&self, hit: &Hit, sentence: &Sentence) -> String {
        let text = |node: &Node| match node.first == node.last {
            true => sentence.words[node.first - 1].form.as_str(),
            false => &sentence.text[sentence.span_of(node.first, node.last)],
        };
        let mut cells = String::new();
        push_printable_cell(&mut cells, sentence.comment("sent_id").unwrap_or_default());
        write!(cells, "\t{}\t{}", hit.node.first, hit.node.last).expect("a string takes anything");
        let named = self.pattern().names().map(|(index, ..)| match &hit.bound[index] {
            Some(Bound::Node(node)) => text(node),
            Some(Bound::Text(text)) => text,
            None => "",
        });
        for cell in [text(&hit.node)].into_iter().chain(named).chain([sentence.text.as_str()]) {
            push_printable_cell(&mut cells, cell);
        }
        cells
    }
}

/// Each row stays on one line, and can go to a terminal.
pub fn push_printable_cell(out: &mut String, text: &str) {
    match text.contains(char::is_control) {
        true => push_cell(out, &text.replace(char::is_control, " ")),
        false => push_cell(out, text),
    }
}
