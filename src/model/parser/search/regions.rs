//! Sets of labelled trees, and the best tree of each.

use std::cmp::Ordering;

use super::{Labelled, Problem, Search};
use crate::decode::{FORBIDDEN, Scores, trees};
use crate::model::parser::labeller;
use crate::model::parser::rules::{Part, Relations};
use crate::simd;

/// A region's best tree is sought anew at most this often, as the labels of more arcs become known.
const REFINEMENTS: usize = 8;

/// A part that is required or ruled out, in addition to what the step before it says.
#[derive(Clone, Copy)]
pub struct Step {
    pub part: Part,
    pub required: bool,
    pub before: Option<usize>,
}

pub struct Region {
    pub last_step: Option<usize>,
    /// The score of its best tree once that is known, and until then a bound on it.
    pub score: f64,
    pub best: Option<Labelled>,
}

impl Search<'_> {
    pub(super) fn add(&mut self, part: Part, required: bool, before: Option<usize>) -> Option<usize> {
        self.steps.push(Step { part, required, before });
        Some(self.steps.len() - 1)
    }

    pub(super) fn steps_by_word(&self, last: Option<usize>) -> Vec<Vec<Step>> {
        let mut by_word = vec![Vec::new(); self.problem.arcs.size()];
        for step in std::iter::successors(last, |&step| self.steps[step].before) {
            by_word[self.steps[step].part.word].push(self.steps[step]);
        }
        by_word
    }

    /// `steps` are the word's.
    fn allowed(&self, [word, head]: [usize; 2], steps: &[Step]) -> Relations {
        let Problem { rules, traits, .. } = self.problem;
        let possible = if rules.universal { traits[word - 1].possible() } else { Relations::ALL };
        let narrow =
            |allowed, step: &Step| match (step.part.head.is_none_or(|own| own == head), step.required) {
                (true, true) => allowed & step.part.relations,
                (true, false) => allowed & !step.part.relations,
                (false, true) => Relations::NONE,
                (false, false) => allowed,
            };
        steps.iter().fold(possible & if head == 0 { Relations::ROOT } else { !Relations::ROOT }, narrow)
    }

    /// The best allowed label and its shortfall, if the arc's labels have been scored.
    fn best_label(&self, pair: [usize; 2], allowed: Relations) -> Option<(usize, f64)> {
        let scores = self.labels.get(&pair)?;
        let fits = |&label: &usize| {
            if pair[1] == 0 {
                allowed == Relations::ROOT
            } else {
                self.problem.relations[label].is_within(allowed)
            }
        };
        let next_best = || (0..scores.len()).filter(fits).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        let best = Some(simd::argmax(scores)).filter(fits).or_else(next_best);
        Some(best.map_or((0, FORBIDDEN), |label| (label, scores[label])))
    }

    /// The arc's score with its best allowed label, or a bound on that.
    pub(super) fn bound(&self, pair: [usize; 2], steps: &[Step]) -> f64 {
        match self.allowed(pair, steps) {
            Relations::NONE => FORBIDDEN,
            allowed => self.problem.arcs[pair] + self.best_label(pair, allowed).map_or(0.0, |best| best.1),
        }
    }

    pub(super) fn restricted(&self, steps: &[Vec<Step>]) -> Scores {
        let mut scores = self.problem.arcs.clone();
        self.labels.keys().for_each(|&pair| scores[pair] = self.bound(pair, &steps[pair[0]]));
        for &Step { part: Part { word, head, relations }, required, .. } in steps.iter().flatten() {
            match head {
                Some(head) if required => trees::require(&mut scores, word, head),
                Some(head) if relations == Relations::ALL => scores[[word, head]] = FORBIDDEN,
                _ => {}
            }
        }
        scores
    }

    /// A region's best tree. An arc's labels are scored only once some tree has the arc.
    pub(super) fn solve(&mut self, last_step: Option<usize>, kept: Option<&[usize]>) -> Option<Labelled> {
        let steps = self.steps_by_word(last_step);
        for round in 1.. {
            crate::interrupt::check();
            self.decodings += 1;
            let heads = match kept {
                Some(heads) => heads.to_vec(),
                None => trees::best(&self.restricted(&steps), self.problem.shape)?,
            };
            let pairs = || (1..).zip(&heads).map(|(word, &head)| [word, head]);
            let new: Vec<_> = pairs().filter(|pair| !self.labels.contains_key(pair)).collect();
            (self.problem.score_labels)(&new, &mut |pair, scores| {
                // Where no label is allowed, the arc's own score says so.
                let best = labeller::best(scores).max(f64::MIN);
                self.labels.insert(pair, scores.iter().map(|score| score - best).collect());
            });
            let label = |pair: [usize; 2]| self.best_label(pair, self.allowed(pair, &steps[pair[0]]));
            let (relations, shortfalls): (Vec<_>, Vec<_>) = pairs().filter_map(label).unzip();
            let score = trees::score(self.problem.arcs, &heads) + shortfalls.iter().sum::<f64>();
            let is_settled = kept.is_some() || new.iter().all(|pair| shortfalls[pair[0] - 1] == 0.0);
            if is_settled || (round >= REFINEMENTS && score > FORBIDDEN) {
                return (score > FORBIDDEN).then_some(Labelled { heads, relations, score });
            }
        }
        None
    }
}

/// Between equals, a region that has been searched goes first.
impl Ord for Region {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score.total_cmp(&other.score).then(self.best.is_some().cmp(&other.best.is_some()))
    }
}

impl PartialOrd for Region {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Region {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Region {}
