//! Eisner's recurrence over projective trees.

use super::circuit::Products;
use super::intervals::Intervals;
use super::{FORBIDDEN, Marginals, Scores};

/// The scores of the arcs between an interval's ends, named by the way that they point.
const RIGHT_SCORE: usize = 0;
const LEFT_SCORE: usize = 1;
/// What lies under such an arc, and that with the arc.
const UNDER: usize = 2;
const RIGHT_ARC: usize = 3;
const LEFT_ARC: usize = 4;
/// An interval whose last word, or first, heads all the others.
const LEFT_TREE: usize = 5;
const RIGHT_TREE: usize = 6;

fn chart(scores: &Scores, single_root: bool) -> Intervals {
    let words = scores.size() - 1;
    let mut chart = Intervals::new(RIGHT_TREE + 1, words);
    for length in 1..=words {
        let right = chart.give(RIGHT_SCORE, length, |start, end| scores[[end, start]]);
        let left = chart.give(
            LEFT_SCORE,
            length,
            |start, end| if start == 0 { FORBIDDEN } else { scores[[start, end]] },
        );
        let under =
            chart.define(UNDER, length, 0, &[chart.splits([RIGHT_TREE, LEFT_TREE], length, 0..length, 1)]);
        chart.define(RIGHT_ARC, length, 0, &[Products::single(under, right)]);
        chart.define(LEFT_ARC, length, 0, &[Products::single(under, left)]);
        chart.define(LEFT_TREE, length, 0, &[chart.splits([LEFT_TREE, LEFT_ARC], length, 0..length, 0)]);
        // With one root, no tree from the root may stop short, where a second arc could leave it.
        let from_root = chart.cell(RIGHT_TREE, length, 0);
        let skip = usize::from(single_root && length < words);
        chart.circuit.cells[from_root] = FORBIDDEN;
        chart.define(
            RIGHT_TREE,
            length,
            skip,
            &[chart.splits([RIGHT_ARC, RIGHT_TREE], length, 1..length + 1, 0)],
        );
    }
    chart
}

pub fn ranked(scores: &Scores, single_root: bool, limit: usize) -> Vec<(f64, Vec<usize>)> {
    let mut chart = chart(scores, single_root);
    let locate = chart.locator();
    let trees = chart.circuit.ranked(limit).map(|(score, cells)| {
        let mut heads = vec![0; scores.size() - 1];
        for cell in cells {
            match locate(cell) {
                (RIGHT_SCORE, head, word) | (LEFT_SCORE, word, head) => heads[word - 1] = head,
                _ => {}
            }
        }
        (score, heads)
    });
    trees.collect()
}

/// The best projective tree, by the chart alone.
pub fn best(scores: &Scores, single_root: bool) -> Option<Vec<usize>> {
    ranked(scores, single_root, 1).pop().map(|(_, heads)| heads)
}

pub fn marginals(scores: &Scores, single_root: bool) -> Option<Marginals<Scores>> {
    let mut chart = chart(scores, single_root);
    let Marginals { log_partition, parts } = chart.circuit.marginals()?;
    let arc = |word: usize, head: usize| match head < word {
        _ if word == 0 || word == head => 0.0,
        true => parts[chart.cell(RIGHT_SCORE, word - head, head)],
        false => parts[chart.cell(LEFT_SCORE, head - word, word)],
    };
    Some(Marginals { log_partition, parts: Scores::from_fn(scores.size(), arc) })
}
