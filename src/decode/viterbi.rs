//! Viterbi's algorithm for a linear chain of tags.

use super::chart::Splits;
use super::{FORBIDDEN, Square};
use crate::simd::{self, vectorized};

/// The best tag for each word, given `emissions[word][tag]` and `transitions[from][to]`, or `None` if the
/// scores forbid every sequence.
pub fn viterbi(emissions: &[f32], transitions: Square) -> Option<Vec<usize>> {
    if emissions.is_empty() {
        return Some(Vec::new());
    }
    let tags = transitions.size;
    let by_target: Vec<f32> = (0..tags * tags).map(|at| transitions.row(at % tags)[at / tags]).collect();
    let into = Square::new(&by_target, tags);
    let mut best = emissions.to_vec();
    vectorized!({
        for start in (tags..best.len()).step_by(tags) {
            for tag in 0..tags {
                best[start + tag] += Splits(&best[start - tags..start], into.row(tag)).best_score();
            }
        }
    });
    let mut rows = best.chunks_exact(tags).rev();
    let last = rows.next().filter(|row| simd::largest(row) > FORBIDDEN)?;
    let mut path = vec![simd::argmax(last)];
    for row in rows {
        path.push(Splits(row, into.row(path[path.len() - 1])).best_index());
    }
    path.reverse();
    Some(path)
}
