//! The product of bytes. Unlike a general library's, it reads its left side where it lies, and turns its
//! sums into finished floats while they are still in registers.

use rten_simd::Isa;
use rten_simd::ops::{BitOps, NumOps, ToFloat};

use super::Packed;
use super::rows::Quantization;

/// Processors multiply bytes four at a time.
pub const QUAD: usize = 4;
pub const PANEL: usize = 64;
/// Rows that stay in the cache while every panel passes. A whole number of panels, and of any tile.
pub const ROW_BLOCK: usize = 192;

/// What is done to each sum.
#[derive(Clone, Copy)]
pub struct Epilogue<'a> {
    /// One for each column, or none.
    pub bias: &'a [f32],
    pub floor: f32,
    /// Adds to the output, after the floor.
    pub accumulate: bool,
}

impl Epilogue<'_> {
    pub const PLAIN: Self = Self { bias: &[], floor: f32::NEG_INFINITY, accumulate: false };
}

#[derive(Clone, Copy)]
pub struct Left<'a> {
    pub quads: &'a [i32],
    /// One for each row.
    pub quantizations: &'a [Quantization],
    /// Whether the rows lie as a [`Packed`]'s columns do. Otherwise each row's quads are together.
    pub in_panels: bool,
}

impl Left<'_> {
    /// Where a row's first quad is.
    #[inline(always)]
    fn start(&self, row: usize, steps: usize) -> usize {
        if self.in_panels { row / PANEL * PANEL * steps + row % PANEL } else { row * steps }
    }

    /// From each of a row's quads to the next.
    #[inline(always)]
    fn stride(&self) -> usize {
        if self.in_panels { PANEL } else { 1 }
    }
}

pub struct Product<'a> {
    pub left: Left<'a>,
    pub right: &'a Packed,
    pub out: &'a mut [f32],
    pub epilogue: Epilogue<'a>,
}

impl Product<'_> {
    /// Works in tiles of `ROWS` by `VECTORS`. To each lane of its first argument, `dot` adds the four products
    /// of the second's unsigned bytes, each less `offset`, and the third's signed bytes.
    #[inline(always)]
    pub fn run<I: Isa, const ROWS: usize, const VECTORS: usize>(
        mut self,
        isa: I,
        offset: f32,
        dot: impl Fn(I::I32, I::I32, I::I32) -> I::I32 + Copy,
    ) {
        let Self { left, right, .. } = self;
        let rows = left.quantizations.len();
        let cols = right.cols;
        let steps = right.steps();
        let width = VECTORS * isa.i32().len();
        if rows == 0 || steps == 0 {
            return;
        }
        // The unchecked accesses in `tile` rest on these, and on the padding of a `Packed`'s lists.
        assert!(left.start(rows - 1, steps) + (steps - 1) * left.stride() < left.quads.len());
        assert!(
            PANEL.is_multiple_of(width) && right.quads.data().len() == cols.next_multiple_of(PANEL) * steps
        );
        assert!(self.out.len() == rows * cols && [0, cols].contains(&self.epilogue.bias.len()));
        for col in (0..cols).step_by(width) {
            for first in (0..rows).step_by(ROWS) {
                // Each size of tile has code of its own. No row is then padding, and no sum leaves its register.
                macro_rules! tiles {
                    ($($rows:literal)*) => {
                        match ((rows - first).min(ROWS), col + width <= cols) {
                            $(($rows, true) => self.tile::<I, $rows, VECTORS, true>(isa, offset, dot, [first, col], first / ROWS),
                              ($rows, false) => self.tile::<I, $rows, VECTORS, false>(isa, offset, dot, [first, col], first / ROWS),)*
                            _ => unreachable!("a tile has at most six rows"),
                        }
                    };
                }
                tiles!(1 2 3 4 5 6);
            }
        }
    }

    /// `WHOLE` says that all its columns exist. `turn` counts the tiles that have read them before.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "fixed indices keep the sums in registers")]
    fn tile<I: Isa, const ROWS: usize, const VECTORS: usize, const WHOLE: bool>(
        &mut self,
        isa: I,
        offset: f32,
        dot: impl Fn(I::I32, I::I32, I::I32) -> I::I32,
        [first, col]: [usize; 2],
        turn: usize,
    ) {
        let ints = isa.i32();
        let ops = isa.f32();
        let &mut Self { left, right, epilogue, .. } = &mut *self;
        let steps = right.steps();
        let stride = left.stride();
        let panels: &[i32] = bytemuck::cast_slice(right.quads.data());
        let panel = panels[col / PANEL * PANEL * steps + col % PANEL..].as_ptr();
        // A network is larger than a core's own cache, so the first two tiles each fetch half of the next panel.
        let ahead = panel.wrapping_add(if turn < 2 { PANEL * steps + turn * PANEL / 2 } else { 0 });
        let mut sums = [[ints.zero(); VECTORS]; ROWS];
        let mut lines = [left.quads.as_ptr(); ROWS];
        for row in 0..ROWS {
            lines[row] = lines[row].wrapping_add(left.start(first + row, steps));
        }
        for step in 0..steps {
            let mut weights = [ints.zero(); VECTORS];
            for vector in 0..VECTORS {
                // SAFETY: the tile lies within its panel, which has `steps` rows.
                weights[vector] = unsafe { ints.load_ptr(panel.add(step * PANEL + vector * ints.len())) };
            }
            if VECTORS * ints.len() == PANEL {
                ints.prefetch(ahead.wrapping_add(step * PANEL));
                ints.prefetch(ahead.wrapping_add(step * PANEL + PANEL / 4));
            }
            for row in 0..ROWS {
                // SAFETY: no row starts later than the last, whose final step was checked.
                let codes = ints.splat(unsafe { *lines[row].add(step * stride) });
                for vector in 0..VECTORS {
                    sums[row][vector] = dot(sums[row][vector], codes, weights[vector]);
                }
            }
        }

        let quantizations = &left.quantizations[first..][..ROWS];
        let out = self.out.as_mut_ptr().wrapping_add(first * right.cols);
        // The compiler would not unroll a loop this long, and a loop would need the sums in memory.
        macro_rules! epilogue {
            ($($vector:literal)*) => {$(
                if $vector < VECTORS {
                    let col = col + $vector * ops.len();
                    let mask = ops.first_n_mask(right.cols.saturating_sub(col).min(ops.len()));
                    // SAFETY: `WHOLE` or the mask keeps each access within the `cols` values of a row.
                    unsafe {
                        let scales = ops.load_ptr(right.scales.as_ptr().add(col));
                        let code_sums = ops.load_ptr(right.code_sums.as_ptr().add(col));
                        let bias = match epilogue.bias {
                            [] => ops.zero(),
                            bias if WHOLE => ops.load_ptr(bias.as_ptr().add(col)),
                            bias => ops.load_ptr_mask(bias.as_ptr().wrapping_add(col), mask),
                        };
                        for row in 0..ROWS {
                            let sum = ints.to_float(sums[row][$vector % VECTORS]);
                            let Quantization { zero, step } = quantizations[row];
                            let sum = ops.mul_add(ops.splat(offset - zero), code_sums, sum);
                            let mut value = ops.max(ops.splat(epilogue.floor), ops.mul_add(sum, ops.mul(scales, ops.splat(step)), bias));
                            let at = out.wrapping_add(row * right.cols + col);
                            if epilogue.accumulate {
                                value = ops.add(value, if WHOLE { ops.load_ptr(at) } else { ops.load_ptr_mask(at, mask) });
                            }
                            if WHOLE { ops.store_ptr(value, at) } else { ops.store_ptr_mask(value, at, mask) }
                        }
                    }
                }
            )*};
        }
        const { assert!(VECTORS <= 4) };
        epilogue!(0 1 2 3);
    }
}
