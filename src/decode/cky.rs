//! CKY over the scores of spans.

use super::Square;
use super::chart::{Chart, Splits};
use crate::doc::nested;
use crate::simd::{self, vectorized};

/// The set of non-crossing spans with the highest total, in pre-order. It always holds the whole sentence.
///
/// `scores[i][j]`, for `i < j`, is the gain from a phrase between the gaps `i` and `j`. Trees need not be
/// binary: a span that gains nothing is left out.
pub fn best_spans(scores: Square) -> Vec<(usize, usize)> {
    let words = scores.size.saturating_sub(1);
    let wanted = |start: usize, end: usize| scores.row(start)[end] > 0.0 || end - start == words;
    let all = (0..words).flat_map(|start| (start + 1..=words).rev().map(move |end| (start, end)));
    // A tree has fewer than two spans a word. If all the gainful spans fit in one, it is the best.
    let mut spans: Vec<_> = all.filter(|&(start, end)| wanted(start, end)).take(2 * words).collect();
    if nested(spans.iter().copied()) {
        return spans;
    }

    let mut chart = Chart::new(scores.size);
    vectorized!({
        for start in (0..words).rev() {
            for end in start + 1..=words {
                let inside = if end == start + 1 { 0.0 } else { splits(&chart, start, end).best_score() };
                chart.set(start, end, inside + simd::max(scores.row(start)[end], 0.0));
            }
        }
    });
    spans.clear();
    let mut pending = vec![(0, words)];
    while let Some((start, end)) = pending.pop() {
        if wanted(start, end) {
            spans.push((start, end));
        }
        if end > start + 1 {
            let split = start + 1 + splits(&chart, start, end).best_index();
            pending.extend([(split, end), (start, split)]);
        }
    }
    spans
}

#[inline(always)]
fn splits(chart: &Chart, start: usize, end: usize) -> Splits<'_> {
    Splits(chart.around(start, start + 1..end), chart.around(end, start + 1..end))
}
