//! The inside and outside passes, as matrix products.
//!
//! A cell is a vector whose largest value is one, with the logarithm of its scale beside it. The pairs of
//! children are summed over a span's splits first, and the spans of one width then meet the rules in one product.

use std::ops::Range;

use rten_simd::SimdOp;

use super::{Block, Counts, Pcfg};
use crate::decode::{FORBIDDEN, Scores};
use crate::interrupt;
use crate::nn::{Matrix, SmallProduct};
use crate::simd::{self, LANES, vectorized};

/// Smaller shares of a cell or of a span's weight are dropped, which keeps products clear of denormal numbers.
const NEGLIGIBLE: f32 = 1e-10;

pub struct Chart<'a> {
    pcfg: &'a Pcfg,
    words: &'a [u32],
    /// A row for each pair of gaps.
    cells: Matrix,
    scales: Scores,
    /// For each span, the scale of its weightiest split, and what its cell was divided by.
    tops: Scores,
    peaks: Scores,
    /// For each width from 2, the pairs of each span, if they were kept.
    pairs: Vec<Matrix>,
}

/// For each span, the probability of each nonterminal over it; or for a word, of each preterminal.
pub struct Posterior {
    symbols: Matrix,
    gaps: usize,
}

impl Posterior {
    pub fn of(&self, (start, end): (usize, usize)) -> &[f32] {
        self.symbols.row(start * self.gaps + end)
    }

    pub fn spans(&self) -> Scores {
        Scores::from_fn(self.gaps, |start, end| f64::from(self.of((start, end)).iter().sum::<f32>().min(1.0)))
    }
}

/// The gaps at which a span splits into children of each kind of [`Pcfg::blocks`].
fn splits(start: usize, end: usize) -> [Range<usize>; 4] {
    match end - start {
        2 => [0..0, 0..0, 0..0, start + 1..end],
        _ => [start + 2..end - 1, end - 1..end, start + 1..start + 2, 0..0],
    }
}

impl<'a> Chart<'a> {
    /// There must be two words or more. `bias` adds to the log-weight of each span. Only a chart that `learns`
    /// can give counts.
    pub fn inside(pcfg: &'a Pcfg, words: &'a [u32], bias: Option<&Scores>, learns: bool) -> Self {
        let gaps = words.len() + 1;
        let phrases = pcfg.by_children.cols();
        let [scales, tops, peaks] = [(); 3].map(|()| Scores::filled(gaps, FORBIDDEN));
        let cells = Matrix::zeros(gaps * gaps, phrases.max(pcfg.preterminals().next_multiple_of(LANES)));
        let mut chart = Self { pcfg, words, cells, scales, tops, peaks, pairs: Vec::new() };
        for (start, &word) in words.iter().enumerate() {
            chart.set((start, start + 1), &pcfg.emitting(word).collect::<Vec<_>>(), 0.0);
        }
        for width in 2..gaps {
            let columns = chart.columns(width);
            let spans = gaps - width;
            let mut pairs = Matrix::scratch(spans, columns.len());
            let mut values = Matrix::scratch(spans, phrases);
            (0..spans).for_each(|start| chart.sum_pairs((start, start + width), pairs.row_mut(start)));
            let a = pairs.whole();
            let b = pcfg.by_children.block(columns, 0..phrases);
            SmallProduct { out: values.corner_mut(0, 0), a, b, scale: 1.0, accumulate: false }.dispatch();
            for (start, end) in (0..spans).zip(width..) {
                let scale = chart.tops[[start, end]] + bias.map_or(0.0, |bias| bias[[start, end]]);
                chart.set((start, end), values.row(start), scale);
            }
            chart.pairs.extend(learns.then_some(pairs));
        }
        chart
    }

    fn row(&self, start: usize, end: usize) -> usize {
        start * self.scales.size() + end
    }

    /// The pairs of children that a span of this width can have.
    fn columns(&self, width: usize) -> Range<usize> {
        let two_words = self.pcfg.blocks()[3].columns.clone();
        if width == 2 { two_words } else { 0..two_words.start }
    }

    fn set(&mut self, (start, end): (usize, usize), values: &[f32], scale: f64) {
        let peak = values[simd::argmax(values)];
        if peak > 0.0 && scale > FORBIDDEN {
            (self.peaks[[start, end]], self.scales[[start, end]]) =
                (peak.into(), scale + f64::from(peak.ln()));
            let row = self.row(start, end);
            for (cell, value) in self.cells.row_mut(row).iter_mut().zip(values) {
                *cell = if *value > NEGLIGIBLE * peak { value / peak } else { 0.0 };
            }
        }
    }

    /// Visits each kind of children that the span has: its block among the span's pairs, its splits, their
    /// weights, and their left cells times those weights.
    #[inline(always)]
    fn for_each_kind(
        &self,
        (start, end): (usize, usize),
        mut visit: impl FnMut(Block, Range<usize>, &[f32], &Matrix),
    ) {
        interrupt::check();
        let origin = self.columns(end - start).start;
        let top = self.tops[[start, end]];
        for (mut block, gaps) in self.pcfg.blocks().into_iter().zip(splits(start, end)) {
            if (block.columns.start == self.columns(2).start) != (end - start == 2) {
                continue;
            }
            block.columns = block.columns.start - origin..block.columns.end - origin;
            let mut lefts = Matrix::scratch(gaps.len(), self.cells.cols());
            let mut weights = Matrix::scratch(1, gaps.len());
            for (index, gap) in gaps.clone().enumerate() {
                let weight = ((self.scales[[start, gap]] + self.scales[[gap, end]] - top) as f32).exp();
                let weight = if weight > NEGLIGIBLE { weight } else { 0.0 };
                weights.data_mut()[index] = weight;
                for (out, value) in lefts.row_mut(index).iter_mut().zip(self.cells.row(self.row(start, gap)))
                {
                    *out = weight * value;
                }
            }
            visit(block, gaps, weights.data(), &lefts);
        }
    }

    fn sum_pairs(&mut self, (start, end): (usize, usize), pairs: &mut [f32]) {
        let scales = (start + 1..end).map(|gap| self.scales[[start, gap]] + self.scales[[gap, end]]);
        self.tops[[start, end]] = scales.fold(FORBIDDEN, f64::max);
        vectorized!({
            self.for_each_kind(
                (start, end),
                #[inline(always)]
                |block, gaps, _, lefts| {
                    let out = &mut pairs[block.columns];
                    if gaps.is_empty() {
                        return out.fill(0.0);
                    }
                    let first = self.row(gaps.start, end);
                    let mut b = self.cells.block(first..first + gaps.len(), 0..block.stride);
                    b.row_stride *= self.scales.size();
                    let a = lefts.block(0..gaps.len(), 0..block.lefts).transposed();
                    SmallProduct { out: (out, block.stride), a, b, scale: 1.0, accumulate: false }.dispatch();
                },
            )
        });
    }

    fn rooted(&self) -> f32 {
        simd::dot(
            self.pcfg.root.data(),
            &self.cells.row(self.row(0, self.words.len()))[..self.pcfg.nonterminals()],
        )
    }

    /// The logarithm of the sum over all trees of their probability, times the exponential of their spans' bias.
    pub fn log_total(&self) -> f64 {
        self.scales[[0, self.words.len()]] + f64::from(self.rooted().ln())
    }

    /// Works back from the widest span, finding the derivative of [`Self::log_total`] by each cell.
    pub fn outside(&self, mut counts: Option<&mut Counts>) -> Posterior {
        let pcfg = self.pcfg;
        let gaps = self.scales.size();
        let phrases = self.pcfg.nonterminals();
        let mut grads = Matrix::zeros(self.cells.rows(), self.cells.cols());
        let total = self.rooted().max(f32::MIN_POSITIVE);
        grads
            .row_mut(self.row(0, gaps - 1))
            .iter_mut()
            .zip(pcfg.root.data())
            .for_each(|(grad, share)| *grad = share / total);
        for width in (2..gaps).rev() {
            let columns = self.columns(width);
            let spans = gaps - width;
            let mut by_value = Matrix::zeros(spans, phrases);
            let mut by_pair = Matrix::scratch(spans, columns.len());
            for (start, end) in (0..spans).zip(width..).filter(|&span| self.scales[span.into()] > FORBIDDEN) {
                let row = self.row(start, end);
                let peak = self.peaks[[start, end]] as f32;
                for ((out, grad), cell) in
                    by_value.row_mut(start).iter_mut().zip(grads.row(row)).zip(self.cells.row(row))
                {
                    *out = if grad * cell > NEGLIGIBLE { grad / peak } else { 0.0 };
                }
            }
            let a = by_value.whole();
            let b = pcfg.by_parent.block(0..phrases, columns.clone());
            SmallProduct { out: by_pair.corner_mut(0, 0), a, b, scale: 1.0, accumulate: false }.dispatch();
            if let Some(counts) = &mut counts {
                let out = counts.rules.corner_mut(0, columns.start);
                let b = self.pairs[width - 2].whole();
                SmallProduct { out, a: a.transposed(), b, scale: 1.0, accumulate: true }.dispatch();
            }
            for start in (0..spans).filter(|&start| by_value.row(start).iter().any(|&grad| grad > 0.0)) {
                self.pass_to_children((start, start + width), &by_pair, &mut grads);
            }
        }
        vectorized!({
            grads.data_mut().iter_mut().zip(self.cells.data()).for_each(|(grad, cell)| *grad *= cell)
        });
        let posterior = Posterior { symbols: grads, gaps };
        if let Some(counts) = counts {
            simd::add_to(&mut counts.root, posterior.of((0, gaps - 1)));
            counts.words.extend(
                self.words.iter().enumerate().map(|(at, &word)| (word, posterior.of((at, at + 1)).into())),
            );
        }
        posterior
    }

    fn pass_to_children(&self, (start, end): (usize, usize), by_pair: &Matrix, grads: &mut Matrix) {
        vectorized!({
            self.for_each_kind(
                (start, end),
                #[inline(always)]
                |block, gaps, weights, lefts| {
                    let mut b = by_pair.block(start..start + 1, block.columns.clone());
                    (b.rows, b.cols, b.row_stride) = (block.lefts, block.stride, block.stride);
                    let (out, stride) = grads.corner_mut(self.row(gaps.start, end), 0);
                    let out = (out, stride * self.scales.size());
                    let a = lefts.block(0..gaps.len(), 0..block.lefts);
                    SmallProduct { out, a, b, scale: 1.0, accumulate: true }.dispatch();
                    for (gap, weight) in gaps.zip(weights).filter(|(_, weight)| **weight > 0.0) {
                        let right = &self.cells.row(self.row(gap, end))[..block.stride];
                        let rows = by_pair.row(start)[block.columns.clone()].chunks_exact(block.stride);
                        // A symbol that its cell lacks has no probability, whatever its gradient.
                        for ((grad, row), &left) in grads
                            .row_mut(self.row(start, gap))
                            .iter_mut()
                            .zip(rows)
                            .zip(self.cells.row(self.row(start, gap)))
                        {
                            if left > 0.0 {
                                *grad += weight * simd::dot(row, right);
                            }
                        }
                    }
                },
            )
        });
    }
}
