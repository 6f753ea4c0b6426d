//! Parses one sentence, and turns derivations back into trees in the grammar's own symbols.

use std::collections::{BTreeMap, BTreeSet};

use super::annotation::shown_label;
use super::forest::{Edge, Inside, Item};
use super::lexicon::Token;
use super::outside::Outside;
use super::semirings::{Count, Probability, Semiring};
use super::{Grammar, GrammarError};
use crate::decode::ranked::derivations;
use crate::doc::{Text, Tree, TreeBuilder};

/// Empty rules can make a tree's size exponential in the grammar's, so it is bounded by the sentence's.
const MAX_NODES_FOR_A_WORD: usize = 1000;
const LEAST_MARGINAL: f64 = 1e-4;
/// How many unknown words or constituents a reason names.
const NAMED: usize = 10;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Query {
    pub parses: usize,
    /// These two need a grammar with probabilities.
    pub log_prob: bool,
    pub marginals: bool,
    pub count: bool,
}

pub struct Parse {
    pub tree: Tree,
    pub log_prob: Option<f64>,
}

/// The expected number of phrases with a label over the words `start..end`.
pub struct SpanMarginal {
    pub label: Text,
    pub start: usize,
    pub end: usize,
    pub expected: f64,
}

#[derive(Default)]
pub struct Answer {
    pub parses: Vec<Parse>,
    pub log_prob: Option<f64>,
    pub count: Option<Count>,
    pub spans: Option<Vec<SpanMarginal>>,
    /// Why there is no tree.
    pub reason: Option<String>,
}

fn listed(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<_> = items.take(NAMED + 1).collect();
    if let Some(last) = items.get_mut(NAMED) {
        *last = "and more".into();
    }
    items.join(", ")
}

impl Grammar {
    /// The grammar is matched against `words`, and the trees show `leaves` in their place.
    pub fn parse(&self, words: &[&str], leaves: &[&str], query: Query) -> Result<Answer, GrammarError> {
        self.check()?;
        let tokens = self.lexicon.tokens(&self.rules, words);
        let start = self.rules.start;
        let mut answer = Answer { count: query.count.then(Count::zero), ..Answer::default() };
        let unknown: BTreeSet<_> =
            words.iter().zip(&tokens).filter(|(_, token)| token.is_empty()).map(|(word, _)| word).collect();
        if !unknown.is_empty() {
            answer.reason = Some(format!(
                "the grammar has no rule for {}",
                listed(unknown.iter().map(|word| format!("`{word}`")))
            ));
            return Ok(answer);
        }
        let refined = !self.levels.is_empty();
        if query.parses > 0 && !refined {
            self.add_parses(&tokens, leaves, query.parses, &mut answer)?;
        }
        if self.rules.probabilistic
            && answer.reason.is_none()
            && (query.log_prob || query.marginals || refined)
        {
            let inside = Inside::new(&self.normal, self.weights(&self.probability)?, &tokens);
            answer.reason = self.why_not(&inside);
            match (&answer.reason, refined) {
                (Some(_), _) => {}
                (None, true) => self.add_refined(&Outside::new(&inside, start), leaves, query, &mut answer),
                (None, false) => self.add_probabilities(&inside, query, &mut answer),
            }
        }
        if query.count {
            let inside = Inside::new(&self.normal, self.weights(&self.count)?, &tokens);
            answer.count = Some(inside.weight(inside.whole(start)));
        }
        Ok(answer)
    }

    fn add_parses(
        &self,
        tokens: &[Token],
        leaves: &[&str],
        limit: usize,
        answer: &mut Answer,
    ) -> Result<(), GrammarError> {
        let inside = Inside::new(&self.normal, self.weights(&self.best)?, tokens);
        answer.reason = self.why_not(&inside);
        if answer.reason.is_none() {
            let goal = inside.whole(self.rules.start);
            let max_nodes = MAX_NODES_FOR_A_WORD * (tokens.len() + 1);
            let Some(found) = derivations(&inside, goal, limit, max_nodes) else {
                answer.reason =
                    Some(format!("a tree has more than {MAX_NODES_FOR_A_WORD} nodes for each word"));
                return Ok(());
            };
            answer.parses.extend(found.into_iter().map(|(loss, choices)| {
                let nodes = choices.into_iter().map(|(item, edge)| {
                    let children =
                        edge.map_or(0, |edge| inside.items_below(item, edge).iter().flatten().count());
                    (item.symbol, children, matches!(edge, Some(Edge::Word(_))).then(|| leaves[item.start]))
                });
                Parse {
                    tree: self.tree(nodes),
                    log_prob: self.rules.probabilistic.then(|| inside.weight(goal).0 - loss),
                }
            }));
        }
        Ok(())
    }

    fn add_probabilities(&self, inside: &Inside<Probability>, query: Query, answer: &mut Answer) {
        answer.log_prob = Some(inside.weight(inside.whole(self.rules.start)).ln());
        if query.marginals {
            let mut items = Vec::new();
            if !inside.tokens.is_empty() {
                Outside::new(inside, self.rules.start)
                    .each_item(self.rules.nonterminals.list.len(), |item, expected| {
                        items.push((item, expected))
                    });
            }
            answer.spans = Some(self.span_marginals(items));
        }
    }

    /// Adds up the symbols that are shown alike, and sorts them as a tree's phrases are.
    pub(super) fn span_marginals(&self, items: impl IntoIterator<Item = (Item, f64)>) -> Vec<SpanMarginal> {
        let mut totals = BTreeMap::new();
        for (item, expected) in items.into_iter().filter(|&(_, expected)| expected > LEAST_MARGINAL * 1e-4) {
            if let Some(label) = self.label(item.symbol) {
                *totals.entry((item.start, std::cmp::Reverse(item.length), label)).or_insert(0.0) += expected;
            }
        }
        let likely = totals.into_iter().filter(|&(_, expected)| expected >= LEAST_MARGINAL);
        likely
            .map(|((start, length, label), expected)| SpanMarginal {
                label: label.into(),
                start,
                end: start + length.0,
                expected,
            })
            .collect()
    }

    /// How a symbol appears in a tree. The normal form's own symbols, and a treebank's partial phrases, do not.
    fn label(&self, symbol: u32) -> Option<&str> {
        let name = self.rules.nonterminals.list.get(symbol as usize)?;
        if self.treebank.is_some() { shown_label(name) } else { Some(name) }
    }

    /// Builds a tree from each node's symbol, number of children and word, in pre-order.
    pub(super) fn tree<'a>(&self, nodes: impl Iterator<Item = (u32, usize, Option<&'a str>)>) -> Tree {
        let mut builder = TreeBuilder::default();
        let mut open = Vec::<(usize, bool)>::new();
        for (symbol, children, word) in nodes {
            open.last_mut().into_iter().for_each(|parent| parent.0 -= 1);
            let label = self.label(symbol);
            label.into_iter().for_each(|label| builder.open(label));
            word.into_iter().for_each(|word| builder.word(word));
            open.push((children, label.is_some()));
            while let Some((_, shown)) = open.pop_if(|node| node.0 == 0) {
                if let Some(tree) = shown.then(|| builder.close()).flatten() {
                    return tree;
                }
            }
        }
        Tree::default()
    }

    /// `None` if there is a parse.
    fn why_not<W: Semiring>(&self, inside: &Inside<W>) -> Option<String> {
        if !inside.weight(inside.whole(self.rules.start)).is_zero() {
            return None;
        }
        let words = inside.tokens.len();
        let symbols = (0..self.rules.nonterminals.list.len() as u32)
            .filter_map(|symbol| Some((symbol, self.label(symbol)?)));
        let found = |length: usize| {
            let present = symbols.clone().filter(|&(symbol, _)| inside.chart.row(symbol, length).is_some());
            let spans = present.flat_map(|(symbol, label)| {
                (0..=words - length).map(move |start| (Item { symbol, start, length }, label))
            });
            let named: BTreeSet<_> = spans
                .filter(|&(item, _)| !inside.weight(item).is_zero())
                .map(|(item, label)| (item.start, label))
                .collect();
            (!named.is_empty()).then(|| {
                listed(named.iter().map(|(start, label)| {
                    format!("`{label}` over words {} to {}", start + 1, start + length)
                }))
            })
        };
        let longest = (1..=words).rev().find_map(found).map_or("no constituent was found".into(), |named| {
            format!("the longest constituents are {named}")
        });
        Some(format!(
            "the start symbol `{}` does not span the sentence; {longest}",
            self.rules.name(self.rules.start)
        ))
    }
}
