//! A word's spelling, and the features that are made from it.

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::{Kind, key};
use crate::doc::plain_quote;

/// A longer word is known by its two ends, so the work for a word has a bound.
const END_CHARACTERS: usize = 20;
const SHAPE_LENGTH: usize = 10;

pub fn is_invisible(character: char) -> bool {
    matches!(character, '\u{fe00}'..='\u{fe0f}') || character.general_category() == GeneralCategory::Format
}

/// A treebank's escapes are undone, and a long word loses its middle.
fn seen_characters(form: &str) -> impl Iterator<Item = char> {
    let form = match form {
        "``" | "''" => "\"",
        "-LRB-" => "(",
        "-RRB-" => ")",
        _ => form,
    };
    if form.len() <= 2 * END_CHARACTERS {
        return form.chars().chain("".chars());
    }
    let head = form.char_indices().nth(END_CHARACTERS).map_or(form.len(), |(at, _)| at);
    let tail = form[head..].char_indices().nth_back(END_CHARACTERS - 1).map_or(head, |(at, _)| head + at);
    form[..head].chars().chain(form[tail..].chars())
}

/// Those that are seen, composed, and without the invisible ones.
pub(super) fn visible_characters(form: &str) -> impl Iterator<Item = char> {
    seen_characters(form).filter(|&character| character.is_ascii() || !is_invisible(character)).nfc()
}

/// One word's spelling, reduced to what the networks see. Reused from word to word.
#[derive(Default)]
pub struct Spelling {
    pub(super) folded: String,
    shape: Vec<u8>,
    pub(super) scratch: String,
}

impl Spelling {
    pub const MAX_KEYS: usize = 8;

    pub fn set(&mut self, form: &str) {
        self.folded.clear();
        self.shape.clear();
        if form.is_ascii() {
            seen_characters(form).for_each(|character| self.push(character));
        } else {
            visible_characters(form).for_each(|character| self.push(character));
        }
    }

    fn push(&mut self, character: char) {
        let character = plain_quote(character);
        let class = match character {
            _ if character.is_lowercase() => b'x',
            _ if character.is_uppercase() => b'X',
            _ if character.is_numeric() => b'9',
            _ if character.is_ascii() => character as u8,
            _ if character.is_alphabetic() => b'a',
            _ => b'*',
        };
        if self.shape.len() < SHAPE_LENGTH && !self.shape.ends_with(&[class; 2]) {
            self.shape.push(class);
        }
        match character.is_ascii() {
            true => self.folded.push(character.to_ascii_lowercase()),
            false => self.folded.extend(character.to_lowercase()),
        }
    }

    /// In lower case, with every digit a zero.
    pub fn word(&mut self) -> &str {
        self.scratch.clear();
        self.scratch.extend(self.folded.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }));
        &self.scratch
    }

    /// The hashes of the word's features, with the whole word's first. `context` is the network's own.
    pub fn keys(&mut self, context: u8) -> impl Iterator<Item = u64> {
        self.word();
        self.shape.push(context);
        let shape = key(Kind::Context, &self.shape);
        self.shape.pop();
        let word = self.scratch.as_bytes();
        let suffixes =
            self.scratch.char_indices().rev().take(4).map(|(at, _)| key(Kind::Suffix, &word[at..]));
        let prefix = self.scratch.char_indices().nth(2).map(|(at, _)| key(Kind::Prefix, &word[..at]));
        [key(Kind::Word, word), shape, key(Kind::Context, &[context])]
            .into_iter()
            .chain(suffixes)
            .chain(prefix)
    }
}
