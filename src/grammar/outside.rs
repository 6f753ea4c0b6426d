//! The outside pass, and the expectations that follow from it.

use super::chart::{Chart, Item, add_products, add_scaled};
use super::forest::{Edge, Inside};
use super::lexicon::{Parts, Token};
use super::semirings::{Probability, Semiring};
use super::{Grammar, GrammarError};
use crate::simd::vectorized;

pub struct Outside<'a> {
    pub inside: &'a Inside<'a, Probability>,
    chart: Chart<Probability>,
    pub total: Probability,
}

impl<'a> Outside<'a> {
    /// The sentence must have words and a parse.
    pub fn new(inside: &'a Inside<'a, Probability>, start: u32) -> Self {
        let Inside { normal, weights, .. } = inside;
        let words = inside.tokens.len();
        let one = Probability::one();
        let mut chart = Chart::new(normal.symbols, words);
        chart.add_to_cell(start, words, 0, &one, &one);
        vectorized!({
            for length in (1..=words).rev() {
                weights.open(normal, &mut chart, length);
                let mut above = vec![Probability::zero(); chart.width(length)];
                for pair in &normal.pairs {
                    let [left, right] = pair.children;
                    let splits = inside.chart.splits(pair.children, length);
                    let mut used = false;
                    chart.pace.advance(pair.parents.len() * above.len());
                    for &(parent, production) in pair.parents.iter().filter(|_| !splits.is_empty()) {
                        if let Some(row) = chart.row(parent, length) {
                            if !std::mem::replace(&mut used, true) {
                                above.fill(Probability::zero());
                            }
                            add_scaled(&mut above, &weights.productions[production as usize], row);
                        }
                    }
                    for split in splits.filter(|_| used) {
                        if let (Some(first), Some(second)) =
                            (inside.chart.row(left, split), inside.chart.row(right, length - split))
                        {
                            add_products(chart.row_mut(left, split), &above, &second[split..]);
                            add_products(&mut chart.row_mut(right, length - split)[split..], &above, first);
                        }
                    }
                }
            }
        });
        Self { inside, chart, total: inside.weight(inside.whole(start)) }
    }

    /// How often derivations of the item with this total `weight` are expected in a parse.
    pub fn expected(&self, item: Item, weight: Probability) -> f64 {
        self.chart.get(item.symbol, item.length, item.start).times(&weight).over(self.total)
    }

    /// The inside chart with only the items that are expected more often than `threshold`.
    pub fn pruned(&self, threshold: f64) -> Inside<'a, Probability> {
        let Inside { normal, weights, tokens, .. } = *self.inside;
        let mut chart = Chart::new(normal.symbols, tokens.len());
        self.each_item(normal.symbols, |item, expected| {
            if expected > threshold {
                chart.row_mut(item.symbol, item.length)[item.start] = self.inside.weight(item);
            }
        });
        Inside { normal, weights, tokens, chart }
    }

    /// Visits each item of the first `symbols` symbols that some parse has, with its expected number.
    pub fn each_item(&self, symbols: usize, mut visit: impl FnMut(Item, f64)) {
        (1..=self.chart.words)
            .flat_map(|length| self.items(symbols, length))
            .for_each(|(item, expected)| visit(item, expected));
    }

    /// The same for one length.
    pub fn items(&self, symbols: usize, length: usize) -> impl Iterator<Item = (Item, f64)> {
        let items = self.chart.items(symbols, length).map(|(item, _)| item);
        items.map(|item| (item, self.expected(item, self.inside.weight(item)))).filter(|item| item.1 > 0.0)
    }
}

impl Grammar {
    /// The expectation step of EM: adds how often each rule is expected in a parse of the words to `counts`.
    /// Returns their log-probability, or `None` if they have no parse.
    pub fn add_expected_counts(
        &self,
        words: &[&str],
        counts: &mut [f64],
    ) -> Result<Option<f64>, GrammarError> {
        if let Some(rule) = self
            .normal
            .has_empty_rules()
            .then(|| self.rules.list.iter().find(|rule| rule.right.is_empty()))
            .flatten()
        {
            return Err(GrammarError {
                line: rule.line,
                cause: "EM cannot re-estimate a grammar with empty rules".into(),
            });
        }
        let tokens = self.lexicon.tokens(&self.rules, words);
        let inside = Inside::new(&self.normal, self.weights(&self.probability)?, &tokens);
        if inside.weight(inside.whole(self.rules.start)).is_zero() {
            return Ok(None);
        }
        let outside = Outside::new(&inside, self.rules.start);
        outside.each_item(self.rules.nonterminals.list.len(), |item, _| {
            inside.each_edge(item, |edge, weight| {
                for (rule, share) in self.sources(&tokens, item, edge) {
                    counts[rule] += share * outside.expected(item, weight);
                }
            });
        });
        Ok(Some(outside.total.ln()))
    }

    /// The written rules behind an edge, each with its share of the edge's probability.
    fn sources(
        &self,
        tokens: &[Token],
        item: Item,
        edge: Edge,
    ) -> impl Iterator<Item = (usize, f64)> + use<> {
        let parts = self.parts(tokens, item, edge);
        let weighed =
            parts.map(|part| part.map(|(rule, factor)| (rule, factor * self.rules.list[rule].probability)));
        let total: f64 = weighed.iter().flatten().map(|part| part.1).sum();
        weighed.into_iter().flatten().map(move |(rule, weight)| (rule, weight / total))
    }

    pub(super) fn parts(&self, tokens: &[Token], item: Item, edge: Edge) -> Parts {
        match edge {
            Edge::Word(emission) => tokens[item.start][emission].parts,
            Edge::Production { production, .. } => {
                [self.normal.productions[production].source.map(|rule| (rule, 1.0)), None]
            }
        }
    }
}
