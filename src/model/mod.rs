//! A model: a segmenter and an annotator of some kind, with the card that describes them.

mod annotator;
pub mod detector;
pub mod entities;
pub mod induced;
pub mod language;
pub mod parser;
pub mod segmenter;
pub mod subwords;
pub mod taggers;
pub mod vocabulary;

use std::sync::Arc;

pub use crate::stage::{Ability, Decoder, Size, Task};
pub use annotator::Annotator;
use segmenter::Segmenter;
use taggers::{Tagger, crf, hmm};
use vocabulary::Pieces;

use crate::doc::{Card, Layer};
use crate::nn::{TensorError, Tensors};

type Loader = fn(&Tensors, Option<Arc<Pieces>>) -> Result<Box<dyn Annotator>, TensorError>;

/// Each kind of annotator, by the name of the header that its file has.
const KINDS: &[(&str, Loader)] = &[
    (parser::NAME, |tensors, pieces| Ok(Box::new(parser::Parser::load(tensors, pieces)?))),
    (hmm::NAME, |tensors, _| Ok(Box::new(Tagger(hmm::Hmm::load(tensors)?)))),
    (crf::NAME, |tensors, _| Ok(Box::new(Tagger(crf::Crf::load(tensors)?)))),
    (induced::NAME, |tensors, _| Ok(Box::new(induced::Induced::load(tensors)?))),
    (language::NAME, |tensors, _| Ok(Box::new(language::LanguageModel::load(tensors)?))),
];

fn loader(tensors: &Tensors) -> Option<Loader> {
    KINDS.iter().find(|(name, _)| tensors.shape(name).is_some()).map(|&(_, load)| load)
}

pub struct Model {
    pub card: Card,
    pub segmenter: Arc<Segmenter>,
    pub annotator: Option<Box<dyn Annotator>>,
}

impl Model {
    /// A model without a segmenter borrows `spare`. The large tables stay in the tensors' memory.
    pub fn from_tensors(
        tensors: &Tensors,
        card: Card,
        spare: Option<&Arc<Segmenter>>,
    ) -> Result<Self, TensorError> {
        let pieces = Pieces::load(tensors)?.map(Arc::new);
        let annotator = loader(tensors).map(|load| load(tensors, pieces.clone())).transpose()?;
        let segmenter =
            match spare.filter(|_| annotator.is_some() && tensors.shape(segmenter::NAME).is_none()) {
                Some(spare) => spare.clone(),
                None => Arc::new(Segmenter::load(tensors, pieces)?),
            };
        Ok(Self { card, segmenter, annotator })
    }

    pub fn is_in(tensors: &Tensors) -> bool {
        loader(tensors).is_some()
    }

    pub fn max_words(&self) -> Option<usize> {
        self.annotator.as_ref()?.max_words()
    }

    pub fn layers(&self) -> Vec<Layer> {
        std::iter::once(Layer::Tokens)
            .chain(self.annotator.iter().flat_map(|annotator| annotator.layers()))
            .collect()
    }
}
