//! A first-order hidden Markov model. Its file holds counts, and the probabilities are estimated as it loads.
//!
//! A state emits a word's letters and, apart from them, its case. Unknown words are known by their longest suffix
//! that rare words have, with each suffix smoothed by the next shorter one, much as in TnT (Brants, 2000).

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Scorer, States};
use crate::decode::Scores;
use crate::doc::{Text, Word};
use crate::model::vocabulary::Spelling;
use crate::nn::{TensorError, Tensors};

pub const NAME: &str = "hmm";
const LONGEST_SUFFIX: usize = 5;
/// Words that were seen this often or less stand for unknown ones.
const RARE: f64 = 5.0;
/// A suffix needs this many rare words.
const SUFFIX_WORDS: f64 = 3.0;
/// The made-up observations by which a word leans on its suffix, and a suffix on the next shorter one.
const WORD_PRIOR: f64 = 0.5;
const SUFFIX_PRIOR: f64 = 8.0;
/// What is added to each count of a transition or a case.
const FLOOR: f64 = 0.05;
/// The tables are dense, so this bounds their memory.
const MAX_CELLS: usize = 1 << 28;

/// Lower case, capitalised, all capitals, and without letters.
const CASES: usize = 4;

/// The first word's cases are counted apart, after the others'.
fn case(form: &str, first: bool) -> usize {
    let mut letters = form.chars().filter(|letter| letter.is_alphabetic());
    let case = match letters.next().map(char::is_uppercase) {
        Some(false) => 0,
        Some(true) if letters.clone().next().is_some() && letters.all(char::is_uppercase) => 2,
        Some(true) => 1,
        None => 3,
    };
    case + CASES * usize::from(first)
}

/// How often each state has come with each thing, in one chain.
#[derive(Serialize, Deserialize)]
pub struct Counts {
    /// From each state and then the start, to each state and then the end.
    steps: Vec<Vec<u32>>,
    cases: Vec<[u32; 2 * CASES]>,
    words: BTreeMap<Text, BTreeMap<usize, u32>>,
}

impl Counts {
    pub fn new(states: usize) -> Self {
        Self {
            steps: vec![vec![0; states + 1]; states + 1],
            cases: vec![Default::default(); states],
            words: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, words: &[Word], path: &[usize]) {
        let mut spelling = Spelling::default();
        let edge = [self.cases.len()];
        edge.iter()
            .chain(path)
            .zip(path.iter().chain(&edge))
            .for_each(|(&from, &to)| self.steps[from][to] += 1);
        for (index, (word, &state)) in words.iter().zip(path).enumerate() {
            spelling.set(&word.form);
            self.cases[state][case(&word.form, index == 0)] += 1;
            *self.words.entry(spelling.word().into()).or_default().entry(state).or_default() += 1;
        }
    }

    fn fits(&self, states: usize) -> bool {
        let known = |seen: &BTreeMap<usize, u32>| seen.keys().all(|&state| state < states);
        [self.steps.len(), self.cases.len() + 1]
            .into_iter()
            .chain(self.steps.iter().map(Vec::len))
            .all(|size| size == states + 1)
            && self.words.values().all(known)
            && self.words.len() * states < MAX_CELLS
    }
}

/// From the empty one to the longest.
fn suffixes(word: &str) -> impl Iterator<Item = &str> {
    let starts = word.char_indices().rev().take(LONGEST_SUFFIX).map(|(start, _)| start);
    [word.len()].into_iter().chain(starts).map(|start| &word[start..])
}

fn log_shares(counts: &[u32]) -> Vec<f64> {
    let total: f64 = counts.iter().map(|&count| f64::from(count) + FLOOR).sum();
    counts.iter().map(|&count| ((f64::from(count) + FLOOR) / total).ln()).collect()
}

/// Each state's share of `counts`, to which `weight` made-up ones are added in the proportions of `prior`.
fn smoothed(counts: &[f64], prior: &[f64], weight: f64) -> Vec<f64> {
    let total = counts.iter().sum::<f64>() + weight;
    counts.iter().zip(prior).map(|(count, prior)| (count + weight * prior) / total).collect()
}

/// The log-probabilities of one chain.
struct Tables {
    transitions: Scores,
    starts: Vec<f64>,
    ends: Vec<f64>,
    /// By case and then state.
    cases: Vec<Vec<f64>>,
    /// Rows of `entries`.
    words: FxHashMap<Text, usize>,
    suffixes: FxHashMap<Text, usize>,
    /// By entry and then state. For each state, they sum to one over the words and the suffixes.
    entries: Vec<f32>,
}

impl Tables {
    fn new(counts: &Counts) -> Self {
        let states = counts.cases.len();
        let steps: Vec<_> = counts.steps.iter().map(|row| log_shares(row)).collect();
        let starts = log_shares(&counts.steps[states][..states]);
        let by_state: Vec<_> = counts
            .cases
            .iter()
            .map(|cases| cases.chunks(CASES).flat_map(log_shares).collect::<Vec<_>>())
            .collect();
        let mut tables = Self {
            transitions: Scores::from_fn(states, |from, to| steps[from][to]),
            starts,
            ends: steps[..states].iter().map(|row| row[states]).collect(),
            cases: (0..2 * CASES).map(|case| by_state.iter().map(|cases| cases[case]).collect()).collect(),
            words: FxHashMap::default(),
            suffixes: FxHashMap::default(),
            entries: Vec::new(),
        };
        tables.add_entries(counts);
        tables
    }

    /// An entry's probability in a state is, by Bayes, its count times the state's share of it.
    fn add_entries(&mut self, counts: &Counts) {
        let states = counts.cases.len();
        let total = |seen: &BTreeMap<usize, u32>| seen.values().map(|&count| f64::from(count)).sum::<f64>();
        // Shorter suffixes sort first. Each rare word counts once.
        let mut endings = BTreeMap::from([((0, ""), vec![0.0; states])]);
        for (word, seen) in counts.words.iter().filter(|(_, seen)| (1.0..=RARE).contains(&total(seen))) {
            for suffix in suffixes(word) {
                let row = endings.entry((suffix.len(), suffix)).or_insert_with(|| vec![0.0; states]);
                seen.iter().for_each(|(&state, &count)| row[state] += f64::from(count) / total(seen));
            }
        }
        let even = vec![1.0 / states as f64; states];
        let mut shares = Vec::<Vec<f64>>::new();
        for ((length, suffix), row) in endings {
            if length == 0 || row.iter().sum::<f64>() + 1e-6 >= SUFFIX_WORDS {
                shares.push(smoothed(
                    &row,
                    shares.get(self.suffix_row(suffix)).unwrap_or(&even),
                    SUFFIX_PRIOR,
                ));
                self.suffixes.insert(suffix.into(), shares.len() - 1);
            }
        }
        // A new word ends in a suffix about as often as a word that was seen once does.
        let mut weights = vec![0.1; shares.len()];
        let mut joint = Vec::new();
        for (word, seen) in &counts.words {
            let suffix = self.suffix_row(word);
            let mut row = vec![0.0; states];
            seen.iter().for_each(|(&state, &count)| row[state] = count.into());
            let count = total(seen).max(1.0);
            let own = smoothed(&row, &shares[suffix], WORD_PRIOR);
            weights[suffix] += f64::from(count == 1.0);
            self.words.insert(word.clone(), shares.len() + self.words.len());
            joint.extend(own.into_iter().map(|share| (count * share) as f32));
        }
        let unknown = shares
            .iter()
            .zip(weights)
            .flat_map(|(row, weight)| row.iter().map(move |share| (weight * share) as f32));
        self.entries = unknown.chain(joint).collect();
        let mut totals = vec![0.0; states];
        self.entries
            .iter()
            .zip((0..states).cycle())
            .for_each(|(&joint, state)| totals[state] += f64::from(joint));
        for (joint, total) in self.entries.iter_mut().zip(totals.iter().cycle()) {
            *joint = (*joint / *total as f32).max(f32::MIN_POSITIVE).ln();
        }
    }

    /// Of the longest suffix that has one.
    fn suffix_row(&self, word: &str) -> usize {
        suffixes(word).map_while(|suffix| self.suffixes.get(suffix)).last().map_or(0, |&row| row)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub chains: Vec<(States, Counts)>,
}

pub struct Hmm {
    chains: Vec<States>,
    tables: Vec<Tables>,
}

impl Hmm {
    pub fn load(tensors: &Tensors) -> Result<Self, TensorError> {
        let Header { chains } = tensors.json(NAME)?;
        chains.iter().try_for_each(|(states, _)| states.check(NAME))?;
        if chains.is_empty() || !chains.iter().all(|(states, counts)| counts.fits(states.count())) {
            return Err(TensorError::invalid(NAME, "it needs a chain, with counts that fit its states"));
        }
        let (chains, tables) =
            chains.into_iter().map(|(states, counts)| (states, Tables::new(&counts))).unzip();
        Ok(Self { chains, tables })
    }
}

impl Scorer for Hmm {
    const KIND: &str = NAME;
    const GENERATIVE: bool = true;
    /// Each word's letters and case.
    type Features = Vec<(Text, usize)>;

    fn chains(&self) -> &[States] {
        &self.chains
    }

    fn features(&self, words: &[Word]) -> Self::Features {
        let mut spelling = Spelling::default();
        let read = |(index, word): (usize, &Word)| {
            spelling.set(&word.form);
            (spelling.word().into(), case(&word.form, index == 0))
        };
        words.iter().enumerate().map(read).collect()
    }

    /// The first word's include the start, and the last word's the end.
    fn emissions(&self, chain: usize, features: &Self::Features) -> Vec<f64> {
        let tables = &self.tables[chain];
        let states = self.chains[chain].count();
        let mut emissions = Vec::with_capacity(features.len() * states);
        for (word, case) in features {
            let row = tables.words.get(word).copied().unwrap_or_else(|| tables.suffix_row(word));
            let entry = tables.entries[row * states..].iter().zip(&tables.cases[*case]);
            emissions.extend(entry.map(|(&letters, case)| f64::from(letters) + case));
        }
        for (start, edge) in [(0, &tables.starts), (emissions.len() - states, &tables.ends)] {
            emissions[start..].iter_mut().zip(edge).for_each(|(score, edge)| *score += edge);
        }
        emissions
    }

    fn transitions(&self, chain: usize) -> &Scores {
        &self.tables[chain].transitions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tables() -> Tables {
        let mut counts = Counts::new(2);
        for text in ["we walked", "we talked", "Cats purred", "dogs barked", "owls hoot"] {
            counts.add(&text.split(' ').map(Word::new).collect::<Vec<_>>(), &[0, 1]);
        }
        Tables::new(&counts)
    }

    #[test]
    fn every_distribution_sums_to_one() {
        let tables = tables();
        let is_whole = |logs: Vec<f64>| (logs.into_iter().map(f64::exp).sum::<f64>() - 1.0).abs() < 1e-5;
        assert!(is_whole(tables.starts.clone()));
        for state in 0..2 {
            assert!(is_whole([tables.transitions.row(state), &[tables.ends[state]]].concat()));
            assert!(is_whole(tables.entries[state..].iter().step_by(2).map(|&log| log.into()).collect()));
            assert!(
                tables
                    .cases
                    .chunks(CASES)
                    .all(|cases| is_whole(cases.iter().map(|case| case[state]).collect()))
            );
        }
    }

    #[test]
    fn an_unknown_word_goes_by_its_suffix() {
        let tables = tables();
        let lean = |word: &str| {
            tables.entries[2 * tables.suffix_row(word) + 1] - tables.entries[2 * tables.suffix_row(word)]
        };
        assert!(lean("jumped") > 0.5 && lean("frogs") < -0.2);
    }
}
