//! The best labelled trees that obey the rules, by branch and bound.
//!
//! The best tree of a region either is valid, or has a few arcs that may not all stand. Each of those is then
//! ruled out in a region of its own. A valid tree divides its region by Lawler's method, which gives the next best.
//! Where that takes too long, or where a caller's constraints leave no valid tree, a greedy repair gives the first.

mod regions;
#[cfg(test)]
mod tests;

use std::collections::BinaryHeap;

use regions::{Region, Step};
use rustc_hash::FxHashMap;

use super::rules::{Part, Relations, Traits, TreeRules, Violation};
use crate::decode::trees::Rules;
use crate::decode::{FORBIDDEN, Scores};

/// A tree, the index of each word's relation, and their score.
#[derive(Clone, Debug)]
pub struct Labelled {
    pub heads: Vec<usize>,
    pub relations: Vec<usize>,
    pub score: f64,
}

/// How many times each phase may run the tree decoder.
#[derive(Clone, Copy)]
pub struct Budget {
    pub exact: usize,
    /// After these, the repair changes only labels.
    pub greedy: usize,
    pub for_each_alternative: usize,
}

impl Budget {
    /// A longer sentence gets fewer runs, since each is dearer. Eisner's algorithm is dearer still.
    pub fn new(words: usize, projective: bool, constrained: bool) -> Self {
        let runs = (1600 / words.max(1)).min(32);
        Self {
            exact: if constrained { 4 * runs } else { runs },
            greedy: if projective { runs / 2 } else { (runs / 2).max(6) },
            for_each_alternative: 16 + words / 4,
        }
    }

    pub fn for_alternatives(self, k: usize) -> usize {
        (k + 4) * self.for_each_alternative
    }
}

/// Visits each pair of a word and a head with the scores of its labels. An arc from the root has one.
pub type ScoreLabels<'a> = &'a dyn Fn(&[[usize; 2]], &mut dyn FnMut([usize; 2], &[f64]));

#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// Each arc scores with its best label.
    pub arcs: &'a Scores,
    pub score_labels: ScoreLabels<'a>,
    pub shape: Rules,
    pub rules: &'a TreeRules,
    pub traits: &'a [Traits],
    /// Of each label.
    pub relations: &'a [Relations],
    /// The caller's heads, which leave only the labels to choose.
    pub kept: Option<&'a [usize]>,
}

pub struct Search<'a> {
    problem: Problem<'a>,
    steps: Vec<Step>,
    /// For each arc that has been looked at, each label's shortfall from the best.
    labels: FxHashMap<[usize; 2], Vec<f64>>,
    waived: Vec<Violation>,
    decodings: usize,
}

impl<'a> Search<'a> {
    /// Up to `k` trees with different heads, in order. The first does not depend on `k`.
    pub fn ranked(problem: Problem<'a>, budget: Budget, k: usize) -> Vec<Labelled> {
        let mut search = Self {
            problem,
            steps: Vec::new(),
            labels: FxHashMap::default(),
            waived: Vec::new(),
            decodings: 0,
        };
        let mut open = BinaryHeap::from([Region { last_step: None, score: f64::MAX, best: None }]);
        let mut next = search.next_valid(&mut open, budget.exact).or_else(|| {
            open.clear();
            search.repair(budget.greedy)
        });
        let limit = search.decodings + budget.for_alternatives(k);
        let mut found = Vec::<Labelled>::new();
        while let Some((last_step, tree)) = next {
            // After a greedy repair, a better tree may still turn up.
            if found.iter().all(|known| known.heads != tree.heads && known.score >= tree.score - 1e-9) {
                found.push(tree.clone());
            }
            if found.len() == k {
                break;
            }
            search.divide(last_step, &tree, &mut open);
            // Out of time, it still has the trees that it came across.
            next = std::iter::from_fn(|| (!open.is_empty()).then(|| search.next_valid(&mut open, limit)))
                .flatten()
                .next();
        }
        found
    }

    fn next_valid(
        &mut self,
        open: &mut BinaryHeap<Region>,
        limit: usize,
    ) -> Option<(Option<usize>, Labelled)> {
        loop {
            let Region { last_step, score, best } = open.pop()?;
            let Some(tree) = best else {
                if self.decodings >= limit {
                    return None;
                }
                let best = self.solve(last_step, self.problem.kept);
                open.extend(best.map(|tree| Region {
                    last_step,
                    score: tree.score.min(score),
                    best: Some(tree),
                }));
                continue;
            };
            let Some(violation) = self.violations(&tree).into_iter().next() else {
                return Some((last_step, tree));
            };
            let mut before = last_step;
            for part in violation.parts {
                open.push(Region { last_step: self.add(part, false, before), score, best: None });
                before = self.add(part, true, before);
            }
        }
    }

    /// Rules out the cheapest part of every violation at once, until none is left that can be helped.
    fn repair(&mut self, decodings: usize) -> Option<(Option<usize>, Labelled)> {
        let limit = self.decodings + decodings;
        let mut last_step = None;
        let mut tree = self.solve(None, self.problem.kept)?;
        loop {
            let violations = self.violations(&tree);
            if violations.is_empty() {
                return Some((last_step, tree));
            }
            let frozen = self.problem.kept.is_some() || self.decodings >= limit;
            let steps = self.steps_by_word(last_step);
            let mut changed = vec![false; tree.heads.len() + 1];
            for violation in violations {
                if violation.parts.iter().any(|part| changed[part.word]) {
                    continue;
                }
                let gains = violation
                    .parts
                    .iter()
                    .map(|&part| (self.gain_without(part, &steps, &tree, frozen), part));
                match gains.filter(|&(gain, _)| gain > FORBIDDEN).max_by(|a, b| a.0.total_cmp(&b.0)) {
                    Some((_, part)) => {
                        (last_step, changed[part.word]) = (self.add(part, false, last_step), true)
                    }
                    None if violation.binding => return None,
                    None => self.waived.push(violation),
                }
            }
            tree = self.solve(last_step, frozen.then_some(&tree.heads[..]))?;
        }
    }

    /// At most this much is gained by the part's word when it takes another head or label.
    fn gain_without(&self, part: Part, steps: &[Vec<Step>], tree: &Labelled, frozen: bool) -> f64 {
        let word = part.word;
        let own = tree.heads[word - 1];
        let mut steps = steps[word].clone();
        let now = self.bound([word, own], &steps);
        steps.push(Step { part, required: false, before: None });
        let heads = if frozen { own..=own } else { 0..=tree.heads.len() };
        heads
            .filter(|&head| head != word)
            .map(|head| self.bound([word, head], &steps))
            .fold(FORBIDDEN, f64::max)
            - now
    }

    /// The regions of the trees that agree with this one before some word, and give that word another head.
    fn divide(&mut self, mut before: Option<usize>, tree: &Labelled, open: &mut BinaryHeap<Region>) {
        let scores = self.restricted(&self.steps_by_word(before));
        let gain = |(word, &own): (usize, &usize)| {
            let others = (0..scores.size()).filter(|&head| head != word && head != own);
            others.map(|head| scores[[word, head]]).fold(FORBIDDEN, f64::max) - scores[[word, own]]
        };
        let gains: Vec<f64> = (1..).zip(&tree.heads).map(gain).collect();
        let mut later: f64 = gains.iter().map(|gain| gain.max(0.0)).sum();
        for ((word, &head), gain) in (1..).zip(&tree.heads).zip(gains).filter(|&(_, gain)| gain > FORBIDDEN) {
            later -= gain.max(0.0);
            let part = Part { word, head: Some(head), relations: Relations::ALL };
            let score = tree.score + (gain + later).min(0.0);
            open.push(Region { last_step: self.add(part, false, before), score, best: None });
            before = self.add(part, true, before);
        }
    }

    fn violations(&self, tree: &Labelled) -> Vec<Violation> {
        let relations = relations_of(&tree.heads, &tree.relations, self.problem.relations);
        let mut found = self.problem.rules.violations(self.problem.traits, &tree.heads, &relations);
        found.retain(|violation| !self.waived.contains(violation));
        found
    }
}

/// The universal relation of each word, from the index of its label.
pub fn relations_of(heads: &[usize], labels: &[usize], of_labels: &[Relations]) -> Vec<Relations> {
    let relation =
        |(&head, &label): (&usize, &usize)| if head == 0 { Relations::ROOT } else { of_labels[label] };
    heads.iter().zip(labels).map(relation).collect()
}
