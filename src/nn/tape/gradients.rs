//! The gradient of a loss by a network's parameters.

use crate::nn::{Layout, Matrix, Origin};
use crate::simd::{self, vectorized};

/// One parameter's gradient. Most rows of a table have none in any one batch, so the rows that do are listed.
pub struct Gradient {
    pub values: Matrix,
    pub rows: Vec<usize>,
    listed: Vec<bool>,
}

/// In the layout's order. A frozen parameter's gradient has no rows.
pub struct Gradients(pub Vec<Gradient>);

impl Gradients {
    pub fn new(layout: &Layout) -> Self {
        let zeros = layout.specs.iter().map(|spec| {
            let rows = if spec.origin == Origin::Frozen { 0 } else { spec.shape[0] };
            Gradient {
                values: Matrix::zeros(rows, spec.shape[1]),
                rows: Vec::new(),
                listed: vec![false; rows],
            }
        });
        Self(zeros.collect())
    }
}

impl Gradient {
    #[inline(always)]
    pub(super) fn row_mut(&mut self, row: usize) -> &mut [f32] {
        if !std::mem::replace(&mut self.listed[row], true) {
            self.rows.push(row);
        }
        self.values.row_mut(row)
    }

    pub(super) fn whole_mut(&mut self) -> &mut Matrix {
        if self.rows.len() < self.listed.len() {
            self.rows = (0..self.listed.len()).collect();
            self.listed.fill(true);
        }
        &mut self.values
    }

    /// Adds `other` to this, and clears it.
    pub fn absorb(&mut self, other: &mut Self) {
        vectorized!({
            other.drain(
                #[inline(always)]
                |row, grads| simd::add_to(self.row_mut(row), grads),
            )
        });
    }

    pub fn squared_norm(&self) -> f32 {
        vectorized!({
            let mut total = 0.0;
            for &row in &self.rows {
                total += simd::dot(self.values.row(row), self.values.row(row));
            }
            total
        })
    }

    /// Visits each row that has a gradient, and clears it while it is in the cache.
    #[inline(always)]
    pub fn drain(&mut self, mut visit: impl FnMut(usize, &[f32])) {
        for row in self.rows.drain(..) {
            visit(row, self.values.row(row));
            self.values.row_mut(row).fill(0.0);
            self.listed[row] = false;
        }
    }
}
