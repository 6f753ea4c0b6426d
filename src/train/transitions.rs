//! What a transition parser learns from: the states on the way to each tree, with the right actions in each.

use rand::RngExt;

use super::loss;
use super::run::Random;
use crate::decode::transitions::{Machine, State, lifting, oracle};
use crate::doc::{Action, Sentence, Text};
use crate::model::parser::RelationKind;
use crate::model::parser::transitions::{
    Dependents, TransitionHead, TransitionShape, Views, action_log_probs,
};
use crate::nn::{Node, Tape};
use crate::simd;

/// The heads and relations of a tree that the system can build.
pub fn buildable(shape: TransitionShape, sentence: &Sentence) -> Option<(Vec<usize>, Vec<Text>)> {
    let heads = sentence.heads()?;
    let relations = sentence.relations();
    let lifted = shape.buildable(&heads);
    let relations =
        if shape.pseudo_projective { lifting::mark(&heads, &lifted, &relations) } else { relations };
    Some((lifted, relations))
}

/// One tree, and how far its parse has come.
struct Walk {
    origin: usize,
    heads: Vec<usize>,
    relations: Vec<Option<usize>>,
    /// The static oracle's actions.
    script: Option<std::vec::IntoIter<Action>>,
    machine: Machine<Dependents>,
    state: State,
}

/// What one state teaches.
struct Lesson {
    legal: [bool; 4],
    right: [bool; 4],
    relation: Option<(Action, usize)>,
}

impl Walk {
    /// The relation of the arc that the action would make, if that arc is in the tree.
    fn relation(&self, action: Action) -> Option<usize> {
        let [dependent, head] = self.machine.arc(self.state, action)?;
        self.relations[dependent.word - 1].filter(|_| self.heads[dependent.word - 1] == head.word)
    }

    fn sentence(&mut self) -> Lesson {
        let actions = self.machine.system.actions();
        let legal = actions.map(|action| self.machine.allows(self.state, action));
        let scripted = self.script.as_mut().and_then(Iterator::next);
        let costs = actions.map(|action| match scripted {
            _ if !self.machine.allows(self.state, action) => usize::MAX,
            Some(scripted) => usize::from(action != scripted),
            None => oracle::cost(&self.machine, self.state, action, &self.heads),
        });
        let relation = actions.into_iter().find_map(|action| Some((action, self.relation(action)?)));
        Lesson { legal, right: costs.map(|cost| Some(&cost) == costs.iter().min()), relation }
    }
}

/// Each tree is its root's row, and each word's head and relation. With `exploration`, the oracle is dynamic, and
/// the parser follows its own choice that often.
pub fn loss<'a>(
    tape: &mut Tape,
    (head, kinds): (&TransitionHead, &[RelationKind]),
    encoded: &Node,
    trees: impl Iterator<Item = (usize, &'a Vec<(usize, Option<usize>)>)>,
    exploration: Option<f32>,
    random: &mut Random,
) -> f32 {
    let walk = |(origin, arcs): (usize, &Vec<_>)| {
        let (heads, relations): (Vec<_>, _) = arcs.iter().copied().unzip();
        let (machine, state) = Machine::new(head.shape.system, heads.len());
        let script = exploration.is_none().then(|| oracle::actions(head.shape.system, &heads).into_iter());
        Walk { origin, heads, relations, script, machine, state }
    };
    let mut walks: Vec<_> = trees.map(walk).collect();
    let mut views = Views::default();
    let mut sentences = Vec::new();
    while !walks.is_empty() {
        let own_scores = exploration.map(|_| {
            let mut now = Views::default();
            walks.iter().for_each(|walk| head.view(&mut now, &walk.machine, walk.state, walk.origin));
            head.score(&mut tape.weights(), tape.values(encoded), &now)
        });
        for (row, walk) in walks.iter_mut().enumerate() {
            head.view(&mut views, &walk.machine, walk.state, walk.origin);
            let sentence = walk.sentence();
            let scores = own_scores.as_ref().map(|scores| scores.row(row));
            let free = exploration.is_some_and(|share| random.random::<f32>() < share);
            let among = if free { sentence.legal } else { sentence.right };
            let action = head.shape.system.actions()
                [simd::argmax(&action_log_probs(scores.unwrap_or(&[0.0; 4]), among))];
            let own = || Some(simd::argmax(scores?.get(head.relation_columns(action))?));
            let relation = walk.relation(action).filter(|_| !free).or_else(own).unwrap_or(0);
            walk.state =
                walk.machine.apply(walk.state, action, |head| head.add(action, relation, kinds[relation]));
            sentences.push(sentence);
        }
        walks.retain(|walk| !walk.machine.is_finished(walk.state));
    }

    let node = head.score(tape, encoded, &views);
    let (scores, grad) = tape.scores(&node);
    let mut total = 0.0;
    for (row, Lesson { legal, right, relation }) in sentences.into_iter().enumerate() {
        let scores = scores.row(row);
        let grad = grad.row_mut(row);
        // Any right action will do, so the loss is that of their summed probability.
        let [all, wanted] = [legal, right].map(|among| action_log_probs(scores, among));
        let grads: [f64; 4] =
            std::array::from_fn(|action| f64::from(all[action].exp() - wanted[action].exp()));
        loss::add_grads(&mut grad[..grads.len()], &grads);
        total += wanted[simd::argmax(&wanted)] - all[simd::argmax(&wanted)];
        if let Some((arc, relation)) = relation {
            let columns = head.relation_columns(arc);
            total += loss::choice(&scores[columns.clone()], &mut grad[columns], relation);
        }
    }
    total
}
