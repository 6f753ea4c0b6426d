//! What every model and grammar file has beside its own arrays: a format version and a card.

use std::io::{Read, Seek};

use bytes::Bytes;

use super::tensors::{MANIFEST_CHECKSUM, MANIFEST_PARTS};
use super::{TensorError, Tensors};
use crate::doc::Card;

/// Raise this when a file's contents, or the features made from a word, change their meaning.
pub const FORMAT_VERSION: u32 = 4;
const VERSION: &str = MANIFEST_PARTS[0];
const CARD: &str = MANIFEST_PARTS[1];

impl Tensors {
    /// The array that says what a model can do.
    pub const MANIFEST: &str = MANIFEST_PARTS[2];

    pub fn open_stored(file: &Bytes) -> Result<(Self, Card), TensorError> {
        Self::parse(file)?.with_card()
    }

    /// Only the card and [`Self::MANIFEST`] have their values.
    pub fn open_without_weights(file: impl Read + Seek) -> Result<(Self, Card), TensorError> {
        Self::parse_without_weights(file)?.with_card()
    }

    fn with_card(self) -> Result<(Self, Card), TensorError> {
        match self.json(VERSION)? {
            4..=FORMAT_VERSION if self.shape(MANIFEST_CHECKSUM).is_none() => Err(TensorError::Damaged),
            // Each version has only added to the one before.
            1..=FORMAT_VERSION => self.json(CARD).map(|card| (self, card)),
            version => Err(TensorError::Version(version)),
        }
    }

    pub fn into_stored(mut self, card: &Card) -> Vec<u8> {
        self.insert_json(VERSION, &FORMAT_VERSION);
        self.insert_json(CARD, card);
        self.into_file()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_file_is_named_as_such() {
        let mut tensors = Tensors::default();
        tensors.insert_json(VERSION, &99);
        let file = Bytes::from(tensors.into_file());
        for opened in
            [Tensors::open_stored(&file), Tensors::open_without_weights(std::io::Cursor::new(&file))]
        {
            assert!(opened.err().unwrap().to_string().contains("version 99"));
        }
    }
}
