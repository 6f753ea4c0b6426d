//! The model file. `docs/models.md` describes its contents.

use std::sync::Arc;

use bytes::Bytes;

use super::parser::{self, Parser};
use super::segmenter::Segmenter;
use super::vocabulary::Pieces;
use super::{Card, Model};
use crate::nn::{TensorError, Tensors};

/// Raise this when a file's contents, or the features made from a word, change their meaning.
pub const FORMAT_VERSION: u32 = 1;
const VERSION: &str = "treeline_format";
const CARD: &str = "card";

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(transparent)]
    Contents(#[from] TensorError),
    #[error("it has format version {0}, and this treeline reads up to {FORMAT_VERSION}; upgrade treeline")]
    Version(u32),
}

impl Model {
    /// The large tables stay in `file`'s memory.
    pub fn from_file(file: &Bytes) -> Result<Self, ModelError> {
        let tensors = Tensors::parse(file)?;
        match tensors.json(VERSION)? {
            FORMAT_VERSION => Ok(Self::from_tensors(&tensors, tensors.json(CARD)?)?),
            version => Err(ModelError::Version(version)),
        }
    }

    pub fn from_tensors(tensors: &Tensors, card: Card) -> Result<Self, TensorError> {
        let pieces = Pieces::load(tensors)?.map(Arc::new);
        let parser =
            tensors.shape(parser::NAME).map(|_| Parser::load(tensors, pieces.clone())).transpose()?;
        Ok(Self { card, segmenter: Segmenter::load(tensors, pieces)?, parser })
    }

    pub fn to_file(mut tensors: Tensors, card: &Card) -> Vec<u8> {
        tensors.insert_json(VERSION, &FORMAT_VERSION);
        tensors.insert_json(CARD, card);
        tensors.into_file()
    }
}
