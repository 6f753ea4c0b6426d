//! Scores between the positions of a sequence, and self-attention built on them.

use std::ops::Range;

use rten_simd::{SimdOp, SimdUnaryOp};

use super::Sequences;
use super::matrix::{Block, Matrix};
use super::product::SmallProduct;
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

    /// Each row gets a whole number of vectors; the columns past `right`'s rows mean nothing.
    fn write(&self, (out, stride): (&mut [f32], usize)) {
        let (rows, right) = (self.left.rows, padded_transpose(self.right));
        let cols = right.cols();
        // All the rows' biases are slices of one line.
        let mut line = Matrix::scratch(1, rows + cols);
        vectorized!({
            for (col, bias) in line.data_mut().iter_mut().enumerate() {
                *bias = self.bias[self.bias_index(rows, col)];
            }
            for row in 0..rows {
                let biases = line.data()[rows - row..][..cols].as_chunks::<LANES>().0;
                for (out, biases) in out[row * stride..].as_chunks_mut().0.iter_mut().zip(biases) {
                    *out = *biases;
                }
            }
        });
        let b = right.block(0..right.rows(), 0..cols);
        SmallProduct { out: (out, stride), a: self.left, b, scale: self.scale(), accumulate: true }
            .dispatch();
    }

    /// With keys on the left, the weights of one query are a column, and softmax needs no sum across lanes.
    pub fn softmax_columns(&self) -> Matrix {
        let mut weights = Matrix::scratch(self.left.rows, self.right.rows.next_multiple_of(LANES));
        self.write(weights.corner_mut(0, 0));
        vectorized!({
            // The floor keeps the weights clear of denormal numbers, which are slow.
            map_by_column(
                &mut weights,
                f32::MIN,
                simd::max,
                |top| top,
                |score, top| simd::max(score - top, -50.0),
            );
        });
        rten_vecmath::Exp {}.map_mut(weights.data_mut());
        vectorized!({
            map_by_column(&mut weights, 0.0, |a, b| a + b, f32::recip, |weight, share| weight * share);
        });
        weights
    }
}

/// Folds each column into one number, then maps the column's values with it.
#[inline(always)]
fn map_by_column(
    matrix: &mut Matrix,
    identity: f32,
    fold: impl Fn(f32, f32) -> f32,
    finish: impl Fn(f32) -> f32,
    map: impl Fn(f32, f32) -> f32,
) {
    let per_row = matrix.cols() / LANES;
    let vectors = matrix.data_mut().as_chunks_mut::<LANES>().0;
    for column in 0..per_row {
        let mut totals = [identity; LANES];
        for vector in vectors[column..].iter().step_by(per_row) {
            for lane in 0..LANES {
                totals[lane] = fold(totals[lane], vector[lane]);
            }
        }
        for total in &mut totals {
            *total = finish(*total);
        }
        for vector in vectors[column..].iter_mut().step_by(per_row) {
            for lane in 0..LANES {
                vector[lane] = map(vector[lane], totals[lane]);
            }
        }
    }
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
            for col in 0..SIDE {
                out[col * per_row + first] = [a[col], b[col], c[col], d[col]];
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
                let queries = start..keys.end.min(start + QUERY_TILE);
                let (left, right) = (block(&keys, 1), block(&queries, 0));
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
    fn attention_matches_the_definition() {
        let wave = |count: usize| (0..count).map(|index| (index as f32 * 0.37).sin()).collect::<Vec<_>>();
        let (input, bias) = (Matrix::from_slice(73, 96, &wave(73 * 96)), Matrix::from_slice(2, 5, &wave(10)));
        let sequences: Sequences = [3, 70].into_iter().collect();
        let output = attend(&input, &bias, &sequences);
        for rows in sequences.iter() {
            for (query, col) in rows.clone().flat_map(|query| (0..32).map(move |col| (query, col))) {
                let (head, mut total, mut mixed) = (col / 16, 0.0, 0.0);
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
