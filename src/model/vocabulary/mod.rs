//! From the spelling of a word to its rows in the embedding tables. Features are stored as hashes.

mod pieces;
mod spelling;

use std::sync::Arc;

pub use pieces::Pieces;
use rustc_hash::FxHashMap;
use spelling::visible_characters;
pub use spelling::{Spelling, is_invisible};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::subwords::Subwords;
use crate::nn::{Encoder, EncoderInput, EncoderShape, Layout, Reading, TensorError, Tensors};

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

/// One position of an encoder's input.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub form: &'a str,
    /// A feature of the network's own.
    pub context: u8,
    /// Whether it touches the position before.
    pub attached: bool,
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
        Ok(Self {
            features: Index::new(&keys),
            feature_count: keys.len(),
            pieces,
            subwords: Subwords::load(network, tensors)?,
        })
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
                let unmarked =
                    || TensorError::invalid(network, "its tokenizer must mark both ends of a sentence");
                Some(Reading::Transformer(subwords.shape, subwords.marks().ok_or_else(unmarked)?))
            }
            None => self.pieces.as_ref().map(|pieces| Reading::Table(pieces.shape)),
        };
        Ok(Encoder::new(layout, network, shape, self.feature_count, reading))
    }

    pub fn has_transformer(&self) -> bool {
        self.subwords.is_some()
    }

    pub fn push(
        &self,
        input: &mut EncoderInput,
        spelling: &mut Spelling,
        position: Position,
        hidden: Hidden,
    ) {
        spelling.set(position.form);
        let keys = spelling.keys(position.context).skip(usize::from(hidden.word));
        input.features.push(keys.filter_map(|key| self.features.get(key)));
        if let Some(subwords) = &self.subwords {
            input.pieces.push(subwords.of_word(visible_characters(position.form), position.attached));
        } else if let Some(pieces) = &self.pieces {
            let ends = if hidden.pieces { [None; 2] } else { pieces.ends(spelling) };
            ends.into_iter().for_each(|piece| input.pieces.push(piece));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::PIECE_TABLE;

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
