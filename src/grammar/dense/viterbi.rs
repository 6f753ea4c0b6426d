//! The likeliest derivation. It is the inside pass with maxima in place of sums, which no matrix product gives.

use super::{Block, Derivation, Pcfg};
use crate::decode::Scores;
use crate::interrupt;
use crate::nn::Matrix;
use crate::simd::{self, vectorized};

/// `out = max(out, value + row)`, element by element.
#[inline(always)]
fn raise(out: &mut [f32], value: f32, row: &[f32]) {
    out.iter_mut().zip(row).for_each(|(out, other)| *out = simd::max(value + other, *out));
}

impl Pcfg {
    fn block_at(blocks: &[Block; 4], [start, gap, end]: [usize; 3]) -> &Block {
        &blocks[2 * usize::from(gap - start == 1) + usize::from(end - gap == 1)]
    }

    /// There must be two words or more. `bias` adds to the log-weight of each span.
    pub fn viterbi(&self, words: &[u32], bias: &Scores) -> Derivation {
        let gaps = words.len() + 1;
        let blocks = self.blocks();
        let rules = self.logarithms.get_or_init(|| {
            let mut rules = self.by_children.clone();
            rules.data_mut().iter_mut().for_each(|share| *share = share.ln());
            rules
        });
        let mut cells = Matrix::scratch(gaps * gaps, blocks[0].stride.max(blocks[3].stride));
        cells.data_mut().fill(f32::NEG_INFINITY);
        for (start, &word) in words.iter().enumerate() {
            cells
                .row_mut(start * gaps + start + 1)
                .iter_mut()
                .zip(self.emitting(word))
                .for_each(|(cell, share)| *cell = share.ln());
        }
        let mut pairs = vec![0.0; rules.rows()];
        for (start, end) in (2..gaps).flat_map(|width| (0..gaps - width).zip(width..)) {
            interrupt::check();
            vectorized!({
                pairs.fill(f32::NEG_INFINITY);
                for gap in start + 1..end {
                    let block = Self::block_at(&blocks, [start, gap, end]);
                    for (pairs, &left) in pairs[block.columns.clone()]
                        .chunks_exact_mut(block.stride)
                        .zip(cells.row(start * gaps + gap))
                    {
                        raise(pairs, left, cells.row(gap * gaps + end));
                    }
                }
                for (pair, &score) in pairs.iter().enumerate().filter(|(_, score)| score.is_finite()) {
                    raise(
                        cells.row_mut(start * gaps + end),
                        score + bias[[start, end]] as f32,
                        rules.row(pair),
                    );
                }
            });
        }
        let rooted: Vec<f32> =
            self.root.data().iter().zip(cells.row(gaps - 1)).map(|(share, cell)| share.ln() + cell).collect();
        let mut derivation = Derivation { phrases: Vec::new(), tags: vec![0; words.len()] };
        let mut open = vec![((0, words.len()), simd::argmax(&rooted))];
        while let Some(((start, end), symbol)) = open.pop() {
            if end - start == 1 {
                derivation.tags[start] = symbol;
                continue;
            }
            interrupt::check();
            derivation.phrases.push(((start, end), symbol));
            let mut best = (f32::NEG_INFINITY, start + 1, 0, 0);
            for gap in start + 1..end {
                let block = Self::block_at(&blocks, [start, gap, end]);
                let lefts = cells.row(start * gaps + gap);
                let rights = cells.row(gap * gaps + end);
                for (left, right) in
                    (0..block.lefts).flat_map(|left| (0..block.stride).map(move |right| (left, right)))
                {
                    let score = lefts[left]
                        + rights[right]
                        + rules.row(block.columns.start + left * block.stride + right)[symbol];
                    best = if score > best.0 { (score, gap, left, right) } else { best };
                }
            }
            let (_, gap, left, right) = best;
            open.extend([((gap, end), right), ((start, gap), left)]);
        }
        derivation
    }
}
