//! The word pieces of a transformer, by its own tokenizer.

use serde_json::Value;
use tokenizers::{EncodeOptions, Override, Tokenizer};

use crate::doc::plain_quote;
use crate::nn::{Encoder, TensorError, Tensors, TransformerShape};

/// An encoder knows a longer word by this many pieces at each end, so the work for a word has a bound.
const END_PIECES: usize = 3;

pub struct Subwords {
    tokenizer: Tokenizer,
    options: EncodeOptions,
    pub shape: TransformerShape,
    /// Whether a word's pieces lose a [`SPACE_MARK`] that says nothing about it.
    trims_space_marks: bool,
}

/// What SentencePiece puts at the start of every word, whether or not a space was there.
pub const SPACE_MARK: &str = "▁";

fn trimming_name(network: &str) -> String {
    format!("{network}.trims_space_marks")
}

/// Chinese and Japanese, with their full-width marks.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

fn names(network: &str) -> [String; 2] {
    [Encoder::transformer_name(network), format!("{network}.tokenizer")]
}

fn highest_id(tokenizer: &Value) -> u64 {
    let listed = tokenizer["model"]["vocab"].as_object().into_iter().flat_map(|pieces| pieces.values());
    let added = tokenizer["added_tokens"].as_array().into_iter().flatten().map(|piece| &piece["id"]);
    listed.chain(added).filter_map(Value::as_u64).max().unwrap_or(0)
}

impl Subwords {
    /// `tokenizer` is a `tokenizer.json`.
    pub fn store(network: &str, shape: TransformerShape, tokenizer: &[u8], tensors: &mut Tensors) {
        let [shape_name, tokenizer_name] = names(network);
        tensors.insert_json(&shape_name, &shape);
        tensors.insert_list(&tokenizer_name, tokenizer);
        if memchr::memmem::find(tokenizer, b"\"Metaspace\"").is_some() {
            tensors.insert_json(&trimming_name(network), &true);
        }
    }

    pub fn load(network: &str, tensors: &Tensors) -> Result<Option<Self>, TensorError> {
        let [shape_name, name] = names(network);
        let Some(_) = tensors.shape(&shape_name) else { return Ok(None) };
        let shape: TransformerShape = tensors.json(&shape_name)?;
        shape.check().map_err(|cause| TensorError::invalid(&shape_name, cause))?;
        // The library makes a table as long as the highest id.
        if highest_id(&tensors.json(&name)?) > TransformerShape::MAX_PIECES as u64 {
            return Err(TensorError::invalid(&name, "a piece's id is above 4 million"));
        }
        let tokenizer = tokenizers::from_bytes(tensors.bytes::<u8>(&name, None)?)
            .map_err(|cause| TensorError::invalid(&name, cause))?;
        // A caller's `[SEP]` or `</s>` is text like any other.
        let mut options = EncodeOptions::no_specials().with_encode_special_tokens(true);
        (options.padding, options.truncation) = (Override::Off, Override::Off);
        let trims_space_marks = tensors.shape(&trimming_name(network)).is_some();
        Ok(Some(Self { tokenizer, options, shape, trims_space_marks }))
    }

    fn encode(&self, text: &str, options: &EncodeOptions) -> Vec<u32> {
        let mut tokens = Vec::new();
        // Only a vocabulary that has no piece for the text, not even an unknown one, can fail. It then gives none.
        let _ = self.tokenizer.encode_into(text, options, &mut tokens);
        tokens.into_iter().map(u32::from).filter(|&piece| (piece as usize) < self.shape.pieces).collect()
    }

    pub fn split(&self, text: &str) -> Vec<u32> {
        self.encode(text, &self.options)
    }

    /// The bytes of text in a byte-level piece, whose name has a character for each.
    pub fn length(&self, piece: u32) -> usize {
        self.tokenizer.id_to_token(piece).map_or(1, |name| name.chars().count().max(1))
    }

    /// The pieces that an encoder expects before and after a sentence.
    pub fn marks(&self) -> Option<[u32; 2]> {
        self.encode("", &self.options.clone().with_add_special_tokens(true)).try_into().ok()
    }

    /// The pieces by which an encoder knows a word.
    pub fn of_word(&self, characters: impl Iterator<Item = char>, attached: bool) -> Vec<u32> {
        // SentencePiece adds the space itself, so the caller's guess at the spacing has no say.
        let spaced = !attached && !self.trims_space_marks;
        let text: String = spaced.then_some(' ').into_iter().chain(characters.map(plain_quote)).collect();
        let mut pieces = if matches!(text.as_str(), "" | " ") { Vec::new() } else { self.split(&text) };
        if self.trims_space_marks {
            self.trim_space_mark(&mut pieces, text.starts_with(is_unspaced));
        }
        if pieces.len() > 2 * END_PIECES {
            pieces.drain(END_PIECES..pieces.len() - END_PIECES);
        }
        pieces
    }

    /// A bare mark would stand for the word as its first piece. In an `unspaced` script, no piece should have one.
    fn trim_space_mark(&self, pieces: &mut Vec<u32>, unspaced: bool) {
        let Some(name) = pieces.first().and_then(|&piece| self.tokenizer.id_to_token(piece)) else { return };
        match name.strip_prefix(SPACE_MARK) {
            Some("") if pieces.len() > 1 => drop(pieces.remove(0)),
            Some(rest) if unspaced => {
                pieces[0] = self.tokenizer.token_to_id(rest).map_or(pieces[0], u32::from)
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_id_is_refused_before_it_fills_the_memory() {
        let file = include_bytes!("../../tests/fixtures/version-2/language.model");
        let mut tensors = Tensors::parse(&file[..].into()).unwrap();
        let [_, name] = names("language_model");
        let mut tokenizer: Value = tensors.json(&name).unwrap();
        tokenizer["model"]["vocab"]["a"] = u32::MAX.into();
        tensors.insert_json(&name, &tokenizer);
        assert!(
            Subwords::load("language_model", &tensors).err().unwrap().to_string().contains("id is above")
        );
    }
}
