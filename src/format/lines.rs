//! Numbered lines of UTF-8 text: the one place where bytes become text.

use std::io::{self, BufRead, BufReader, Read};

use crate::interrupt;

/// No line of real input comes near this, and reading stops here in place of filling the memory.
const MAX_LINE_BYTES: u64 = 1 << 30;
const DEFAULT_MAX_WORDS: usize = 1_000_000;
/// Beside its words, a sentence may have this many comments, other rows or brackets for each that it may have.
const PARTS_FOR_A_WORD: usize = 4;

/// A mistake in a file.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ReadError {
    /// From 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The start of a text, for an error to quote.
pub fn excerpt(text: &str) -> String {
    const BYTES: usize = 200;
    let end = text.floor_char_boundary(BYTES);
    [&text[..end], if end < text.len() { "…" } else { "" }].concat()
}

/// What `next` gives, up to its first error.
pub(super) fn until_error<T>(
    mut next: impl FnMut() -> Result<Option<T>, ReadError>,
) -> impl Iterator<Item = Result<T, ReadError>> {
    let mut failed = false;
    std::iter::from_fn(move || {
        let item = if failed { None } else { next().transpose() };
        failed = !matches!(item, Some(Ok(_)));
        item
    })
}

pub struct Lines<R> {
    reader: BufReader<R>,
    line: String,
    number: usize,
    broken: bool,
    max_words: usize,
    /// The names of the columns, once a header has given them.
    pub(super) columns: Vec<String>,
}

impl<R: Read> Lines<R> {
    pub fn new(reader: R) -> Self {
        Self {
            reader: BufReader::with_capacity(1 << 18, reader),
            line: String::new(),
            number: 0,
            broken: false,
            max_words: DEFAULT_MAX_WORDS,
            columns: Vec::new(),
        }
    }

    /// The readers of annotated sentences stop with an error as soon as one has more words than this.
    pub fn with_max_words(self, max_words: usize) -> Self {
        Self { max_words, ..self }
    }

    /// `parts` are all the sentence's lines, or all its brackets.
    pub(super) fn check_size(&self, words: usize, parts: usize, name: &str) -> Result<(), ReadError> {
        let max_parts = self.max_words.saturating_mul(PARTS_FOR_A_WORD);
        let (limit, name) = match (words > self.max_words, parts > max_parts) {
            (true, _) => (self.max_words, "words"),
            (_, true) => (max_parts, name),
            _ => return Ok(()),
        };
        Err(self.error(format!("the sentence has more than {limit} {name}, which is the limit; divide it")))
    }

    /// Moves to the next line; false at the end of the input.
    pub fn advance(&mut self) -> Result<bool, ReadError> {
        interrupt::check();
        self.line.clear();
        self.number += 1;
        let cause = match self.reader.by_ref().take(MAX_LINE_BYTES).read_line(&mut self.line) {
            Ok(length) if length as u64 == MAX_LINE_BYTES => "the line is longer than 1 GiB".to_owned(),
            Ok(_) if self.number == 1 && self.line.bytes().take(2).any(|byte| byte == 0) => {
                "the text starts with a NUL byte, as UTF-16 does; save it as UTF-8".to_owned()
            }
            Ok(length) => return Ok(length > 0),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(self.error("the text is not UTF-8; save it as UTF-8"));
            }
            Err(error) => error.to_string(),
        };
        self.broken = true;
        Err(self.error(cause))
    }

    /// The current line with its line end.
    pub fn line(&self) -> &str {
        if self.number == 1 { without_bom(&self.line) } else { &self.line }
    }

    /// The current line as a record. Files joined by `cat` have byte-order marks on later lines too.
    pub fn record(&self) -> &str {
        without_bom(&self.line).trim()
    }

    /// The record of a format in which a stray line end would be taken for part of a field.
    pub fn row(&self) -> Result<&str, ReadError> {
        match self.record() {
            row if memchr::memchr(b'\r', row.as_bytes()).is_some() => {
                Err(self.error("lines end in a bare CR; save the file with LF or CRLF"))
            }
            row => Ok(row),
        }
    }

    /// Whether the source has failed, as opposed to one line of it.
    pub fn broken(&self) -> bool {
        self.broken
    }

    pub fn number(&self) -> usize {
        self.number
    }

    /// Whether reading on may have to wait for the source.
    pub fn drained(&self) -> bool {
        !self.reader.buffer().contains(&b'\n')
    }

    pub fn error(&self, cause: impl Into<String>) -> ReadError {
        ReadError { line: self.number, cause: cause.into() }
    }
}
