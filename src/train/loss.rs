//! Losses. Each writes its gradient by the scores into `grad`, and returns its value.

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Sigmoid, Softmax};

use crate::decode::tags::Chain;
use crate::decode::{FORBIDDEN, Marginals, Scores};
use crate::nn::{Matrix, Node, Tape};

/// Cross-entropy of a softmax.
pub fn choice(scores: &[f32], grad: &mut [f32], gold: usize) -> f32 {
    grad.copy_from_slice(scores);
    Softmax::new_mut(grad).dispatch();
    let loss = -grad[gold].max(1e-20).ln();
    grad[gold] -= 1.0;
    flush(grad);
    loss
}

/// Cross-entropy of independent yes-or-no decisions, of which those at `yes` are true.
pub fn decisions(scores: &[f32], grad: &mut [f32], yes: impl IntoIterator<Item = usize>) -> f32 {
    grad.copy_from_slice(scores);
    Sigmoid {}.map_mut(grad);
    yes.into_iter().for_each(|index| grad[index] -= 1.0);
    flush(grad);
    let errors = grad.iter().map(|grad| grad.abs()).filter(|&error| error > 1e-4);
    errors.map(|error| -(1.0 - error).max(1e-7).ln()).sum()
}

/// The loss of a tree CRF over one sentence: its gradient is the marginals less the gold parts.
pub fn tree(
    scores: &Scores,
    all: Option<Marginals<Scores>>,
    gold: impl Iterator<Item = [usize; 2]>,
    grad: &mut Matrix,
    first_row: usize,
) -> f32 {
    let Some(Marginals { log_partition: mut loss, mut parts }) = all else { return f32::NAN };
    for part in gold {
        parts[part] -= 1.0;
        loss -= scores[part];
    }
    for row in 0..parts.size() {
        add_grads(grad.row_mut(first_row + row), parts.row(row));
    }
    loss as f32
}

/// A sentence's right tags. Where one is 0, any of `unmarked` may be right too.
pub struct Path<'a> {
    pub tags: &'a [usize],
    pub unmarked: &'a [usize],
}

/// The loss of a linear-chain CRF over one sentence: of the one right path, or of all that may be right (Tsuboi and
/// others, 2008). `nodes` gave its emissions, which start at the cell `corner`, and its transitions.
pub fn chain(
    tape: &mut Tape,
    nodes: [&Node; 2],
    corner: [usize; 2],
    emissions: &[f64],
    transitions: &Scores,
    gold: Path,
) -> f32 {
    let size = transitions.size();
    let Some((Marginals { log_partition: mut loss, mut parts }, mut steps)) =
        Chain::new(emissions, transitions).expectations()
    else {
        return f32::NAN;
    };
    if gold.unmarked.is_empty() {
        for (word, &tag) in gold.tags.iter().enumerate() {
            parts[word][tag] -= 1.0;
            loss -= emissions[word * size + tag];
        }
        for &step in gold.tags.array_windows() {
            steps[step] -= 1.0;
            loss -= transitions[step];
        }
    } else {
        let allowed = |(at, &score): (usize, &f64)| {
            let given = gold.tags[at / size];
            if at % size == given || (given == 0 && gold.unmarked.contains(&(at % size))) {
                score
            } else {
                FORBIDDEN
            }
        };
        let allowed: Vec<f64> = emissions.iter().enumerate().map(allowed).collect();
        let Some((right, right_steps)) = Chain::new(&allowed, transitions).expectations() else {
            return f32::NAN;
        };
        let subtract =
            |all: &mut [f64], right: &[f64]| all.iter_mut().zip(right).for_each(|(all, right)| *all -= right);
        parts.iter_mut().zip(&right.parts).for_each(|(all, right)| subtract(all, right));
        (0..size).for_each(|from| subtract(steps.row_mut(from), right_steps.row(from)));
        loss -= right.log_partition;
    }
    for (word, parts) in parts.iter().enumerate() {
        add_grads(&mut tape.scores(nodes[0]).1.row_mut(corner[0] + word)[corner[1]..][..size], parts);
    }
    (0..size).for_each(|from| add_grads(tape.scores(nodes[1]).1.row_mut(from), steps.row(from)));
    loss as f32
}

/// Adds gradients that were worked out in f64.
pub fn add_grads(grad: &mut [f32], parts: &[f64]) {
    grad.iter_mut().zip(parts).for_each(|(grad, &part)| *grad += part as f32);
    flush(grad);
}

/// Tiny gradients would turn into denormal numbers further back, which are slow.
fn flush(grad: &mut [f32]) {
    grad.iter_mut().for_each(|grad| *grad = if grad.abs() < 1e-9 { 0.0 } else { *grad });
}
