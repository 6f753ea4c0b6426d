//! Holds the oracles to published examples, and to exhaustive search over small trees.

use super::*;
use crate::decode::trees::Rules;
use crate::doc::TransitionSystem::{ArcEager, ArcHybrid, ArcStandard, Swap};
use crate::doc::{Text, check_tree, is_projective};

const HEARING: [usize; 8] = [2, 4, 4, 0, 7, 7, 2, 4];

fn all_trees(words: usize) -> Vec<Vec<usize>> {
    crate::decode::tests::all_trees(words, Rules::one_root(false))
}

fn rebuilds(system: TransitionSystem, tree: &[usize]) -> bool {
    heads(system, tree.len(), &oracle::actions(system, tree)).into_iter().eq(tree.iter().copied().map(Some))
}

#[test]
fn the_textbook_sentence_takes_its_sixteen_actions() {
    let actions = oracle::actions(ArcStandard, &[2, 3, 0, 5, 3, 8, 8, 3]);
    let letters: String = actions.iter().map(|&action| ['L', 'R', 'S', 'W', 'D'][action as usize]).collect();
    assert_eq!(letters, "SSLSLSSLRSSSLLRR");
}

#[test]
fn crossing_arcs_stop_the_oracle_and_both_remedies_recover_them() {
    let stuck = trace(ArcStandard, 8, &oracle::actions(ArcStandard, &HEARING), |_| None);
    assert_eq!((stuck.stack, stuck.buffer), (vec![0, 4, 7, 8], vec![]));
    assert!(rebuilds(Swap, &HEARING));

    let relations = ["det", "nsubj", "aux", "root", "case", "det", "nmod", "obl"].map(Text::from);
    let mut lifted = lifting::lift(&HEARING);
    let marked = lifting::mark(&HEARING, &lifted, &relations);
    assert_eq!((lifted[6], marked[6].as_str(), marked[1].as_str()), (4, "nmod↑nsubj", "nsubj↓"));
    lifting::lower(&mut lifted, &marked);
    assert_eq!(lifted, HEARING);
}

#[test]
fn swap_rebuilds_every_tree_and_the_others_just_the_projective_ones() {
    for tree in (1..=6).flat_map(all_trees) {
        let projective = is_projective(&tree);
        assert_eq!(
            [Swap, ArcStandard, ArcHybrid, ArcEager].map(|system| rebuilds(system, &tree)),
            [true, projective, projective, projective]
        );
        assert_eq!(oracle::actions(Swap, &tree).len() == 2 * tree.len(), projective);
    }
}

#[test]
fn lifting_makes_any_tree_projective_and_lowering_keeps_it_a_tree() {
    let same = vec![Text::from("dep"); 6];
    for tree in all_trees(6) {
        let mut lifted = lifting::lift(&tree);
        assert!(check_tree(&lifted).is_ok() && is_projective(&lifted));
        assert_eq!(lifted == tree, is_projective(&tree));
        let marked = lifting::mark(&tree, &lifted, &same);
        lifting::lower(&mut lifted, &marked);
        assert_eq!(check_tree(&lifted), Ok(()));
    }
}

/// The most right arcs that can still be made. On the way, the dynamic oracle must choose just the best actions.
fn most_arcs(machine: &mut Machine, state: State, tree: &[usize]) -> usize {
    let mut outcomes = Vec::new();
    for action in ArcHybrid.actions() {
        if machine.allows(state, action) {
            let right = machine.arc(state, action).is_some_and(|[to, from]| tree[to.word - 1] == from.word);
            let cost = oracle::cost(machine, state, action, tree);
            let next = machine.apply(state, action, |()| {});
            outcomes.push((cost, usize::from(right) + most_arcs(machine, next, tree)));
        }
    }
    assert_eq!(outcomes.is_empty(), machine.is_finished(state));
    let best = outcomes.iter().map(|outcome| outcome.1).max().unwrap_or(0);
    let least = outcomes.iter().map(|outcome| outcome.0).min().unwrap_or(0);
    assert!(outcomes.iter().all(|&(cost, arcs)| (cost == least) == (arcs == best)), "{tree:?} {outcomes:?}");
    best
}

#[test]
fn the_dynamic_oracle_matches_exhaustive_search_from_every_state() {
    for tree in (1..=5).flat_map(all_trees).filter(|tree| is_projective(tree)) {
        let (mut machine, state) = Machine::new(ArcHybrid, tree.len());
        assert_eq!(most_arcs(&mut machine, state, &tree), tree.len());
    }
}

#[test]
fn every_run_of_arc_eager_ends_in_a_projective_tree() {
    for words in 1..=5 {
        let mut found = std::collections::BTreeSet::new();
        let mut runs = vec![Vec::new()];
        while let Some(actions) = runs.pop() {
            let (machine, state) = replay(ArcEager, words, &actions, |_, _, _| {});
            let legal = ArcEager.actions().into_iter().filter(|&action| machine.allows(state, action));
            let before = runs.len();
            runs.extend(legal.map(|action| [&actions[..], &[action]].concat()));
            assert_eq!(runs.len() == before, machine.is_finished(state), "{actions:?}");
            if runs.len() == before {
                assert_eq!(actions.len(), 2 * words);
                found.insert(
                    heads(ArcEager, words, &actions).into_iter().collect::<Option<Vec<_>>>().unwrap(),
                );
            }
        }
        assert_eq!(found, all_trees(words).into_iter().filter(|tree| is_projective(tree)).collect());
    }
}
