//! Looks a word up in a table of pretrained pieces.

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::{Index, Kind, Spelling, key};
use crate::nn::{PIECE_TABLE, TensorError, Tensors};

const PIECE_KEYS: &str = "pieces.keys";

/// The word pieces of a BERT vocabulary.
pub struct Pieces {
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
            spelling.scratch.extend(without_marks(rest));
            rest = &spelling.scratch;
        }
        let mut kind = Kind::FirstPiece;
        while let Some(first) = rest.chars().next() {
            // BERT parts words at punctuation before it looks for pieces.
            let run = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()).max(first.len_utf8());
            let find =
                |length| self.index.get(key(kind, &rest.as_bytes()[..length])).map(|piece| (length, piece));
            // Trying all the shorter lengths at once is quicker than waiting for each in turn.
            let found = find(run)
                .or_else(|| (1..run).filter(|&length| rest.is_char_boundary(length)).map(find).max()?);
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
