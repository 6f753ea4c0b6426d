//! Pieces of documents, which can be analysed and written out independently.

use super::{Document, Sentence};

/// Consecutive sentences of one document.
#[derive(Debug)]
pub struct Part<S = Sentence> {
    pub id: Option<String>,
    pub sentences: Vec<S>,
    pub place: Place,
    /// Whether the document ends here.
    pub closes: bool,
}

/// What comes before a part.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub documents: usize,
    pub sentences: usize,
    /// Counted within the part's own document.
    pub parts_in_document: usize,
    pub sentences_in_document: usize,
    pub offset: usize,
}

impl Document {
    pub fn from_parts(parts: impl IntoIterator<Item = Part>) -> Vec<Self> {
        let mut documents: Vec<Self> = Vec::new();
        for part in parts {
            match documents.last_mut().filter(|_| part.place.parts_in_document > 0) {
                Some(document) => document.sentences.extend(part.sentences),
                None => documents.push(Self { id: part.id, sentences: part.sentences }),
            }
        }
        documents
    }
}
