//! What every model and grammar file has beside its own arrays: a format version and a card.

use bytes::Bytes;

use super::{TensorError, Tensors};
use crate::doc::Card;

/// Raise this when a file's contents, or the features made from a word, change their meaning.
pub const FORMAT_VERSION: u32 = 3;
const VERSION: &str = "treeline_format";
const CARD: &str = "card";

impl Tensors {
    pub fn open_stored(file: &Bytes) -> Result<(Self, Card), TensorError> {
        let tensors = Self::parse(file)?;
        match tensors.json(VERSION)? {
            // Each version has only added to the one before.
            1..=FORMAT_VERSION => tensors.json(CARD).map(|card| (tensors, card)),
            version => Err(TensorError::Version(version)),
        }
    }

    pub fn into_stored(mut self, card: &Card) -> Vec<u8> {
        self.insert_json(VERSION, &FORMAT_VERSION);
        self.insert_json(CARD, card);
        self.into_file()
    }
}
