//! Dependency trees. Scores are indexed `[word, head]` with 0 the root, and a tree lists the heads of words 1 to n.

use std::rc::Rc;

use super::chu_liu_edmonds::chu_liu_edmonds;
use super::{FORBIDDEN, Marginals, Scores, eisner, matrix_tree};
use crate::doc::is_projective;
use crate::interrupt;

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

/// The best `limit` trees in order, with their scores.
pub fn ranked(scores: &Scores, rules: Rules, limit: usize) -> Vec<(f64, Vec<usize>)> {
    if rules.projective {
        eisner::ranked(scores, rules.single_root, limit)
    } else {
        partition(scores, rules, limit)
    }
}

/// The trees that agree with a found one before `word`, and differ from it there.
struct Region {
    parent: Rc<(Scores, Vec<usize>)>,
    word: usize,
    /// The score of its best tree once that is known, and until then a bound on it.
    score: f64,
    best: Option<Vec<usize>>,
}

impl Region {
    fn scores(&self) -> Scores {
        let mut scores = self.parent.0.clone();
        let heads = &self.parent.1;
        (1..self.word).for_each(|word| require(&mut scores, word, heads[word - 1]));
        scores[[self.word, heads[self.word - 1]]] = FORBIDDEN;
        scores
    }
}

/// Lawler's method: each found tree divides its region into smaller ones. Most are never searched, because
/// even the best head for every word would not bring them to the top.
fn partition(scores: &Scores, rules: Rules, limit: usize) -> Vec<(f64, Vec<usize>)> {
    let mut found = Vec::new();
    let mut regions = Vec::<Region>::new();
    let mut next = best(scores, rules).map(|heads| (scores.clone(), heads));
    while let Some(parent) = next.take().filter(|_| found.len() < limit).map(Rc::new) {
        let (allowed, heads) = &*parent;
        let total = score(allowed, heads);
        found.push((total, heads.clone()));
        let mut bound = total;
        for word in (1..=heads.len()).rev() {
            let others = (0..=heads.len()).filter(|&head| head != word && head != heads[word - 1]);
            let gain = others.map(|head| allowed[[word, head]]).fold(FORBIDDEN, f64::max)
                - allowed[[word, heads[word - 1]]];
            if gain > FORBIDDEN {
                regions.push(Region {
                    parent: parent.clone(),
                    word,
                    score: total.min(bound + gain),
                    best: None,
                });
            }
            bound += gain.max(0.0);
        }
        while next.is_none() && found.len() < limit {
            interrupt::check();
            // Between equals, a region that has been searched goes first.
            let order = |&a: &usize, &b: &usize| {
                regions[a]
                    .score
                    .total_cmp(&regions[b].score)
                    .then(regions[a].best.is_some().cmp(&regions[b].best.is_some()))
            };
            let Some(top) = (0..regions.len()).max_by(order) else { break };
            let mut region = regions.swap_remove(top);
            let allowed = region.scores();
            match region.best.take() {
                Some(heads) => next = Some((allowed, heads)),
                None => regions.extend(best(&allowed, rules).map(|heads| Region {
                    score: score(&allowed, &heads),
                    best: Some(heads),
                    ..region
                })),
            }
        }
    }
    found
}
