//! The formats that carry annotations, for the commands and endpoints that take any of them.

use std::io::{Cursor, Read};
use std::path::Path;

use super::{FileError, Lines, ReadError, Reader, brackets, conllu, iob, without_bom};
use crate::doc::Sentence;

#[derive(Clone, Copy, PartialEq, serde::Deserialize, clap::ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum AnnotationFormat {
    Conllu,
    Brackets,
    Iob,
}

impl AnnotationFormat {
    /// The first that is no comment, up to any byte that is not UTF-8.
    pub fn first_line(file: &[u8]) -> &str {
        lines(file).find(|line| !line.starts_with('#')).unwrap_or_default()
    }

    /// By the first line: a bracket starts a tree, and CoNLL-U has more columns than IOB. The start of the file
    /// is enough. Whatever the guess, its reader names the line of a byte that is not UTF-8.
    pub fn of(file: &[u8]) -> Self {
        let mut comments = lines(file).take_while(|line| line.starts_with('#'));
        let line = Self::first_line(file);
        let columns: Vec<_> = line.split_whitespace().take(7).collect();
        match columns[..] {
            _ if comments.any(|comment| conllu::declared_columns(comment).is_some()) => Self::Conllu,
            ["(", .., tag] if iob::split_tag(tag).is_some() && !tag.contains(')') => Self::Iob,
            _ if line.starts_with('(') || line.starts_with(brackets::BANNER) => Self::Brackets,
            _ if (1..=6).contains(&columns.len()) => Self::Iob,
            _ => Self::Conllu,
        }
    }

    /// One at a time, up to the first error. Trees lose their traces and function tags.
    pub fn sentences<'a>(
        self,
        lines: Lines<impl Read + Send + 'a>,
    ) -> Box<dyn Iterator<Item = Result<Sentence, ReadError>> + Send + 'a> {
        let stripped = |mut sentence: Sentence| {
            sentence.strip_treebank_markup();
            sentence
        };
        match self {
            Self::Conllu => Box::new(conllu::sentences(lines)),
            Self::Brackets => Box::new(brackets::sentences(lines).map(move |read| read.map(stripped))),
            Self::Iob => Box::new(iob::sentences(lines)),
        }
    }

    pub fn read(self, file: &[u8]) -> Result<Vec<Sentence>, ReadError> {
        self.sentences(Lines::new(file)).collect()
    }
}

/// A file whose start has been read, to tell its format.
pub struct AnnotatedFile<'a> {
    pub start: Vec<u8>,
    path: &'a Path,
    rest: Reader,
}

impl<'a> AnnotatedFile<'a> {
    pub fn open(path: &'a Path) -> Result<Self, FileError> {
        const START_BYTES: u64 = 1 << 20;
        let mut rest = super::open(path)?;
        let mut start = Vec::new();
        let read = rest.by_ref().take(START_BYTES).read_to_end(&mut start);
        read.map_err(|cause| FileError::Open(path.into(), cause))?;
        Ok(Self { start, path, rest })
    }

    pub fn guess(&self) -> AnnotationFormat {
        AnnotationFormat::of(&self.start)
    }

    pub fn sentences(self, format: AnnotationFormat) -> impl Iterator<Item = Result<Sentence, FileError>> {
        let sentences = format.sentences(Lines::new(Cursor::new(self.start).chain(self.rest)));
        sentences.map(move |read| read.map_err(|cause| FileError::Read(self.path.into(), cause)))
    }
}

/// Those that are not blank, each up to any byte that is not UTF-8.
fn lines(file: &[u8]) -> impl Iterator<Item = &str> {
    let starts = file.split(|&byte| byte == b'\n').filter_map(|line| line.utf8_chunks().next());
    starts.map(|start| without_bom(start.valid()).trim()).filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use super::AnnotationFormat::{Brackets, Conllu, Iob};
    use super::*;

    #[test]
    fn guesses_the_format() {
        for (file, format) in [
            ("\u{feff}\n( (S (A b)))", Brackets),
            ("*x*x*x*\n*x* A notice *x*\n( (A b))", Brackets),
            ("( O\nRex B-PER", Iob),
            ("# global.columns = ID FORM\n1\tGo", Conllu),
        ] {
            assert!(
                AnnotationFormat::of(file.as_bytes()) == format && format.read(file.as_bytes()).is_ok(),
                "{file}"
            );
        }
    }

    #[test]
    fn a_byte_that_is_not_utf8_is_named_by_its_line() {
        for start in ["# a\n# caf", "# a\n1\tcaf", "(A b)\n(A caf", "*x*\n*x* ", "a O\ncaf", "\n"] {
            let file = [start.as_bytes(), b"\xe9\t_\t_\t_\t_\t_\t_\t_\t_\n"].concat();
            let error = AnnotationFormat::of(&file).read(&file).unwrap_err().to_string();
            assert!(error.starts_with("line 2: the text is not UTF-8"), "{error}");
        }
    }

    /// Gives its start, and then the rest for ever.
    struct Endless(std::iter::Chain<std::str::Bytes<'static>, std::iter::Cycle<std::str::Bytes<'static>>>);

    impl Read for Endless {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            Ok(buffer.iter_mut().take(100).zip(&mut self.0).map(|(place, byte)| *place = byte).count())
        }
    }

    #[test]
    fn a_sentence_is_counted_while_it_is_read() {
        let first = |format: AnnotationFormat, start: &'static str, rest: &'static str| {
            let lines = Lines::new(Endless(start.bytes().chain(rest.bytes().cycle()))).with_max_words(10);
            format
                .sentences(lines)
                .next()
                .unwrap()
                .map(|read| read.text)
                .unwrap_or_else(|error| error.to_string())
        };
        assert_eq!(first(Brackets, "", "(A b)\n"), "b");
        assert!(first(Brackets, "(S", "(A b)\n").starts_with("line 11: the sentence has more than 10 words"));
        assert!(first(Brackets, "", "(S\n").contains("more than 40 pairs of brackets"));
        assert!(first(Iob, "", "a O\n").starts_with("line 11: the sentence has more than 10 words"));
        assert!(first(Conllu, "", "#\n").contains("more than 40 comments"));
        assert!(first(Conllu, "# global.columns = FORM\n", "a\n").contains("more than 10 words"));
    }
}
