//! What a transition system makes of a caller's tree.

use serde::Serialize;
use utoipa::ToSchema;

use super::{MAX_TRACED_WORDS, too_long};
use crate::decode::transitions::{self, lifting, oracle};
use crate::doc::{
    Action, Sentence, SentenceError, Text, Trace, TransitionSystem, crossings, is_projective,
    unprojective_words,
};

#[derive(Clone, Copy)]
pub struct Oracle {
    pub system: TransitionSystem,
    pub pseudo_projective: bool,
}

#[derive(Serialize, ToSchema)]
pub struct Derivation {
    /// Whether the actions build a whole tree. If not, the trace ends where the oracle sticks.
    complete: bool,
    /// The pairs of words whose arcs cross in the given tree.
    crossing: Vec<Vec<usize>>,
    /// With `pseudo_projective`: the heads after the transform's inverse.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    restored_heads: Option<Vec<usize>>,
    trace: Trace,
}

/// Over a treebank.
#[derive(Default, Serialize)]
pub struct Coverage {
    trees: usize,
    /// Those that the actions, and then any inverse transform, give back exactly.
    rebuilt_trees: usize,
    /// Those that pass over a word that is not below their head.
    unprojective_arcs: usize,
    rebuilt_unprojective_arcs: usize,
    words: usize,
    actions: usize,
    swaps: usize,
}

struct Run {
    heads: Vec<usize>,
    relations: Vec<Text>,
    actions: Vec<Action>,
    /// The heads at the end, after any inverse transform, unless the oracle sticks.
    rebuilt: Option<Vec<usize>>,
}

impl Oracle {
    fn run(self, sentence: &Sentence) -> Result<Run, SentenceError> {
        let heads = sentence.tree()?;
        let built = if self.pseudo_projective { lifting::lift(&heads) } else { heads.clone() };
        let relations = lifting::mark(&heads, &built, &sentence.relations());
        let actions = oracle::actions(self.system, &built);
        let mut rebuilt: Option<Vec<_>> =
            transitions::heads(self.system, heads.len(), &actions).into_iter().collect();
        rebuilt
            .iter_mut()
            .filter(|_| self.pseudo_projective)
            .for_each(|heads| lifting::lower(heads, &relations));
        Ok(Run { heads, relations, actions, rebuilt })
    }

    pub fn derive(self, sentence: &Sentence) -> Result<Derivation, SentenceError> {
        if sentence.words.len() > MAX_TRACED_WORDS {
            return Err(too_long(sentence.words.len(), MAX_TRACED_WORDS, " for a trace"));
        }
        let Run { heads, relations, actions, rebuilt } = self.run(sentence)?;
        let relation = |word: usize| Some(relations[word - 1].to_string());
        Ok(Derivation {
            complete: rebuilt.is_some(),
            crossing: crossings(&heads).map(Vec::from).collect(),
            restored_heads: rebuilt.filter(|_| self.pseudo_projective),
            trace: transitions::trace(self.system, heads.len(), &actions, relation),
        })
    }

    /// The most that [`Self::derive`] can take, in words of ordinary text.
    pub fn cost(self, sentence: &Sentence) -> usize {
        let words = sentence.words.len().min(MAX_TRACED_WORDS);
        let crossing = sentence.tree().map_or(0, |heads| {
            if is_projective(&heads) || heads.len() > words { 0 } else { crossings(&heads).count() }
        });
        // Each swap undoes a crossing or so, and adds two steps.
        let swaps =
            if self.system == TransitionSystem::Swap { (words * crossing).min(words * words / 2) } else { 0 };
        (words + swaps) * (1 + words / 16) + crossing
    }

    pub fn measure(self, sentence: &Sentence, coverage: &mut Coverage) -> Result<(), SentenceError> {
        let Run { heads, actions, rebuilt, .. } = self.run(sentence)?;
        let unprojective = unprojective_words(&heads);
        let is_back =
            |word: &&usize| rebuilt.as_ref().is_some_and(|rebuilt| rebuilt[*word - 1] == heads[*word - 1]);
        coverage.trees += 1;
        coverage.rebuilt_trees += usize::from(rebuilt.as_ref() == Some(&heads));
        coverage.unprojective_arcs += unprojective.len();
        coverage.rebuilt_unprojective_arcs += unprojective.iter().filter(is_back).count();
        coverage.words += heads.len();
        coverage.actions += actions.len();
        coverage.swaps += actions.iter().filter(|&&action| action == Action::Swap).count();
        Ok(())
    }
}
