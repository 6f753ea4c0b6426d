//! The labels of one sentence's arcs or spans, for the work that looks past the best tree.
//!
//! In the distribution over labelled trees, a label scores its shortfall from the best label for the same
//! arc or span. The likeliest labelled tree is then the best unlabelled one with its best labels.

use crate::decode::{FORBIDDEN, log_sum};
use crate::doc::Constraint;
use crate::nn::{Classifier, Matrix, Weights};

/// Pairs scored at once, which bounds the memory for all the pairs of a long sentence.
const PAIRS_AT_ONCE: usize = 256;

pub struct Labeller<'a, Constraints, Allows> {
    pub classifier: &'a Classifier,
    pub weights: &'a Weights,
    pub rows: &'a Matrix,
    /// The row of the sentence's position 0.
    pub origin: usize,
    pub temperature: f32,
    /// Gives the constraints that may bear on a pair.
    pub constraints: Constraints,
    /// Whether one of them lets the pair have a label.
    pub allows: Allows,
}

impl<'a, Constraints, Allows> Labeller<'a, Constraints, Allows>
where
    Constraints: Fn([usize; 2]) -> &'a [Constraint],
    Allows: Fn(&Constraint, [usize; 2], usize) -> bool,
{
    /// Visits each pair of positions with its labels' shortfalls.
    pub fn for_each(&self, pairs: &[[usize; 2]], mut visit: impl FnMut([usize; 2], &[f64])) {
        let mut shortfalls = Vec::new();
        for pairs in pairs.chunks(PAIRS_AT_ONCE) {
            let rows: Vec<_> = pairs.iter().map(|pair| pair.map(|position| self.origin + position)).collect();
            let scores = self.classifier.score(&mut { self.weights }, self.rows, &rows);
            for (&pair, scores) in pairs.iter().zip(scores.data().chunks_exact(scores.cols())) {
                let best = scores[crate::simd::argmax(scores)];
                let scale = self.temperature.recip();
                shortfalls.clear();
                shortfalls.extend(scores.iter().map(|score| f64::from((score - best) * scale)));
                for constraint in (self.constraints)(pair) {
                    (0..scores.len())
                        .filter(|&label| !(self.allows)(constraint, pair, label))
                        .for_each(|label| shortfalls[label] = FORBIDDEN);
                }
                visit(pair, &shortfalls);
            }
        }
    }
}

pub fn best(scores: &[f64]) -> f64 {
    scores[crate::simd::argmax(scores)]
}

/// What the other labels add to the best one's weight.
pub fn beyond_best(scores: &[f64]) -> f64 {
    if best(scores) == FORBIDDEN { 0.0 } else { log_sum(scores.iter().copied()) - best(scores) }
}

/// The probability of the labels that are `chosen`.
pub fn share(scores: &[f64], chosen: impl Fn(usize) -> bool) -> f64 {
    let best = best(scores);
    let mut parts = [0.0; 2];
    for (label, &score) in scores.iter().enumerate() {
        // Most labels are far too unlikely to be worth an exponential.
        if score > best - 12.0 {
            parts[usize::from(chosen(label))] += (score - best).exp();
        }
    }
    parts[1] / (parts[0] + parts[1]).max(f64::MIN_POSITIVE)
}
