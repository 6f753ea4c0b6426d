//! Draws sentences from a grammar, from the top down. Without probabilities, a symbol's rules are equally likely.

use rand::SeedableRng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::Xoshiro256PlusPlus;
use rustc_hash::FxHashMap;

use super::{Grammar, Symbol};
use crate::doc::Tree;

/// An attempt that has this many nodes for each word that it may have is given up.
const NODES_FOR_A_WORD: usize = 20;

#[derive(Clone, Copy)]
pub struct Sampling {
    pub sentences: usize,
    pub max_words: usize,
    pub seed: u64,
}

impl Sampling {
    /// The most nodes that all the attempts may take together.
    pub fn patience(&self) -> usize {
        2_000_000 + NODES_FOR_A_WORD * self.sentences * self.max_words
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
    patience: usize,
}

impl Grammar {
    /// Longer sentences are drawn again. `None` if too few are short enough.
    pub fn sample(&self, sampling: Sampling) -> Option<Vec<Sample>> {
        let mut by_left = vec![Vec::new(); self.rules.nonterminals.list.len()];
        for (number, rule) in self.rules.list.iter().enumerate() {
            // A class of unknown words is no word.
            if !matches!(rule.right[..], [Symbol::Terminal(word)] if self.lexicon.is_class(word)) {
                by_left[rule.left as usize].push(number);
            }
        }
        let random = Xoshiro256PlusPlus::seed_from_u64(sampling.seed);
        let patience = sampling.patience();
        let mut sampler = Sampler { grammar: self, by_left, choices: FxHashMap::default(), random, patience };
        let mut samples = Vec::new();
        while samples.len() < sampling.sentences {
            sampler.patience = sampler.patience.checked_sub(1)?;
            samples.extend(sampler.attempt(sampling.max_words));
        }
        Some(samples)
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

    fn attempt(&mut self, max_words: usize) -> Option<Sample> {
        let grammar = self.grammar;
        let rules = &self.grammar.rules;
        let mut pending = vec![(Symbol::Nonterminal(rules.start), 0)];
        let mut nodes = Vec::new();
        let mut words = Vec::new();
        while let Some((symbol, subcategory)) = pending.pop() {
            match symbol {
                Symbol::Terminal(word) => {
                    let word = rules.terminals.list[word as usize].as_str();
                    words.push(word);
                    nodes.push((u32::MAX, 0, Some(word)));
                }
                Symbol::Nonterminal(symbol) => {
                    let (rule, subcategories) = self.choose(symbol, subcategory)?;
                    let right = &rules.list[rule].right;
                    self.patience = self.patience.saturating_sub(1 + right.len());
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
            if words.len() > max_words || nodes.len() + pending.len() > NODES_FOR_A_WORD * (max_words + 10) {
                return None;
            }
        }
        let tree = grammar.tree(nodes.into_iter());
        let log_prob = rules.probabilistic.then(|| grammar.score_tree(&tree).ok()).flatten();
        Some(Sample { words: words.into_iter().map(str::to_owned).collect(), tree, log_prob })
    }
}
