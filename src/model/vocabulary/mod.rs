//! From the spelling of a word to its rows in the embedding tables. Features are stored as hashes.

mod cache;
mod index;
mod pieces;
mod spelling;

use std::sync::Arc;

use cache::EmbeddingCache;
pub use index::Index;
pub use pieces::{Pieces, Scheme};
use spelling::visible_characters;
pub use spelling::{Spelling, is_invisible};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::subwords::Subwords;
use crate::nn::{
    Encoder, EncoderInput, EncoderShape, Layout, Matrix, PieceEncoding, Sequences, TensorError, Tensors,
    Weights,
};

/// The seeds that keep the hashes of different kinds of feature apart. Model files depend on them.
#[derive(Clone, Copy)]
enum Kind {
    Word = 1,
    Prefix = 2,
    Suffix = 3,
    Context = 4,
    FirstPiece = 5,
    LaterPiece = 6,
    Treebank = 7,
}

fn key(kind: Kind, text: &[u8]) -> u64 {
    xxh3_64_with_seed(text, kind as u64)
}

/// The feature of all the words of one treebank, which lets a network keep the conventions of several apart
/// (Stymne and others, 2018).
pub fn treebank_key(name: &str) -> u64 {
    key(Kind::Treebank, name.as_bytes())
}

fn treebank_name(network: &str) -> String {
    format!("{network}.treebank")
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

/// An encoder's input, end to end.
#[derive(Default)]
pub struct Passage<'a> {
    pub sequences: Sequences,
    pub positions: Vec<Position<'a>>,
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
    /// The row of the treebank whose conventions the network follows when it serves.
    treebank: Option<u32>,
    cache: EmbeddingCache,
}

impl Vocabulary {
    pub fn store(network: &str, keys: &[u64], tensors: &mut Tensors) {
        tensors.insert_list(&format!("{network}.features.keys"), keys);
    }

    /// The feature of each row of the network's table.
    pub fn keys(network: &str, tensors: &Tensors) -> Result<Vec<u64>, TensorError> {
        tensors.list(&format!("{network}.features.keys"))
    }

    /// Makes the network follow this treebank's conventions.
    pub fn store_treebank(network: &str, treebank: &str, tensors: &mut Tensors) {
        tensors.insert_json(&treebank_name(network), &treebank);
    }

    pub fn load(network: &str, tensors: &Tensors, pieces: Option<Arc<Pieces>>) -> Result<Self, TensorError> {
        let keys = Self::keys(network, tensors)?;
        let features = Index::new(&keys);
        let name = treebank_name(network);
        let row = |treebank: String| {
            let unknown = || TensorError::invalid(&name, format!("it has learned no treebank `{treebank}`"));
            features.get(treebank_key(&treebank)).ok_or_else(unknown)
        };
        let treebank = tensors.shape(&name).map(|_| tensors.json(&name).and_then(row)).transpose()?;
        Ok(Self {
            features,
            treebank,
            feature_count: keys.len(),
            pieces,
            subwords: Subwords::load(network, tensors)?,
            cache: EmbeddingCache::default(),
        })
    }

    pub fn encoder(
        &self,
        layout: &mut Layout,
        network: &str,
        shape: EncoderShape,
    ) -> Result<Encoder, TensorError> {
        shape.check().map_err(|cause| TensorError::invalid(network, cause))?;
        let encoding = match &self.subwords {
            Some(subwords) => {
                let unmarked =
                    || TensorError::invalid(network, "its tokenizer must mark both ends of a sentence");
                Some(PieceEncoding::Transformer(subwords.shape, subwords.marks().ok_or_else(unmarked)?))
            }
            None => self.pieces.as_ref().map(|pieces| PieceEncoding::Table(pieces.shape)),
        };
        Ok(Encoder::new(layout, network, shape, self.feature_count, encoding))
    }

    pub fn has_transformer(&self) -> bool {
        self.subwords.is_some()
    }

    /// Whether the word has a vector of its own, or is one whole piece.
    pub fn knows(&self, form: &str) -> bool {
        let mut spelling = Spelling::default();
        spelling.set(form);
        let mut count = 0;
        self.pieces.iter().for_each(|pieces| pieces.split(&mut spelling, |_| count += 1));
        count == 1 || self.features.get(key(Kind::Word, spelling.word().as_bytes())).is_some()
    }

    /// `hide` is asked for each position.
    pub fn input(&self, passage: Passage, hide: impl FnMut() -> Hidden) -> EncoderInput {
        self.input_by_treebank(passage, std::iter::repeat(None), hide)
    }

    /// Each sequence is of one of the `treebanks`, or else of the network's own.
    pub fn input_by_treebank<'a>(
        &self,
        Passage { sequences, positions }: Passage,
        treebanks: impl Iterator<Item = Option<&'a str>>,
        mut hide: impl FnMut() -> Hidden,
    ) -> EncoderInput {
        let mut input = EncoderInput::default();
        let mut spelling = Spelling::default();
        for (rows, treebank) in sequences.iter().zip(treebanks) {
            let treebank = treebank.map_or(self.treebank, |name| self.features.get(treebank_key(name)));
            for &position in &positions[rows] {
                self.push(&mut input, &mut spelling, position, treebank, hide());
            }
        }
        EncoderInput { sequences, ..input }
    }

    /// Runs the encoder for serving. Its weights must be the same each time.
    pub fn encode(&self, encoder: &Encoder, mut weights: &Weights, passage: Passage) -> Matrix {
        if self.has_transformer() {
            return encoder.encode(&mut weights, &self.input(passage, Hidden::default));
        }
        let state = self.cache.embed(self, encoder, weights, &passage.positions);
        encoder.refine(&mut weights, state, &passage.sequences)
    }

    /// Returns whether the word has a vector of its own.
    fn push(
        &self,
        input: &mut EncoderInput,
        spelling: &mut Spelling,
        position: Position,
        treebank: Option<u32>,
        hidden: Hidden,
    ) -> bool {
        spelling.set(position.form);
        let mut keys = [0; Spelling::MAX_KEYS];
        let mut count = 0;
        spelling.keys(position.context).for_each(|key| (keys[count], count) = (key, count + 1));
        let word = self.features.get(keys[0]);
        let others = keys[1..count].iter().map(|&key| self.features.get(key));
        input
            .features
            .push_found([word.filter(|_| !hidden.word)].into_iter().chain(others).chain([treebank]));
        if let Some(subwords) = &self.subwords {
            input.pieces.push(subwords.of_word(visible_characters(position.form), position.attached));
        } else if let Some(pieces) = &self.pieces {
            let ends = if hidden.pieces { [None; 2] } else { pieces.ends(spelling) };
            ends.into_iter().for_each(|piece| input.pieces.push(piece));
        }
        word.is_some()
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
    fn sentencepiece_keeps_combining_marks_and_starts_a_word_with_any_piece() {
        let mut tensors = Tensors::default();
        Pieces::store(&["##か", "##が", "й", "и", "##?"], Scheme::SentencePiece, &mut tensors);
        tensors.insert(PIECE_TABLE, &[5, 1], &[0f32; 5]);
        let pieces = Pieces::load(&tensors).unwrap().unwrap();
        for (form, piece) in [("が", 1), ("か\u{3099}", 1), ("Й", 2), ("？", 4)] {
            assert_eq!(pieces.ends(&mut spelled(form)), [Some(piece); 2], "{form}");
        }
    }

    #[test]
    fn finds_the_first_and_last_piece() {
        let mut tensors = Tensors::default();
        Pieces::store(&["un", "##able", "##a", "##read", "-", "able"], Scheme::WordPiece, &mut tensors);
        tensors.insert(PIECE_TABLE, &[6, 1], &[0f32; 6]);
        let pieces = Pieces::load(&tensors).unwrap().unwrap();
        assert_eq!(pieces.ends(&mut spelled("Unréadable")), [Some(0), Some(1)]);
        assert_eq!(pieces.ends(&mut spelled("un-able")), [Some(0), Some(5)]);
        assert_eq!(pieces.ends(&mut spelled("🦊")), [None, None]);
    }
}
