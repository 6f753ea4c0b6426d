//! Reads the annotated sentences that a request brings, and counts them as it goes.

use super::Context;
use super::problem::{Code, Problem};
use crate::doc::Sentence;
use crate::format::{Lines, ReadError};

/// No given sentence comes near this, and reading stops here in place of filling the memory.
pub const MAX_GIVEN_WORDS: usize = 100_000;

pub fn lines(file: &[u8]) -> Lines<&[u8]> {
    Lines::new(file).with_max_words(MAX_GIVEN_WORDS)
}

/// Five bytes of a file can be a sentence, which takes hundreds of bytes of memory.
pub struct Annotations<'a> {
    context: &'a Context,
    words: usize,
    memory: usize,
}

impl<'a> Annotations<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, words: 0, memory: 0 }
    }

    /// The limits are on all the files of a request together. `field` is where this one came from.
    pub fn read(
        &mut self,
        field: &str,
        sentences: impl Iterator<Item = Result<Sentence, ReadError>>,
    ) -> Result<Vec<Sentence>, Problem> {
        let count = |sentence: Result<Sentence, ReadError>| {
            let mut sentence =
                sentence.map_err(|error| Code::InvalidInput.problem(format!("{field}, {error}")))?;
            crate::interrupt::check();
            sentence.words.shrink_to_fit();
            // The list of sentences doubles as it grows.
            self.add(field, sentence.words.len(), sentence.memory() + size_of::<Sentence>())
                .map(|()| sentence)
        };
        sentences.map(count).collect()
    }

    pub fn add(&mut self, field: &str, words: usize, memory: usize) -> Result<(), Problem> {
        self.words += words;
        self.memory += memory;
        let settings = &self.context.settings;
        let limit = match () {
            () if self.words > settings.max_words => format!("{} words", settings.max_words),
            () if self.memory > settings.annotation_bytes() => {
                format!("{} MB in memory", settings.annotation_bytes() >> 20)
            }
            () => return Ok(()),
        };
        Err(Code::TooManyWords
            .problem(format!("{field}: the sentences are past the limit of {limit}; divide them")))
    }
}
