//! Entities as a tag on each word: IOB2, IOB1, BIOES and BILOU. A blank line ends a sentence.
//!
//! A file's rows are either an index, a word and a tag; or a word first and a tag last. Its first rows say which.

use std::collections::VecDeque;
use std::io::Read;

use super::lines::until_error;
use super::{Lines, ReadError, excerpt};
use crate::doc::{Entity, Sentence, Text, Word};

/// How many rows decide the columns.
const SAMPLE_ROWS: usize = 200;

/// The columns that can matter, of one line that is neither blank nor a comment.
struct Row {
    line: usize,
    starts_sentence: bool,
    /// The first three.
    front: Vec<Text>,
    last: Text,
    count: usize,
}

#[derive(Clone, Copy)]
enum Columns {
    WordFirst,
    /// An index and a word come first. Some corpora have further columns after the tag.
    Indexed {
        tag_third: bool,
    },
}

impl Row {
    fn index(&self) -> Option<usize> {
        self.front[0].parse().ok().filter(|_| self.count >= 3)
    }
}

impl Columns {
    /// Most rows must look indexed, so that neither a number in the text nor one faulty row decides.
    fn of(sample: &VecDeque<Row>) -> Self {
        let most = |test: fn(&Row) -> bool| 2 * sample.iter().filter(|row| test(row)).count() > sample.len();
        // CoNLL-2003 writes a number as `1 CD I-NP O`.
        match most(|row| row.index().is_some() && !(row.count == 4 && row.front[1] == "CD"))
            && counts_up(sample)
        {
            true => Self::Indexed {
                tag_third: most(|row| row.front.get(2).is_some_and(|tag| split_tag(tag).is_some())),
            },
            false => Self::WordFirst,
        }
    }
}

/// Whether most rows' numbers are 0 or 1 at a sentence's start, and otherwise one more than the last.
fn counts_up(sample: &VecDeque<Row>) -> bool {
    let before = std::iter::once(None).chain(sample.iter().map(Row::index));
    2 * sample.iter().zip(before).filter(|(row, before)| follows(row, *before)).count() > sample.len()
}

fn follows(row: &Row, before: Option<usize>) -> bool {
    row.index()
        .is_some_and(|index| if row.starts_sentence { index <= 1 } else { index.checked_sub(1) == before })
}

pub fn read(reader: impl Read) -> Result<Vec<Sentence>, ReadError> {
    sentences(Lines::new(reader)).collect()
}

pub fn sentences(lines: Lines<impl Read>) -> impl Iterator<Item = Result<Sentence, ReadError>> {
    let mut reader = Reader { lines, ahead: VecDeque::new(), after_blank: true, columns: None };
    until_error(move || reader.next_sentence())
}

struct Reader<R> {
    lines: Lines<R>,
    ahead: VecDeque<Row>,
    after_blank: bool,
    columns: Option<Columns>,
}

impl<R: Read> Reader<R> {
    /// Reads on until there are `rows` ahead, or the file ends.
    fn look_ahead(&mut self, rows: usize) -> Result<(), ReadError> {
        while self.ahead.len() < rows && self.lines.advance()? {
            let line = self.lines.row()?;
            let tabbed = line.contains('\t');
            let parts = line.split(|c: char| if tabbed { c == '\t' } else { c.is_whitespace() });
            let mut columns = parts.map(str::trim).filter(|column| tabbed || !column.is_empty());
            let front: Vec<Text> = columns.clone().take(3).map(Text::from).collect();
            let Some(last) = columns.clone().next_back() else {
                self.after_blank = true;
                continue;
            };
            let count = columns.clone().count();
            // A `#` is a word only where a tag follows it.
            let comment = line.starts_with('#')
                && (matches!(self.columns, Some(Columns::Indexed { .. }))
                    || split_tag(last).is_none()
                    || columns.any(|column| column == "="));
            if !comment && !front[0].eq_ignore_ascii_case("-DOCSTART-") {
                let starts_sentence = std::mem::take(&mut self.after_blank);
                self.ahead.push_back(Row {
                    line: self.lines.number(),
                    starts_sentence,
                    front,
                    last: last.into(),
                    count,
                });
            }
        }
        Ok(())
    }

    fn next_sentence(&mut self) -> Result<Option<Sentence>, ReadError> {
        if self.columns.is_none() {
            self.look_ahead(SAMPLE_ROWS)?;
        }
        let columns = *self.columns.get_or_insert_with(|| Columns::of(&self.ahead));
        let mut words = Vec::new();
        let mut entities = Vec::new();
        let mut open = false;
        let mut before = None;
        while let Some(row) = self.ahead.pop_front_if(|row| words.is_empty() || !row.starts_sentence) {
            let error = |cause: String| ReadError { line: row.line, cause };
            let (form, tag) = match columns {
                Columns::WordFirst if row.count < 2 => {
                    return Err(error("expected a word and its tag, separated by a tab".into()));
                }
                Columns::WordFirst => (&row.front[0], &row.last),
                Columns::Indexed { .. } if !follows(&row, before) => {
                    let index = before.map_or(1, |before: usize| before + 1);
                    return Err(error(format!(
                        "expected the index {index}, a word and a tag, as in the file's first rows; a blank line ends each sentence"
                    )));
                }
                Columns::Indexed { tag_third } => {
                    (&row.front[1], if tag_third { &row.front[2] } else { &row.last })
                }
            };
            let tag = split_tag(tag).ok_or_else(|| {
                error(format!("expected a tag such as O, B-PER or I-PER, found `{}`", excerpt(tag)))
            })?;
            words.push(Word::new(form.clone()));
            add_tag(&mut entities, &mut open, words.len(), tag);
            before = row.index();
            self.lines.check_size(words.len(), 0, "").map_err(|past| error(past.cause))?;
            self.look_ahead(1)?;
        }
        Ok((!words.is_empty()).then(|| Sentence { entities: Some(entities), ..Sentence::from_words(words) }))
    }
}

/// `open` says whether the word before is in an entity that may go on.
pub(super) fn add_tag(entities: &mut Vec<Entity>, open: &mut bool, id: usize, (kind, label): (char, &str)) {
    match entities.last_mut().filter(|entity| *open && entity.label == label) {
        Some(entity) if matches!(kind, 'I' | 'E') => entity.last = id,
        _ => entities.extend((kind != 'O').then(|| Entity {
            id: None,
            label: label.into(),
            first: id,
            last: id,
            prob: None,
        })),
    }
    *open = matches!(kind, 'B' | 'I');
}

/// The kind is one of BIOES, whose E and S are BILOU's L and U.
pub(super) fn split_tag(tag: &str) -> Option<(char, &str)> {
    match (tag.chars().next()?.to_ascii_uppercase(), tag.get(1..)?) {
        ('O', "") => Some(('O', "")),
        (kind @ ('B' | 'I' | 'E' | 'S' | 'L' | 'U'), rest) => {
            let kind = match kind {
                'L' => 'E',
                'U' => 'S',
                kind => kind,
            };
            Some((kind, rest.strip_prefix('-').filter(|label| !label.is_empty())?))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_common_layouts_and_schemes() {
        for text in [
            "# text = a # b c\n1\ta\tB-X\n2\t#\tI-X\n3\tb\tB-X\n4\tc\tI-Y\n\n",
            "\u{feff}-DOCSTART- O\r\n\r\na NN I-X\r\n# NN I-X\r\nb NN B-X\r\nc NN I-Y",
            "a\tB-X\n#\tE-X\nb\tS-X\nc\ts-Y\n",
            "a B-X\n# L-X\nb U-X\nc U-Y\n",
            "0 a NN B-X\n1 # NN I-X\n2 b NN B-X\n3 c NN B-Y\n",
            "1\ta\tB-X\t-\t-\n2\t#\tI-X\t-\t-\n3\tb\tB-X\t-\t-\n4\tc\tB-Y\t-\t-\n",
        ] {
            let entities = read(text.as_bytes()).unwrap().remove(0).entities.unwrap();
            let found: Vec<_> =
                entities.iter().map(|entity| (entity.label.as_str(), entity.first, entity.last)).collect();
            assert_eq!(found, [("X", 1, 2), ("X", 3, 3), ("Y", 4, 4)]);
        }
        assert!(
            read("a\tO\nb\tPER".as_bytes()).unwrap_err().to_string().starts_with("line 2: expected a tag")
        );
    }

    #[test]
    fn a_files_columns_are_decided_once() {
        let texts =
            |text: &str| read(text.as_bytes()).unwrap().into_iter().map(|read| read.text).collect::<Vec<_>>();
        assert_eq!(
            texts("1 CD I-NP O\n2 CD I-NP O\nLeeds NNP I-NP I-ORG\n\n1 CD I-NP O"),
            ["1 2 Leeds", "1"]
        );
        assert_eq!(texts("1 CD I-NP O"), ["1"]);
        assert_eq!(texts("1\tCD\tO\n2\tplayer\tO\n\n1\t7\tO"), ["CD player", "7"]);
        assert_eq!(texts("1996 NUM O\n42 NUM O"), ["1996 42"]);
        let unparted = read("1 a O\n2 b O\n3 c O\n1 d O".as_bytes()).unwrap_err().to_string();
        assert!(unparted.starts_with("line 4: expected the index 4"), "{unparted}");
    }
}
