//! A model: a segmenter and a parser, with the card that describes them.

pub mod parser;
pub mod segmenter;
pub mod vocabulary;

use std::sync::Arc;

use parser::Parser;
use segmenter::Segmenter;
use vocabulary::Pieces;

use crate::doc::{Card, Layer};
use crate::nn::{TensorError, Tensors};

pub struct Model {
    pub card: Card,
    pub segmenter: Segmenter,
    pub parser: Option<Parser>,
}

impl Model {
    /// The large tables stay in the tensors' memory.
    pub fn from_tensors(tensors: &Tensors, card: Card) -> Result<Self, TensorError> {
        let pieces = Pieces::load(tensors)?.map(Arc::new);
        let parser =
            tensors.shape(parser::NAME).map(|_| Parser::load(tensors, pieces.clone())).transpose()?;
        Ok(Self { card, segmenter: Segmenter::load(tensors, pieces)?, parser })
    }

    pub fn layers(&self) -> Vec<Layer> {
        std::iter::once(Layer::Tokens).chain(self.parser.iter().flat_map(Parser::layers)).collect()
    }
}
