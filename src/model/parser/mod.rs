//! Tags, lemmas and both trees of sentences whose words are known, from one pass of one encoder.

mod dependencies;
mod lemmas;
mod network;
mod phrases;
mod tags;

use std::sync::Arc;

pub use lemmas::{Edit, Lexicon};
pub use network::{Header, Labels, NAME, Network, word_features};
pub use tags::tags_of;

use super::vocabulary::{Hidden, Pieces};
use crate::doc::{Column, Layer, Sentence};
use crate::nn::{Matrix, Sequences, TensorError, Tensors, Weights};

/// What to add to a sentence.
#[derive(Clone, Default)]
pub struct Task {
    pub layers: Vec<Layer>,
    /// Columns to leave alone. With `Head`, every sentence must come with a tree.
    pub keep: Vec<Column>,
    pub projective: bool,
}

impl Task {
    fn wants(&self, layer: Layer) -> bool {
        self.layers.contains(&layer)
    }

    fn keeps(&self, column: Column) -> bool {
        self.keep.contains(&column)
    }
}

pub struct Parser {
    network: Network,
    weights: Weights,
    bundles: tags::Bundles,
    lexicon: Lexicon,
    relations: Vec<dependencies::RelationKind>,
}

/// A batch after the encoder. Each sequence is a root position and then a sentence's words.
struct Encoded {
    rows: Matrix,
    sequences: Sequences,
}

impl Parser {
    pub fn load(tensors: &Tensors, pieces: Option<Arc<Pieces>>) -> Result<Self, TensorError> {
        let network = Network::load(tensors, pieces)?;
        Ok(Self {
            weights: Weights::load(&network.layout, tensors)?,
            bundles: network.labels.bundles.iter().copied().collect(),
            lexicon: Lexicon::load(tensors, network.labels.edits.len())?,
            relations: network.labels.relations.iter().map(|label| label.as_str().into()).collect(),
            network,
        })
    }

    pub fn layers(&self) -> impl Iterator<Item = Layer> {
        let labels = &self.network.labels;
        let [upos, xpos, feats] = labels.tags.each_ref().map(Vec::len);
        let sizes = [labels.edit_classes, upos, xpos, feats, labels.relations.len(), labels.phrases.len()];
        let layers = Layer::TAGS.into_iter().chain([Layer::Dependency, Layer::Constituency]);
        layers.zip(sizes).filter(|&(_, size)| size > 0).map(|(layer, _)| layer)
    }

    /// Fills in the task's layers, which must be among [`Self::layers`]. No sentence may be empty.
    pub fn analyze(&self, mut sentences: &mut [&mut Sentence], task: &Task) {
        /// Enough rows for efficient products, and few enough to stay in the cache.
        const PASS_ROWS: usize = 256;
        while !sentences.is_empty() {
            let mut rows = 0;
            let fitting = sentences.iter().take_while(|sentence| {
                rows += sentence.words.len() + 1;
                rows <= PASS_ROWS
            });
            let count = fitting.count().max(1);
            let (pass, rest) = std::mem::take(&mut sentences).split_at_mut(count);
            self.analyze_together(pass, task);
            sentences = rest;
        }
    }

    fn analyze_together(&self, sentences: &mut [&mut Sentence], task: &Task) {
        let words = sentences.iter().map(|sentence| &sentence.words[..]);
        let (rows, sequences) = self.network.encode(&mut &self.weights, words, Hidden::default);
        let encoded = Encoded { rows, sequences };
        if Layer::TAGS.iter().any(|&layer| task.wants(layer)) {
            self.add_tags(&encoded, sentences, task);
        }
        if task.wants(Layer::Dependency) || task.wants(Layer::Constituency) {
            // Phrases take their heads from the dependency tree, asked for or not.
            let heads = self.find_heads(&encoded, sentences, task);
            if let (Some(heads), true) = (&heads, task.wants(Layer::Dependency)) {
                self.add_dependencies(&encoded, sentences, heads, task);
            }
            if task.wants(Layer::Constituency) {
                self.add_phrases(&encoded, sentences, heads.as_deref());
            }
        }
    }
}
