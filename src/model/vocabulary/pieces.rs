//! Looks a word up in a table of pretrained pieces.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::{Index, Kind, Spelling, key};
use crate::doc::plain_quote;
use crate::nn::{PIECE_TABLE, TensorError, Tensors};

const PIECE_KEYS: &str = "pieces.keys";

/// A file has this array if its scheme is [`Scheme::SentencePiece`].
const SENTENCE_PIECE: &str = "pieces.sentence_piece";

/// How a vocabulary divides words.
#[derive(Clone, Copy, PartialEq)]
pub enum Scheme {
    /// BERT's. Pieces are looked up without their accents.
    WordPiece,
    /// XLM-R's. Combining marks count, and a piece that continues words may also start one.
    SentencePiece,
}

impl Scheme {
    /// A piece as it is looked up.
    pub fn fold(self, text: &str) -> String {
        match self {
            Self::WordPiece => without_marks(&text.to_lowercase()).collect(),
            Self::SentencePiece => text.chars().map(plain_quote).flat_map(char::to_lowercase).collect(),
        }
    }
}

/// The word pieces of a pretrained vocabulary.
pub struct Pieces {
    scheme: Scheme,
    index: Index,
    pub(super) shape: [usize; 2],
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
    pub fn store(pieces: &[&str], scheme: Scheme, tensors: &mut Tensors) {
        tensors.insert_list(PIECE_KEYS, &Self::keys(pieces));
        if scheme == Scheme::SentencePiece {
            tensors.insert_json(SENTENCE_PIECE, &true);
        }
    }

    /// Whether two models have the same pieces, or both have none.
    pub fn same(first: &Tensors, second: &Tensors) -> bool {
        let table = |tensors: &Tensors| {
            (tensors.list::<u64>(PIECE_KEYS).ok(), tensors.shape(PIECE_TABLE).map(<[_]>::to_vec))
        };
        table(first) == table(second)
    }

    /// A vocabulary that has no vectors yet.
    pub fn of(pieces: &[&str], scheme: Scheme) -> Self {
        Self { scheme, index: Index::new(&Self::keys(pieces)), shape: [pieces.len(), 0] }
    }

    pub fn load(tensors: &Tensors) -> Result<Option<Self>, TensorError> {
        let Some(shape) = tensors.shape(PIECE_TABLE) else { return Ok(None) };
        let keys = tensors.list(PIECE_KEYS)?;
        let scheme = tensors.shape(SENTENCE_PIECE).map_or(Scheme::WordPiece, |_| Scheme::SentencePiece);
        match *shape {
            [rows, width] if rows == keys.len() && width > 0 => {
                Ok(Some(Self { scheme, index: Index::new(&keys), shape: [rows, width] }))
            }
            _ => Err(TensorError::invalid(PIECE_TABLE, "it needs a row for each piece")),
        }
    }

    /// The first and last of the word's pieces.
    pub(super) fn ends(&self, spelling: &mut Spelling) -> [Option<u32>; 2] {
        let mut ends = [None; 2];
        self.split(spelling, |piece| ends = [ends[0].or(Some(piece)), Some(piece)]);
        ends
    }

    /// Visits the word's pieces, each the longest that fits.
    pub fn split(&self, spelling: &mut Spelling, mut visit: impl FnMut(u32)) {
        let mut rest = spelling.folded.as_str();
        if !rest.is_ascii() {
            spelling.scratch.clear();
            match self.scheme {
                Scheme::WordPiece => spelling.scratch.extend(without_marks(rest)),
                // Its vocabulary has no full-width letters or marks.
                Scheme::SentencePiece => spelling.scratch.extend(rest.nfkc()),
            }
            rest = &spelling.scratch;
        }
        let mut kind = Kind::FirstPiece;
        while let Some(first) = rest.chars().next() {
            // BERT parts words at punctuation before it looks for pieces.
            let parts =
                |c: char| !c.is_alphanumeric() && (self.scheme == Scheme::WordPiece || !is_combining_mark(c));
            let run = rest.find(parts).unwrap_or(rest.len()).max(first.len_utf8());
            let longest = |kind| {
                let find = |length| {
                    self.index.get(key(kind, &rest.as_bytes()[..length])).map(|piece| (length, piece))
                };
                // Trying all the shorter lengths at once is quicker than waiting for each in turn.
                find(run)
                    .or_else(|| (1..run).filter(|&length| rest.is_char_boundary(length)).map(find).max()?)
            };
            let may_continue = self.scheme == Scheme::SentencePiece && matches!(kind, Kind::FirstPiece);
            let found = longest(kind).or_else(|| may_continue.then(|| longest(Kind::LaterPiece))?);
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
