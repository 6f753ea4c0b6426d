//! The actions that lead to a known tree. `heads[i]` is the head of word `i + 1`, and they must make a tree.

use super::{Machine, State};
use crate::decode::Pace;
use crate::doc::{Action, TransitionSystem, dependents};

/// The static oracle's actions. Without swap, they stop short where arcs cross.
pub fn actions(system: TransitionSystem, heads: &[usize]) -> Vec<Action> {
    if system != TransitionSystem::Swap {
        return follow(system, heads, |_| false);
    }
    // Swapping waits until the next word is no part of the same projective piece, which saves most swaps
    // (Nivre, Kuhlmann and Hall, 2009).
    let joined = super::heads(system, heads.len(), &follow(system, heads, |_| false));
    let piece =
        |word: usize| std::iter::successors(Some(word), |&word| *joined.get(word.checked_sub(1)?)?).last();
    let pieces: Vec<_> = (0..=heads.len()).map(piece).collect();
    let order = projective_order(heads);
    follow(system, heads, |(top, below, first)| {
        order[top] < order[below] && first.is_none_or(|first| pieces[first] != pieces[top])
    })
}

/// `swaps` is asked of the top two words of the stack and the first of the buffer.
fn follow(
    system: TransitionSystem,
    heads: &[usize],
    swaps: impl Fn((usize, usize, Option<usize>)) -> bool,
) -> Vec<Action> {
    let dependents = dependents(heads);
    let (mut machine, mut state) = Machine::<usize>::new(system, heads.len());
    let mut actions = Vec::with_capacity(2 * heads.len());
    let mut pace = Pace::default();
    loop {
        pace.advance(16);
        let due = |&action: &Action| match (action, machine.arc(state, action), machine.front(state)) {
            (_, Some([dependent, head]), _) => {
                // In a projective tree, a word to the left of its head has all its dependents already.
                // Arc-eager gives a word to the right its own later.
                let unchecked = system == TransitionSystem::ArcEager
                    || (action == Action::LeftArc && system != TransitionSystem::Swap);
                heads[dependent.word - 1] == head.word
                    && (unchecked || dependent.note == dependents[dependent.word].len())
            }
            (Action::Swap, _, [Some(top), Some(below), first]) => {
                swaps((top.word, below.word, first.map(|first| first.word)))
            }
            (Action::Reduce, _, [Some(top), ..]) => top.note == dependents[top.word].len(),
            _ => action == Action::Shift,
        };
        let ranked = [Action::LeftArc, Action::RightArc, Action::Swap, Action::Reduce, Action::Shift];
        let Some(action) = ranked.into_iter().filter(|&action| machine.allows(state, action)).find(due)
        else {
            return actions;
        };
        state = machine.apply(state, action, |found| *found += 1);
        actions.push(action);
    }
}

/// Each word's place in the order in which no arcs would cross.
fn projective_order(heads: &[usize]) -> Vec<usize> {
    let dependents = dependents(heads);
    let mut order = vec![0; heads.len() + 1];
    let mut placed = 0;
    let mut pending = vec![(0, false)];
    while let Some((word, opened)) = pending.pop() {
        if opened {
            (order[word], placed) = (placed, placed + 1);
            continue;
        }
        let (left, right) = dependents[word].split_at(dependents[word].partition_point(|&own| own < word));
        pending.extend(right.iter().rev().map(|&own| (own, false)));
        pending.push((word, true));
        pending.extend(left.iter().rev().map(|&own| (own, false)));
    }
    order
}

/// The dynamic oracle of arc-hybrid (Goldberg and Nivre, 2013): how many arcs of a projective tree a legal
/// action puts out of reach, from any state.
pub fn cost<Note: Copy + Default>(
    machine: &Machine<Note>,
    state: State,
    action: Action,
    heads: &[usize],
) -> usize {
    let [top, below, first] = machine.front(state).map(|item| item.map(|item| item.word));
    let top = top.unwrap_or(0);
    let first = first.unwrap_or(heads.len() + 1);
    if action == Action::Shift {
        let lost = machine.stack(state).map(|item| item.word).filter(|&word| {
            (word > 0 && heads[word - 1] == first) || (word != top && heads[first - 1] == word)
        });
        return lost.count();
    }
    let head = heads[top - 1];
    let loses_head = match action {
        Action::LeftArc => head > first || Some(head) == below,
        _ => head >= first,
    };
    usize::from(loses_head) + heads[first - 1..].iter().filter(|&&head| head == top).count()
}
