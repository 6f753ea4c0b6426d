//! Latent subcategories (Petrov and others, 2006): each symbol stands for up to 16 unnamed ones.
//!
//! Their inside and outside passes run over a [`Graph`]. In training that is one tree of the treebank, and
//! in parsing it is what coarser passes have left of a sentence's chart.

mod coarse_to_fine;

use std::ops::Range;

pub(super) use coarse_to_fine::planned_edges;

use super::lexicon::Parts;
use crate::interrupt;
use crate::simd::{self, LANES, vectorized};

pub const MAX_SUBCATEGORIES: usize = LANES;
/// A value for each subcategory of a symbol.
pub type Vector = [f32; MAX_SUBCATEGORIES];
pub const ZEROS: Vector = [0.0; MAX_SUBCATEGORIES];

/// A rule's probability from each subcategory of its parent to one subcategory of each child.
#[derive(Clone, Copy)]
pub struct Entry {
    /// 0 for a child that the rule does not have.
    pub children: [u8; 2],
    pub weights: Vector,
}

#[derive(Clone)]
pub struct Level {
    /// The number of each symbol's subcategories.
    pub sizes: Vec<u8>,
    /// By rule.
    pub entries: Vec<Vec<Entry>>,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub parts: Parts,
    pub children: [Option<usize>; 2],
}

#[derive(Clone)]
pub struct Node {
    pub symbol: u32,
    pub edges: Range<usize>,
}

/// Children come before their parents, and the root is last.
#[derive(Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

impl Graph {
    pub fn push(&mut self, symbol: u32, edges: impl IntoIterator<Item = Edge>) -> usize {
        let start = self.edges.len();
        self.edges.extend(edges);
        self.nodes.push(Node { symbol, edges: start..self.edges.len() });
        self.nodes.len() - 1
    }

    pub fn push_only(&mut self, symbol: u32, parts: Parts, children: [Option<usize>; 2]) {
        self.push(symbol, [Edge { parts, children }]);
    }
}

/// Each node's inside probabilities are its `vector` times the exponential of its `scale`.
pub struct Insides {
    pub vectors: Vec<Vector>,
    scales: Vec<f64>,
}

impl Insides {
    pub fn log_prob(&self) -> f64 {
        self.scales.last().copied().unwrap_or(f64::NEG_INFINITY)
    }

    /// The children's vectors, and their scale together.
    #[inline(always)]
    fn below(&self, edge: &Edge) -> ([&Vector; 2], f64) {
        const ABSENT: &Vector = &[1.0; MAX_SUBCATEGORIES];
        let scale = edge.children.iter().flatten().map(|&child| self.scales[child]).sum();
        (edge.children.map(|child| child.map_or(ABSENT, |child| &self.vectors[child])), scale)
    }
}

#[inline(always)]
pub fn add_scaled(sum: &mut Vector, values: &Vector, factor: f32) {
    let mut copy = *sum;
    for lane in 0..MAX_SUBCATEGORIES {
        copy[lane] += values[lane] * factor;
    }
    *sum = copy;
}

/// What the outside pass knows of one edge. `above[a] * left[b] * right[c]`, times a rule's probability
/// from `a` to `b` and `c`, is the posterior of that use of the rule.
pub struct Visit<'a> {
    pub edge: usize,
    pub above: &'a Vector,
    pub below: [&'a Vector; 2],
    pub posterior: f32,
}

/// Smaller values are cleared, since their products would be denormal, and slow.
#[inline(always)]
fn flushed(values: Vector, factor: f32) -> Vector {
    values.map(|value| if value * factor < 1e-12 { 0.0 } else { value * factor })
}

impl Level {
    #[inline(always)]
    fn each_entry(&self, edge: &Edge, mut visit: impl FnMut(&Vector, [usize; 2], f32)) {
        for &(rule, factor) in edge.parts.iter().flatten() {
            for entry in &self.entries[rule] {
                visit(
                    &entry.weights,
                    entry.children.map(|child| child as usize % MAX_SUBCATEGORIES),
                    factor as f32,
                );
            }
        }
    }

    /// For an edge that is a word: its probability under each subcategory.
    #[inline(always)]
    pub fn word_weights(&self, edge: &Edge) -> Vector {
        let mut sum = ZEROS;
        self.each_entry(edge, |weights, _, factor| add_scaled(&mut sum, weights, factor));
        sum
    }

    pub fn inside(&self, graph: &Graph) -> Insides {
        let mut insides = Insides {
            vectors: Vec::with_capacity(graph.nodes.len()),
            scales: Vec::with_capacity(graph.nodes.len()),
        };
        vectorized!({
            for node in &graph.nodes {
                interrupt::check();
                let edges = &graph.edges[node.edges.clone()];
                let top = edges.iter().map(|edge| insides.below(edge).1).fold(f64::MIN, f64::max);
                let mut total = ZEROS;
                for edge in edges {
                    let ([left, right], scale) = insides.below(edge);
                    let mut sum = ZEROS;
                    self.each_entry(
                        edge,
                        #[inline(always)]
                        |weights, [b, c], factor| add_scaled(&mut sum, weights, left[b] * right[c] * factor),
                    );
                    add_scaled(&mut total, &sum, ((scale - top) as f32).exp());
                }
                let largest = Some(total[simd::argmax(&total)]).filter(|&largest| largest > 1e-30);
                insides.vectors.push(largest.map_or(ZEROS, |largest| flushed(total, 1.0 / largest)));
                insides
                    .scales
                    .push(largest.map_or(f64::NEG_INFINITY, |largest| top + f64::from(largest).ln()));
            }
        });
        insides
    }

    /// Returns each node's outside vector, scaled so that its product with the inside vector is the posterior.
    pub fn outside(&self, graph: &Graph, insides: &Insides, mut visit: impl FnMut(Visit)) -> Vec<Vector> {
        let mut outsides = vec![ZEROS; graph.nodes.len()];
        outsides.last_mut().into_iter().for_each(|root| root[0] = 1.0);
        vectorized!({
            for (index, node) in
                graph.nodes.iter().enumerate().rev().filter(|&(index, _)| insides.scales[index].is_finite())
            {
                interrupt::check();
                for edge in node.edges.clone() {
                    let children = graph.edges[edge].children;
                    let (below, scale) = insides.below(&graph.edges[edge]);
                    let above = flushed(outsides[index], ((scale - insides.scales[index]) as f32).exp());
                    // For each child's subcategory: the rule's weights, summed over the other child's.
                    let mut through = [[ZEROS; MAX_SUBCATEGORIES]; 2];
                    self.each_entry(
                        &graph.edges[edge],
                        #[inline(always)]
                        |weights, [b, c], factor| {
                            add_scaled(&mut through[0][b], weights, below[1][c] * factor);
                            add_scaled(&mut through[1][c], weights, below[0][b] * factor);
                        },
                    );
                    let mut posterior = 0.0;
                    for side in 0..2 {
                        let size =
                            children[side].map_or(1, |child| self.sizes[graph.nodes[child].symbol as usize]);
                        let mut passed = ZEROS;
                        for (passed, through) in passed.iter_mut().zip(&through[side]).take(size.into()) {
                            *passed = inner_product(through, &above);
                        }
                        children[side]
                            .into_iter()
                            .for_each(|child| add_scaled(&mut outsides[child], &passed, 1.0));
                        posterior = inner_product(&passed, below[side]);
                    }
                    visit(Visit { edge, above: &above, below, posterior });
                }
            }
        });
        outsides
    }
}

#[inline(always)]
pub fn inner_product(a: &Vector, b: &Vector) -> f32 {
    let quarter = |lane: usize| (0..4).map(|part| a[4 * part + lane] * b[4 * part + lane]).sum::<f32>();
    (quarter(0) + quarter(2)) + (quarter(1) + quarter(3))
}
