//! The way from input to analysed sentences, in steps that threads can share:
//! [`Prepared::new`] cuts text into units, [`Prepared::segment`] finds the sentences and groups them into
//! batches, and [`Batch::analyze`] parses one batch.

mod batch;
mod prepared;

pub use batch::Batch;
pub use prepared::Prepared;

use crate::doc::Sentence;

pub enum Content {
    Text(String),
    Tokens(Vec<Vec<String>>),
    /// As read from CoNLL-U or trees. What the job does not predict stays.
    Sentences(Vec<Sentence>),
}

impl Content {
    /// The text that offsets refer to.
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Tokens(sentences) => sentences.concat().join(" "),
            Self::Sentences(sentences) => {
                sentences.iter().map(|sentence| sentence.text.as_str()).collect::<Vec<_>>().join(" ")
            }
        }
    }
}

/// A document, or the next stretch of one that is streamed.
pub struct Source {
    pub id: Option<String>,
    pub content: Content,
    /// Whether it goes on with the last paragraph of the stretch before.
    pub mid_paragraph: bool,
    /// Whether the document ends here.
    pub closes: bool,
}

impl Source {
    pub fn whole(id: Option<String>, content: Content) -> Self {
        Self { id, content, mid_paragraph: false, closes: true }
    }
}
