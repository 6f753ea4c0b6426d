//! Parsing with subcategories. Each level keeps only the edges that the one before found plausible, and the
//! best tree is the one whose rules have the highest product of posteriors (Petrov and Klein, 2007).

use rustc_hash::FxHashMap;

use super::{Edge, Graph};
use crate::decode::ranked::{Forest, derivations};
use crate::grammar::chart::Item;
use crate::grammar::forest::Inside;
use crate::grammar::outside::Outside;
use crate::grammar::semirings::Probability;
use crate::grammar::spans::Spans;
use crate::grammar::trees::{Budget, MAX_NODES};
use crate::grammar::{Answer, Grammar, Parse, ParseError, Query};
use crate::interrupt;

/// The least posterior that an edge needs to be kept: the first, or if that leaves no parse, the next.
const THRESHOLDS: [f64; 2] = [3e-6, 1e-12];

const MAX_EDGES: usize = 1_200_000;

/// The edges that pruning leaves when no word is known, which is several times the usual number.
pub fn planned_edges(words: usize) -> usize {
    words.saturating_pow(2).saturating_mul(200).saturating_add(20_000).min(MAX_EDGES)
}

/// What is left of a chart.
#[derive(Default)]
struct Pruned {
    graph: Graph,
    items: Vec<Item>,
    /// For each edge, its log-posterior.
    scores: Vec<f64>,
    /// For each node, its best sum of those.
    best: Vec<f64>,
    log_prob: f64,
}

impl Pruned {
    fn root(&self) -> usize {
        self.graph.nodes.len() - 1
    }

    fn total(&self, edge: usize) -> f64 {
        self.scores[edge]
            + self.graph.edges[edge].children.iter().flatten().map(|&child| self.best[child]).sum::<f64>()
    }

    /// Keeps every node, so that none is renumbered.
    fn prune(&mut self, threshold: f64) {
        let mut graph = Graph::default();
        for node in &self.graph.nodes {
            graph.push(
                node.symbol,
                node.edges
                    .clone()
                    .filter(|&edge| self.scores[edge] > threshold.ln())
                    .map(|edge| self.graph.edges[edge]),
            );
        }
        self.graph = graph;
    }
}

impl Forest for Pruned {
    type Node = usize;
    type Edge = usize;

    fn best_edge(&self, node: usize) -> Option<usize> {
        self.graph.nodes[node].edges.clone().find(|&edge| self.total(edge) == self.best[node])
    }

    fn for_each_edge(&self, node: usize, mut visit: impl FnMut(usize, f64)) {
        self.graph.nodes[node].edges.clone().for_each(|edge| visit(edge, self.best[node] - self.total(edge)));
    }

    fn children(&self, _: usize, edge: usize) -> [Option<usize>; 2] {
        self.graph.edges[edge].children
    }
}

struct Extraction<'a> {
    grammar: &'a Grammar,
    outside: &'a Outside<'a>,
    plausible: &'a Inside<'a, Probability>,
    threshold: f64,
    nodes: FxHashMap<Item, usize>,
    pruned: Pruned,
    /// How many more edges it may have.
    room: usize,
}

impl Extraction<'_> {
    /// Such a grammar has no cycles, and the budget bounds the depth. `None` once there is no more room.
    fn node(&mut self, item: Item) -> Option<usize> {
        if let Some(&node) = self.nodes.get(&item) {
            return Some(node);
        }
        interrupt::check();
        let inside = self.plausible;
        let mut kept = Vec::new();
        inside.each_edge(item, |edge, weight| {
            kept.extend((self.outside.expected(item, weight) > self.threshold).then_some(edge))
        });
        self.room = self.room.checked_sub(kept.len().max(1))?;
        let mut edges = Vec::with_capacity(kept.len());
        for edge in kept {
            let mut children = [None; 2];
            for (child, below) in children.iter_mut().zip(inside.items_below(item, edge)) {
                if let Some(below) = below {
                    *child = Some(self.node(below)?);
                }
            }
            edges.push(Edge { parts: self.grammar.parts(inside.tokens, item, edge), children });
        }
        self.pruned.items.push(item);
        let node = self.pruned.graph.push(item.symbol, edges);
        self.nodes.insert(item, node);
        Some(node)
    }
}

impl Grammar {
    fn refine(&self, outside: &Outside, threshold: f64) -> Result<Option<Pruned>, ParseError> {
        let plausible = &outside.pruned(threshold);
        let mut extraction = Extraction {
            grammar: self,
            outside,
            plausible,
            threshold,
            nodes: FxHashMap::default(),
            pruned: Pruned::default(),
            room: MAX_EDGES.min(3 * planned_edges(outside.inside.tokens.len())),
        };
        extraction.node(outside.inside.whole(self.rules.start)).ok_or(ParseError::Ambiguous)?;
        let mut pruned = extraction.pruned;
        for (index, level) in self.levels.iter().enumerate() {
            if index > 0 {
                pruned.prune(threshold);
            }
            let insides = level.inside(&pruned.graph);
            let mut scores = vec![f64::NEG_INFINITY; pruned.graph.edges.len()];
            level.outside(&pruned.graph, &insides, |visit| {
                scores[visit.edge] = f64::from(visit.posterior).min(1.0).ln()
            });
            (pruned.scores, pruned.log_prob) = (scores, insides.log_prob());
        }
        for node in 0..pruned.graph.nodes.len() {
            let best = pruned.graph.nodes[node]
                .edges
                .clone()
                .map(|edge| pruned.total(edge))
                .fold(f64::NEG_INFINITY, f64::max);
            pruned.best.push(best);
        }
        Ok(pruned.best[pruned.root()].is_finite().then_some(pruned))
    }

    /// `outside` is that of the grammar without its subcategories.
    pub(in crate::grammar) fn add_refined(
        &self,
        outside: &Outside,
        leaves: &[&str],
        query: Query,
        answer: &mut Answer,
        budget: &mut Budget,
    ) -> Result<(), ParseError> {
        let refined =
            THRESHOLDS.into_iter().find_map(|threshold| self.refine(outside, threshold).transpose());
        let Some(pruned) = refined.transpose()? else {
            answer.reason = Some("the subcategories give every parse probability 0".into());
            return Ok(());
        };
        answer.log_prob = Some(pruned.log_prob);
        let found = derivations(&pruned, pruned.root(), query.parses, MAX_NODES);
        for (_, choices) in found.ok_or(ParseError::Nodes(MAX_NODES))? {
            let nodes = choices.into_iter().map(|(node, edge)| {
                let item = pruned.items[node];
                let children =
                    edge.map_or(0, |edge| pruned.graph.edges[edge].children.iter().flatten().count());
                (item.symbol, children, (children == 0).then(|| leaves[item.start]))
            });
            let tree = self.tree(nodes, budget)?;
            answer.parses.push(Parse { log_prob: self.score_tree(&tree).ok(), tree });
        }
        if query.marginals {
            let posterior = |node: &super::Node| {
                pruned.scores[node.edges.clone()].iter().map(|score| score.exp()).sum::<f64>()
            };
            let mut spans = Spans::new(self, budget);
            spans
                .add_marginals(pruned.items.iter().copied().zip(pruned.graph.nodes.iter().map(posterior)))?;
            answer.spans = Some(spans.into_marginals());
        }
        Ok(())
    }
}
