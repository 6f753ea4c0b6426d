//! Dropout at the cost of one random number a row.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::nn::Matrix;
use crate::simd::vectorized;

/// Each row's mask is a random slice of one long mask.
pub struct Dropout {
    mask: Vec<f32>,
}

impl Dropout {
    pub fn new(rate: f32) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let draw = |_| if random.random::<f32>() < rate { 0.0 } else { 1.0 / (1.0 - rate) };
        Self { mask: (0..if rate > 0.0 { 1 << 15 } else { 0 }).map(draw).collect() }
    }

    pub(super) fn is_off(&self) -> bool {
        self.mask.is_empty()
    }

    /// The same seed gives the same mask, which is all that the backward pass needs.
    pub(super) fn apply(&self, values: &mut Matrix, seed: u64) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        vectorized!({
            for row in 0..values.rows() {
                let start = random.random_range(0..self.mask.len() - values.cols());
                for (value, keep) in values.row_mut(row).iter_mut().zip(&self.mask[start..]) {
                    *value *= keep;
                }
            }
        });
    }
}
