//! Matrices scaled by column, laid out for the product.

use super::product::{Epilogue, Left, PANEL, Product, QUAD, ROW_BLOCK};
use super::{dither, nearest_byte, step};
use crate::interrupt;
use crate::nn::Matrix;
use crate::simd::{self, vectorized};

/// Panels of [`PANEL`] columns. A panel holds, for each four rows, each column's four codes together.
pub struct Packed {
    /// A matrix for its aligned memory: each value is four bytes.
    pub(super) quads: Matrix,
    pub(super) depth: usize,
    pub(super) cols: usize,
    /// These two are padded to whole panels.
    pub(super) scales: Vec<f32>,
    pub(super) code_sums: Vec<f32>,
}

pub(super) fn scales(matrix: &Matrix, limit: f32) -> Vec<f32> {
    let mut scales = vec![0.0; matrix.cols()];
    vectorized!({
        for row in matrix.data().chunks_exact(matrix.cols()) {
            for (largest, value) in scales.iter_mut().zip(row) {
                *largest = simd::max(value.abs(), *largest);
            }
        }
        scales.iter_mut().for_each(|largest| *largest = step(*largest, limit));
    });
    scales
}

impl Packed {
    fn blank(depth: usize, mut scales: Vec<f32>) -> Self {
        let cols = scales.len();
        let padded = scales.len().next_multiple_of(PANEL);
        scales.resize(padded, 0.0);
        let quads = Matrix::scratch(padded / PANEL * depth.div_ceil(QUAD), PANEL);
        Self { quads, depth, cols, scales, code_sums: vec![0.0; padded] }
    }

    /// The quads in a column.
    #[inline(always)]
    pub(super) fn steps(&self) -> usize {
        self.depth.div_ceil(QUAD)
    }

    pub fn from_codes(codes: &[i8], scales: Vec<f32>) -> Self {
        let units = vec![1.0; scales.len()];
        Self::pack::<_, false>(codes, &units, scales, 0)
    }

    #[cfg(feature = "train")]
    fn from_floats<const DITHER: bool>(matrix: &Matrix, limit: f32, offset: u8) -> Self {
        let scales = scales(matrix, limit);
        let inverses: Vec<f32> = scales.iter().map(|scale| scale.recip()).collect();
        Self::pack::<_, DITHER>(matrix.data(), &inverses, scales, offset)
    }

    /// `offset` is 0, or 128 for unsigned codes.
    fn pack<T: Copy + Default + Into<f32>, const DITHER: bool>(
        values: &[T],
        inverses: &[f32],
        scales: Vec<f32>,
        offset: u8,
    ) -> Self {
        let cols = scales.len();
        let mut packed = Self::blank(values.len() / cols, scales);
        let zeros = vec![T::default(); cols];
        let steps = packed.steps();
        let offsets = u32::from_ne_bytes([offset; QUAD]);
        let quads: &mut [u32] = bytemuck::cast_slice_mut(packed.quads.data_mut());
        vectorized!({
            for (step, rows) in values.chunks(QUAD * cols).enumerate() {
                let row = |index: usize| rows.get(index * cols..(index + 1) * cols).unwrap_or(&zeros);
                let noise = if DITHER { dither(inverses[0] * (step + 1) as f32, cols) } else { inverses };
                for start in (0..cols).step_by(PANEL) {
                    let part = start..cols.min(start + PANEL);
                    let count = PANEL.min(cols - start);
                    let out = &mut quads[start * steps + step * PANEL..][..count];
                    let rows = [0, 1, 2, 3].map(|index| &row(index)[part.clone()]);
                    pack_quads::<T, DITHER>(
                        out,
                        &mut packed.code_sums[part.clone()],
                        rows,
                        &inverses[part.clone()],
                        &noise[part],
                        offsets,
                    );
                }
            }
        });
        packed
    }

    /// `out = input · self`, with what `epilogue` adds. `DITHER` is for an input that is a gradient.
    pub fn multiply<const DITHER: bool>(&self, input: &Matrix, out: &mut Matrix, epilogue: Epilogue) {
        assert!(input.cols() == self.depth && out.cols() == self.cols && out.rows() == input.rows());
        let mut codes = Matrix::scratch(ROW_BLOCK, self.steps());
        let blocks = input.data().chunks(ROW_BLOCK * self.depth);
        for (input, out) in blocks.zip(out.data_mut().chunks_mut(ROW_BLOCK * self.cols)) {
            interrupt::check();
            let mut quantizations = [Default::default(); ROW_BLOCK];
            let quantizations = &mut quantizations[..input.len() / self.depth];
            super::rows::quantize::<DITHER>(input, quantizations, &mut codes);
            let left = Left { quads: bytemuck::cast_slice(codes.data()), quantizations, in_panels: false };
            Product { left, right: self, out, epilogue }.dispatch();
        }
    }
}

#[inline(always)]
fn pack_quads<T: Copy + Into<f32>, const DITHER: bool>(
    out: &mut [u32],
    sums: &mut [f32],
    rows: [&[T]; QUAD],
    inverses: &[f32],
    noise: &[f32],
    offsets: u32,
) {
    let values = rows[0].iter().zip(rows[1]).zip(rows[2]).zip(rows[3]);
    for (((out, sum), (inverse, noise)), (((&a, &b), &c), &d)) in
        out.iter_mut().zip(sums).zip(inverses.iter().zip(noise)).zip(values)
    {
        let mut quad = 0;
        let mut total = 0;
        for (index, value) in [a, b, c, d].into_iter().enumerate() {
            let code = nearest_byte(if DITHER {
                value.into() * inverse + if index % 2 == 0 { *noise } else { -noise }
            } else {
                value.into() * inverse
            });
            (quad, total) = (quad | code << (8 * index), total + i32::from(code as i8));
        }
        (*out, *sum) = (quad ^ offsets, *sum + total as f32);
    }
}

/// What training needs to run its three products in eight bits too.
#[cfg(feature = "train")]
impl Packed {
    pub fn new(weight: &Matrix) -> Self {
        Self::from_floats::<false>(weight, super::WEIGHT_LIMIT, 0)
    }

    /// The transpose of `weight`.
    pub fn transposed(weight: &Matrix) -> Self {
        const GROUP: usize = simd::LANES;
        let mut packed = Self::blank(weight.cols(), vec![0.0; weight.rows()]);
        let steps = packed.steps();
        let mut group = vec![0u32; GROUP * steps];
        let quads: &mut [u32] = bytemuck::cast_slice_mut(packed.quads.data_mut());
        vectorized!({
            for first in (0..weight.rows()).step_by(GROUP) {
                for (col, codes) in (first..weight.rows()).zip(group.chunks_exact_mut(steps)) {
                    let row = weight.row(col);
                    let mut sum = 0;
                    let scale = step(super::largest_magnitude(row), super::WEIGHT_LIMIT);
                    let inverse = scale.recip();
                    for (code, value) in bytemuck::cast_slice_mut::<_, i8>(codes).iter_mut().zip(row) {
                        *code = nearest_byte(value * inverse) as i8;
                        sum += i32::from(*code);
                    }
                    (packed.scales[col], packed.code_sums[col]) = (scale, sum as f32);
                }
                let origin = first / PANEL * PANEL * steps + first % PANEL;
                for step in 0..steps {
                    for (lane, out) in quads[origin + step * PANEL..][..GROUP].iter_mut().enumerate() {
                        *out = group[lane * steps + step];
                    }
                }
            }
        });
        packed
    }

    /// `total += leftᵀ · right`.
    pub fn add_outer_products(total: &mut Matrix, left: &Matrix, right: &Matrix) {
        const ZERO: u8 = 128;
        let left = Self::from_floats::<false>(left, super::BYTE_LIMIT, ZERO);
        let right = Self::from_floats::<true>(right, super::WEIGHT_LIMIT, 0);
        let quantizations: Vec<_> =
            left.scales.iter().map(|&step| super::rows::Quantization { zero: ZERO.into(), step }).collect();
        let quads = bytemuck::cast_slice(left.quads.data());
        let epilogue = Epilogue { accumulate: true, ..Epilogue::PLAIN };
        for (first, out) in (0..).step_by(ROW_BLOCK).zip(total.data_mut().chunks_mut(ROW_BLOCK * right.cols))
        {
            let quads = &quads[first * left.steps()..];
            let quantizations = &quantizations[first..][..out.len() / right.cols];
            Product { left: Left { quads, quantizations, in_panels: true }, right: &right, out, epilogue }
                .dispatch();
        }
    }
}
