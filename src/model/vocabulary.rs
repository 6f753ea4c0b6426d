//! From the spelling of a word to its rows in the embedding tables. Features are stored as hashes.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::subwords::Subwords;
use crate::doc::plain_quote;
use crate::nn::{Encoder, EncoderInput, EncoderShape, Layout, PIECE_TABLE, Reading, TensorError, Tensors};

/// A longer word is known by its two ends, so the work for a word has a bound.
const END_CHARACTERS: usize = 20;
const SHAPE_LENGTH: usize = 10;
const PIECE_KEYS: &str = "pieces.keys";

/// The seeds that keep the hashes of different kinds of feature apart. Model files depend on them.
#[derive(Clone, Copy)]
enum Kind {
    Word = 1,
    Prefix = 2,
    Suffix = 3,
    Context = 4,
    FirstPiece = 5,
    LaterPiece = 6,
}

fn key(kind: Kind, text: &[u8]) -> u64 {
    xxh3_64_with_seed(text, kind as u64)
}

/// Row numbers by hash.
pub struct Index(FxHashMap<u64, u32>);

impl Index {
    pub fn new(keys: &[u64]) -> Self {
        Self(keys.iter().copied().zip(0..).collect())
    }

    pub fn get(&self, key: u64) -> Option<u32> {
        self.0.get(&key).copied()
    }
}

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

/// One position of an encoder's input.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub form: &'a str,
    /// A feature of the network's own.
    pub context: u8,
    /// Whether it touches the position before.
    pub attached: bool,
}

/// One word's spelling, reduced to what the networks see. Reused from word to word.
#[derive(Default)]
pub struct Spelling {
    folded: String,
    shape: Vec<u8>,
    scratch: String,
}

impl Spelling {
    pub fn set(&mut self, form: &str) {
        self.folded.clear();
        self.shape.clear();
        let characters = seen_characters(form);
        if form.is_ascii() {
            characters.for_each(|character| self.push(character));
        } else {
            characters
                .filter(|&character| !is_invisible(character))
                .nfc()
                .for_each(|character| self.push(character));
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

    /// The hashes of the word's features, with the whole word's first. `context` is the network's own.
    pub fn keys(&mut self, context: u8) -> impl Iterator<Item = u64> {
        self.scratch.clear();
        self.scratch.extend(self.folded.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }));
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

/// The word pieces of an uncased BERT vocabulary.
pub struct Pieces {
    index: Index,
    shape: [usize; 2],
}

impl Pieces {
    /// `##` marks a piece that continues a word.
    fn keys(pieces: &[&str]) -> Vec<u64> {
        let hash = |piece: &&str| match piece.strip_prefix("##") {
            Some(rest) => key(Kind::LaterPiece, rest.as_bytes()),
            None => key(Kind::FirstPiece, piece.as_bytes()),
        };
        pieces.iter().map(hash).collect()
    }

    /// Stores the vocabulary. Its vectors go in [`PIECE_TABLE`].
    pub fn store(pieces: &[&str], tensors: &mut Tensors) {
        tensors.insert_list(PIECE_KEYS, &Self::keys(pieces));
    }

    /// A vocabulary that has no vectors yet.
    pub fn of(pieces: &[&str]) -> Self {
        Self { index: Index::new(&Self::keys(pieces)), shape: [pieces.len(), 0] }
    }

    /// Pieces are looked up in lower case and without accents.
    pub fn fold(text: &str) -> String {
        without_marks(&text.to_lowercase()).collect()
    }

    pub fn load(tensors: &Tensors) -> Result<Option<Self>, TensorError> {
        let Some(shape) = tensors.shape(PIECE_TABLE) else { return Ok(None) };
        let keys = tensors.list(PIECE_KEYS)?;
        match *shape {
            [rows, width] if rows == keys.len() && width > 0 => {
                Ok(Some(Self { index: Index::new(&keys), shape: [rows, width] }))
            }
            _ => Err(TensorError::invalid(PIECE_TABLE, "it needs a row for each piece")),
        }
    }

    /// The first and last of the word's pieces.
    fn ends(&self, spelling: &mut Spelling) -> [Option<u32>; 2] {
        let mut ends = [None; 2];
        self.split(spelling, |piece| ends = [ends[0].or(Some(piece)), Some(piece)]);
        ends
    }

    /// Visits the word's pieces, each the longest that fits.
    pub fn split(&self, spelling: &mut Spelling, mut visit: impl FnMut(u32)) {
        let mut rest = spelling.folded.as_str();
        if !rest.is_ascii() {
            spelling.scratch.clear();
            spelling
                .scratch
                .extend(without_marks(rest));
            rest = &spelling.scratch;
        }
        let mut kind = Kind::FirstPiece;
        while let Some(first) = rest.chars().next() {
            // BERT parts words at punctuation before it looks for pieces.
            let run = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()).max(first.len_utf8());
            let mut lengths = (1..=run).rev().filter(|&length| rest.is_char_boundary(length));
            let find = |kind, length| self.index.get(key(kind, &rest.as_bytes()[..length]));
            let found = lengths.find_map(|length| Some((length, find(kind, length)?)));
            let length = found.map_or(first.len_utf8(), |(length, _)| length);
            if let Some((_, piece)) = found {
                visit(piece);
            }
            kind = if length < run { Kind::LaterPiece } else { Kind::FirstPiece };
            rest = &rest[length..];
        }
    }
}

fn without_marks(text: &str) -> impl Iterator<Item = char> {
 text.nfd().filter(|c| c.general_category() != GeneralCategory::NonspacingMark)
}

/// What training hides of a word, so that the network learns to do without it.
#[derive(Clone, Copy, Default)]
pub struct Hidden {
    pub word: bool,
    pub pieces: bool,
}

/// The tables of one encoder.
pub struct Vocabulary {
    features: Index,
    feature_count: usize,
    pieces: Option<Arc<Pieces>>,
    /// A network that has these has no use for `pieces`.
    subwords: Option<Subwords>,
}

impl Vocabulary {
    pub fn store(network: &str, keys: &[u64], tensors: &mut Tensors) {
        tensors.insert_list(&format!("{network}.features.keys"), keys);
    }

    pub fn load(network: &str, tensors: &Tensors, pieces: Option<Arc<Pieces>>) -> Result<Self, TensorError> {
        let keys = tensors.list(&format!("{network}.features.keys"))?;
        Ok(Self { features: Index::new(&keys), feature_count: keys.len(), pieces, subwords: Subwords::load(network, tensors)? })
    }

    pub fn encoder(
        &self,
        layout: &mut Layout,
        network: &str,
        shape: EncoderShape,
    ) -> Result<Encoder, TensorError> {
        shape.check().map_err(|cause| TensorError::invalid(network, cause))?;
        let reading = match &self.subwords {
            Some(subwords) => {
                let unmarked = || TensorError::invalid(network, "its tokenizer must mark both ends of a sentence");
                Some(Reading::Transformer(subwords.shape, subwords.marks().ok_or_else(unmarked)?))
            }
            None => self.pieces.as_ref().map(|pieces| Reading::Table(pieces.shape)),
        };
        Ok(Encoder::new(layout, network, shape, self.feature_count, reading))
    }

    pub fn has_transformer(&self) -> bool {
        self.subwords.is_some()
    }

    pub fn push(&self, input: &mut EncoderInput, spelling: &mut Spelling, position: Position, hidden: Hidden) {
        spelling.set(position.form);
        let keys = spelling.keys(position.context).skip(usize::from(hidden.word));
        input.features.push(keys.filter_map(|key| self.features.get(key)));
        if let Some(subwords) = &self.subwords {
            let characters = seen_characters(position.form).filter(|&character| character.is_ascii() || !is_invisible(character));
            input.pieces.push(subwords.of_word(characters.nfc(), position.attached));
        } else if let Some(pieces) = &self.pieces {
            let ends = if hidden.pieces { [None; 2] } else { pieces.ends(spelling) };
            ends.into_iter().for_each(|piece| input.pieces.push(piece));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(form: &str) -> Spelling {
        let mut spelling = Spelling::default();
        spelling.set(form);
        spelling
    }

    #[test]
    fn ways_of_typing_a_word_give_the_same_features() {
        let keys = |form: &str| spelled(form).keys(0).collect::<Vec<_>>();
        for (plain, variant) in
            [("n't", "n’t"), ("café", "cafe\u{301}"), ("hyphen", "hy\u{ad}phen"), ("\"", "``")]
        {
            assert_eq!(keys(plain), keys(variant));
        }
        assert_ne!(keys("Rex"), keys("rex"));
    }

    #[test]
    fn finds_the_first_and_last_piece() {
        let mut tensors = Tensors::default();
        Pieces::store(&["un", "##able", "##a", "##read", "-", "able"], &mut tensors);
        tensors.insert(PIECE_TABLE, &[6, 1], &[0f32; 6]);
        let pieces = Pieces::load(&tensors).unwrap().unwrap();
        assert_eq!(pieces.ends(&mut spelled("Unréadable")), [Some(0), Some(1)]);
        assert_eq!(pieces.ends(&mut spelled("un-able")), [Some(0), Some(5)]);
        assert_eq!(pieces.ends(&mut spelled("🦊")), [None, None]);
    }
}
