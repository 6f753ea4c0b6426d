//! Scores between the positions of a sequence, and self-attention built on them.

use std::ops::Range;

use rten_simd::ops::{BitOps, FloatOps, IntOps, NumOps};
use rten_simd::{Isa, Simd, SimdOp};
use wide::f32x4;

use super::Sequences;
use super::matrix::{Block, Matrix};
use super::product::SmallProduct;
use crate::interrupt;
use crate::simd::{self, LANES, vectorized};

/// Attention takes this many queries at a time, so its memory is linear in a sentence's length.
const QUERY_TILE: usize = 64;

/// `score[i][j] = left[i] · right[j] / sqrt(width) + bias[j - i]`, with the distance clipped.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'a> {
    pub left: Block<'a>,
    pub right: Block<'a>,
    /// The position in the sequence of `right`'s first row.
    pub right_start: usize,
    pub bias: &'a [f32],
}

impl Pairs<'_> {
    pub fn scale(&self) -> f32 {
        1.0 / (self.left.cols as f32).sqrt()
    }

    #[inline(always)]
    pub fn bias_index(&self, row: usize, col: usize) -> usize {
        (self.right_start + col + self.bias.len() / 2).saturating_sub(row).min(self.bias.len() - 1)
    }

    /// Each row gets a whole number of vectors; the columns past `right`'s rows mean nothing. The scores lack their
    /// biases, which are returned as one line: those of a row start as far from the last row's as the row is.
    fn write_products(&self, out: (&mut [f32], usize)) -> Matrix {
        let rows = self.left.rows;
        let right = padded_transpose(self.right);
        SmallProduct { out, a: self.left, b: right.whole(), scale: self.scale(), accumulate: false }
            .dispatch();
        let mut line = Matrix::scratch(1, rows + right.cols());
        let first = self.bias_index(rows - 1, 0);
        let clipped = (rows - 1).saturating_sub(self.right_start + self.bias.len() / 2);
        let (before, rest) = line.data_mut().split_at_mut(clipped);
        let (near, after) = rest.split_at_mut(rest.len().min(self.bias.len() - first));
        before.fill(self.bias[0]);
        near.copy_from_slice(&self.bias[first..][..near.len()]);
        after.fill(self.bias[self.bias.len() - 1]);
        line
    }

    fn write(&self, (out, stride): (&mut [f32], usize)) {
        let line = self.write_products((out, stride));
        let rows = self.left.rows;
        vectorized!({
            for row in 0..rows {
                let biases = line.data()[rows - 1 - row..][..line.cols() - rows].as_chunks::<LANES>().0;
                for (out, biases) in out[row * stride..].as_chunks_mut::<LANES>().0.iter_mut().zip(biases) {
                    simd::add_to(out, biases);
                }
            }
        });
    }

    /// With keys on the left, the weights of one query are a column, and softmax needs no sum across lanes.
    pub fn softmax_columns(&self) -> Matrix {
        let mut weights = Matrix::scratch(self.left.rows, self.right.rows.next_multiple_of(LANES));
        let line = self.write_products(weights.corner_mut(0, 0));
        ColumnSoftmax { scores: &mut weights, line: line.data() }.dispatch();
        weights
    }
}

/// Adds the biases, and turns each column into weights.
struct ColumnSoftmax<'a> {
    scores: &'a mut Matrix,
    line: &'a [f32],
}

impl SimdOp for ColumnSoftmax<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let ops = isa.f32();
        let rows = self.scores.rows();
        let cols = self.scores.cols();
        let scores = self.scores.data_mut();
        for col in (0..cols).step_by(ops.len()) {
            let mut top = ops.splat(f32::MIN);
            let mut total = ops.zero();
            for (row, biases) in scores
                .chunks_exact_mut(cols)
                .zip(self.line[col..][..rows - 1 + ops.len()].windows(ops.len()).rev())
            {
                let score = ops.add(ops.load(&row[col..]), ops.load(biases));
                top = ops.max(top, score);
                ops.store(score, &mut row[col..]);
            }
            for row in scores.chunks_exact_mut(cols) {
                let weight = fast_exp(isa, ops.sub(ops.load(&row[col..]), top));
                total = ops.add(total, weight);
                ops.store(weight, &mut row[col..]);
            }
            let share = ops.div(ops.one(), total);
            for row in scores.chunks_exact_mut(cols) {
                ops.store(ops.mul(ops.load(&row[col..]), share), &mut row[col..]);
            }
        }
    }
}

/// The exponential of a score less the largest, within 6e-6 in proportion down to -20. It has half the steps of a
/// general one, which must allow for any number. The floor keeps it clear of denormal numbers, which are slow.
#[inline(always)]
fn fast_exp<I: Isa>(isa: I, x: I::F32) -> I::F32 {
    /// The series of 2^x, from its highest term.
    const SERIES: [f32; 6] =
        [0.001_333_356, 0.009_618_129, 0.055_504_11, 0.240_226_5, std::f32::consts::LN_2, 1.0];
    /// Adding this leaves a number's nearest integer in its low bits.
    const ROUND: f32 = (3 << 22) as f32;
    let ops = isa.f32();
    let ints = isa.i32();
    let power = ops.mul(ops.max(x, ops.splat(-50.0)), ops.splat(std::f32::consts::LOG2_E));
    let whole = ops.add(power, ops.splat(ROUND));
    let rest = ops.sub(power, ops.sub(whole, ops.splat(ROUND)));
    let mut series = ops.splat(SERIES[0]);
    for term in &SERIES[1..] {
        series = ops.mul_add(series, rest, ops.splat(*term));
    }
    ints.add(series.reinterpret_cast(), ints.shift_left::<23>(whole.reinterpret_cast())).reinterpret_cast()
}

/// The columns that fill out the last vector repeat the block's last row.
pub(super) fn padded_transpose(block: Block) -> Matrix {
    const SIDE: usize = 4;
    let mut out = Matrix::scratch(block.cols, block.rows.next_multiple_of(LANES));
    let per_row = out.cols() / SIDE;
    let quads = out.data_mut().as_chunks_mut::<SIDE>().0;
    for first in 0..per_row {
        let row = |row: usize| {
            let start = (first * SIDE + row).min(block.rows - 1) * block.row_stride;
            block.data[start..][..block.cols].as_chunks::<SIDE>().0
        };
        let squares = row(0).iter().zip(row(1)).zip(row(2)).zip(row(3));
        for (out, (((&a, &b), &c), &d)) in quads.chunks_exact_mut(SIDE * per_row).zip(squares) {
            for (col, turned) in f32x4::transpose([a, b, c, d].map(f32x4::from_array)).into_iter().enumerate()
            {
                out[col * per_row + first] = turned.to_array();
            }
        }
    }
    out
}

pub(super) fn sequence_pairs<'a>(
    left: &'a Matrix,
    right: &'a Matrix,
    bias: &'a Matrix,
    rows: Range<usize>,
) -> Pairs<'a> {
    let block = |matrix: &'a Matrix| matrix.block(rows.clone(), 0..matrix.cols());
    Pairs { left: block(left), right: block(right), right_start: 0, bias: bias.data() }
}

pub(super) fn score_pairs(left: &Matrix, right: &Matrix, bias: &Matrix, sequences: &Sequences) -> Matrix {
    let longest = sequences.iter().map(|rows| rows.len()).max().unwrap_or(0);
    let mut scores = Matrix::scratch(left.rows(), longest.next_multiple_of(LANES));
    for rows in sequences.iter() {
        sequence_pairs(left, right, bias, rows.clone()).write(scores.corner_mut(rows.start, 0));
    }
    scores
}

/// One head's share of some queries of one sequence.
pub(super) struct Tile<'a> {
    #[cfg_attr(not(feature = "train"), expect(dead_code, reason = "only the backward pass reads it"))]
    pub head: usize,
    pub keys: Range<usize>,
    pub queries: Range<usize>,
    /// The head's first column among the queries, the keys and the values. The first is its output's too.
    pub columns: [usize; 3],
    pub pairs: Pairs<'a>,
    pub values: Block<'a>,
}

/// Each row of `input` is a query, a key and a value; `bias` has a row for each head.
pub(super) fn for_each_tile(
    input: &Matrix,
    bias: &Matrix,
    sequences: &Sequences,
    mut visit: impl FnMut(Tile),
) {
    let width = input.cols() / 3;
    let head_width = width / bias.rows();
    for keys in sequences.iter() {
        for head in 0..bias.rows() {
            let columns = [0, 1, 2].map(|part| part * width + head * head_width);
            let block = |rows: &Range<usize>, part: usize| {
                input.block(rows.clone(), columns[part]..columns[part] + head_width)
            };
            for start in keys.clone().step_by(QUERY_TILE) {
                interrupt::check();
                let queries = start..keys.end.min(start + QUERY_TILE);
                let left = block(&keys, 1);
                let right = block(&queries, 0);
                let pairs = Pairs { left, right, right_start: start - keys.start, bias: bias.row(head) };
                visit(Tile { head, values: block(&keys, 2), keys: keys.clone(), queries, columns, pairs });
            }
        }
    }
}

pub(super) fn attend(input: &Matrix, bias: &Matrix, sequences: &Sequences) -> Matrix {
    let mut output = Matrix::scratch(input.rows(), input.cols() / 3);
    for_each_tile(input, bias, sequences, |tile| {
        let weights = tile.pairs.softmax_columns();
        let a = weights.block(0..tile.keys.len(), 0..tile.queries.len()).transposed();
        let out = output.corner_mut(tile.queries.start, tile.columns[0]);
        SmallProduct { out, a, b: tile.values, scale: 1.0, accumulate: false }.dispatch();
    });
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_keep_their_stated_bound() {
        let isa = rten_simd::isa::GenericIsa::new();
        for x in (0..5000).map(|step| step as f32 * -0.004) {
            let weight = fast_exp(isa, isa.f32().splat(x)).to_array()[0];
            assert!((weight / x.exp() - 1.0).abs() < 6e-6, "{x}");
        }
    }

    #[test]
    fn attention_matches_the_definition() {
        let wave = |count: usize| (0..count).map(|index| (index as f32 * 0.37).sin()).collect::<Vec<_>>();
        let input = Matrix::from_slice(73, 96, &wave(73 * 96));
        let bias = Matrix::from_slice(2, 5, &wave(10));
        let sequences: Sequences = [3, 70].into_iter().collect();
        let output = attend(&input, &bias, &sequences);
        for rows in sequences.iter() {
            for (query, col) in rows.clone().flat_map(|query| (0..32).map(move |col| (query, col))) {
                let head = col / 16;
                let mut total = 0.0;
                let mut mixed = 0.0;
                for key in rows.clone() {
                    let part = |row: usize, start: usize| &input.row(row)[start + head * 16..][..16];
                    let distance = (query as isize - key as isize).clamp(-2, 2);
                    let score = simd::dot(part(query, 0), part(key, 32)) / 4.0;
                    let weight = (score + bias.row(head)[(distance + 2) as usize]).exp();
                    (total, mixed) = (total + weight, mixed + weight * input.row(key)[64 + col]);
                }
                assert!((output.row(query)[col] - mixed / total).abs() < 1e-4);
            }
        }
    }
}
