//! Beam search over one sentence's actions. A beam of one is greedy parsing.

use super::network::{Dependents, TransitionHead, Views, action_log_probs};
use crate::decode::transitions::{Machine, State};
use crate::doc::Action;
use crate::model::parser::relations::RelationKind;
use crate::simd;

/// Treebanks need far fewer swaps than this for each word. The bound keeps any input's steps linear.
const SWAPS_FOR_A_WORD: usize = 8;

#[derive(Clone, Copy)]
pub struct Step {
    pub action: Action,
    pub log_prob: f32,
    /// The dependent, its head and its relation.
    pub arc: Option<[usize; 3]>,
    before: Option<usize>,
}

#[derive(Clone, Copy)]
struct Hypothesis {
    state: State,
    log_prob: f32,
    swaps_left: usize,
    last: Option<usize>,
}

pub struct Search<'a> {
    head: &'a TransitionHead,
    kinds: &'a [RelationKind],
    origin: usize,
    width: usize,
    /// The actions to take, where the caller's heads are kept.
    forced: Option<std::vec::IntoIter<Action>>,
    machine: Machine<Dependents>,
    /// The likeliest first.
    beam: Vec<Hypothesis>,
    steps: Vec<Step>,
}

/// A hypothesis with its row of scores and its next action; or with neither, if it is finished.
pub struct Candidate<'s> {
    log_prob: f32,
    from: Hypothesis,
    next: Option<(&'s [f32], Action)>,
}

impl<'a> Search<'a> {
    /// `rows` are those of the root and the words.
    pub fn new(
        head: &'a TransitionHead,
        kinds: &'a [RelationKind],
        rows: std::ops::Range<usize>,
        width: usize,
        may_swap: bool,
        forced: Option<Vec<Action>>,
    ) -> Self {
        let (machine, state) = Machine::new(head.shape.system, rows.len() - 1);
        let swaps_left = if may_swap { SWAPS_FOR_A_WORD * rows.len() } else { 0 };
        let beam = vec![Hypothesis { state, log_prob: 0.0, swaps_left, last: None }];
        let steps = Vec::new();
        Self {
            head,
            kinds,
            origin: rows.start,
            width,
            forced: forced.map(Vec::into_iter),
            machine,
            beam,
            steps,
        }
    }

    pub fn is_finished(&self) -> bool {
        self.beam.iter().all(|hypothesis| self.machine.is_finished(hypothesis.state))
    }

    /// Adds the states that [`Self::advance`] needs scores for.
    pub fn view(&self, views: &mut Views) {
        for hypothesis in self.beam.iter().filter(|hypothesis| !self.machine.is_finished(hypothesis.state)) {
            self.head.view(views, &self.machine, hypothesis.state, self.origin);
        }
    }

    /// Takes its rows from the front of `scores`. `candidates` is scratch space.
    pub fn advance<'s>(
        &mut self,
        scores: &mut impl Iterator<Item = &'s [f32]>,
        candidates: &mut Vec<Candidate<'s>>,
    ) {
        let forced = self.forced.as_mut().and_then(Iterator::next);
        for from in self.beam.drain(..) {
            let Some(scores) = (!self.machine.is_finished(from.state)).then(|| scores.next()).flatten()
            else {
                candidates.push(Candidate { log_prob: from.log_prob, from, next: None });
                continue;
            };
            let actions = self.head.shape.system.actions();
            let legal = actions.map(|action| match forced {
                Some(forced) => action == forced,
                None => {
                    self.machine.allows(from.state, action) && (action != Action::Swap || from.swaps_left > 0)
                }
            });
            let scored = actions.into_iter().zip(action_log_probs(scores, legal)).zip(legal);
            for ((action, own), _) in scored.filter(|&(_, legal)| legal) {
                let log_prob = from.log_prob + own;
                candidates.push(Candidate { log_prob, from, next: Some((scores, action)) });
            }
        }
        candidates.sort_by(|a, b| b.log_prob.total_cmp(&a.log_prob));
        for candidate in candidates.drain(..).take(self.width) {
            let hypothesis = self.extend(candidate);
            self.beam.push(hypothesis);
        }
    }

    fn extend(&mut self, Candidate { log_prob, from, next }: Candidate) -> Hypothesis {
        let Some((scores, action)) = next else { return from };
        let arc = self.machine.arc(from.state, action).map(|[dependent, head]| {
            [dependent.word, head.word, self.relation(&scores[self.head.relation_columns(action)], head.note)]
        });
        let relation = arc.map_or(0, |[.., relation]| relation);
        self.steps.push(Step { action, log_prob: log_prob - from.log_prob, arc, before: from.last });
        Hypothesis {
            state: self
                .machine
                .apply(from.state, action, |head| head.add(action, relation, self.kinds[relation])),
            log_prob,
            swaps_left: from.swaps_left.saturating_sub(usize::from(action == Action::Swap)),
            last: Some(self.steps.len() - 1),
        }
    }

    /// The best that gives the head no second subject or object.
    fn relation(&self, scores: &[f32], head: Dependents) -> usize {
        let best = simd::argmax(scores);
        let fits = |&relation: &usize| head.has_room_for(self.kinds[relation]);
        let second_best = || (0..scores.len()).filter(fits).max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        Some(best).filter(fits).or_else(second_best).unwrap_or(best)
    }

    /// The steps of each hypothesis, the likeliest first.
    pub fn derivations(&self) -> impl Iterator<Item = Vec<Step>> {
        self.beam.iter().map(|hypothesis| {
            let back = std::iter::successors(hypothesis.last, |&step| self.steps[step].before);
            let mut steps: Vec<_> = back.map(|step| self.steps[step]).collect();
            steps.reverse();
            steps
        })
    }
}
