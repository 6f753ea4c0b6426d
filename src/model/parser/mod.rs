//! Tags, lemmas and both trees of sentences whose words are known, from one pass of one encoder.

mod cost;
mod dependencies;
mod english;
mod labeller;
mod lemmas;
mod network;
mod phrases;
mod relations;
mod rules;
mod search;
mod tags;
pub mod transitions;
mod words;

use std::ops::Range;
use std::sync::Arc;

pub use lemmas::{Edit, Evidence, Lexicon};
pub use network::{Header, Labels, NAME, Network, positions, square};
pub use relations::RelationKind;
use rules::{Relations, Traits, TreeRules};
pub use tags::tags_of;

use super::Annotator;
use super::annotator::passes;
use super::vocabulary::Pieces;
use crate::doc::{Layer, Sentence, SentenceError};
use crate::nn::{Matrix, Sequences, TensorError, Tensors, Weights};
use crate::stage::{Ability, Cost, Size, Stage, Task};

const TEMPERATURES: &str = "parser.temperatures";

/// What each kind of score is divided by before it becomes a probability.
#[derive(Clone, Copy)]
pub struct Temperatures {
    tags: f32,
    heads: f32,
    relations: f32,
    phrases: f32,
    entities: f32,
}

impl From<[f32; 5]> for Temperatures {
    fn from([tags, heads, relations, phrases, entities]: [f32; 5]) -> Self {
        Self { tags, heads, relations, phrases, entities }
    }
}

impl Temperatures {
    pub fn store(self, tensors: &mut Tensors) {
        tensors
            .insert_list(TEMPERATURES, &[self.tags, self.heads, self.relations, self.phrases, self.entities]);
    }

    /// One that was not fitted, for want of dev data or of the layer, is one.
    fn load(tensors: &Tensors) -> Result<Self, TensorError> {
        let stored: Vec<f32> =
            tensors.shape(TEMPERATURES).map_or(Ok(Vec::new()), |_| tensors.list(TEMPERATURES))?;
        match stored.iter().all(|temperature| (0.01..100.0).contains(temperature)) {
            true => Ok(std::array::from_fn(|kind| stored.get(kind).copied().unwrap_or(1.0)).into()),
            false => Err(TensorError::invalid(TEMPERATURES, "they must be from 0.01 to 100")),
        }
    }
}

fn unsatisfiable(what: &str) -> SentenceError {
    SentenceError {
        code: "unsatisfiable_constraints",
        detail: format!("{what} meets all the constraints; remove one"),
    }
}

/// Learns the rules for trees and the dictionary for lemmas, in place of any that the model had.
/// The network does not depend on them.
pub fn store_tables(evidence: &Evidence, tensors: &mut Tensors) -> Result<(), TensorError> {
    let Header { labels, .. } = tensors.json(NAME)?;
    TreeRules::learn(evidence.treebank, &labels).store(tensors);
    lemmas::Dictionary::store(evidence, tensors)
}

pub struct Parser {
    network: Network,
    weights: Weights,
    bundles: tags::Bundles,
    lexicon: Lexicon,
    /// As [`Labels::word_columns`].
    columns: [Range<usize>; 5],
    /// The place of `AUX` among the UPOS tags.
    auxiliary: Option<usize>,
    rules: TreeRules,
    /// Of each UPOS, and of each bundle of features.
    traits: [Vec<Traits>; 2],
    /// Of each relation's label, for the rules and for a transition system.
    relations: Vec<Relations>,
    kinds: Vec<RelationKind>,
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
        let labels = &network.labels;
        let rules = TreeRules::load(tensors, labels)?;
        let [upos, _, features] = &labels.tags;
        Ok(Self {
            weights: Weights::load(&network.layout, tensors)?,
            bundles: network.labels.bundles.iter().copied().collect(),
            lexicon: Lexicon::load(tensors, labels)?,
            columns: labels.word_columns(),
            auxiliary: upos.iter().position(|tag| tag == "AUX"),
            traits: [
                upos.iter().map(|tag| rules.traits_of_upos(tag)).collect(),
                features.iter().map(|tag| Traits::of_features(tag)).collect(),
            ],
            relations: labels.relations.iter().map(|label| Relations::of_label(label)).collect(),
            kinds: labels.relation_kinds().into_iter().map(|kind| kind.under(&rules)).collect(),
            rules,
            temperatures: Temperatures::load(tensors)?,
            network,
        })
    }

    fn encode<'a>(&self, sentences: impl Iterator<Item = &'a Sentence>) -> Encoded {
        let passage = self.network.passage(sentences.map(|sentence| &sentence.words[..]));
        let sequences = passage.sequences.clone();
        Encoded {
            rows: self.network.vocabulary.encode(&self.network.encoder, &self.weights, passage),
            sequences,
        }
    }

    fn analyze_together(&self, sentences: &mut [&mut Sentence], task: &Task) {
        let encoded = self.encode(sentences.iter().map(|sentence| &**sentence));
        let traits = self.add_words(&encoded, sentences, task);
        if task.wants(Layer::Dependency) || task.wants(Layer::Constituency) {
            // Phrases take their heads from the dependency tree, asked for or not.
            let heads = self.add_dependencies(&encoded, &traits, sentences, task);
            if task.wants(Layer::Constituency) {
                self.add_phrases(&encoded, sentences, &heads, task);
            }
        }
    }

    /// Of its phrase tree, or else of its dependency tree.
    fn score_tree(&self, sentence: &Sentence) -> Result<f64, String> {
        let encoded = self.encode(std::iter::once(sentence));
        let score =
            if sentence.constituents.is_some() { Self::score_phrases } else { Self::score_dependencies };
        score(self, &encoded, sentence).map(|log_prob| log_prob.min(0.0))
    }
}

impl Annotator for Parser {
    fn kind(&self) -> &'static str {
        if self.network.transitions.is_some() { "transition" } else { "neural" }
    }

    fn labels(&self) -> Option<&Labels> {
        Some(&self.network.labels)
    }
}

impl Stage for Parser {
    fn provides(&self) -> Vec<Layer> {
        let labels = &self.network.labels;
        let [upos, xpos, feats] = labels.tags.each_ref().map(Vec::len);
        let sizes = [
            labels.edit_classes,
            upos,
            xpos,
            feats,
            labels.entities.len(),
            labels.relations.len(),
            labels.phrases.len(),
        ];
        Layer::PREDICTED
            .into_iter()
            .zip(sizes)
            .filter(|&(_, size)| size > 0)
            .map(|(layer, _)| layer)
            .collect()
    }

    fn abilities(&self) -> Vec<Ability> {
        if self.network.transitions.is_some() {
            return vec![Ability::K, Ability::Keep, Ability::Beam, Ability::Trace];
        }
        vec![Ability::Confidence, Ability::K, Ability::Constraints, Ability::Keep, Ability::TreeScores]
    }

    fn run(&self, sentences: &mut [&mut Sentence], task: &Task) {
        /// Enough rows for efficient products, and few enough to stay in the cache.
        const PASS_ROWS: usize = 192;
        if task.tree_score {
            for sentence in sentences {
                sentence.inference_mut().tree_log_prob = Some(self.score_tree(sentence));
            }
            return;
        }
        passes(sentences, PASS_ROWS, |sentence| sentence.words.len() + 1)
            .for_each(|pass| self.analyze_together(pass, task));
    }

    fn plan(&self, size: Size, task: &Task) -> Result<Cost, SentenceError> {
        cost::check_limits(size, task).map(|()| self.cost(size, task))
    }
}
