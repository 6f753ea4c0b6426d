//! A PCFG in which every rule is possible, as induction learns it. Any nonterminal has any two symbols as its
//! children, and only a preterminal covers one word. Nonterminals are numbered before preterminals.

mod chart;
#[cfg(test)]
mod tests;
mod viterbi;

use std::ops::Range;
use std::sync::OnceLock;

pub use chart::Chart;
use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use crate::nn::Matrix;
use crate::simd::{self, LANES, vectorized};

/// No probability is lower. This keeps products of them clear of denormal numbers, and every sentence possible.
const FLOOR: f32 = 1e-12;

pub struct Pcfg {
    root: Matrix,
    /// By parent, then by pair of children as [`Pcfg::blocks`] lays them out. The rows are padded with zeros.
    by_parent: Matrix,
    by_children: Matrix,
    /// Its logarithms, once Viterbi has needed them.
    logarithms: OnceLock<Matrix>,
    /// By preterminal, then by word.
    emissions: Matrix,
}

/// The pairs of children of two kinds. Each left child has a row of right ones, padded to whole vectors.
#[derive(Clone)]
struct Block {
    columns: Range<usize>,
    lefts: usize,
    stride: usize,
}

/// A labelled binary tree.
#[derive(Debug, PartialEq)]
pub struct Derivation {
    /// Spans of two words or more in pre-order, each with its nonterminal.
    pub phrases: Vec<((usize, usize), usize)>,
    /// Each word's preterminal, from 0.
    pub tags: Vec<usize>,
}

/// How often each rule is expected in some sentences.
pub struct Counts {
    root: Vec<f32>,
    /// The counts of rules over their probabilities, laid out as `by_parent`.
    rules: Matrix,
    /// Each word that was seen, with its preterminals' probabilities.
    words: Vec<(u32, Vec<f32>)>,
}

fn normalise(scores: &mut Matrix) {
    let cols = scores.cols();
    for row in scores.data_mut().chunks_exact_mut(cols) {
        Softmax::new_mut(row).dispatch();
    }
    vectorized!({ scores.data_mut().iter_mut().for_each(|share| *share = simd::max(*share, FLOOR)) });
}

impl Pcfg {
    /// Takes the softmax of each row of scores: one of roots, one of rules for each nonterminal, and one of words
    /// for each preterminal. The rule with children `B` and `C` is in column `B * symbols + C`.
    pub fn new(mut scores: [Matrix; 3]) -> Self {
        scores.iter_mut().for_each(normalise);
        let [root, rules, emissions] = scores;
        let mut pcfg = Self {
            root,
            emissions,
            by_parent: Matrix::default(),
            by_children: Matrix::default(),
            logarithms: OnceLock::new(),
        };
        let mut by_parent = Matrix::zeros(rules.rows().next_multiple_of(LANES), pcfg.blocks()[3].columns.end);
        for (parent, (given, own)) in
            (0..rules.rows()).flat_map(|parent| pcfg.runs().map(move |run| (parent, run)))
        {
            by_parent.row_mut(parent)[own..][..given.len()].copy_from_slice(&rules.row(parent)[given]);
        }
        (pcfg.by_children, pcfg.by_parent) = (by_parent.transposed(), by_parent);
        pcfg
    }

    pub fn nonterminals(&self) -> usize {
        self.root.cols()
    }

    pub fn preterminals(&self) -> usize {
        self.emissions.rows()
    }

    /// Two phrases, a phrase and a word, a word and a phrase, and two words.
    fn blocks(&self) -> [Block; 4] {
        let sizes = [self.nonterminals(), self.preterminals()];
        let mut start = 0;
        std::array::from_fn(|kind| {
            let lefts = sizes[kind / 2];
            let stride = sizes[kind % 2].next_multiple_of(LANES);
            start += lefts * stride;
            Block { columns: start - lefts * stride..start, lefts, stride }
        })
    }

    /// Runs of rules: their columns as [`Self::new`] is given them, and the first of their own.
    fn runs(&self) -> impl Iterator<Item = (Range<usize>, usize)> + use<> {
        let phrases = self.nonterminals();
        let all = self.nonterminals() + self.preterminals();
        self.blocks().into_iter().enumerate().flat_map(move |(kind, block)| {
            let rights = if kind % 2 == 0 { 0..phrases } else { phrases..all };
            (0..block.lefts).map(move |left| {
                let origin = (left + kind / 2 * phrases) * all;
                (origin + rights.start..origin + rights.end, block.columns.start + left * block.stride)
            })
        })
    }

    fn emitting(&self, word: u32) -> impl Iterator<Item = f32> {
        (0..self.preterminals()).map(move |tag| self.emissions.row(tag)[word as usize])
    }

    /// No tree has a lone word. It gets the likeliest root, and the preterminal that is likeliest to give it.
    pub fn lone_word(&self, word: u32) -> Derivation {
        let tag = simd::argmax(&self.emitting(word).collect::<Vec<_>>());
        Derivation { phrases: vec![((0, 1), simd::argmax(self.root.data()))], tags: vec![tag] }
    }

    pub fn no_counts(&self) -> Counts {
        let rules = Matrix::zeros(self.nonterminals(), self.by_parent.cols());
        Counts { root: vec![0.0; self.nonterminals()], rules, words: Vec::new() }
    }

    /// Writes the derivative of minus the log-likelihood by one of the three arrays of scores that made the grammar.
    /// For each softmax it is the probabilities times the total count, less the counts.
    pub fn grad(&self, counts: &Counts, array: usize, grad: &mut [f32]) {
        let expect = |grad: &mut [f32], shares: &[f32], total: f32| {
            vectorized!({ grad.iter_mut().zip(shares).for_each(|(grad, share)| *grad = share * total) });
        };
        match array {
            0 => {
                expect(grad, self.root.data(), counts.root.iter().sum());
                grad.iter_mut().zip(&counts.root).for_each(|(grad, count)| *grad -= count);
            }
            1 => vectorized!({
                for (parent, grad) in grad.chunks_exact_mut(grad.len() / self.nonterminals()).enumerate() {
                    let shares = self.by_parent.row(parent);
                    let rates = counts.rules.row(parent);
                    let total = simd::dot(shares, rates);
                    for (given, own) in self.runs() {
                        for ((grad, share), rate) in
                            grad[given].iter_mut().zip(&shares[own..]).zip(&rates[own..])
                        {
                            *grad = share * (total - rate);
                        }
                    }
                }
            }),
            _ => {
                for (tag, grad) in grad.chunks_exact_mut(self.emissions.cols()).enumerate() {
                    expect(
                        grad,
                        self.emissions.row(tag),
                        counts.words.iter().map(|(_, tags)| tags[tag]).sum(),
                    );
                    counts.words.iter().for_each(|(word, tags)| grad[*word as usize] -= tags[tag]);
                }
            }
        }
    }
}
