use proptest::prelude::*;

use super::*;
use crate::doc::{check_tree, is_projective};
use crate::model::parser::Labels;

const WORDS: usize = 4;
const LABELS: [&str; 5] = ["nsubj", "aux", "conj", "punct", "dep"];
const TAGS: [&str; 3] = ["NOUN", "AUX", "PUNCT"];

/// Every list of `WORDS` numbers below `base`.
fn lists(base: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..base.pow(WORDS as u32))
        .map(move |code| (0..WORDS as u32).map(|place| code / base.pow(place) % base).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, max_shrink_iters: 0, ..crate::seeded() })]

    #[test]
    fn it_ranks_the_valid_trees_as_enumeration_does(
        arcs in prop::collection::vec(-4.0..4.0f64, 25),
        labels in prop::collection::vec(-4.0..0.0f64, 125),
        tags in prop::collection::vec(0..TAGS.len(), WORDS),
        projective: bool,
    ) {
        let sets = Labels {
            tags: [TAGS.map(Into::into).into(), Vec::new(), Vec::new()],
            relations: LABELS.map(Into::into).into(),
            ..Labels::default()
        };
        let rules = TreeRules::learn(&[], &sets);
        let traits: Vec<_> = tags.iter().map(|&tag| rules.traits_of_upos(TAGS[tag])).collect();
        let relations = LABELS.map(Relations::of_label);
        let arcs = Scores::from_fn(WORDS + 1, |word, head| arcs[word * 5 + head]);
        let row = |[word, head]: [usize; 2]| if head == 0 { &[0.0][..] } else { &labels[(word * 5 + head) * 5..][..5] };
        let problem = Problem {
            arcs: &arcs,
            score_labels: &|pairs, visit| pairs.iter().for_each(|&pair| visit(pair, row(pair))),
            shape: Rules::one_root(projective),
            rules: &rules,
            traits: &traits,
            relations: &relations,
            kept: None,
        };
        let score = |heads: &[usize], labels: &[usize]| {
            let arc = |((word, &head), &label): ((usize, &usize), &usize)| {
                let row = row([word, head]);
                Some(arcs[[word, head]] + row.get(label)? - row.iter().copied().fold(f64::MIN, f64::max))
            };
            let total: f64 = (1..).zip(heads).zip(labels).map(arc).sum::<Option<f64>>()?;
            rules.violations(&traits, heads, &relations_of(heads, labels, &relations)).is_empty().then_some(total)
        };
        let trees = lists(WORDS + 1).filter(|heads| check_tree(heads).is_ok() && (!projective || is_projective(heads)));
        let best_labelled = |heads: Vec<usize>| lists(LABELS.len()).filter_map(|labels| score(&heads, &labels)).reduce(f64::max);
        let mut expected: Vec<f64> = trees.filter_map(best_labelled).collect();
        expected.sort_by(|a, b| b.total_cmp(a));

        let ample = Budget { exact: 100_000, greedy: 0, for_each_alternative: 100_000 };
        let found = Search::ranked(problem, ample, 100);
        prop_assert_eq!(found.len(), expected.len());
        for (tree, expected) in found.iter().zip(expected) {
            prop_assert!((tree.score - expected).abs() < 1e-9);
            prop_assert!(score(&tree.heads, &tree.relations).is_some_and(|own| (own - expected).abs() < 1e-9));
        }

        // With no time to search, it still gives a tree, and that has no second subject.
        let hasty = &Search::ranked(problem, Budget { exact: 0, ..ample }, 1)[0];
        let chosen = relations_of(&hasty.heads, &hasty.relations, &relations);
        prop_assert!(check_tree(&hasty.heads).is_ok());
        prop_assert!(rules.binding().violations(&[], &hasty.heads, &chosen).is_empty());
    }
}
