//! The best few derivations of any packed forest.
//!
//! A derivation lists the edge chosen at each node, top down and left to right. Each new one follows an
//! earlier one up to some node, takes another edge there, and makes the best choices from then on. Its
//! score is therefore known before it is built. The forest may have cycles.

use super::Pace;

/// Roughly the steps that a node's edges take. A forest with very many looks for an interruption itself.
const STEPS_FOR_A_NODE: usize = 512;

pub trait Forest {
    type Node: Copy;
    type Edge: Copy + PartialEq;

    /// `None` at a leaf. Following best edges must come to an end.
    fn best_edge(&self, node: Self::Node) -> Option<Self::Edge>;
    /// Visits each edge with how much worse its best derivation is than the node's.
    fn for_each_edge(&self, node: Self::Node, visit: impl FnMut(Self::Edge, f64));
    fn children(&self, node: Self::Node, edge: Self::Edge) -> [Option<Self::Node>; 2];
}

pub type Derivation<F> = Vec<(<F as Forest>::Node, Option<<F as Forest>::Edge>)>;

struct Candidate<Edge> {
    loss: f64,
    /// The derivation that it follows, and where it leaves it.
    parent: usize,
    position: usize,
    edge: Edge,
}

/// Up to `limit` derivations from the best down, each with how much worse it is than the best.
/// `None` if they have more than `max_nodes` nodes together.
pub fn derivations<F: Forest>(
    forest: &F,
    goal: F::Node,
    limit: usize,
    mut max_nodes: usize,
) -> Option<Vec<(f64, Derivation<F>)>> {
    let mut found = Vec::new();
    let mut candidates = Vec::<Candidate<F::Edge>>::new();
    let mut loss = 0.0;
    let mut given = Vec::new();
    let mut pace = Pace::default();
    while found.len() < limit {
        let derivation = complete(forest, goal, &given, max_nodes, &mut pace)?;
        max_nodes -= derivation.len();
        let wanted = limit - found.len() - 1;
        if wanted > 0 {
            let mut worst = keep_best(&mut candidates, wanted);
            for (position, &(node, chosen)) in derivation.iter().enumerate().skip(given.len()) {
                pace.advance(STEPS_FOR_A_NODE);
                forest.for_each_edge(node, |edge, extra| {
                    if Some(edge) != chosen && loss + extra < worst {
                        let loss = loss + extra.max(0.0);
                        candidates.push(Candidate { loss, parent: found.len(), position, edge });
                        if candidates.len() / 4 > wanted {
                            worst = keep_best(&mut candidates, wanted);
                        }
                    }
                });
            }
        }
        found.push((loss, derivation));
        keep_best(&mut candidates, wanted);
        if candidates.is_empty() {
            break;
        }
        let next = candidates.remove(0);
        loss = next.loss;
        given = found[next.parent].1[..next.position]
            .iter()
            .map(|choice| choice.1)
            .chain([Some(next.edge)])
            .collect();
    }
    Some(found)
}

/// Returns the loss that another candidate must be below to be kept.
fn keep_best<Edge>(candidates: &mut Vec<Candidate<Edge>>, wanted: usize) -> f64 {
    candidates.sort_by(|a, b| a.loss.total_cmp(&b.loss));
    candidates.truncate(wanted);
    candidates.last().filter(|_| candidates.len() == wanted).map_or(f64::INFINITY, |last| last.loss)
}

fn complete<F: Forest>(
    forest: &F,
    goal: F::Node,
    given: &[Option<F::Edge>],
    max_nodes: usize,
    pace: &mut Pace,
) -> Option<Derivation<F>> {
    let mut derivation = Vec::with_capacity(128);
    let mut pending = Vec::with_capacity(32);
    pending.push(goal);
    while let Some(node) = pending.pop() {
        if derivation.len() == max_nodes {
            return None;
        }
        pace.advance(STEPS_FOR_A_NODE);
        let edge = given.get(derivation.len()).copied().unwrap_or_else(|| forest.best_edge(node));
        derivation.push((node, edge));
        let [left, right] = edge.map_or([None; 2], |edge| forest.children(node, edge));
        pending.extend(right);
        pending.extend(left);
    }
    Some(derivation)
}
