//! The best few derivations of any packed forest.
//!
//! A derivation lists the edge chosen at each node, top down and left to right. Each new one follows an
//! earlier one up to some node, takes another edge there, and makes the best choices from then on. Its
//! score is therefore known before it is built. The forest may have cycles.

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
/// `None` if one has more than `max_nodes` nodes.
pub fn derivations<F: Forest>(
    forest: &F,
    goal: F::Node,
    limit: usize,
    max_nodes: usize,
) -> Option<Vec<(f64, Derivation<F>)>> {
    let mut found = Vec::new();
    let mut candidates = Vec::<Candidate<F::Edge>>::new();
    let mut loss = 0.0;
    let mut given = Vec::new();
    while found.len() < limit {
        let derivation = complete(forest, goal, &given, max_nodes)?;
        let wanted = limit - found.len() - 1;
        if wanted > 0 {
            let worst = candidates.get(wanted - 1).map_or(f64::INFINITY, |candidate| candidate.loss);
            for (position, &(node, chosen)) in derivation.iter().enumerate().skip(given.len()) {
                forest.for_each_edge(node, |edge, extra| {
                    if Some(edge) != chosen && loss + extra < worst {
                        candidates.push(Candidate {
                            loss: loss + extra.max(0.0),
                            parent: found.len(),
                            position,
                            edge,
                        });
                    }
                });
            }
        }
        found.push((loss, derivation));
        candidates.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        candidates.truncate(wanted);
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

fn complete<F: Forest>(
    forest: &F,
    goal: F::Node,
    given: &[Option<F::Edge>],
    max_nodes: usize,
) -> Option<Derivation<F>> {
    let mut derivation = Vec::with_capacity(128);
    let mut pending = Vec::with_capacity(32);
    pending.push(goal);
    while let Some(node) = pending.pop() {
        if derivation.len() == max_nodes {
            return None;
        }
        let edge = given.get(derivation.len()).copied().unwrap_or_else(|| forest.best_edge(node));
        derivation.push((node, edge));
        let [left, right] = edge.map_or([None; 2], |edge| forest.children(node, edge));
        pending.extend(right);
        pending.extend(left);
    }
    Some(derivation)
}
