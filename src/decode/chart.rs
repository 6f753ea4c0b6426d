//! The table that chart algorithms fill, and their inner loop.

use super::FORBIDDEN;
use crate::simd;

/// Best scores of intervals. Each is stored by its start and by its end, so that the two halves of all
/// the splits of an interval are both contiguous.
pub struct Chart {
    size: usize,
    cells: Vec<f32>,
}

impl Chart {
    pub fn new(size: usize) -> Self {
        Self { size, cells: vec![0.0; size * size] }
    }

    #[inline(always)]
    pub fn get(&self, start: usize, end: usize) -> f32 {
        self.cells[start * self.size + end]
    }

    #[inline(always)]
    pub fn set(&mut self, start: usize, end: usize, score: f32) {
        self.cells[start * self.size + end] = score;
        self.cells[end * self.size + start] = score;
    }

    /// The intervals with one end at `fixed` and the other in `others`.
    #[inline(always)]
    pub fn around(&self, fixed: usize, others: std::ops::Range<usize>) -> &[f32] {
        &self.cells[fixed * self.size..][others]
    }
}

/// The scores of the left and right halves of each split.
pub struct Splits<'a>(pub &'a [f32], pub &'a [f32]);

impl Splits<'_> {
    #[inline(always)]
    pub fn best_score(&self) -> f32 {
        simd::reduce(self.0, self.1, FORBIDDEN, |left, right| left + right, simd::max)
    }

    /// Working this out again for the few intervals of the result is cheaper than storing it for all.
    pub fn best_index(&self) -> usize {
        let best = self.best_score();
        self.0.iter().zip(self.1).position(|(left, right)| left + right == best).unwrap_or(0)
    }
}
