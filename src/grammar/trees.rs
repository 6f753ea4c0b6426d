//! The n-best trees in the grammar's own symbols, counted against the limits while they are found and built.

use std::cell::Cell;

use super::annotation::shown_label;
use super::chart::Item;
use super::forest::{Edge, Inside};
use super::semirings::Best;
use super::{Grammar, MAX_OUTPUT, Parse, ParseError};
use crate::decode::ranked::{Forest, derivations};
use crate::doc::{Tree, TreeBuilder};
use crate::interrupt;

/// Empty rules can make a tree's size exponential in the grammar's, so it is bounded by the sentence's.
const MAX_NODES_FOR_A_WORD: usize = 1000;
/// In all of a sentence's derivations.
pub const MAX_NODES: usize = 1_000_000;
/// The most edges that the search for them may look at: a few seconds' work.
pub const MAX_SEARCH_STEPS: usize = 1_000_000_000;
/// A node or a word of a [`Tree`], without its text.
pub const NODE_BYTES: usize = 150;
/// The most that JSON and brackets write for one byte of a word.
pub const ESCAPED_BYTES: usize = 6;

pub fn max_nodes(words: usize, trees: usize) -> usize {
    MAX_NODES_FOR_A_WORD.saturating_mul(words + 1).saturating_mul(trees).min(MAX_NODES)
}

/// At least the bytes of a word in brackets inside JSON.
pub fn written_bytes(word: &str) -> usize {
    let escaped = |byte: &u8| byte.is_ascii_control() || matches!(byte, b'(' | b')' | b'"' | b'\\');
    word.len() + (ESCAPED_BYTES - 1) * word.bytes().filter(escaped).count()
}

/// The bytes that an answer may still take.
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(MAX_OUTPUT)
    }
}

impl Budget {
    pub fn spend(&mut self, bytes: usize) -> Result<(), ParseError> {
        self.0 = self.0.checked_sub(bytes).ok_or(ParseError::Output)?;
        Ok(())
    }
}

/// A chart whose items seem to have no edges once too many have been looked at.
struct Search<'a> {
    inside: &'a Inside<'a, Best>,
    steps: Cell<usize>,
}

impl Search<'_> {
    fn each_edge(&self, item: Item, visit: impl FnMut(Edge, Best)) {
        interrupt::check();
        let productions = self.inside.normal.by_parent[item.symbol as usize].len();
        let emissions = if item.length == 1 { self.inside.tokens[item.start].len() } else { 0 };
        self.steps.set(self.steps.get() + productions * (item.length + 1) + emissions);
        if self.steps.get() <= MAX_SEARCH_STEPS {
            self.inside.each_edge(item, visit);
        }
    }
}

impl Forest for Search<'_> {
    type Node = Item;
    type Edge = Edge;

    fn best_edge(&self, item: Item) -> Option<Edge> {
        let mut best = (None, f64::NEG_INFINITY);
        self.each_edge(item, |edge, Best(score)| {
            best = if score > best.1 { (Some(edge), score) } else { best }
        });
        best.0
    }

    fn for_each_edge(&self, item: Item, mut visit: impl FnMut(Edge, f64)) {
        let Best(best) = self.inside.weight(item);
        self.each_edge(item, |edge, Best(score)| visit(edge, best - score));
    }

    fn children(&self, item: Item, edge: Edge) -> [Option<Item>; 2] {
        self.inside.items_below(item, edge)
    }
}

impl Grammar {
    /// The sentence must have a parse.
    pub(super) fn best_parses(
        &self,
        inside: &Inside<Best>,
        leaves: &[&str],
        limit: usize,
        budget: &mut Budget,
    ) -> Result<Vec<Parse>, ParseError> {
        let goal = inside.whole(self.rules.start);
        let search = Search { inside, steps: Cell::new(0) };
        let max_nodes = max_nodes(leaves.len(), limit);
        let found = derivations(&search, goal, limit, max_nodes).ok_or(ParseError::Nodes(max_nodes))?;
        if search.steps.get() > MAX_SEARCH_STEPS {
            return Err(ParseError::Search);
        }
        let parses = found.into_iter().map(|(loss, choices)| {
            let nodes = choices.into_iter().map(|(item, edge)| {
                let children = edge.map_or(0, |edge| inside.items_below(item, edge).iter().flatten().count());
                (item.symbol, children, matches!(edge, Some(Edge::Word(_))).then(|| leaves[item.start]))
            });
            let log_prob = self.rules.probabilistic.then(|| inside.weight(goal).0 - loss);
            Ok(Parse { tree: self.tree(nodes, budget)?, log_prob })
        });
        parses.collect()
    }

    /// How a symbol appears in a tree. The normal form's own symbols, and a treebank's partial phrases, do not.
    pub(super) fn label(&self, symbol: u32) -> Option<&str> {
        let name = self.rules.nonterminals.list.get(symbol as usize)?;
        if self.treebank.is_some() { shown_label(name) } else { Some(name) }
    }

    /// Builds a tree from each node's symbol, number of children and word, in pre-order.
    pub(super) fn tree<'a>(
        &self,
        nodes: impl Iterator<Item = (u32, usize, Option<&'a str>)>,
        budget: &mut Budget,
    ) -> Result<Tree, ParseError> {
        let mut builder = TreeBuilder::default();
        let mut open = Vec::<(usize, bool)>::new();
        for (symbol, children, word) in nodes {
            interrupt::check();
            open.last_mut().into_iter().for_each(|parent| parent.0 -= 1);
            let label = self.label(symbol);
            budget
                .spend(label.map_or(0, |label| NODE_BYTES + label.len()) + word.map_or(0, written_bytes))?;
            label.into_iter().for_each(|label| builder.open(label));
            word.into_iter().for_each(|word| builder.word(word));
            open.push((children, label.is_some()));
            while let Some((_, shown)) = open.pop_if(|node| node.0 == 0) {
                if let Some(tree) = shown.then(|| builder.close()).flatten() {
                    return Ok(tree);
                }
            }
        }
        Ok(Tree::default())
    }
}
