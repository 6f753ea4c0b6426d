//! Products of f32 matrices.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

use super::matrix::{Block, Matrix};
use crate::interrupt;
use crate::simd::LANES;

/// With more values than this on the left, a strip of columns takes microseconds.
const LONG_STRIP: usize = 1 << 12;

thread_local! {
    static GEMM: GemmExecutor = GemmExecutor::new();
}

/// `rten-gemm` spreads each product over the current rayon pool. Sharing out sentences is faster, so
/// a worker calls this once to become a pool of one.
pub fn keep_products_on_this_thread() {
    // The only failure is that the thread is in a pool already.
    std::mem::forget(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
}

/// `out = a · b`, or `out += a · b` with `accumulate`.
pub fn dense_product(out: &mut Matrix, a: rten_tensor::Matrix, b: rten_tensor::Matrix, accumulate: bool) {
    interrupt::check();
    let options = GemmOptions { beta: f32::from(accumulate), ..GemmOptions::default() };
    GEMM.with(|gemm| gemm.gemm(out.data_mut(), GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), options))
        .expect("the layout fixes the shapes");
}

/// `out = scale * a · b` for the blocks of one sentence, which are too small to repay packing.
pub struct SmallProduct<'a> {
    pub out: (&'a mut [f32], usize),
    pub a: Block<'a>,
    /// Its rows are contiguous and a whole number of [`LANES`] long.
    pub b: Block<'a>,
    pub scale: f32,
    pub accumulate: bool,
}

impl SimdOp for SmallProduct<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(mut self, isa: I) {
        let Self { a, b, .. } = self;
        if a.rows == 0 || a.cols == 0 || b.cols == 0 {
            return;
        }
        // The unchecked accesses in `tile` rest on these.
        assert!(a.cols == b.rows && b.col_stride == 1 && b.cols.is_multiple_of(LANES));
        assert!(a.is_within_data() && b.is_within_data());
        let lanes = isa.f32().len();
        // Eight sums or more keep the multipliers busy. Only the widest processors have registers for many more.
        let mut col = 0;
        let roomy = lanes == LANES;
        while col < b.cols {
            if a.rows.saturating_mul(a.cols) > LONG_STRIP {
                interrupt::check();
            }
            col += lanes
                * match (b.cols - col) / lanes {
                    1 => self.tiles::<I, 8, 1>(isa, col),
                    2 => self.tiles::<I, 6, 2>(isa, col),
                    vectors if roomy && vectors.is_multiple_of(4) => self.tiles::<I, 6, 4>(isa, col),
                    4 => self.tiles::<I, 6, 2>(isa, col),
                    _ if roomy => self.tiles::<I, 6, 3>(isa, col),
                    _ => self.tiles::<I, 4, 3>(isa, col),
                };
        }
    }
}

impl SmallProduct<'_> {
    /// Fills `VECTORS` vectors' width of every row from `col` on, and returns that number.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "fixed indices keep the sums in registers")]
    fn tiles<I: Isa, const TILE_ROWS: usize, const VECTORS: usize>(&mut self, isa: I, col: usize) -> usize {
        let ops = isa.f32();
        let a = self.a;
        let b = self.b;
        for first in (0..a.rows).step_by(TILE_ROWS) {
            let mut sums = [[ops.zero(); VECTORS]; TILE_ROWS];
            let mut starts = [0; TILE_ROWS];
            for row in 0..TILE_ROWS {
                // The last tile repeats its final row in place of reading past the end.
                starts[row] = (first + row).min(a.rows - 1) * a.row_stride;
            }
            for depth in 0..a.cols {
                let mut right = [ops.zero(); VECTORS];
                for vector in 0..VECTORS {
                    let at = depth * b.row_stride + col + vector * ops.len();
                    // SAFETY: `depth < b.rows`, and the vector ends within `b.cols`.
                    right[vector] = unsafe { ops.load_ptr(b.data.as_ptr().add(at)) };
                }
                for row in 0..TILE_ROWS {
                    // SAFETY: the row is below `a.rows` and `depth` below `a.cols`.
                    let left =
                        ops.splat(unsafe { *a.data.get_unchecked(starts[row] + depth * a.col_stride) });
                    for vector in 0..VECTORS {
                        sums[row][vector] = ops.mul_add(left, right[vector], sums[row][vector]);
                    }
                }
            }
            for row in 0..TILE_ROWS {
                if first + row < a.rows {
                    let out = &mut self.out.0[(first + row) * self.out.1 + col..][..VECTORS * ops.len()];
                    for vector in 0..VECTORS {
                        let out = &mut out[vector * ops.len()..];
                        let before = if self.accumulate { ops.load(out) } else { ops.zero() };
                        ops.store(ops.mul_add(sums[row][vector], ops.splat(self.scale), before), out);
                    }
                }
            }
        }
        VECTORS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_small_product_matches_the_definition() {
        let filled = |rows: usize, cols: usize| {
            let values: Vec<f32> = (0..rows * cols).map(|index| (index * 7 % 11) as f32 - 5.0).collect();
            Matrix::from_slice(rows, cols, &values)
        };
        for (rows, depth, cols) in [(1, 1, 16), (5, 3, 32), (7, 9, 48), (4, 20, 64), (9, 2, 112)] {
            let a = filled(depth, rows);
            let b = filled(depth, cols);
            let before = filled(rows, cols);
            let mut out = before.clone();
            let left = a.block(0..depth, 0..rows).transposed();
            let right = b.block(0..depth, 0..cols);
            SmallProduct { out: out.corner_mut(0, 0), a: left, b: right, scale: 2.0, accumulate: true }
                .dispatch();
            for (row, col) in (0..rows * cols).map(|index| (index / cols, index % cols)) {
                let product: f32 = (0..depth).map(|k| a.row(k)[row] * b.row(k)[col]).sum();
                assert_eq!(out.row(row)[col], before.row(row)[col] + 2.0 * product);
            }
        }
    }

    #[test]
    fn a_block_that_reaches_past_its_data_is_refused() {
        let data = [0.0; 3 * LANES];
        let a = Block { data: &data, rows: 3, cols: 3, row_stride: LANES, col_stride: 1 };
        let b = Block { cols: LANES, ..a };
        // Twice this wraps round to 0.
        let half = usize::MAX / 2 + 1;
        for (a, b) in [
            (Block { row_stride: half, ..a }, b),
            (Block { col_stride: half, ..a }, b),
            (a, Block { row_stride: half, ..b }),
            (a, Block { row_stride: LANES + 1, ..b }),
            (Block { rows: 4, ..a }, b),
        ] {
            let refusal = std::panic::catch_unwind(|| {
                SmallProduct { out: (&mut [0.0; 4 * LANES], LANES), a, b, scale: 1.0, accumulate: false }
                    .dispatch()
            });
            assert!(
                refusal
                    .unwrap_err()
                    .downcast_ref::<&str>()
                    .is_some_and(|cause| cause.contains("is_within_data"))
            );
        }
    }
}
