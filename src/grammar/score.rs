//! The probability of a given tree.

use super::Grammar;
use super::latent::Graph;
use super::lexicon::Parts;
use crate::doc::{Child, Tree};

impl Grammar {
    /// The tree's log-probability, or why it is zero. The grammar must have probabilities.
    pub fn score_tree(&self, tree: &Tree) -> Result<f64, String> {
        let mut tree = tree.clone();
        let start = self.rules.name(self.rules.start);
        match (&self.treebank, &tree.nodes[..]) {
            (Some(treebank), _) => {
                let mut sentence = tree.to_sentence();
                sentence.strip_treebank_markup();
                tree = treebank.annotation.apply(&sentence);
            }
            (None, [.., top]) if top.label != start && top.is_wrapper() && top.children.len() == 1 => {
                drop(tree.nodes.pop())
            }
            _ => {}
        }
        if tree.nodes.last().is_none_or(|top| top.label != start) {
            return Err(format!("the top of the tree is not the start symbol `{start}`"));
        }
        let graph = self.graph_of(&tree)?;
        let log_prob = match self.levels.last() {
            Some(level) => level.inside(&graph).log_prob(),
            None => {
                let probability = |parts: &Parts| {
                    parts
                        .iter()
                        .flatten()
                        .map(|&(rule, factor)| factor * self.rules.list[rule].probability)
                        .sum::<f64>()
                };
                graph.edges.iter().map(|edge| probability(&edge.parts).ln()).sum()
            }
        };
        if log_prob.is_finite() {
            Ok(log_prob)
        } else {
            Err("one of the tree's rules has probability 0".into())
        }
    }

    /// A tree in the grammar's own symbols, as a graph with one edge at each node.
    pub fn graph_of(&self, tree: &Tree) -> Result<Graph, String> {
        let mut graph = Graph::default();
        let mut position = 0;
        for (index, node) in tree.nodes.iter().enumerate() {
            let symbol = self.rules.nonterminals.get(&node.label);
            let parts = match node.word() {
                Some(word) => {
                    let token = self.lexicon.token(&self.rules, word, position == 0);
                    position += 1;
                    token
                        .iter()
                        .find(|emission| Some(emission.symbol) == symbol)
                        .map(|emission| emission.parts)
                }
                None => self.rules.find(tree, index).map(|rule| [Some((rule, 1.0)), None]),
            };
            let (Some(symbol), Some(parts)) = (symbol, parts) else { return Err(missing_rule(tree, index)) };
            let mut children = node.child_nodes();
            graph.push_only(symbol, parts, [children.next(), children.next()]);
        }
        Ok(graph)
    }
}

fn missing_rule(tree: &Tree, node: usize) -> String {
    let name = |child: &Child| match child {
        Child::Word(word) => format!(" '{word}'"),
        Child::Node(child) => format!(" {}", tree.nodes[*child].label),
    };
    format!(
        "the grammar has no rule `{} ->{}`",
        tree.nodes[node].label,
        tree.nodes[node].children.iter().map(name).collect::<String>()
    )
}
