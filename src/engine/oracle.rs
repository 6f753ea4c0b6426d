//! What a transition system makes of a caller's tree.

use serde::Serialize;
use utoipa::ToSchema;

use crate::decode::transitions::{self, lifting, oracle};
use crate::doc::{
    Action, Layer, Sentence, SentenceError, Text, Trace, TransitionSystem, crossings, unprojective_words,
};
use crate::stage::{Cost, MAX_TRACED_WORDS, Size, Stage, Task, limit_words};

#[derive(Clone, Copy)]
pub struct Oracle {
    pub system: TransitionSystem,
    pub pseudo_projective: bool,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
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
    fn replay(self, sentence: &Sentence) -> Result<Run, SentenceError> {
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
        limit_words(sentence.words.len(), MAX_TRACED_WORDS, " for a trace")?;
        let Run { heads, relations, actions, rebuilt } = self.replay(sentence)?;
        let relation = |word: usize| Some(relations[word - 1].to_string());
        Ok(Derivation {
            complete: rebuilt.is_some(),
            crossing: crossings(&heads).map(Vec::from).collect(),
            restored_heads: rebuilt.filter(|_| self.pseudo_projective),
            trace: transitions::trace(self.system, heads.len(), &actions, relation),
        })
    }

    pub fn measure(self, sentence: &Sentence, coverage: &mut Coverage) -> Result<(), SentenceError> {
        let Run { heads, actions, rebuilt, .. } = self.replay(sentence)?;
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

/// Its answer is each sentence's `derivation`.
impl Stage for Oracle {
    fn provides(&self) -> Vec<Layer> {
        Vec::new()
    }

    fn plan(&self, Size { words, .. }: Size, _: &Task) -> Result<Cost, SentenceError> {
        limit_words(words, MAX_TRACED_WORDS, " for a trace")?;
        // Every two arcs may cross, and each crossing may take a swap and a shift. A step lists every word.
        let crossings = words * words / 2;
        let steps = 2 * words + if self.system == TransitionSystem::Swap { crossings } else { 0 };
        let lifting = if self.pseudo_projective { words * crossings / 2000 } else { 0 };
        let output = steps * (150 + 4 * words) + 30 * crossings;
        Ok(Cost { time: output / 2000 + lifting, scratch: 0, output })
    }

    fn run(&self, sentences: &mut [&mut Sentence], _: &Task) {
        for sentence in sentences {
            match self.derive(sentence) {
                Ok(derivation) => sentence.derived.insert("derivation", derivation),
                Err(error) => sentence.error = Some(error),
            }
        }
    }
}
