//! The f32 operations that work a row at a time.

use std::ops::Range;

use rten_simd::SimdOp;
use rten_vecmath::{Sum, SumSquareSub};

use super::{Activation, Bags, Matrix, Sequences, dense_product};
use crate::simd::{self, LANES, vectorized};

pub fn embed(table: &Matrix, bags: &Bags) -> Matrix {
    let mut out = Matrix::zeros(bags.len(), table.cols());
    vectorized!({
        for (row, bag) in bags.iter().enumerate() {
            for &entry in bag {
                simd::add_to(out.row_mut(row), table.row(entry as usize));
            }
        }
    });
    out
}

pub fn linear(input: &Matrix, weight: &Matrix, bias: &[f32], activation: Activation) -> Matrix {
    let mut out = Matrix::scratch(input.rows(), weight.cols());
    dense_product(&mut out, input.view(), weight.view(), false);
    vectorized!({
        for row in 0..out.rows() {
            for (value, bias) in out.row_mut(row).iter_mut().zip(bias) {
                *value = simd::max(*value + bias, activation.floor());
            }
        }
    });
    out
}

/// A row's mean, and one over its standard deviation.
pub fn moments(row: &[f32]) -> (f32, f32) {
    let mean = Sum::new(row).dispatch() / row.len() as f32;
    (mean, 1.0 / (SumSquareSub::new(row, mean).dispatch() / row.len() as f32 + 1e-5).sqrt())
}

pub fn norm(input: &Matrix, gain: &[f32], bias: &[f32]) -> Matrix {
    let mut out = Matrix::scratch(input.rows(), input.cols());
    let moments: Vec<_> = input.data().chunks_exact(input.cols()).map(moments).collect();
    vectorized!({
        for (row, (mean, scale)) in moments.into_iter().enumerate() {
            for (((out, value), gain), bias) in
                out.row_mut(row).iter_mut().zip(input.row(row)).zip(gain).zip(bias)
            {
                *out = (value - mean) * scale * gain + bias;
            }
        }
    });
    out
}

/// The taps of a kernel centred on `row` that fall within its sequence, each with the row that it reads.
#[inline(always)]
pub fn taps(
    kernel: &Matrix,
    row: usize,
    sequence: &Range<usize>,
) -> impl Iterator<Item = (usize, usize)> + use<> {
    let reach = kernel.rows() / 2;
    let sources = row.saturating_sub(reach).max(sequence.start)..sequence.end.min(row + reach + 1);
    sources.map(move |source| (source + reach - row, source))
}

/// A depthwise convolution: each column has its own kernel.
pub fn convolve(input: &Matrix, kernel: &Matrix, sequences: &Sequences) -> Matrix {
    let mut out = Matrix::scratch(input.rows(), input.cols());
    let per_row = input.cols() / LANES;
    let (inputs, weights) = (input.data().as_chunks::<LANES>().0, kernel.data().as_chunks::<LANES>().0);
    vectorized!({
        for sequence in sequences.iter() {
            for row in sequence.clone() {
                // A vector's sum stays in a register through all the taps.
                for (vector, out) in out.row_mut(row).as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let mut sum = [0.0; LANES];
                    for (tap, source) in taps(kernel, row, &sequence) {
                        simd::add_products(
                            &mut sum,
                            &inputs[source * per_row + vector],
                            &weights[tap * per_row + vector],
                        );
                    }
                    *out = sum;
                }
            }
        }
    });
    out
}

pub fn join(input: &Matrix, pairs: &[[usize; 2]]) -> Matrix {
    let mut out = Matrix::scratch(pairs.len(), 2 * input.cols());
    for (half, &source) in out.data_mut().chunks_exact_mut(input.cols()).zip(pairs.as_flattened()) {
        half.copy_from_slice(input.row(source));
    }
    out
}
