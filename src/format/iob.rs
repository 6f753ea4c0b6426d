//! Entities as a tag on each word: IOB2, and the IOB1 and BIOES that it is often mixed up with.
//!
//! A line is an index, a word and a tag, or else a word first and a tag last. A blank line ends a sentence.

use std::io::Read;

use super::{Lines, ReadError};
use crate::doc::{Entity, Sentence, Word};

pub fn read(reader: impl Read) -> Result<Vec<Sentence>, ReadError> {
    let mut lines = Lines::new(reader);
    let mut sentences = Vec::new();
    let mut words = Vec::new();
    let mut entities = Vec::<Entity>::new();
    let mut open = false;
    loop {
        let more = lines.advance()?;
        let line = lines.row()?;
        if line.is_empty() && !words.is_empty() {
            sentences.push(Sentence {
                entities: Some(std::mem::take(&mut entities)),
                ..Sentence::from_words(std::mem::take(&mut words))
            });
            open = false;
        }
        let columns: Vec<&str> = if line.contains('\t') {
            line.split('\t').map(str::trim).collect()
        } else {
            line.split_whitespace().collect()
        };
        let (form, tag) = match columns[..] {
            [] if more => continue,
            [] => return Ok(sentences),
            ["-DOCSTART-", ..] => continue,
            [index, form, tag, ..] if index.parse() == Ok(words.len() + 1) && split_tag(tag).is_some() => {
                (form, tag)
            }
            // A `#` is a word only where a tag follows it.
            [first, .., last]
                if first.starts_with('#') && (split_tag(last).is_none() || columns.contains(&"=")) =>
            {
                continue;
            }
            [first] if first.starts_with('#') => continue,
            [form, .., tag] => (form, tag),
            [_] => return Err(lines.error("expected a word and its tag, separated by a tab")),
        };
        let tag = split_tag(tag)
            .ok_or_else(|| lines.error(format!("expected a tag such as O, B-PER or I-PER, found `{tag}`")))?;
        words.push(Word::new(form));
        add_tag(&mut entities, &mut open, words.len(), tag);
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

pub(super) fn split_tag(tag: &str) -> Option<(char, &str)> {
    match (tag.chars().next()?.to_ascii_uppercase(), tag.get(1..)?) {
        ('O', "") => Some(('O', "")),
        (kind @ ('B' | 'I' | 'E' | 'S'), rest) => {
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
}
