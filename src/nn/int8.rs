//! Weights and tables in eight bits.
//!
//! Weights are scaled by output column and activations by row, and integer sums are exact. A row's result
//! therefore cannot depend on the rows beside it.

use bytes::Bytes;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_tensor::NdTensorView;

use super::{Activation, Bags, Matrix};
use crate::simd::{self, vectorized};

/// Without VNNI, two u8 x i8 products are summed in 16 bits. Seven-bit weights cannot overflow them.
const WEIGHT_LIMIT: f32 = 63.0;
const TABLE_LIMIT: f32 = 127.0;
/// Rows quantised, multiplied and scaled back together, while they are in the nearest cache.
const ROW_TILE: usize = 64;

thread_local! {
    static GEMM: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

/// Codes and scales: a scale for each row of a table, or for each column of a weight.
pub fn quantize(matrix: &Matrix, by_row: bool) -> (Vec<i8>, Vec<f32>) {
    let (groups, limit) = if by_row { (matrix.rows(), TABLE_LIMIT) } else { (matrix.cols(), WEIGHT_LIMIT) };
    let group = |index: usize| if by_row { index / matrix.cols() } else { index % matrix.cols() };
    let mut scales = vec![f32::MIN_POSITIVE; groups];
    for (index, value) in matrix.data().iter().enumerate() {
        scales[group(index)] = scales[group(index)].max(value.abs() / limit);
    }
    let code = |(index, value): (usize, &f32)| (value / scales[group(index)]).round() as i8;
    (matrix.data().iter().enumerate().map(code).collect(), scales)
}

/// An embedding table, read in place from the model file.
pub struct Table {
    pub codes: Bytes,
    pub scales: Vec<f32>,
    pub width: usize,
}

impl Table {
    pub fn embed(&self, bags: &Bags) -> Matrix {
        let mut out = Matrix::zeros(bags.len(), self.width);
        vectorized!({
            for (row, bag) in bags.iter().enumerate() {
                for &entry in bag {
                    let (codes, scale) =
                        (&self.codes[entry as usize * self.width..], self.scales[entry as usize]);
                    for (out, &code) in out.row_mut(row).iter_mut().zip(codes) {
                        *out += f32::from(code as i8) * scale;
                    }
                }
            }
        });
        out
    }
}

/// A weight matrix, packed for this processor's kernel.
pub struct Packed {
    codes: PackedBMatrix<i8>,
    scales: Vec<f32>,
    /// What each output gains when every input rises by one.
    column_sums: Vec<f32>,
}

impl Packed {
    pub fn new(codes: &[i8], scales: Vec<f32>) -> Self {
        let mut column_sums = vec![0.0; scales.len()];
        for row in codes.chunks_exact(scales.len()) {
            for ((sum, &code), scale) in column_sums.iter_mut().zip(row).zip(&scales) {
                *sum += f32::from(code) * scale;
            }
        }
        let view = NdTensorView::from_data([codes.len() / scales.len(), scales.len()], codes);
        Self { codes: GEMM.with(|gemm| gemm.prepack_b(view)), scales, column_sums }
    }

    pub fn linear(&self, input: &Matrix, bias: &[f32], activation: Activation) -> Matrix {
        let (depth, width) = (input.cols(), self.scales.len());
        let mut output = Matrix::scratch(input.rows(), width);
        let mut buffer = Matrix::scratch(ROW_TILE, depth.div_ceil(size_of::<f32>()));
        let tiles = input.data().chunks(ROW_TILE * depth).zip(output.data_mut().chunks_mut(ROW_TILE * width));
        for (input, output) in tiles {
            let codes = &mut bytemuck::cast_slice_mut(buffer.data_mut())[..input.len()];
            let mut ranges = [(0.0, 0.0); ROW_TILE];
            vectorized!({
                // Two loops, so that no row waits for its own range.
                for (row, found) in input.chunks_exact(depth).zip(&mut ranges) {
                    *found = range(row);
                }
                for ((row, codes), &range) in
                    input.chunks_exact(depth).zip(codes.chunks_exact_mut(depth)).zip(&ranges)
                {
                    quantize_row(row, range, codes);
                }
            });
            let a = GemmInputA::Unpacked(NdTensorView::from_data([input.len() / depth, depth], &*codes));
            // The integer sums land in the output's own memory, and become floats in place.
            let sums = bytemuck::cast_slice_mut(output);
            GEMM.with(|gemm| gemm.gemm(sums, a, GemmInputB::Packed(&self.codes), GemmOptions::default()))
                .expect("the layout fixes the shapes");
            vectorized!({
                for (row, &range) in output.chunks_exact_mut(width).zip(&ranges) {
                    self.scale_back(row, range, bias, activation.floor());
                }
            });
        }
        output
    }

    #[inline(always)]
    fn scale_back(&self, row: &mut [f32], (low, step): (f32, f32), bias: &[f32], floor: f32) {
        for (((value, scale), sum), bias) in row.iter_mut().zip(&self.scales).zip(&self.column_sums).zip(bias)
        {
            let product = value.to_bits() as i32 as f32 * (step * scale);
            *value = simd::max(product + (low * sum + bias), floor);
        }
    }
}

/// Returns `(low, step)` such that every value, and zero, is close to `low + step * code` for some byte.
#[inline(always)]
fn range(row: &[f32]) -> (f32, f32) {
    // As a signed integer the highest float is the largest, and as an unsigned one the lowest is. Integer
    // maxima can be taken in any order, so the compiler vectorises them.
    let (mut highest, mut lowest) = (0, (-0f32).to_bits());
    for value in row {
        highest = highest.max(value.to_bits() as i32);
        lowest = lowest.max(value.to_bits());
    }
    let (low, high) = (f32::from_bits(lowest), f32::from_bits(highest as u32));
    (low, simd::max((high - low) * (1.0 / 255.0), 1e-20))
}

#[inline(always)]
fn quantize_row(row: &[f32], (low, step): (f32, f32), codes: &mut [u8]) {
    /// Adding 2^23 leaves a float's nearest whole number in its low bits.
    const ROUND: f32 = (1 << 23) as f32;
    let inverse = 1.0 / step;
    for (code, value) in codes.iter_mut().zip(row) {
        *code = ((value - low) * inverse + ROUND).to_bits() as u8;
    }
}
