//! The best labelled trees that obey the rules, by branch and bound.
//!
//! The best tree of a region either is valid, or has a few arcs that may not all stand. Each of those is then
//! ruled out in a region of its own. A valid tree divides its region by Lawler's method, which gives the next best.
//! Where that takes too long, or where a caller's constraints leave no valid tree, a greedy repair gives the first.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::labeller;
use super::rules::{Part, Relations, Traits, TreeRules, Violation};
use crate::decode::trees::{self, Rules};
use crate::decode::{FORBIDDEN, Scores};
use crate::{interrupt, simd};

/// A region's best tree is sought anew at most this often, as the labels of more arcs become known.
const REFINEMENTS: usize = 8;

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
            for_each_alternative: 24,
        }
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

/// A part that is required or ruled out, in addition to what the step before it says.
#[derive(Clone, Copy)]
struct Step {
    part: Part,
    required: bool,
    before: Option<usize>,
}

struct Region {
    last_step: Option<usize>,
    /// The score of its best tree once that is known, and until then a bound on it.
    score: f64,
    best: Option<Labelled>,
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
        let limit = search.decodings + k * budget.for_each_alternative;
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
            next = search.next_valid(&mut open, limit);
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

    fn add(&mut self, part: Part, required: bool, before: Option<usize>) -> Option<usize> {
        self.steps.push(Step { part, required, before });
        Some(self.steps.len() - 1)
    }

    fn steps_by_word(&self, last: Option<usize>) -> Vec<Vec<Step>> {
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
    fn bound(&self, pair: [usize; 2], steps: &[Step]) -> f64 {
        match self.allowed(pair, steps) {
            Relations::NONE => FORBIDDEN,
            allowed => self.problem.arcs[pair] + self.best_label(pair, allowed).map_or(0.0, |best| best.1),
        }
    }

    fn restricted(&self, steps: &[Vec<Step>]) -> Scores {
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
    fn solve(&mut self, last_step: Option<usize>, kept: Option<&[usize]>) -> Option<Labelled> {
        let steps = self.steps_by_word(last_step);
        for round in 1.. {
            interrupt::check();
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

/// The universal relation of each word, from the index of its label.
pub fn relations_of(heads: &[usize], labels: &[usize], of_labels: &[Relations]) -> Vec<Relations> {
    let relation =
        |(&head, &label): (&usize, &usize)| if head == 0 { Relations::ROOT } else { of_labels[label] };
    heads.iter().zip(labels).map(relation).collect()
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
