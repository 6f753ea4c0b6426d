//! Dependency trees by transitions. The sentences of a pass take their steps together.

mod network;
mod search;

pub use network::{Dependents, TransitionHead, TransitionShape, Views, action_log_probs};
use search::{Search, Step};

use super::relations::ROOT;
use super::search::relations_of;
use super::{Encoded, Parser, Task};
use crate::decode::transitions::{self, lifting, oracle};
use crate::doc::{DependencyParse, Layer, Sentence, Text};

impl TransitionHead {
    pub(super) fn beam(&self, task: &Task) -> usize {
        task.beam.unwrap_or(self.shape.beam).max(task.k.unwrap_or(1))
    }
}

impl Parser {
    /// Returns each sentence's heads, whether or not the task wants them written.
    pub(super) fn add_by_transitions(
        &self,
        head: &TransitionHead,
        encoded: &Encoded,
        sentences: &mut [&mut Sentence],
        task: &Task,
    ) -> Vec<Option<Vec<usize>>> {
        let system = head.shape.system;
        let search = |(sentence, rows): (&&mut Sentence, _)| {
            let forced =
                task.kept_heads(sentence).map(|heads| oracle::actions(system, &head.shape.buildable(&heads)));
            Search::new(head, &self.kinds, rows, head.beam(task), !task.projective, forced)
        };
        let mut searches: Vec<_> = sentences.iter().zip(encoded.sequences.iter()).map(search).collect();
        let mut going: Vec<_> = searches.iter_mut().collect();
        while !going.is_empty() {
            let mut views = Views::default();
            going.iter().for_each(|search| search.view(&mut views));
            let scores = head.score(&mut &self.weights, &encoded.rows, &views);
            let mut rows = scores.data().chunks_exact(scores.cols());
            let mut candidates = Vec::new();
            going.iter_mut().for_each(|search| search.advance(&mut rows, &mut candidates));
            going.retain(|search| !search.is_finished());
        }

        let finish = |(sentence, search): (&mut &mut Sentence, Search)| {
            let words = sentence.words.len();
            let mut derivations = search.derivations().peekable();
            if let Some(steps) = derivations.peek().filter(|_| task.trace) {
                let actions: Vec<_> = steps.iter().map(|step| step.action).collect();
                let marked = self.arcs(steps, words).2;
                let mut trace =
                    transitions::trace(system, words, &actions, |word| Some(marked[word - 1].to_string()));
                trace
                    .steps
                    .iter_mut()
                    .zip(steps)
                    .for_each(|(shown, step)| shown.prob = Some(step.log_prob.exp()));
                sentence.inference_mut().trace = Some(trace);
            }
            let mut parses = Vec::<DependencyParse>::new();
            for steps in derivations.take(task.k.map_or(1, |_| usize::MAX)) {
                let parse = self.parse(&steps, words, head.shape.pseudo_projective && !task.projective);
                // Several orders of actions can build one tree.
                if parses.iter().all(|known| known.heads != parse.heads) {
                    parses.push(parse);
                }
            }
            let heads = task.kept_heads(sentence).unwrap_or_else(|| parses[0].heads.clone());
            if task.wants(Layer::Dependency) {
                for ((word, &head), deprel) in sentence.words.iter_mut().zip(&heads).zip(&parses[0].deprels) {
                    (word.head, word.deprel) = (Some(head), Some(deprel.clone()));
                }
                if let Some(k) = task.k {
                    parses.truncate(k);
                    sentence.inference_mut().alternatives.get_or_insert_default().dependency = Some(parses);
                }
            }
            Some(heads)
        };
        sentences.iter_mut().zip(searches).map(finish).collect()
    }

    /// Each word's head, and its relation's number and name.
    fn arcs(&self, steps: &[Step], words: usize) -> (Vec<usize>, Vec<usize>, Vec<Text>) {
        let mut heads = vec![0; words];
        let mut relations = vec![0; words];
        let mut names = vec![Text::from(ROOT); words];
        for [word, head, relation] in steps.iter().filter_map(|step| step.arc).filter(|arc| arc[1] > 0) {
            (heads[word - 1], relations[word - 1]) = (head, relation);
            names[word - 1] = self.network.labels.relations[relation].clone();
        }
        (heads, relations, names)
    }

    fn parse(&self, steps: &[Step], words: usize, lowers: bool) -> DependencyParse {
        let (mut heads, relations, mut deprels) = self.arcs(steps, words);
        if lowers {
            let mut lowered = heads.clone();
            lifting::lower(&mut lowered, &deprels);
            let is_valid = |heads: &[usize]| {
                self.rules
                    .binding()
                    .violations(&[], heads, &relations_of(heads, &relations, &self.relations))
                    .is_empty()
            };
            if lowered != heads && is_valid(&lowered) {
                heads = lowered;
            }
        }
        deprels.iter_mut().for_each(|deprel| deprel.truncate(lifting::plain(deprel).len()));
        DependencyParse { heads, deprels, log_prob: steps.iter().map(|step| f64::from(step.log_prob)).sum() }
    }
}
