//! The pseudo-projective transform and its inverse, with the "head and path" marks of Nivre and Nilsson (2005).
//!
//! An arc that crosses is lifted to a higher head. Its relation then names that of its real head, as in
//! `nmod↑nsubj`, and each arc on the way down to the real head ends in `↓`.

use std::collections::VecDeque;

use crate::doc::{Text, dependents, unprojective_words};
use crate::interrupt;

const LIFTED: char = '↑';
const PATH: char = '↓';

/// The heads of a projective tree, each of them the word's own head or one above it.
pub fn lift(heads: &[usize]) -> Vec<usize> {
    let mut lifted = heads.to_vec();
    loop {
        interrupt::check();
        let raised: Vec<_> = unprojective_words(&lifted)
            .into_iter()
            .map(|word| (word, lifted[lifted[word - 1] - 1]))
            .collect();
        if raised.is_empty() {
            return lifted;
        }
        raised.into_iter().for_each(|(word, head)| lifted[word - 1] = head);
    }
}

/// The relations of the lifted tree.
pub fn mark(heads: &[usize], lifted: &[usize], relations: &[Text]) -> Vec<Text> {
    let mut marked = relations.to_vec();
    let mut on_path = vec![false; heads.len()];
    for (index, (&head, &higher)) in heads.iter().zip(lifted).enumerate().filter(|(_, (own, new))| own != new)
    {
        marked[index].push(LIFTED);
        marked[index].push_str(&relations[head - 1]);
        let path = std::iter::successors(Some(head), |&word| Some(heads[word - 1]));
        path.take_while(|&word| word != higher).for_each(|word| on_path[word - 1] = true);
    }
    marked.iter_mut().zip(on_path).filter(|(_, on_path)| *on_path).for_each(|(label, _)| label.push(PATH));
    marked
}

/// A relation without its marks.
pub fn plain(relation: &str) -> &str {
    relation.split([LIFTED, PATH]).next().unwrap_or(relation)
}

/// Moves each lifted word down to the head that its marks describe. Whatever they say, the result is a tree.
pub fn lower(heads: &mut [usize], marked: &[Text]) {
    let wanted = |word: usize| Some(marked[word - 1].split_once(LIFTED)?.1.trim_end_matches(PATH));
    if (1..=heads.len()).all(|word| wanted(word).is_none()) {
        return;
    }
    let mut below = dependents(heads);
    let on_path = |word: usize| marked[word - 1].ends_with(PATH);
    let mut waiting: Vec<_> = descend(&below, 0, |_| true).filter(|&word| wanted(word).is_some()).collect();
    // A word's real head may be out of reach until another word has come down, so the loosest search is last.
    for needs_path in [true, true, false] {
        waiting.retain(|&word| {
            interrupt::check();
            let passes = |other: usize| other != word && (!needs_path || on_path(other));
            let fitting = descend(&below, heads[word - 1], passes)
                .filter(|&other| Some(plain(&marked[other - 1])) == wanted(word));
            // A path that goes on is more likely another word's.
            let goes_on = |&other: &usize| below[other].iter().any(|&next| next != word && on_path(next));
            let Some(head) = fitting.min_by_key(|other| (goes_on(other), other.abs_diff(word))) else {
                return true;
            };
            below[std::mem::replace(&mut heads[word - 1], head)].retain(|&other| other != word);
            below[head].push(word);
            false
        });
    }
}

/// The words below `top`, the highest first, as far as they pass.
fn descend(below: &[Vec<usize>], top: usize, passes: impl Fn(usize) -> bool) -> impl Iterator<Item = usize> {
    let mut queue = VecDeque::from([top]);
    let next = move || {
        let word = queue.pop_front()?;
        queue.extend(below[word].iter().filter(|&&word| passes(word)));
        Some(word)
    };
    std::iter::from_fn(next).skip(1)
}
