//! A model: a segmenter and a parser, with the card that describes them.

mod file;
pub mod parser;
pub mod segmenter;
pub mod vocabulary;

use std::collections::BTreeMap;

pub use file::{FORMAT_VERSION, ModelError};
use parser::Parser;
use segmenter::Segmenter;
use serde::{Deserialize, Serialize};

use crate::doc::Layer;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Card {
    pub language: String,
    pub description: String,
    pub licence: String,
    pub credits: Vec<String>,
    /// For each data set, each metric's F1 in percent.
    pub scores: BTreeMap<String, BTreeMap<String, f64>>,
}

pub struct Model {
    pub card: Card,
    pub segmenter: Segmenter,
    pub parser: Option<Parser>,
}

impl Model {
    pub fn layers(&self) -> Vec<Layer> {
        std::iter::once(Layer::Tokens).chain(self.parser.iter().flat_map(Parser::layers)).collect()
    }
}
