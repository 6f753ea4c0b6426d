//! Draws sentences from a grammar, from the top down. Without probabilities, a symbol's rules are equally likely.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use super::trees::{Budget, NODE_BYTES, written_bytes};
use super::{Grammar, MAX_OUTPUT, Symbol};
use crate::decode::cost::estimate;
use crate::doc::Tree;
use crate::interrupt;
use crate::stage::Cost;

/// An attempt that has this many nodes for each word that it may have is given up.
const NODES_FOR_A_WORD: usize = 20;
/// The most nodes of one tree.
const MAX_NODES: usize = MAX_OUTPUT / NODE_BYTES;
const MAX_TOTAL_WORDS: usize = 1_000_000;
/// What is written for a sample, and for a node or a word, beside their text.
const SAMPLE_BYTES: usize = 80;
const MARKUP_BYTES: usize = 5;
/// A word is written in the text, among the tokens and in the tree.
const WORD_COPIES: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum SamplingError {
    #[error("`n` times `max_words` is past {MAX_TOTAL_WORDS}; lower one of them")]
    TooMany,
    #[error("{0}")]
    Endless(String),
    #[error("the samples take more than {} MB; lower `n` or `max_words`, or use shorter names", MAX_OUTPUT / 1_000_000)]
    TooLarge,
}

#[derive(Clone, Copy)]
pub struct Sampling {
    pub sentences: usize,
    pub max_words: usize,
    pub seed: u64,
}

impl Sampling {
    /// The most nodes that all the attempts may take together.
    fn node_budget(&self) -> usize {
        2_000_000 + NODES_FOR_A_WORD * self.sentences * self.max_words
    }

    fn max_nodes(&self) -> usize {
        NODES_FOR_A_WORD * (self.max_words + 10)
    }
}

pub struct Sample {
    pub words: Vec<String>,
    pub tree: Tree,
    pub log_prob: Option<f64>,
}

/// A rule, and its children's subcategories.
type Choice = (usize, [u8; 2]);
/// A symbol that has no rules has no weights.
type Choices = (Vec<Choice>, Option<WeightedIndex<f64>>);

struct Sampler<'a> {
    grammar: &'a Grammar,
    by_left: Vec<Vec<usize>>,
    /// By symbol and subcategory, once they have been met.
    choices: FxHashMap<(u32, u8), Choices>,
    random: Xoshiro256PlusPlus,
    node_budget: usize,
    /// For all the samples as they are written.
    written: Budget,
}

impl Grammar {
    /// The cost of [`Self::generate`], for a caller that writes each sample out as it comes.
    pub fn plan_sampling(&self, sampling: Sampling) -> Result<Cost, SamplingError> {
        let Sampling { sentences, max_words, .. } = sampling;
        if sentences.saturating_mul(max_words.max(10)).max(max_words) > MAX_TOTAL_WORDS {
            return Err(SamplingError::TooMany);
        }
        let bounds = &self.bounds;
        let nodes = sampling.max_nodes().min(MAX_NODES) as f64;
        let words = (WORD_COPIES * max_words) as f64 * (bounds.longest_word + MARKUP_BYTES as f64);
        let one = SAMPLE_BYTES as f64 + nodes * (bounds.longest_name + MARKUP_BYTES as f64) + words;
        let output = (sentences as f64 * one).min(MAX_OUTPUT as f64);
        let built = (sentences as f64 * nodes).min(output / MARKUP_BYTES as f64);
        // A tree from a treebank's grammar is annotated and scored afresh.
        let node_time = if self.treebank.is_some() { 1000.0 } else { 100.0 };
        let entries = self.levels.last().map_or(0, |level| level.entries.len() * 256);
        let choices = (self.rules.list.len() + entries) as f64;
        let time = 30.0 * (sampling.node_budget() as f64 + choices) + node_time * built + 3.0 * output;
        let tree = 3.0 * nodes * NODE_BYTES as f64 + one.min(MAX_OUTPUT as f64);
        Ok(estimate(time, tree + 24.0 * choices + 150.0 * bounds.symbols, output))
    }

    /// Visits each sample as it is drawn. Longer sentences are drawn again.
    pub fn generate(&self, sampling: Sampling, mut visit: impl FnMut(Sample)) -> Result<(), SamplingError> {
        self.plan_sampling(sampling)?;
        let mut by_left = vec![Vec::new(); self.rules.nonterminals.list.len()];
        for (number, rule) in self.rules.list.iter().enumerate() {
            // A class of unknown words is no word.
            if !matches!(rule.right[..], [Symbol::Terminal(word)] if self.lexicon.is_class(word)) {
                by_left[rule.left as usize].push(number);
            }
        }
        let mut sampler = Sampler {
            grammar: self,
            by_left,
            choices: FxHashMap::default(),
            random: Xoshiro256PlusPlus::seed_from_u64(sampling.seed),
            node_budget: sampling.node_budget(),
            written: Budget::default(),
        };
        let endless = || {
            let limit = sampling.max_words;
            let reason =
                format!("`max_words`: the grammar rarely or never ends a sentence within {limit} words");
            SamplingError::Endless(self.with_hints(reason, &BTreeSet::new()))
        };
        let mut drawn = 0;
        while drawn < sampling.sentences {
            sampler.node_budget = sampler.node_budget.checked_sub(1).ok_or_else(endless)?;
            if let Some(sample) = sampler.attempt(sampling)? {
                visit(sample);
                drawn += 1;
            }
        }
        Ok(())
    }
}

impl Sampler<'_> {
    fn choose(&mut self, symbol: u32, subcategory: u8) -> Option<Choice> {
        let grammar = self.grammar;
        let rules = &self.by_left[symbol as usize];
        let (choices, weights) = self.choices.entry((symbol, subcategory)).or_insert_with(|| {
            let (choices, weights): (Vec<Choice>, Vec<f64>) = match grammar.levels.last() {
                None if grammar.rules.probabilistic => {
                    rules.iter().map(|&rule| ((rule, [0; 2]), grammar.rules.list[rule].probability)).unzip()
                }
                None => rules.iter().map(|&rule| ((rule, [0; 2]), 1.0)).unzip(),
                Some(level) => {
                    let entries = rules
                        .iter()
                        .flat_map(|&rule| level.entries[rule].iter().map(move |entry| (rule, entry)));
                    entries
                        .map(|(rule, entry)| {
                            ((rule, entry.children), f64::from(entry.weights[subcategory as usize]))
                        })
                        .unzip()
                }
            };
            (choices, WeightedIndex::new(weights).ok())
        });
        Some(choices[weights.as_ref()?.sample(&mut self.random)])
    }

    fn attempt(&mut self, sampling: Sampling) -> Result<Option<Sample>, SamplingError> {
        let grammar = self.grammar;
        let rules = &self.grammar.rules;
        let mut pending = vec![(Symbol::Nonterminal(rules.start), 0)];
        let mut nodes = Vec::new();
        let mut words = Vec::new();
        let mut log_prob = 0.0;
        let mut bytes = SAMPLE_BYTES;
        while let Some((symbol, subcategory)) = pending.pop() {
            interrupt::check();
            match symbol {
                Symbol::Terminal(word) => {
                    let word = rules.terminals.list[word as usize].as_str();
                    bytes += WORD_COPIES * (written_bytes(word) + 2);
                    words.push(word);
                    nodes.push((u32::MAX, 0, Some(word)));
                }
                Symbol::Nonterminal(symbol) => {
                    let Some((rule, subcategories)) = self.choose(symbol, subcategory) else {
                        return Ok(None);
                    };
                    log_prob += rules.list[rule].probability.ln();
                    bytes += grammar.label(symbol).map_or(0, |label| label.len() + MARKUP_BYTES);
                    let right = &rules.list[rule].right;
                    self.node_budget = self.node_budget.saturating_sub(1 + right.len());
                    nodes.push((symbol, right.len(), None));
                    pending.extend(
                        right
                            .iter()
                            .enumerate()
                            .rev()
                            .map(|(place, &child)| (child, subcategories[place.min(1)])),
                    );
                }
            }
            let size = nodes.len() + pending.len();
            if words.len() > sampling.max_words || size > sampling.max_nodes() {
                return Ok(None);
            } else if size > MAX_NODES {
                return Err(SamplingError::TooLarge);
            }
        }
        let tree =
            self.written.spend(bytes).and_then(|()| grammar.tree(nodes.into_iter(), &mut Budget::default()));
        let tree = tree.map_err(|_| SamplingError::TooLarge)?;
        let log_prob = match grammar.treebank {
            Some(_) => grammar.score_tree(&tree).ok(),
            None => rules.probabilistic.then_some(log_prob),
        };
        Ok(Some(Sample { words: words.into_iter().map(str::to_owned).collect(), tree, log_prob }))
    }
}
