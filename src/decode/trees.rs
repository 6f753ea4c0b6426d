//! Dependency trees. Scores are indexed `[word, head]` with 0 the root, and a tree lists the heads of words 1 to n.

use super::chu_liu_edmonds::chu_liu_edmonds;
use super::{FORBIDDEN, Marginals, Scores, eisner, matrix_tree};
use crate::doc::is_projective;

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub projective: bool,
    pub single_root: bool,
}

impl Rules {
    pub fn one_root(projective: bool) -> Self {
        Self { projective, single_root: true }
    }
}

pub fn score(scores: &Scores, heads: &[usize]) -> f64 {
    (1..).zip(heads).map(|(word, &head)| scores[[word, head]]).sum()
}

/// Leaves the word no other head.
pub fn require(scores: &mut Scores, word: usize, head: usize) {
    let kept = scores[[word, head]];
    scores.row_mut(word).fill(FORBIDDEN);
    scores[[word, head]] = kept;
}

pub fn best(scores: &Scores, rules: Rules) -> Option<Vec<usize>> {
    let heads = chu_liu_edmonds(scores, rules.single_root)?;
    // The best of all trees is usually projective, and then the cubic algorithm has nothing to add.
    if rules.projective && !is_projective(&heads) {
        eisner::best(scores, rules.single_root)
    } else {
        Some(heads)
    }
}

pub fn marginals(scores: &Scores, rules: Rules) -> Option<Marginals<Scores>> {
    if rules.projective || scores.size() == 1 {
        return eisner::marginals(scores, rules.single_root);
    }
    let root = 1 + best(scores, rules)?.iter().position(|&head| head == 0)?;
    matrix_tree::marginals(scores, rules.single_root, root)
}
