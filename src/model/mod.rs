//! A model: a segmenter and an annotator of some kind, with the card that describes them.

mod annotator;
pub mod cfg;
pub mod detector;
pub mod entities;
pub mod induced;
pub mod language;
mod manifest;
pub mod parser;
pub mod segmenter;
pub mod subwords;
pub mod taggers;
pub mod vocabulary;

use std::sync::Arc;

pub use annotator::Annotator;
pub use manifest::{Manifest, store};
use segmenter::Segmenter;
use taggers::{Tagger, crf, hmm};
use vocabulary::Pieces;

use crate::doc::{Card, Layer, Text};
use crate::nn::{TensorError, Tensors};
use crate::stage::Ability;

type Loader = fn(&Tensors, Option<Arc<Pieces>>) -> Result<Arc<dyn Annotator>, TensorError>;

/// Each kind of annotator, by the name of the header that its file has.
const KINDS: &[(&str, Loader)] = &[
    (parser::NAME, |tensors, pieces| Ok(Arc::new(parser::Parser::load(tensors, pieces)?))),
    (hmm::NAME, |tensors, _| Ok(Arc::new(Tagger(hmm::Hmm::load(tensors)?)))),
    (crf::NAME, |tensors, _| Ok(Arc::new(Tagger(crf::Crf::load(tensors)?)))),
    (induced::NAME, |tensors, _| Ok(Arc::new(induced::Induced::load(tensors)?))),
    (language::NAME, |tensors, _| Ok(Arc::new(language::LanguageModel::load(tensors)?))),
    (cfg::NAME, |tensors, _| Ok(Arc::new(cfg::GrammarParser::load(tensors)?))),
];

#[derive(Clone, Default)]
pub struct Model {
    /// What callers ask for it by.
    pub name: Text,
    pub card: Card,
    /// A model without one borrows the default model's.
    pub segmenter: Option<Arc<Segmenter>>,
    pub annotator: Option<Arc<dyn Annotator>>,
}

impl Model {
    /// The large tables stay in the tensors' memory.
    pub fn from_tensors(tensors: &Tensors, card: Card) -> Result<Self, TensorError> {
        let pieces = Pieces::load(tensors)?.map(Arc::new);
        let kind = KINDS.iter().find(|(name, _)| tensors.shape(name).is_some());
        let annotator = kind.map(|(_, load)| load(tensors, pieces.clone())).transpose()?;
        let segments = annotator.is_none() || tensors.shape(segmenter::NAME).is_some();
        let segmenter = segments.then(|| Segmenter::load(tensors, pieces)).transpose()?.map(Arc::new);
        Ok(Self { name: Text::default(), card, segmenter, annotator })
    }

    pub fn kind(&self) -> &'static str {
        self.annotator.as_ref().map_or("neural", |annotator| annotator.kind())
    }

    pub fn layers(&self) -> Vec<Layer> {
        let predicted = self.annotator.iter().flat_map(|annotator| annotator.provides());
        std::iter::once(Layer::Tokens).chain(predicted).collect()
    }

    pub fn abilities(&self) -> Vec<Ability> {
        self.annotator.iter().flat_map(|annotator| annotator.abilities()).collect()
    }
}
