//! Documents, and the parts of them that can be analysed and written out independently.

use super::{OffsetUnit, Sentence, SentenceError, Text};

/// An analysed text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    /// What it was called, and what analysed it.
    pub metadata: Metadata,
    /// The text that offsets refer to. It is empty unless the form of output needs it.
    pub(crate) text: String,
    /// For writing it out later.
    pub(crate) offsets: OffsetUnit,
    /// In the order of the text.
    pub sentences: Vec<Sentence>,
}

/// What is said of a document as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    /// The caller's name for it.
    pub id: Option<String>,
    /// An ISO 639-1 code, or empty for a model that names none.
    pub language: Text,
    /// The name of the model or grammar that analysed it.
    pub model: Text,
    /// Fields of the caller's record that are carried through, as a JSON object.
    pub(crate) fields: Option<String>,
    /// Why it has no sentences.
    pub error: Option<SentenceError>,
}

/// Consecutive sentences of one document.
#[derive(Debug)]
pub struct Part<S = Sentence> {
    pub metadata: Metadata,
    /// The next stretch of [`Document::text`].
    pub text: String,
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
    /// The number of the paragraph that the sentence before is in.
    pub paragraph: usize,
    pub offset: usize,
}

impl Document {
    pub(crate) fn from_parts(parts: impl IntoIterator<Item = Part>) -> Vec<Self> {
        let mut documents: Vec<Self> = Vec::new();
        for Part { metadata, text, sentences, place, .. } in parts {
            match documents.last_mut().filter(|_| place.parts_in_document > 0) {
                Some(document) => {
                    document.text.push_str(&text);
                    document.sentences.extend(sentences);
                }
                None => documents.push(Self { metadata, text, sentences, ..Self::default() }),
            }
        }
        documents
    }
}
