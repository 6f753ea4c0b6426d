//! Each decoder against exhaustive search. Scores are small whole numbers, so sums are exact and ties common.

use proptest::prelude::*;

use super::*;
use crate::doc::{check_tree, is_projective};

/// Every list of `length` numbers below `base`.
fn sequences(length: usize, base: usize) -> impl Iterator<Item = Vec<usize>> {
    let digits = move |code: usize| (0..length as u32).map(|place| code / base.pow(place) % base).collect();
    (0..base.pow(length as u32)).map(digits)
}

fn crosses((a, b): (usize, usize), (c, d): (usize, usize)) -> bool {
    (a < c && c < b && b < d) || (c < a && a < d && d < b)
}

fn any_cross(intervals: &[(usize, usize)]) -> bool {
    intervals.iter().any(|&a| intervals.iter().any(|&b| crosses(a, b)))
}

fn trees(words: usize, projective: bool) -> impl Iterator<Item = Vec<usize>> {
    sequences(words, words + 1).filter(|heads| check_tree(heads).is_ok()).filter(move |heads| {
        let arcs: Vec<_> = (1..).zip(heads).map(|(word, &head)| (head.min(word), head.max(word))).collect();
        !projective || !any_cross(&arcs)
    })
}

fn tree_score(scores: Square, heads: &[usize]) -> f32 {
    (1..).zip(heads).map(|(word, &head)| scores.row(word)[head]).sum()
}

fn best_allowed(totals: impl Iterator<Item = f32>) -> Option<f32> {
    totals.filter(|&total| total > FORBIDDEN).reduce(f32::max)
}

fn scores(count: usize) -> impl Strategy<Value = Vec<f32>> {
    let score = prop_oneof![4 => (-9..10i8).prop_map(f32::from), 1 => Just(FORBIDDEN)];
    prop::collection::vec(score, count)
}

#[test]
fn the_search_visits_the_known_number_of_trees() {
    assert_eq!((1..=5).map(|words| trees(words, false).count()).collect::<Vec<_>>(), [1, 2, 9, 64, 625]);
    assert_eq!((1..=5).map(|words| trees(words, true).count()).collect::<Vec<_>>(), [1, 2, 7, 30, 143]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn dependency_decoders_find_the_best_tree(words in 1..=5usize, data in scores(36)) {
        let scores = Square { data: &data, size: words + 1, stride: 6 };
        let found = [(chu_liu_edmonds(scores), false), (eisner(scores), true), (best_tree(scores, true), true)];
        for (heads, projective) in found {
            let best = best_allowed(trees(words, projective).map(|heads| tree_score(scores, &heads)));
            prop_assert_eq!(heads.as_ref().map(|heads| tree_score(scores, heads)), best);
            if let Some(heads) = heads {
                prop_assert!(check_tree(&heads).is_ok() && (!projective || is_projective(&heads)));
            }
        }
    }

    /// Long enough for the vector loops, which the exhaustive tests never reach.
    #[test]
    fn a_planted_tree_is_found_in_a_long_sentence(mut data in scores(41 * 41), root in 1..=40usize) {
        let planted: Vec<_> = (1..=40).map(|word| if word == root { 0 } else { root }).collect();
        for (word, &head) in (1..).zip(&planted) {
            data[word * 41 + head] = 1000.0;
        }
        // A tempting second root defeats the greedy shortcut.
        data[(root % 40 + 1) * 41] = 1001.0;
        prop_assert_eq!(chu_liu_edmonds(Square::new(&data, 41)), Some(planted.clone()));
        prop_assert_eq!(eisner(Square::new(&data, 41)), Some(planted));
    }

    #[test]
    fn cky_finds_the_best_spans(words in 1..=4usize, data in scores(25)) {
        let scores = Square { data: &data, size: words + 1, stride: 5 };
        let all = (0..words).flat_map(|start| (start + 1..=words).map(move |end| (start, end)));
        let inner: Vec<_> = all.filter(|&span| span != (0, words)).collect();
        let total = |spans: &[(usize, usize)]| spans.iter().map(|&(start, end)| scores.row(start)[end]).sum();
        let subsets = sequences(inner.len(), 2).map(|marks| {
            inner.iter().zip(marks).filter(|(_, mark)| *mark == 1).map(|(&span, _)| span).collect::<Vec<_>>()
        });
        let best = best_allowed(subsets.filter(|spans| !any_cross(spans)).map(|spans| total(&spans)));
        let found = best_spans(scores);
        prop_assert!(found[0] == (0, words) && !any_cross(&found));
        prop_assert!(found.is_sorted_by_key(|&(start, end)| (start, words - end)));
        prop_assert_eq!(Some(total(&found[1..])), best);
    }

    #[test]
    fn viterbi_finds_the_best_sequence(words in 1..=5usize, emissions in scores(15), steps in scores(9)) {
        let total = |path: &[usize]| -> f32 {
            let emitted = path.iter().enumerate().map(|(word, tag)| emissions[word * 3 + tag]);
            emitted.chain(path.windows(2).map(|pair| steps[pair[0] * 3 + pair[1]])).sum()
        };
        let found = viterbi(&emissions[..words * 3], Square::new(&steps, 3));
        prop_assert_eq!(found.map(|path| total(&path)), best_allowed(sequences(words, 3).map(|path| total(&path))));
    }
}
