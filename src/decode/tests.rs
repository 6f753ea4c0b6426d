//! Each decoder against exhaustive search. Scores are small whole numbers, so sums are exact and ties common.

use proptest::prelude::*;

use super::spans::{Span, Spans, crosses};
use super::tags::Chain;
use super::trees::Rules;
use super::*;
use crate::doc::depths;

/// Every list of `length` numbers below `base`.
fn sequences(length: usize, base: usize) -> impl Iterator<Item = Vec<usize>> {
    let digits = move |code: usize| (0..length as u32).map(|place| code / base.pow(place) % base).collect();
    (0..base.pow(length as u32)).map(digits)
}

fn any_cross(spans: &[Span]) -> bool {
    spans.iter().any(|&a| spans.iter().any(|&b| crosses(a, b)))
}

pub(super) fn all_trees(words: usize, rules: Rules) -> Vec<Vec<usize>> {
    let fits = |heads: &Vec<usize>| {
        let arcs: Vec<_> = (1..).zip(heads).map(|(word, &head)| (head.min(word), head.max(word))).collect();
        let roots = heads.iter().filter(|&&head| head == 0).count();
        depths(heads).is_some()
            && !(rules.single_root && roots > 1)
            && !(rules.projective && any_cross(&arcs))
    };
    sequences(words, words + 1).filter(fits).collect()
}

fn all_bracketings(words: usize, binary: bool) -> Vec<Vec<Span>> {
    let spans: Vec<Span> =
        (0..words).flat_map(|start| (start + 1..=words).rev().map(move |end| (start, end))).collect();
    let subsets = sequences(spans.len(), 2).filter(|marks| marks[0] == 1);
    let trees = subsets.map(|marks| {
        spans.iter().zip(marks).filter(|(_, mark)| *mark == 1).map(|(&span, _)| span).collect::<Vec<_>>()
    });
    trees.filter(|tree| !any_cross(tree) && (!binary || tree.len() == 2 * words - 1)).collect()
}

/// The allowed structures with their scores, from the best down.
struct Search<T>(Vec<(f64, T)>);

impl<T: PartialEq + std::fmt::Debug> Search<T> {
    fn new(structures: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> Self {
        let mut scored: Vec<_> =
            structures.into_iter().map(|structure| (score(&structure), structure)).collect();
        scored.retain(|&(score, _)| score > FORBIDDEN);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self(scored)
    }

    fn check_ranked(&self, found: &[(f64, T)], limit: usize) {
        assert!(
            found.iter().map(|entry| entry.0).eq(self.0.iter().take(limit).map(|entry| entry.0)),
            "{found:?}"
        );
        for (index, entry) in found.iter().enumerate() {
            assert!(self.0.contains(entry) && !found[..index].contains(entry), "{found:?}");
        }
    }

    fn check_best(&self, found: Option<T>) {
        let best = self.0.first().map_or(FORBIDDEN, |entry| entry.0);
        self.check_ranked(found.map(|structure| (best, structure)).as_slice(), 1);
    }

    /// `part` gives a cell's marginal as found, and `has` says whether a structure has the cell.
    fn check_marginals<M>(
        &self,
        found: Option<Marginals<M>>,
        size: [usize; 2],
        part: impl Fn(&M, [usize; 2]) -> f64,
        has: impl Fn(&T, [usize; 2]) -> bool,
    ) {
        let Some(found) = found else { return assert!(self.0.is_empty()) };
        let weight = |score: f64| (score - self.0[0].0).exp();
        let total: f64 = self.0.iter().map(|entry| weight(entry.0)).sum();
        assert!((found.log_partition - self.0[0].0 - total.ln()).abs() < 1e-7);
        for cell in (0..size[0] * size[1]).map(|index| [index / size[1], index % size[1]]) {
            let share: f64 =
                self.0.iter().filter(|entry| has(&entry.1, cell)).map(|entry| weight(entry.0) / total).sum();
            assert!(
                (part(&found.parts, cell) - share).abs() < 1e-7,
                "{cell:?}: {} against {share}",
                part(&found.parts, cell)
            );
        }
    }
}

/// At the larger scale, exponentials would overflow many times over.
fn scores(count: usize) -> impl Strategy<Value = Vec<f64>> {
    let score = prop_oneof![5 => (-4..5i8).prop_map(f64::from), 1 => Just(FORBIDDEN)];
    let scaled = |(scores, scale): (Vec<f64>, f64)| scores.iter().map(|score| score * scale).collect();
    (prop::collection::vec(score, count), prop::sample::select(&[1.0, 1e5][..])).prop_map(scaled)
}

fn square(values: &[f64], size: usize) -> Scores {
    Scores::from_fn(size, |row, col| values[row * size + col])
}

#[test]
fn equal_scores_count_the_known_numbers_of_trees() {
    let count = |log_partition: f64| log_partition.exp().round();
    for (projective, known) in
        [(false, [1., 3., 16., 125., 1296., 16807.]), (true, [1., 3., 12., 55., 273., 1428.])]
    {
        let trees = |words: usize| {
            trees::marginals(&Scores::filled(words + 1, 0.0), Rules { projective, single_root: false })
        };
        assert_eq!([1, 2, 3, 4, 5, 6].map(|words| count(trees(words).unwrap().log_partition)), known);
    }
    let catalan = |words: usize| {
        count(Spans::binary(Scores::filled(words + 1, 0.0)).marginals().unwrap().log_partition)
    };
    assert_eq!([1, 2, 3, 4, 5, 20].map(catalan), [1., 1., 2., 5., 14., 1_767_263_190.]);
}

/// Long enough for the wide loops, which the exhaustive tests never reach.
#[test]
fn in_long_sentences_a_marginal_is_the_derivative_of_the_log_partition() {
    type Solver<'a> = &'a dyn Fn(&Scores) -> Option<Marginals<Scores>>;
    let solvers: [Solver; 3] = [
        &|scores| trees::marginals(scores, Rules::one_root(false)),
        &|scores| trees::marginals(scores, Rules::one_root(true)),
        &|scores| Spans::flat(scores.clone()).marginals(),
    ];
    let scores = Scores::from_fn(45, |row, col| 2.0 * ((row * 31 + col * col) as f64).sin());
    for (solve, cell) in
        solvers.iter().flat_map(|solve| [[3, 4], [7, 40], [43, 44]].map(|cell| (solve, cell)))
    {
        let [ahead, behind] = [1e-4, -1e-4].map(|step| {
            let mut moved = scores.clone();
            moved[cell] += step;
            solve(&moved).unwrap().log_partition
        });
        assert!(((ahead - behind) / 2e-4 - solve(&scores).unwrap().parts[cell]).abs() < 1e-7);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn dependency_trees(words in 1..=5usize, values in scores(36), projective: bool, single_root: bool) {
        let scores = square(&values, words + 1);
        let rules = Rules { projective, single_root };
        let search = Search::new(all_trees(words, rules), |heads| trees::score(&scores, heads));
        search.check_best(trees::best(&scores, rules));
        let has = |heads: &Vec<usize>, [word, head]: [usize; 2]| word > 0 && heads[word - 1] == head;
        search.check_marginals(trees::marginals(&scores, rules), [words + 1; 2], |parts, cell| parts[cell], has);
    }

    #[test]
    fn phrase_trees(words in 1..=4usize, values in scores(25), binary: bool, required in prop::option::of((0..4usize, 1..4usize))) {
        let mut spans = if binary { Spans::binary } else { Spans::flat }(square(&values, words + 1));
        let required = required.map(|(start, length)| (start, start + length)).filter(|span| span.1 <= words);
        required.into_iter().for_each(|span| spans.require(span));
        let allowed = all_bracketings(words, binary).into_iter().filter(|tree| required.is_none_or(|span| tree.contains(&span)));
        let search = Search::new(allowed, |tree| spans.score(tree));
        search.check_best(spans.best());
        search.check_ranked(&spans.ranked(12), 12);
        search.check_marginals(spans.marginals(), [words + 1; 2], |parts, cell| parts[cell], |tree, cell| tree.contains(&cell.into()));
    }

    #[test]
    fn the_shortcut_for_flat_trees_agrees_with_the_chart(values in scores(144), bias in 0..4i8) {
        let spans = Spans::flat(Scores::from_fn(12, |start, end| values[start * 12 + end] - f64::from(bias)));
        prop_assert_eq!(spans.best().map(|tree| spans.score(&tree)), spans.ranked(1).pop().map(|best| best.0));
        prop_assert!(!any_cross(&spans.best().unwrap_or_default()));
    }

    #[test]
    fn tag_sequences(words in 1..=5usize, emissions in scores(15), steps in scores(9)) {
        let search = Search::new(sequences(words, 3), |path| {
            let emitted = path.iter().enumerate().map(|(word, tag)| emissions[word * 3 + tag]);
            emitted.chain(path.windows(2).map(|pair| steps[pair[0] * 3 + pair[1]])).sum()
        });
        let transitions = square(&steps, 3);
        let mut chain = Chain::new(&emissions[..words * 3], &transitions);
        search.check_ranked(chain.best().as_slice(), 1);
        search.check_marginals(chain.marginals(), [words, 3], |parts, [word, tag]| parts[word][tag], |path, [word, tag]| path[word] == tag);
    }
}
