//! Cuts a treebank between sentences without parsing it, so that every thread can read a share.

use std::io::{self, Read};

use crate::doc::Sentence;
use crate::format::brackets::{self, BANNER};
use crate::format::{Lines, ReadError, conllu};

const READ_BYTES: usize = 1 << 18;
/// A sentence past this is refused, in place of filling the memory.
const MAX_BYTES: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Conllu,
    Brackets,
}

/// Whole sentences.
pub struct Block {
    kind: Kind,
    bytes: Vec<u8>,
    /// What to add to a line's number here to get its number in the file.
    lines_before: usize,
    pub is_last: bool,
}

impl Block {
    pub fn sentences(&self) -> impl Iterator<Item = Result<Sentence, ReadError>> {
        let lines = Lines::new(&self.bytes[..]);
        let sentences: Box<dyn Iterator<Item = _>> = match self.kind {
            Kind::Conllu => Box::new(conllu::sentences(lines)),
            Kind::Brackets => Box::new(brackets::sentences(lines)),
        };
        let in_file = |error: ReadError| ReadError { line: error.line + self.lines_before, ..error };
        sentences.map(move |sentence| sentence.map_err(in_file))
    }
}

pub struct Blocks<R> {
    reader: R,
    kind: Kind,
    /// The start of the next block.
    rest: Vec<u8>,
    lines_before: usize,
    ended: bool,
}

impl<R: Read> Blocks<R> {
    pub fn new(reader: R, kind: Kind) -> Self {
        Self { reader, kind, rest: Vec::new(), lines_before: 0, ended: false }
    }

    /// It gives what has arrived, and waits for more only while that has no whole sentence.
    pub fn next_block(&mut self) -> Result<Option<Block>, ReadError> {
        if self.ended {
            return Ok(None);
        }
        let mut bytes = std::mem::take(&mut self.rest);
        let mut scanned = 0;
        let end = loop {
            let fault = |bytes: &[u8], cause: String| ReadError {
                line: self.lines_before + 1 + count_lines(bytes),
                cause,
            };
            let start = bytes.len();
            bytes.resize(start + READ_BYTES, 0);
            let length = match self.reader.read(&mut bytes[start..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => None,
                length => Some(length.map_err(|error| fault(&bytes, error.to_string()))?),
            };
            bytes.truncate(start + length.unwrap_or(0));
            if length == Some(0) {
                self.ended = true;
                break bytes.len();
            } else if bytes.len() > MAX_BYTES {
                return Err(fault(&[], "the sentence that starts here is longer than 1 GiB".into()));
            } else if scanned < READ_BYTES || bytes.len() > 2 * scanned {
                // One long sentence is scanned only each time that it doubles.
                scanned = bytes.len();
                match self.kind {
                    Kind::Conllu if let Some(end) = after_last_sentence(&bytes) => break end,
                    Kind::Brackets if let Some(end) = after_last_tree(&bytes) => break end,
                    _ => {}
                }
            }
        };
        let header =
            (self.kind == Kind::Conllu).then(|| last_header(&bytes[..end])).flatten().unwrap_or_default();
        self.rest = [header, &bytes[end..]].concat();
        let lines_before = self.lines_before;
        self.lines_before += count_lines(&bytes[..end]) - count_lines(header);
        bytes.truncate(end);
        Ok(Some(Block { kind: self.kind, bytes, lines_before, is_last: self.ended }))
    }
}

fn count_lines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

/// The end of the last blank line that follows a word's row.
fn after_last_sentence(bytes: &[u8]) -> Option<usize> {
    let mut ends = memchr::memrchr_iter(b'\n', bytes).map(|at| at + 1).chain([0]);
    let mut end = ends.next()?;
    let mut blank_end = None;
    for start in ends {
        match trimmed(&bytes[start..end]).first() {
            None => blank_end = Some(end),
            Some(first) if blank_end.is_some() && first.is_ascii_graphic() && *first != b'#' => {
                return blank_end;
            }
            Some(_) => blank_end = None,
        }
        end = start;
    }
    None
}

fn after_last_tree(bytes: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let mut start = 0;
    let mut end = None;
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let is_banner = depth == 0 && trimmed(line).starts_with(BANNER.as_bytes());
        for (at, &byte) in (start..).zip(line).filter(|_| !is_banner) {
            depth += i64::from(byte == b'(') - i64::from(byte == b')');
            if depth <= 0 && byte == b')' {
                end = Some(at + 1);
                depth = 0;
            }
        }
        start += line.len();
    }
    end
}

/// The line that names the columns of CoNLL-U Plus, which each later block needs too.
fn last_header(bytes: &[u8]) -> Option<&[u8]> {
    let mut rest = bytes;
    while let Some(hash) = memchr::memrchr(b'#', rest) {
        let start = memchr::memrchr(b'\n', &rest[..hash]).map_or(0, |at| at + 1);
        let end = memchr::memchr(b'\n', &rest[hash..]).map_or(rest.len(), |at| hash + at + 1);
        let line = &rest[start..end];
        if str::from_utf8(trimmed(line)).is_ok_and(|line| conllu::declared_columns(line).is_some()) {
            return Some(line);
        }
        rest = &rest[..start];
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives at most so many bytes at a time, as a pipe may.
    struct Trickle<'a>(&'a [u8], usize);

    impl Read for Trickle<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..self.1])
        }
    }

    /// The sentences, or the first error.
    fn read(file: &str, kind: Kind, step: usize) -> (usize, Result<Vec<Sentence>, String>) {
        let mut cutter = Blocks::new(Trickle(file.as_bytes(), step), kind);
        let blocks: Vec<_> = std::iter::from_fn(|| cutter.next_block().unwrap()).collect();
        let sentences = blocks.iter().flat_map(Block::sentences);
        (blocks.len(), sentences.collect::<Result<_, _>>().map_err(|error| error.to_string()))
    }

    #[test]
    fn wherever_a_file_is_cut_it_gives_the_same_sentences_or_the_same_error() {
        let row = "1\t#\t_\t_\t_\t_\t0\troot\t_\t_";
        let conllu = format!(
            "\u{feff}# a\n\n# b\r\n{row}\r\n \r\n\n{row}\n\n# global.columns = ID FORM\n1\ta\n\n1\tb\n\n1\tc"
        );
        let trees = "*x* (c) 1995 ( *x*\n( (S (A b)\n\n (C d)) ) (A b)(A c)\r\n(A\nd)\n";
        for (kind, file) in [(Kind::Conllu, conllu.as_str()), (Kind::Brackets, trees)] {
            for file in [file.into(), format!("{file}\n\n7\tx\n"), format!("{file}\n\n(A b))\n(A")] {
                let whole = Block { kind, bytes: file.clone().into(), lines_before: 0, is_last: true };
                let expected =
                    whole.sentences().collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string());
                assert!(read(&file, kind, 1).0 > 3);
                (1..40)
                    .for_each(|step| assert_eq!(read(&file, kind, step).1, expected, "{file:?} by {step}"));
            }
        }
    }
}
