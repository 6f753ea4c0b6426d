//! Exact algorithms over arrays of scores. Knows no words.
//!
//! A score of negative infinity forbids an entry. Dependency scores are indexed `[dependent][head]`
//! with 0 the root, and the result lists the heads of words 1 to n.

mod chart;
mod chu_liu_edmonds;
mod cky;
mod eisner;
#[cfg(test)]
mod tests;
mod viterbi;

pub use chu_liu_edmonds::chu_liu_edmonds;
pub use cky::best_spans;
pub use eisner::eisner;
pub use viterbi::viterbi;

const FORBIDDEN: f32 = f32::NEG_INFINITY;

/// A square of scores inside a wider row-major array.
#[derive(Clone, Copy)]
pub struct Square<'a> {
    pub data: &'a [f32],
    pub size: usize,
    pub stride: usize,
}

impl<'a> Square<'a> {
    pub fn new(data: &'a [f32], size: usize) -> Self {
        Self { data, size, stride: size }
    }

    /// The square that starts at the left edge of `rows`.
    pub fn within(data: &'a [f32], stride: usize, rows: std::ops::Range<usize>) -> Self {
        Self { data: &data[rows.start * stride..], size: rows.len(), stride }
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &'a [f32] {
        &self.data[index * self.stride..][..self.size]
    }
}

/// The best tree with one root, or `None` if the scores forbid every tree.
pub fn best_tree(scores: Square, projective: bool) -> Option<Vec<usize>> {
    let heads = chu_liu_edmonds(scores)?;
    // The best of all trees is usually projective, and then the cubic algorithm has nothing to add.
    if projective && !crate::doc::is_projective(&heads) { eisner(scores) } else { Some(heads) }
}
