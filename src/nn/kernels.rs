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
#[cfg(feature = "train")]
pub fn moments(input: &Matrix, epsilon: f32) -> Vec<(f32, f32)> {
    let mut moments = vec![(0.0, 0.0); input.rows()];
    Moments { values: input.data(), moments: &mut moments, epsilon }.dispatch();
    moments
}

struct Moments<'a> {
    values: &'a [f32],
    moments: &'a mut [(f32, f32)],
    epsilon: f32,
}

impl SimdOp for Moments<'_> {
    type Output = ();

    /// Three loops, so that no row waits for its own sums.
    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { values, moments, epsilon } = self;
        let ops = isa.f32();
        let cols = (values.len() / moments.len().max(1)).max(LANES);
        assert!(cols.is_multiple_of(LANES));
        let share = (cols as f32).recip();
        for (row, (mean, _)) in values.chunks_exact(cols).zip(&mut *moments) {
            let mut total = ops.zero();
            for vector in row.chunks_exact(ops.len()) {
                total = ops.add(total, ops.load(vector));
            }
            *mean = ops.sum(total) * share;
        }
        for (row, (mean, scale)) in values.chunks_exact(cols).zip(&mut *moments) {
            let mut total = ops.zero();
            for vector in row.chunks_exact(ops.len()) {
                let centred = ops.sub(ops.load(vector), ops.splat(*mean));
                total = ops.mul_add(centred, centred, total);
            }
            *scale = ops.sum(total);
        }
        for (_, scale) in moments {
            *scale = (*scale * share + epsilon).sqrt().recip();
        }
    }
}

pub fn norm(input: &Matrix, gain: &[f32], bias: &[f32], epsilon: f32) -> Matrix {
    Normalisation { input, gain, bias, epsilon }.dispatch()
}

struct Normalisation<'a> {
    input: &'a Matrix,
    gain: &'a [f32],
    bias: &'a [f32],
    epsilon: f32,
}

impl SimdOp for Normalisation<'_> {
    type Output = Matrix;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Matrix {
        /// These stay in the nearest cache from their moments to their results.
        const ROWS: usize = 16;
        let Self { input, gain, bias, epsilon } = self;
        let ops = isa.f32();
        let mut out = Matrix::scratch(input.rows(), input.cols());
        let cols = input.cols();
        let lanes = ops.len();
        for (values, out) in input.data().chunks(ROWS * cols).zip(out.data_mut().chunks_mut(ROWS * cols)) {
            let moments = &mut [(0.0, 0.0); ROWS][..values.len() / cols];
            Moments { values, moments, epsilon }.eval(isa);
            for ((row, out), &mut (mean, scale)) in
                values.chunks_exact(cols).zip(out.chunks_exact_mut(cols)).zip(moments)
            {
                let weights = gain.chunks_exact(lanes).zip(bias.chunks_exact(lanes));
                for ((value, out), (gain, bias)) in
                    row.chunks_exact(lanes).zip(out.chunks_exact_mut(lanes)).zip(weights)
                {
                    let standard = ops.mul(ops.sub(ops.load(value), ops.splat(mean)), ops.splat(scale));
                    ops.store(ops.mul_add(standard, ops.load(gain), ops.load(bias)), out);
                }
            }
        }
        out
    }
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
    Convolution { input, kernel, sequences }.dispatch()
}

struct Convolution<'a> {
    input: &'a Matrix,
    kernel: &'a Matrix,
    sequences: &'a Sequences,
}

impl SimdOp for Convolution<'_> {
    type Output = Matrix;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Matrix {
        match self.input.cols() / isa.f32().len() {
            vectors if vectors.is_multiple_of(12) => self.by::<I, 12>(isa),
            vectors if vectors.is_multiple_of(4) => self.by::<I, 4>(isa),
            _ => self.by::<I, 1>(isa),
        }
    }
}

impl Convolution<'_> {
    /// The sums of `VECTORS` vectors stay in registers through all the taps.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "fixed indices keep the sums in registers")]
    fn by<I: Isa, const VECTORS: usize>(self, isa: I) -> Matrix {
        let Self { input, kernel, sequences } = self;
        let ops = isa.f32();
        let mut out = Matrix::scratch(input.rows(), input.cols());
        let cols = input.cols();
        let group = VECTORS * ops.len();
        let inputs = input.data();
        let weights = kernel.data();
        for sequence in sequences.iter() {
            for row in sequence.clone() {
                for (col, out) in (0..).step_by(group).zip(out.row_mut(row).chunks_exact_mut(group)) {
                    let mut sums = [ops.zero(); VECTORS];
                    for (tap, source) in taps(kernel, row, &sequence) {
                        let values = &inputs[source * cols + col..][..group];
                        let weights = &weights[tap * cols + col..][..group];
                        for vector in 0..VECTORS {
                            let at = vector * ops.len();
                            sums[vector] =
                                ops.mul_add(ops.load(&values[at..]), ops.load(&weights[at..]), sums[vector]);
                        }
                    }
                    for vector in 0..VECTORS {
                        ops.store(sums[vector], &mut out[vector * ops.len()..]);
                    }
                }
            }
        }
        out
    }
}

pub fn gather(input: &Matrix, rows: &[usize], together: usize) -> Matrix {
    let mut out = Matrix::scratch(rows.len() / together, together * input.cols());
    for (part, &source) in out.data_mut().chunks_exact_mut(input.cols()).zip(rows) {
        part.copy_from_slice(input.row(source));
    }
    out
}
