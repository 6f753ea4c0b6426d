//! The most time and memory that each decoder takes, whatever the scores. `cargo bench --features internals --bench costs` measures them.
//!
//! `scratch` includes the table of scores, and `output` is the result as JSON.

use crate::stage::Cost;

/// What [`Cost::time`] counts in.
const NANOSECONDS_IN_A_UNIT: f64 = 6000.0;
const CELL_BYTES: f64 = 8.0;
/// A circuit's bookkeeping for one row.
const STEP_BYTES: f64 = 120.0;
/// A probability in decimal, with its comma.
const NUMBER_BYTES: f64 = 24.0;
/// The nanoseconds for a term of a maximum, a term of the marginals' two passes, and a cell's first use.
const MAX_TERM: f64 = 0.8;
const SUM_TERM: f64 = 8.0;
const FRESH_CELL: f64 = 5.0;

/// From nanoseconds and bytes. It saturates.
pub fn estimate(nanoseconds: f64, scratch: f64, output: f64) -> Cost {
    let time = (nanoseconds / NANOSECONDS_IN_A_UNIT).ceil();
    Cost { time: time as usize, scratch: scratch as usize, output: output as usize }
}

/// The size of a [`super::circuit::Circuit`].
struct Shape {
    rows: f64,
    width: f64,
    terms: f64,
    /// The given scores.
    scores: f64,
    /// The cells of one derivation, and the terms that they choose among.
    nodes: f64,
    edges: f64,
}

impl Shape {
    /// A chart with `items` kinds of interval, `sums` of which range over splits.
    fn intervals(words: usize, items: f64, sums: f64) -> Self {
        let gaps = words as f64 + 1.0;
        Self {
            rows: items * gaps,
            width: gaps,
            terms: sums * gaps * gaps * (gaps + 24.0) / 6.0,
            scores: gaps * gaps,
            nodes: 8.0 * gaps,
            edges: gaps * gaps,
        }
    }

    fn eisner(words: usize) -> Self {
        Self::intervals(words, 7.0, 3.0)
    }

    fn cky(words: usize) -> Self {
        Self::intervals(words, 5.0, 1.0)
    }

    fn chain(words: usize, tags: usize) -> Self {
        let [words, tags] = [words, tags].map(|count| count as f64);
        Self {
            rows: 3.0 * words + tags,
            width: tags,
            terms: words * (tags + 2.0) * (tags + 8.0),
            scores: (words + tags) * tags,
            nodes: 4.0 * words,
            edges: words * tags,
        }
    }

    fn cells(&self) -> f64 {
        self.rows * (self.width + 8.0)
    }

    fn bytes(&self, copies: f64) -> f64 {
        copies * CELL_BYTES * (self.cells() + self.scores) + STEP_BYTES * self.rows
    }

    fn ranked(&self, limit: usize) -> Cost {
        let nodes = limit as f64 * self.nodes;
        let search = 40.0 * nodes + 4.0 * limit as f64 * self.edges;
        let time = MAX_TERM * self.terms + FRESH_CELL * self.cells() + search;
        estimate(time, self.bytes(1.0) + 64.0 * nodes, 10.0 * nodes)
    }

    fn marginals(&self) -> Cost {
        let time = SUM_TERM * self.terms + 4.0 * FRESH_CELL * self.cells();
        estimate(time, self.bytes(2.0), NUMBER_BYTES * self.scores)
    }
}

fn chu_liu_edmonds(words: usize) -> Cost {
    let arcs = (words as f64 + 8.0).powi(2);
    estimate(12.0 * arcs, 20.0 * arcs, 8.0 * words as f64)
}

/// [`super::trees::best`]. Eisner's algorithm counts in full, though it runs only where the best tree crosses.
pub fn best_tree(words: usize, projective: bool) -> Cost {
    chu_liu_edmonds(words) + if projective { Shape::eisner(words).ranked(1) } else { Cost::default() }
}

/// [`super::trees::marginals`]
pub fn tree_marginals(words: usize, projective: bool) -> Cost {
    match projective {
        true => Shape::eisner(words).marginals(),
        false => chu_liu_edmonds(words) + Shape::intervals(words, 8.0, 2.0).marginals(),
    }
}

/// Forbidding the spans that cross the `required` ones.
fn requirements(words: usize, required: usize) -> Cost {
    estimate(required as f64 * (words as f64).powi(2), 16.0 * required as f64, 0.0)
}

/// [`super::spans::Spans::ranked`], and at most that for `best` with a `limit` of 1.
pub fn ranked_spans(words: usize, required: usize, limit: usize) -> Cost {
    requirements(words, required) + Shape::cky(words).ranked(limit)
}

/// [`super::spans::Spans::marginals`]
pub fn span_marginals(words: usize, required: usize) -> Cost {
    requirements(words, required) + Shape::cky(words).marginals()
}

/// [`super::tags::Chain::best`]
pub fn best_tags(words: usize, tags: usize) -> Cost {
    let Shape { terms, scores, .. } = Shape::chain(words, tags);
    estimate(MAX_TERM * terms + 2.0 * FRESH_CELL * scores, 2.0 * CELL_BYTES * scores, 16.0 * words as f64)
}

/// [`super::tags::Chain::marginals`]
pub fn tag_marginals(words: usize, tags: usize) -> Cost {
    Shape::chain(words, tags).marginals()
}
