//! The feed-forward classifier of a transition parser, and what it sees of a state.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::decode::transitions::{Machine, State, lifting};
use crate::doc::{Action, TransitionSystem};
use crate::model::parser::relations::RelationKind;
use crate::nn::{Activation, Backend, Bags, Gelu, Init, Layout, Linear, Param, Role};
use crate::stage::MAX_BEAM;

/// The top three words of the stack, and the first two of the buffer.
const SLOTS: usize = 5;
/// Distances are known by their number of bits.
const DISTANCES: usize = 8;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransitionShape {
    pub system: TransitionSystem,
    pub pseudo_projective: bool,
    pub hidden: usize,
    /// For a caller who names none.
    pub beam: usize,
}

impl TransitionShape {
    pub fn check(&self) -> Result<(), &'static str> {
        if !(1..=4096).contains(&self.hidden) || !(1..=MAX_BEAM).contains(&self.beam) {
            Err("hidden must be from 1 to 4096, and beam from 1 to 64")
        } else if self.pseudo_projective && self.system == TransitionSystem::Swap {
            Err("swap builds crossing arcs itself; set pseudo_projective to false")
        } else {
            Ok(())
        }
    }

    /// The nearest tree that the system can build.
    pub fn buildable(&self, heads: &[usize]) -> Vec<usize> {
        if self.system == TransitionSystem::Swap { heads.to_vec() } else { lifting::lift(heads) }
    }
}

/// What a word has gathered so far.
#[derive(Clone, Copy, Default)]
pub struct Dependents {
    /// One more than the relation of its latest left arc, and of its latest right arc.
    latest: [u32; 2],
    kinds: [bool; 3],
}

impl Dependents {
    pub fn add(&mut self, arc: Action, relation: usize, kind: RelationKind) {
        self.latest[arc as usize] = relation as u32 + 1;
        self.kinds[kind as usize] = true;
    }

    pub fn has_room_for(&self, kind: RelationKind) -> bool {
        !(self.kinds[kind as usize] && matches!(kind, RelationKind::Subject | RelationKind::Object))
    }
}

/// States as the classifier sees them.
#[derive(Default)]
pub struct Views {
    rows: Vec<usize>,
    marks: Bags,
}

pub struct TransitionHead {
    pub shape: TransitionShape,
    relations: usize,
    words: Linear,
    marks: Param,
    output: Linear,
}

impl TransitionHead {
    pub fn new(layout: &mut Layout, shape: TransitionShape, width: usize, relations: usize) -> Self {
        let marks = [2 * DISTANCES + SLOTS * 2 * (relations + 2), shape.hidden];
        let outputs = shape.system.actions().len() + 2 * relations;
        Self {
            shape,
            relations,
            words: layout.linear("parser.transitions.words", [SLOTS * width, shape.hidden], 1.0),
            marks: layout.param(
                "parser.transitions.marks",
                marks,
                Role::Table,
                Init::Normal { deviation: 0.05 },
            ),
            output: layout.linear("parser.transitions.output", [shape.hidden, outputs], 0.5),
        }
    }

    /// `origin` is the row of the sentence's root, which also stands in for a missing word.
    pub fn view(&self, views: &mut Views, machine: &Machine<Dependents>, state: State, origin: usize) {
        let mut stack = machine.stack(state);
        let mut buffer = machine.buffer(state);
        let slots: [_; SLOTS] = [stack.next(), stack.next(), stack.next(), buffer.next(), buffer.next()];
        let words = slots.map(|item| item.map_or(0, |item| item.word));
        views.rows.extend(words.map(|word| origin + word));

        let bits = |other: usize| (usize::BITS - words[0].abs_diff(other).leading_zeros()) as usize;
        let distances = [bits(words[1]).min(DISTANCES - 1), DISTANCES + bits(words[3]).min(DISTANCES - 1)];
        let sides =
            slots.into_iter().flat_map(|item| item.map_or([0; 2], |item| item.note.latest.map(|id| id + 1)));
        let gathered =
            sides.enumerate().map(|(side, id)| 2 * DISTANCES + side * (self.relations + 2) + id as usize);
        views.marks.push(distances.into_iter().chain(gathered).map(|mark| mark as u32));
    }

    /// For each state: a score for each action, and then [`Self::relation_columns`].
    pub fn score<B: Backend>(&self, nn: &mut B, encoded: &B::Rows, views: &Views) -> B::Rows {
        let words = nn.gather(encoded, &views.rows, SLOTS);
        let marks = nn.embed(self.marks, &views.marks);
        let mut hidden = nn.add_linear(marks, &words, self.words);
        hidden = nn.gelu(hidden, Gelu::Tanh);
        nn.linear(&hidden, self.output, Activation::Identity)
    }

    pub fn relation_columns(&self, arc: Action) -> Range<usize> {
        let start = self.shape.system.actions().len() + arc as usize * self.relations;
        start..start + self.relations
    }
}

/// The log-probability of each action among the legal ones. Another's is minus infinity.
pub fn action_log_probs(scores: &[f32], legal: [bool; 4]) -> [f32; 4] {
    let scores: [f32; 4] =
        std::array::from_fn(|action| if legal[action] { scores[action] } else { f32::NEG_INFINITY });
    let best = scores.into_iter().fold(f32::NEG_INFINITY, f32::max);
    let total = best + scores.iter().map(|score| (score - best).exp()).sum::<f32>().ln();
    scores.map(|score| score - total)
}
