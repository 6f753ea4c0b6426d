//! Holds the passes to enumeration of every derivation, and their gradient to finite differences.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::decode::{FORBIDDEN, Scores};

const PHRASES: usize = 2;
const TAGS: usize = 2;
const WORDS: usize = 3;

fn scores(phrases: usize, tags: usize, words: usize, mut score: impl FnMut() -> f32) -> [Matrix; 3] {
    [[1, phrases], [phrases, (phrases + tags).pow(2)], [tags, words]].map(|[rows, cols]| {
        Matrix::from_slice(rows, cols, &(0..rows * cols).map(|_| score()).collect::<Vec<_>>())
    })
}

type Nodes = Vec<((usize, usize), usize)>;

/// Every subtree over the span: its weight, and its nodes in pre-order.
fn subtrees(
    shares: &[Matrix; 3],
    words: &[u32],
    bias: &Scores,
    (start, end): (usize, usize),
) -> Vec<(f64, Nodes)> {
    if end - start == 1 {
        return (0..TAGS)
            .map(|tag| {
                (shares[2].row(tag)[words[start] as usize].into(), vec![((start, end), PHRASES + tag)])
            })
            .collect();
    }
    let mut all = Vec::new();
    for gap in start + 1..end {
        let [lefts, rights] = [(start, gap), (gap, end)].map(|span| subtrees(shares, words, bias, span));
        for (left, right, parent) in lefts.iter().flat_map(|left| {
            rights.iter().flat_map(move |right| (0..PHRASES).map(move |parent| (left, right, parent)))
        }) {
            let rule = shares[1].row(parent)[left.1[0].1 * (PHRASES + TAGS) + right.1[0].1];
            let weight = f64::from(rule) * left.0 * right.0 * bias[[start, end]].exp();
            all.push((weight, [&[((start, end), parent)], &left.1[..], &right.1].concat()));
        }
    }
    all
}

#[test]
fn totals_posteriors_and_the_best_derivation_match_enumeration() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for length in [2, 3, 4, 5, 5, 6] {
        let mut shares = scores(PHRASES, TAGS, WORDS, || random.random_range(-2.0..2.0));
        let pcfg = Pcfg::new(shares.clone());
        let words: Vec<u32> = (0..length).map(|_| random.random_range(0..3)).collect();
        let bias = Scores::from_fn(length + 1, |start, end| {
            if (start, end) == (1, 4) { FORBIDDEN } else { random.random_range(-1.0..1.0) }
        });
        shares.iter_mut().for_each(normalise);
        let mut trees = subtrees(&shares, &words, &bias, (0, length));
        trees.iter_mut().for_each(|(weight, nodes)| *weight *= f64::from(shares[0].data()[nodes[0].1]));
        let total = trees.iter().map(|tree| tree.0).sum::<f64>();
        let chart = Chart::inside(&pcfg, &words, Some(&bias), false);
        assert!((chart.log_total() - total.ln()).abs() < 1e-4);

        let posterior = chart.outside(None);
        let mut expected = std::collections::BTreeMap::new();
        for (weight, node) in
            trees.iter().flat_map(|(weight, nodes)| nodes.iter().map(move |node| (weight, node)))
        {
            *expected.entry(*node).or_insert(0.0) += weight / total;
        }
        assert!(
            expected.into_iter().all(|((span, symbol), share)| (f64::from(
                posterior.of(span)[symbol % PHRASES]
            ) - share)
                .abs()
                < 1e-4)
        );

        // Derivations can tie, by using the same rules in another order.
        let Derivation { phrases, tags } = pcfg.viterbi(&words, &bias);
        let same = |nodes: &Nodes| {
            nodes.iter().all(|node| {
                phrases.contains(node) || *node == ((node.0.0, node.0.0 + 1), PHRASES + tags[node.0.0])
            })
        };
        let best = trees.iter().map(|tree| tree.0).fold(0.0, f64::max);
        assert!(trees.iter().find(|tree| same(&tree.1)).unwrap().0 > best * 0.9999);
    }
}

#[test]
fn the_gradient_matches_finite_differences() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let given = scores(3, 4, WORDS, || random.random_range(-2.0..2.0));
    let words = [0, 2, 1, 1, 0, 2];
    let pcfg = Pcfg::new(given.clone());
    let mut counts = pcfg.no_counts();
    Chart::inside(&pcfg, &words, None, true).outside(Some(&mut counts));
    for array in 0..3 {
        let mut grad = vec![0.0; given[array].data().len()];
        pcfg.grad(&counts, array, &mut grad);
        for (index, grad) in grad.into_iter().enumerate() {
            let [ahead, behind] = [0.02, -0.02].map(|step| {
                let mut moved = given.clone();
                moved[array].data_mut()[index] += step;
                -Chart::inside(&Pcfg::new(moved), &words, None, false).log_total()
            });
            assert!(((ahead - behind) / 0.04 - f64::from(grad)).abs() < 5e-4, "array {array}, score {index}");
        }
    }
}

#[test]
fn a_uniform_grammar_has_its_closed_form_probability() {
    let pcfg = Pcfg::new(scores(30, 60, 10_000, || 0.0));
    let chart = Chart::inside(&pcfg, &[7; 20], None, false);
    assert!((chart.log_total() + 190.80).abs() < 0.01, "{}", chart.log_total());
    let spans = chart.outside(None).spans();
    let nodes: f64 = (0..21).flat_map(|start| spans.row(start)).sum();
    // Each cell adds 8,100 equal terms in f32, so their rounding errors do not cancel.
    assert!((nodes / 39.0 - 1.0).abs() < 1e-4, "{nodes}");
}
