//! Tags, lemmas and both trees of sentences whose words are known, from one pass of one encoder.

mod dependencies;
mod labeller;
mod lemmas;
mod network;
mod phrases;
mod relations;
mod tags;

use std::num::NonZeroUsize;
use std::sync::Arc;

pub use lemmas::{Edit, Lexicon};
pub use network::{Header, Labels, NAME, Network, square, word_features};
pub use tags::tags_of;

use super::vocabulary::{Hidden, Pieces};
use crate::doc::{Column, Layer, Sentence, SentenceError};
use crate::nn::{Matrix, Sequences, TensorError, Tensors, Weights};

/// Ranking trees that may cross takes up to the fourth power of a sentence's length.
pub const MAX_RANKED_WORDS: usize = 250;
const TEMPERATURES: &str = "parser.temperatures";

/// What each kind of score is divided by before it becomes a probability.
#[derive(Clone, Copy)]
pub struct Temperatures {
    tags: f32,
    heads: f32,
    relations: f32,
    phrases: f32,
}

impl From<[f32; 4]> for Temperatures {
    fn from([tags, heads, relations, phrases]: [f32; 4]) -> Self {
        Self { tags, heads, relations, phrases }
    }
}

impl Temperatures {
    pub fn store(self, tensors: &mut Tensors) {
        tensors.insert_list(TEMPERATURES, &[self.tags, self.heads, self.relations, self.phrases]);
    }

    /// A model that had no dev data has none, which is the same as all ones.
    fn load(tensors: &Tensors) -> Result<Self, TensorError> {
        let Some(_) = tensors.shape(TEMPERATURES) else { return Ok([1.0; 4].into()) };
        match tensors.floats(TEMPERATURES, &[4])?[..] {
            [a, b, c, d] if a.min(b).min(c).min(d) > 0.01 => Ok([a, b, c, d].into()),
            _ => Err(TensorError::invalid(TEMPERATURES, "they must be positive")),
        }
    }
}

fn unsatisfiable(what: &str) -> SentenceError {
    SentenceError {
        code: "unsatisfiable_constraints",
        detail: format!("{what} meets all the constraints; remove one"),
    }
}

/// What to add to a sentence.
#[derive(Clone, Default)]
pub struct Task {
    pub layers: Vec<Layer>,
    /// Columns to leave alone. With `Head`, every sentence must come with a tree.
    pub keep: Vec<Column>,
    pub projective: bool,
    pub confidence: bool,
    pub k: Option<NonZeroUsize>,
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
    relations: Vec<relations::RelationKind>,
    temperatures: Temperatures,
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
            temperatures: Temperatures::load(tensors)?,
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

    pub fn labels(&self) -> &Labels {
        &self.network.labels
    }

    /// The log-probability of the sentence's phrase tree, or else of its dependency tree; or why it is zero.
    pub fn score_tree(&self, sentence: &Sentence) -> Result<f64, String> {
        let encoded = self.encode(std::iter::once(sentence));
        let score =
            if sentence.constituents.is_some() { Self::score_phrases } else { Self::score_dependencies };
        score(self, &encoded, sentence).map(|log_prob| log_prob.min(0.0))
    }

    fn encode<'a>(&self, sentences: impl Iterator<Item = &'a Sentence>) -> Encoded {
        let words = sentences.map(|sentence| &sentence.words[..]);
        let (rows, sequences) = self.network.encode(&mut &self.weights, words, Hidden::default);
        Encoded { rows, sequences }
    }

    fn analyze_together(&self, sentences: &mut [&mut Sentence], task: &Task) {
        let encoded = self.encode(sentences.iter().map(|sentence| &**sentence));
        if Layer::TAGS.iter().any(|&layer| task.wants(layer)) {
            self.add_tags(&encoded, sentences, task);
        }
        if task.wants(Layer::Dependency) || task.wants(Layer::Constituency) {
            // Phrases take their heads from the dependency tree, asked for or not.
            let heads = self.add_dependencies(&encoded, sentences, task);
            if task.wants(Layer::Constituency) {
                self.add_phrases(&encoded, sentences, &heads, task);
            }
        }
    }
}
