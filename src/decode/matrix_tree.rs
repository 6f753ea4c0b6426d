//! The matrix-tree theorem: the sum over all trees, crossing or not, is a determinant.
//!
//! Gaussian elimination takes the words out one at a time, and reroutes each arc into a word through to
//! that word's dependents. A pivot is the total of the arcs that still enter its word, so nothing is ever
//! subtracted, and the whole works on logarithms: no score is too large or too small.

use super::circuit::{Circuit, Kind, ONE, Products, Step};
use super::{Marginals, Scores};

/// Each word's rows. A column is a later word in the order of elimination, and the last is the root.
#[derive(Clone, Copy)]
enum Row {
    GivenIn = 1,
    GivenOut,
    /// The arcs into and out of the word, with all the detours through earlier words.
    In,
    Out,
    Pivot,
    InversePivot,
    /// `In` over `Pivot`.
    Share,
    /// The product of the pivots so far.
    Determinant,
}
use Row::*;
const ROWS: usize = Determinant as usize;

/// `last` must be a word that is attached to the root in some allowed tree. It is eliminated last.
pub fn marginals(scores: &Scores, single_root: bool, last: usize) -> Option<Marginals<Scores>> {
    let words = scores.size() - 1;
    let order: Vec<usize> = (1..=words).filter(|&word| word != last).chain([last, 0]).collect();
    let mut circuit = Circuit::new(1 + ROWS * words, words + 1);
    let stride = circuit.stride;
    let cell = |row: Row, word: usize, column: usize| (ROWS * word + row as usize) * stride + column;
    for word in 0..words {
        let later = word + 1;
        for other in later..=words {
            circuit.cells[cell(GivenIn, word, other)] = scores[[order[word], order[other]]];
            circuit.cells[cell(GivenOut, word, other)] = scores[[order[other], order[word]]];
        }
        let mut step =
            |out, width, kind, first, second| circuit.push(Step { out, width, kind, terms: [first, second] });
        for (row, given, [shared, moving], end) in
            [(In, GivenIn, [Out, Share], words + 1), (Out, GivenOut, [Share, Out], words)]
        {
            let starts = [cell(shared, 0, word), cell(moving, 0, later)];
            let detours = Products { starts, strides: [(ROWS * stride) as isize; 2], count: word };
            step(
                cell(row, word, later),
                end - later,
                Kind::SharedLeft,
                Products::single(ONE, cell(given, word, later)),
                detours,
            );
        }
        // With one root, its arcs weigh infinitely little, and count only where no other arc is left.
        let count = if single_root && later < words { words - later } else { words + 1 - later };
        let pivot = cell(Pivot, word, 0);
        let inverse = cell(InversePivot, word, 0);
        let none = Products::default();
        step(
            pivot,
            1,
            Kind::Sum,
            Products { starts: [ONE, cell(In, word, later)], strides: [0, 1], count },
            none,
        );
        step(inverse, 1, Kind::Inverse, Products::single(ONE, pivot), none);
        step(
            cell(Share, word, later),
            words + 1 - later,
            Kind::SharedLeft,
            Products::single(inverse, cell(In, word, later)),
            none,
        );
        let before = word.checked_sub(1).map_or(ONE, |word| cell(Determinant, word, 0));
        step(cell(Determinant, word, 0), 1, Kind::Sum, Products::single(before, pivot), none);
    }

    let Marginals { log_partition, parts } = circuit.marginals()?;
    let mut arcs = Scores::filled(words + 1, 0.0);
    for word in 0..words {
        for other in word + 1..=words {
            // Rounding can leave a probability a hair outside its range.
            arcs[[order[word], order[other]]] = parts[cell(GivenIn, word, other)].clamp(0.0, 1.0);
            arcs[[order[other], order[word]]] = parts[cell(GivenOut, word, other)].clamp(0.0, 1.0);
        }
    }
    Some(Marginals { log_partition, parts: arcs })
}
