//! The limits on a sentence, and what its analysis will take.

use super::Parser;
use super::search::Budget;
use super::transitions::TransitionHead;
use crate::decode::cost::{self, estimate};
use crate::doc::{Column, Layer, SentenceError};
use crate::stage::{Cost, MAX_SUMMED_WORDS, MAX_TRACED_WORDS, MAX_WORDS, Size, Task, limit_words};

/// Ranking trees and obeying constraints take up to the fourth power of a sentence's length.
const MAX_RANKED_WORDS: usize = 250;

/// The nanoseconds to score the labels of one arc or span, and to test one label against one constraint.
const LABELLING: f64 = 1200.0;
const TESTING: f64 = 4.0;

pub fn check_limits(size: Size, task: &Task) -> Result<(), SentenceError> {
    let limits = [
        (task.trace, MAX_TRACED_WORDS, " with `trace`"),
        (task.k.is_some(), MAX_RANKED_WORDS, " with `k`"),
        (size.constraints > 0, MAX_RANKED_WORDS, " with `constraints`"),
        (task.confidence, MAX_SUMMED_WORDS, " with `confidence`"),
        (task.tree_score, MAX_SUMMED_WORDS, " for scoring"),
        (true, MAX_WORDS, ""),
    ];
    limits
        .into_iter()
        .filter(|limit| limit.0)
        .try_for_each(|(_, limit, reason)| limit_words(size.words, limit, reason))
}

fn repeated(cost: Cost, times: usize) -> Cost {
    Cost { time: cost.time.saturating_mul(times), ..cost }
}

/// A decoder's result is not the answer.
fn internal(cost: Cost) -> Cost {
    Cost { output: 0, ..cost }
}

fn labelling(pairs: usize) -> Cost {
    estimate(LABELLING * pairs as f64, 16.0 * pairs as f64, 0.0)
}

impl Parser {
    pub(super) fn cost(&self, size: Size, task: &Task) -> Cost {
        let words = size.words;
        let pairs = words * words;
        let effort = self.network.layout.effort();
        let phrases = task.wants(Layer::Constituency) || (task.tree_score && size.phrases > 0);
        let arcs = match &self.network.transitions {
            _ if !phrases && !task.wants(Layer::Dependency) && !task.tree_score => Cost::default(),
            Some(head) => cost_of_transitions(head, words, task),
            None => cost_of_arcs(size, task),
        };
        let labels = &self.network.labels;
        let tests = size.constraints * (words * labels.relations.len()).max(labels.phrases.len());
        let decoding = arcs
            + if phrases { cost_of_phrases(size, task) } else { Cost::default() }
            + self.cost_of_entities(words, task)
            + estimate(TESTING * tests as f64, 0.0, 0.0);
        // The encoder's rows and a table of scores are held throughout.
        let held = (12_000 + 1000 * effort) * words + 12 * pairs;
        let encoding = (words + 1) * effort + pairs * effort.isqrt() / 200;
        let probabilities = if task.confidence { 100 * words } else { 0 };
        Cost {
            time: encoding + decoding.time,
            scratch: held + decoding.scratch,
            output: decoding.output + probabilities,
        }
    }

    fn cost_of_entities(&self, words: usize, task: &Task) -> Cost {
        let tags = self.columns[4].len();
        match (task.wants(Layer::Entities), task.confidence) {
            (false, _) => Cost::default(),
            (true, false) => Cost { time: 0, ..internal(cost::best_tags(words, tags)) },
            // Each entity has two sums over the words around it.
            (true, true) => repeated(internal(cost::tag_marginals(words.min(40), tags)), words.div_ceil(4)),
        }
    }
}

fn cost_of_transitions(head: &TransitionHead, words: usize, task: &Task) -> Cost {
    let pairs = words * words;
    let k = task.k.unwrap_or(0);
    let beam = head.beam(task);
    let trace = if task.trace { words + pairs / 16 } else { 0 };
    // Lifting the arcs of a tree that the caller gives can take this long.
    let lifting = if task.keeps(Column::Head) { pairs * words / 30_000 } else { 0 };
    Cost {
        time: words * (beam / 3 + k / 4) + trace + lifting,
        scratch: 600 * beam * words,
        output: 40 * k * words + usize::from(task.trace) * (200 * words + 8 * pairs),
    }
}

fn cost_of_arcs(Size { words, constraints, .. }: Size, task: &Task) -> Cost {
    let k = task.k.unwrap_or(0);
    let budget = Budget::new(words, task.projective, constraints > 0);
    let run = internal(cost::best_tree(words, task.projective));
    // An ordinary sentence needs one run of the decoder, and the worst uses up its budget.
    let first = match (constraints, task.projective) {
        (0, false) if words < 30 => 0,
        (0, _) => (budget.exact + budget.greedy) / 6 + 1,
        _ => (budget.exact + budget.greedy) / 2,
    };
    let search = Cost {
        time: run.time * (first + if k > 1 { budget.for_alternatives(k) / 8 } else { 0 }),
        scratch: run.scratch + 8 * words * words + 200 * k * words,
        output: 40 * k * words,
    };
    let sums = internal(cost::tree_marginals(words, task.projective));
    let confidence = if task.confidence { sums + labelling(4 * words) } else { Cost::default() };
    let partition = if k > 0 || task.tree_score { sums + labelling(words * words) } else { Cost::default() };
    search + confidence + partition + labelling(constraints.min(words) * words)
}

fn cost_of_phrases(Size { words, constraints, .. }: Size, task: &Task) -> Cost {
    let k = task.k.unwrap_or(0);
    let chart = internal(cost::ranked_spans(words, constraints, 1));
    // Without constraints the chart has only the spans that are in dispute, which are a part of them.
    let best = if constraints > 0 {
        chart
    } else {
        Cost { time: chart.time / 2, scratch: chart.scratch / 3, output: 0 }
    };
    let sums = internal(cost::span_marginals(words, constraints));
    let confidence = if task.confidence { sums + labelling(2 * words) } else { Cost::default() };
    let partition = if k > 0 || task.tree_score { sums + labelling(words * words) } else { Cost::default() };
    let ranking = match k {
        0 => Cost::default(),
        _ => Cost {
            output: 100 * k * words,
            ..cost::ranked_spans(words, constraints, k) + labelling(2 * k * words)
        },
    };
    Cost { output: 100 * words, ..best } + confidence + partition + ranking
}
