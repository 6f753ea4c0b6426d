//! The f32 operations that work a row at a time.

use std::ops::Range;

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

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

/// Each row's mean, and one over its standard deviation.
pub fn moments(input: &Matrix, epsilon: f32) -> Vec<(f32, f32)> {
    Moments { input, epsilon }.dispatch()
}

struct Moments<'a> {
    input: &'a Matrix,
    epsilon: f32,
}

impl SimdOp for Moments<'_> {
    type Output = Vec<(f32, f32)>;

    /// Three loops, so that no row waits for its own sums.
    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Self::Output {
        let (Self { input, epsilon }, ops) = (self, isa.f32());
        assert!(input.cols().is_multiple_of(LANES));
        let (mut moments, share) = (vec![(0.0, 0.0); input.rows()], (input.cols() as f32).recip());
        for (row, (mean, _)) in input.data().chunks_exact(input.cols()).zip(&mut moments) {
            let mut total = ops.zero();
            for vector in row.chunks_exact(ops.len()) {
                total = ops.add(total, ops.load(vector));
            }
            *mean = ops.sum(total) * share;
        }
        for (row, (mean, spread)) in input.data().chunks_exact(input.cols()).zip(&mut moments) {
            let mut total = ops.zero();
            for vector in row.chunks_exact(ops.len()) {
                let centred = ops.sub(ops.load(vector), ops.splat(*mean));
                total = ops.mul_add(centred, centred, total);
            }
            *spread = ops.sum(total);
        }
        for (_, spread) in &mut moments {
            *spread = (*spread * share + epsilon).sqrt().recip();
        }
        moments
    }
}

pub fn norm(input: &Matrix, gain: &[f32], bias: &[f32], epsilon: f32) -> Matrix {
    let (mut out, moments) = (Matrix::scratch(input.rows(), input.cols()), moments(input, epsilon));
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

pub fn gather(input: &Matrix, rows: &[usize], together: usize) -> Matrix {
    let mut out = Matrix::scratch(rows.len() / together, together * input.cols());
    for (part, &source) in out.data_mut().chunks_exact_mut(input.cols()).zip(rows) {
        part.copy_from_slice(input.row(source));
    }
    out
}
