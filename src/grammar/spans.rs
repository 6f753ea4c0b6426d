//! A chart's items as labelled spans: their marginals, or the chart itself.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::chart::Item;
use super::forest::Inside;
use super::semirings::Best;
use super::trees::Budget;
use super::{Grammar, ParseError};
use crate::doc::Text;

pub const LEAST_MARGINAL: f64 = 1e-4;
/// A span as data or as JSON, without its label.
pub const SPAN_BYTES: usize = 80;

/// The expected number of phrases with a label over the words `start..end`.
pub struct SpanMarginal {
    pub label: Text,
    pub start: usize,
    pub end: usize,
    pub expected: f64,
}

/// A label that can span the words `start..end`, whether or not a parse of the sentence has it.
pub struct ChartCell {
    pub label: Text,
    pub start: usize,
    pub end: usize,
    /// Of its best derivation, in a grammar with probabilities.
    pub log_prob: Option<f64>,
}

/// A span's start, length and label, which sort as a tree's phrases do.
type Key<'a> = (usize, Reverse<usize>, &'a str);

pub struct Spans<'a> {
    grammar: &'a Grammar,
    budget: &'a mut Budget,
    found: Vec<(Key<'a>, f64)>,
}

impl<'a> Spans<'a> {
    pub fn new(grammar: &'a Grammar, budget: &'a mut Budget) -> Self {
        Self { grammar, budget, found: Vec::new() }
    }

    /// Combines the items of a span whose symbols are shown alike. They must come in the same call.
    fn add(
        &mut self,
        items: impl Iterator<Item = (Item, f64)>,
        combine: fn(f64, f64) -> f64,
        least: f64,
    ) -> Result<(), ParseError> {
        let mut totals = BTreeMap::new();
        for (item, value) in items {
            if let Some(label) = self.grammar.label(item.symbol) {
                let total = totals.entry((item.start, Reverse(item.length), label));
                total.and_modify(|total| *total = combine(*total, value)).or_insert(value);
            }
        }
        for (key, total) in totals.into_iter().filter(|&(_, total)| total >= least) {
            self.budget.spend(SPAN_BYTES + key.2.len())?;
            self.found.push((key, total));
        }
        Ok(())
    }

    fn sorted(mut self) -> impl Iterator<Item = (Text, usize, usize, f64)> {
        self.found.sort_unstable_by_key(|&(key, _)| key);
        self.found
            .into_iter()
            .map(|((start, length, label), value)| (label.into(), start, start + length.0, value))
    }

    pub fn add_marginals(&mut self, items: impl Iterator<Item = (Item, f64)>) -> Result<(), ParseError> {
        self.add(
            items.filter(|&(_, expected)| expected > LEAST_MARGINAL * 1e-4),
            |a, b| a + b,
            LEAST_MARGINAL,
        )
    }

    pub fn into_marginals(self) -> Vec<SpanMarginal> {
        self.sorted()
            .map(|(label, start, end, expected)| SpanMarginal { label, start, end, expected })
            .collect()
    }

    pub fn into_chart(mut self, inside: &Inside<Best>) -> Result<Vec<ChartCell>, ParseError> {
        let rules = &self.grammar.rules;
        for length in 1..=inside.tokens.len() {
            let items = inside.chart.items(rules.nonterminals.list.len(), length);
            self.add(items.map(|(item, best)| (item, best.0)), f64::max, f64::MIN)?;
        }
        let cells = self.sorted().map(|(label, start, end, score)| ChartCell {
            label,
            start,
            end,
            log_prob: rules.probabilistic.then_some(score),
        });
        Ok(cells.collect())
    }
}
