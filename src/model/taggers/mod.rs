//! The classic taggers. Each scores chains of states, for tags and for entities, and they share all the rest:
//! Viterbi for the answer, and forward-backward for its probabilities.

pub mod crf;
pub mod hmm;

use serde::{Deserialize, Serialize};

use super::Annotator;
use super::entities::{self, EntityScores};
use crate::decode::tags::Chain;
use crate::decode::{FORBIDDEN, Scores};
use crate::doc::{Column, Layer, Likelihood, Sentence, SentenceError, Text, Word};
use crate::nn::TensorError;
use crate::stage::{Ability, Cost, MAX_SUMMED_WORDS, MAX_WORDS, Size, Stage, Task, limit_words};

/// A word's work is the square of this.
const MAX_STATES: usize = 2000;
const TAGS: [(Layer, Column); 2] = [(Layer::Upos, Column::Upos), (Layer::Xpos, Column::Xpos)];

/// What the states of one chain stand for.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum States {
    /// Each is a UPOS, an XPOS or both.
    Tags(Vec<[Option<Text>; 2]>),
    /// The BIO tags of these kinds of entity.
    Entities(Vec<Text>),
}

impl States {
    pub fn count(&self) -> usize {
        match self {
            Self::Tags(states) => states.len(),
            Self::Entities(kinds) => entities::tag_count(kinds),
        }
    }

    pub fn gives(&self, layer: Layer) -> bool {
        match self {
            Self::Tags(states) => (0..2).any(|set| TAGS[set].0 == layer && states[0][set].is_some()),
            Self::Entities(_) => layer == Layer::Entities,
        }
    }

    fn check(&self, name: &str) -> Result<(), TensorError> {
        match self.count() {
            1..=MAX_STATES => Ok(()),
            count => Err(TensorError::invalid(
                name,
                format!("a chain has {count} states, and may have 1 to {MAX_STATES}"),
            )),
        }
    }
}

pub trait Scorer: Send + Sync {
    const KIND: &str;
    /// Whether a path's score in the first chain is the log-probability of its states and its words.
    const GENERATIVE: bool;
    /// What all the chains read of a sentence.
    type Features;

    fn chains(&self) -> &[States];
    fn features(&self, words: &[Word]) -> Self::Features;
    /// A score for each word and state.
    fn emissions(&self, chain: usize, features: &Self::Features) -> Vec<f64>;
    fn transitions(&self, chain: usize) -> &Scores;
}

pub struct Tagger<S>(pub S);

impl<S: Scorer> Annotator for Tagger<S> {
    fn kind(&self) -> &'static str {
        S::KIND
    }
}

impl<S: Scorer> Stage for Tagger<S> {
    fn provides(&self) -> Vec<Layer> {
        Layer::PREDICTED
            .into_iter()
            .filter(|&layer| self.0.chains().iter().any(|states| states.gives(layer)))
            .collect()
    }

    fn abilities(&self) -> Vec<Ability> {
        [Ability::Confidence, Ability::Keep]
            .into_iter()
            .chain(S::GENERATIVE.then_some(Ability::SentenceScores))
            .collect()
    }

    fn run(&self, sentences: &mut [&mut Sentence], task: &Task) {
        let chains = self.0.chains().iter().enumerate();
        let wanted: Vec<_> =
            chains.filter(|(_, states)| task.layers.iter().any(|&layer| states.gives(layer))).collect();
        for sentence in sentences {
            let features = self.0.features(&sentence.words);
            for &(chain, states) in &wanted {
                let emissions = self.0.emissions(chain, &features);
                let transitions = self.0.transitions(chain);
                match states {
                    States::Tags(states) => {
                        add_tags(&mut sentence.words, states, emissions, transitions, task)
                    }
                    States::Entities(kinds) => {
                        let scores = EntityScores::new(emissions, transitions.clone());
                        sentence.entities = Some(scores.entities(kinds, task.confidence));
                    }
                }
            }
            if task.likelihood {
                let totals =
                    Chain::new(&self.0.emissions(0, &features), self.0.transitions(0)).prefix_totals();
                let surprisals =
                    [0.0].iter().chain(&totals).zip(&totals).map(|(before, after)| (before - after) as f32);
                sentence.inference_mut().likelihood = Some(Likelihood::from_surprisals(surprisals.collect()));
            }
        }
    }

    fn plan(&self, Size { words, .. }: Size, task: &Task) -> Result<Cost, SentenceError> {
        match task.confidence {
            true => limit_words(words, MAX_SUMMED_WORDS, " with `confidence`")?,
            false => limit_words(words, MAX_WORDS, "")?,
        }
        let states: usize = self.0.chains().iter().map(States::count).sum();
        let steps: usize = self.0.chains().iter().map(|states| states.count().pow(2)).sum();
        let time = words * (1 + steps / if task.confidence || task.likelihood { 5_000 } else { 100_000 });
        Ok(Cost { time, scratch: 64 * (words * states + steps), output: 0 })
    }
}

fn add_tags(
    words: &mut [Word],
    states: &[[Option<Text>; 2]],
    mut emissions: Vec<f64>,
    transitions: &Scores,
    task: &Task,
) {
    let kept = TAGS.map(|(_, column)| task.keeps(column));
    for (word, scores) in
        words.iter().zip(emissions.chunks_exact_mut(states.len())).filter(|_| kept != [false; 2])
    {
        // A kept tag settles its word's state, and so bears on the words around it.
        let given = [&word.upos, &word.xpos];
        let agrees = |state: &[Option<Text>; 2]| {
            (0..2).all(|set| {
                !kept[set] || given[set].is_none() || state[set].is_none() || state[set] == *given[set]
            })
        };
        if states.iter().any(agrees) {
            scores
                .iter_mut()
                .zip(states)
                .filter(|(_, state)| !agrees(state))
                .for_each(|(score, _)| *score = FORBIDDEN);
        }
    }
    let writes = [0, 1].map(|set| task.wants(TAGS[set].0) && states[0][set].is_some());
    let mut chain = Chain::new(&emissions, transitions);
    let (_, path) = chain.best().unwrap_or_default();
    for (word, &state) in words.iter_mut().zip(&path) {
        let fields = [&mut word.upos, &mut word.xpos].into_iter().zip(&states[state]).enumerate();
        for (set, (field, tag)) in fields {
            if writes[set] && !(kept[set] && field.is_some()) {
                field.clone_from(tag);
            }
        }
    }
    if let Some(marginals) = (task.confidence && writes[0] && !kept[0]).then(|| chain.marginals()).flatten() {
        for (word, shares) in words.iter_mut().zip(marginals.parts) {
            let same = shares.iter().zip(states).filter(|(_, [upos, _])| *upos == word.upos);
            word.upos_prob = Some(same.map(|(share, _)| share).sum::<f64>().min(1.0) as f32);
        }
    }
}
