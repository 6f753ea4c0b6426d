//! The input of a job.

use std::borrow::Cow;

use super::job::Choice;
use crate::doc::{Sentence, Tree};
use crate::markup::{Markup, MarkupReader, Prose, TooDeep};

pub enum Content {
    Text(String),
    /// Text whose markup has been read.
    Prose(Box<Prose>),
    Tokens(Vec<Vec<String>>),
    /// As read from CoNLL-U or trees. What the job does not predict stays.
    Sentences(Vec<Sentence>),
}

impl Content {
    /// The text that offsets refer to.
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Prose(prose) => prose.map.source.clone(),
            _ => self.pieces().collect::<Vec<_>>().join(" "),
        }
    }

    /// Plain text stays as it is, since how its lines join depends on its language.
    pub(super) fn read_markup(&mut self, markup: Option<Markup>) -> Result<(), TooDeep> {
        if let (Self::Text(text), Some(mut reader)) = (&mut *self, markup.and_then(MarkupReader::new)) {
            *self = Self::Prose(Box::new(reader.finish(std::mem::take(text))?));
        }
        Ok(())
    }

    /// Python counts four control characters as white space, and spaCy refuses a word made of them.
    pub(super) fn blank_separators(&mut self) {
        if let Self::Text(text) = self {
            *text = text.replace(['\u{1c}', '\u{1d}', '\u{1e}', '\u{1f}'], " ");
        }
    }

    /// Enough of the text to tell its language by.
    pub(super) fn opening(&self) -> Cow<'_, str> {
        const ENOUGH: usize = 4096;
        if let Self::Text(text) = self {
            return text.into();
        }
        let mut opening = String::new();
        for piece in self.pieces() {
            if opening.len() >= ENOUGH {
                break;
            }
            opening.extend([&piece[..piece.floor_char_boundary(ENOUGH)], " "]);
        }
        opening.into()
    }

    /// The given words or sentences, which single spaces join.
    fn pieces(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        match self {
            Self::Text(text) => Box::new(std::iter::once(text.as_str())),
            Self::Prose(prose) => {
                // Code is in no language.
                let starts = std::iter::once(0).chain(prose.code.iter().map(|code| code.end));
                let ends = prose.code.iter().map(|code| code.start).chain([prose.text.len()]);
                Box::new(starts.zip(ends).map(|(start, end)| &prose.text[start..end]))
            }
            Self::Tokens(sentences) => Box::new(sentences.iter().flatten().map(String::as_str)),
            Self::Sentences(sentences) => Box::new(sentences.iter().map(|sentence| sentence.text.as_str())),
        }
    }
}

/// A sentence to score. A parser reads its phrases without a treebank's markup, and a grammar its tree as written.
pub fn with_written_tree(tree: Tree) -> Sentence {
    let mut sentence = tree.to_sentence();
    sentence.strip_treebank_markup();
    Sentence { written_tree: Some(Box::new(tree)), ..sentence }
}

/// A document, or the next stretch of one that is streamed.
pub struct Source {
    pub id: Option<String>,
    /// These two replace the job's.
    pub model: Option<String>,
    pub language: Option<String>,
    /// A JSON object to carry through.
    pub fields: Option<String>,
    pub content: Content,
    /// Whether it goes on with the last paragraph of the stretch before.
    pub mid_paragraph: bool,
    /// Whether the document ends here.
    pub closes: bool,
    /// Every stretch of a streamed document has that of the first.
    pub(super) choice: Option<Choice>,
}

impl Source {
    pub fn whole(id: Option<String>, content: Content) -> Self {
        Self {
            id,
            model: None,
            language: None,
            fields: None,
            content,
            mid_paragraph: false,
            closes: true,
            choice: None,
        }
    }
}
