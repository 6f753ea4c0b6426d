//! Losses. Each writes its gradient by the scores into `slope`, and returns its value.

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{Sigmoid, Softmax};

use crate::decode::tags::Chain;
use crate::decode::{Marginals, Scores};
use crate::nn::{Matrix, Node, Tape};

/// Cross-entropy of a softmax.
pub fn choice(scores: &[f32], slope: &mut [f32], gold: usize) -> f32 {
    slope.copy_from_slice(scores);
    Softmax::new_mut(slope).dispatch();
    let loss = -slope[gold].max(1e-20).ln();
    slope[gold] -= 1.0;
    flush(slope);
    loss
}

/// Cross-entropy of independent yes-or-no decisions, of which those at `yes` are true.
pub fn decisions(scores: &[f32], slope: &mut [f32], yes: impl IntoIterator<Item = usize>) -> f32 {
    slope.copy_from_slice(scores);
    Sigmoid {}.map_mut(slope);
    yes.into_iter().for_each(|index| slope[index] -= 1.0);
    flush(slope);
    let errors = slope.iter().map(|slope| slope.abs()).filter(|&error| error > 1e-4);
    errors.map(|error| -(1.0 - error).max(1e-7).ln()).sum()
}

/// The loss of a tree CRF over one sentence: its slope is the marginals less the gold parts.
pub fn tree(
    scores: &Scores,
    all: Option<Marginals<Scores>>,
    gold: impl Iterator<Item = [usize; 2]>,
    slope: &mut Matrix,
    first_row: usize,
) -> f32 {
    let Some(Marginals { log_partition: mut loss, mut parts }) = all else { return f32::NAN };
    for part in gold {
        parts[part] -= 1.0;
        loss -= scores[part];
    }
    for row in 0..parts.size() {
        add_slopes(slope.row_mut(first_row + row), parts.row(row));
    }
    loss as f32
}

/// The loss of a linear-chain CRF over one sentence. `nodes` gave its emissions, which start at the cell `corner`,
/// and its transitions.
pub fn chain(
    tape: &mut Tape,
    nodes: [&Node; 2],
    corner: [usize; 2],
    emissions: &[f64],
    transitions: &Scores,
    gold: &[usize],
) -> f32 {
    let Some((Marginals { log_partition: mut loss, parts }, mut steps)) =
        Chain::new(emissions, transitions).expectations()
    else {
        return f32::NAN;
    };
    for (word, (&tag, mut parts)) in gold.iter().zip(parts).enumerate() {
        (parts[tag], loss) = (parts[tag] - 1.0, loss - emissions[word * parts.len() + tag]);
        add_slopes(
            &mut tape.scores(nodes[0]).1.row_mut(corner[0] + word)[corner[1]..][..parts.len()],
            &parts,
        );
    }
    for &step in gold.array_windows() {
        (steps[step], loss) = (steps[step] - 1.0, loss - transitions[step]);
    }
    (0..steps.size()).for_each(|from| add_slopes(tape.scores(nodes[1]).1.row_mut(from), steps.row(from)));
    loss as f32
}

/// Adds slopes that were worked out in f64.
pub fn add_slopes(slope: &mut [f32], parts: &[f64]) {
    slope.iter_mut().zip(parts).for_each(|(slope, &part)| *slope += part as f32);
    flush(slope);
}

/// Tiny slopes would turn into denormal numbers further back, which are slow.
fn flush(slope: &mut [f32]) {
    slope.iter_mut().for_each(|slope| *slope = if slope.abs() < 1e-9 { 0.0 } else { *slope });
}
