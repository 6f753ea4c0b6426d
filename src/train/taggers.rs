//! What the classic taggers learn from. An HMM is counted, and a CRF is fitted like any network.

use anyhow::{Result, ensure};
use rand::RngExt;
use rustc_hash::FxHashMap;

use super::config::{CrfConfig, Schedule};
use super::corpus::Corpus;
use super::counts::{Counts, positions};
use super::fit::{Example, Objective};
use super::labels::entity_kinds;
use super::loss;
use super::run::Random;
use crate::doc::{Layer, Sentence, Text, Word};
use crate::model::entities::{EntityScores, entity_tags};
use crate::model::parser::square;
use crate::model::taggers::{States, crf, hmm};
use crate::nn::{Bags, Layout, Tape, Tensors};

const TAGS: [Layer; 2] = [Layer::Upos, Layer::Xpos];

fn tags(word: &Word, sets: [bool; 2]) -> [Option<Text>; 2] {
    [word.upos.clone().filter(|_| sets[0]), word.xpos.clone().filter(|_| sets[1])]
}

/// The chains that the corpora can teach. With `joint`, a state is a UPOS and an XPOS together.
fn chains(corpora: &[Corpus], joint: bool) -> Result<Vec<States>> {
    let of = |sets: [bool; 2]| {
        let words = Corpus::each_sentence(corpora).flat_map(|(_, sentence)| &sentence.words);
        let whole =
            words.map(|word| tags(word, sets)).filter(|tags| tags.each_ref().map(Option::is_some) == sets);
        Some(whole.collect::<Counts<_>>().all()).filter(|states| !states.is_empty()).map(States::Tags)
    };
    let mut chains = match of([true; 2]).filter(|_| joint) {
        Some(both) => vec![both],
        None => [[true, false], [false, true]].into_iter().filter_map(of).collect(),
    };
    chains.extend(Some(entity_kinds(corpora)).filter(|kinds| !kinds.is_empty()).map(States::Entities));
    ensure!(!chains.is_empty(), "a tagger needs tags or entities in `train`");
    Ok(chains)
}

/// Gives a sentence's states, if it has them all.
fn path_finder(states: &States) -> impl Fn(&Sentence) -> Option<Vec<usize>> {
    let index = if let States::Tags(states) = states { positions(states) } else { FxHashMap::default() };
    let sets = TAGS.map(|layer| states.gives(layer));
    move |sentence| match states {
        States::Tags(_) => sentence.words.iter().map(|word| index.get(&tags(word, sets)).copied()).collect(),
        States::Entities(kinds) => entity_tags(sentence, kinds),
    }
}

pub fn count_hmm(corpora: &[Corpus]) -> Result<Tensors> {
    let count = |states: States| {
        let mut counts = hmm::Counts::new(states.count());
        let path = path_finder(&states);
        for (_, sentence) in Corpus::each_sentence(corpora) {
            path(sentence).into_iter().for_each(|path| counts.add(&sentence.words, &path));
        }
        drop(path);
        (states, counts)
    };
    let mut tensors = Tensors::default();
    tensors.insert_json(
        hmm::NAME,
        &hmm::Header { chains: chains(corpora, true)?.into_iter().map(count).collect() },
    );
    Ok(tensors)
}

pub struct CrfObjective<'a> {
    schedule: Schedule,
    description: Tensors,
    network: crf::Network,
    sentences: Vec<(&'a Corpus, &'a Sentence)>,
    /// By chain and then sentence.
    paths: Vec<Vec<Option<Vec<usize>>>>,
}

impl<'a> CrfObjective<'a> {
    pub fn new(config: &CrfConfig, corpora: &'a [Corpus]) -> Result<Self> {
        let sentences: Vec<_> = Corpus::each_sentence(corpora).collect();
        let chains = chains(corpora, false)?;
        let mut features = Counts::<u64>::default();
        let mut description = Tensors::default();
        for (_, sentence) in &sentences {
            crf::for_each_word(&sentence.words, |keys| features.extend(keys.iter().copied()));
        }
        let paths = chains
            .iter()
            .map(|states| sentences.iter().map(|sentence| sentence.1).map(path_finder(states)).collect())
            .collect();
        description.insert_list(crf::KEYS, &features.repeated(config.features));
        description.insert_json(crf::NAME, &crf::Header { chains });
        Ok(Self {
            schedule: config.schedule,
            network: crf::Network::load(&description)?,
            description,
            sentences,
            paths,
        })
    }

    fn chain_loss(&self, tape: &mut Tape, chain: usize, examples: &[usize], random: &mut Random) -> f32 {
        let shown = examples
            .iter()
            .filter_map(|&example| Some((self.sentences[example], self.paths[chain][example].as_ref()?)));
        let mut features = Bags::default();
        for ((_, sentence), _) in shown.clone() {
            self.network.push_features(&mut features, &sentence.words, || {
                random.random::<f32>() >= self.schedule.dropout
            });
        }
        let nodes = [&self.network.emissions(tape, chain, &features), &self.network.transitions(tape, chain)];
        let states = &self.network.chains[chain];
        let mut start = 0;
        let mut total = 0.0;
        let transitions = square(tape.values(nodes[1]), 0..states.count(), 1.0);
        // The features that are shown make up for those that are dropped. Adam does not mind that the gradients lack this.
        let kept = 1.0 - self.schedule.dropout;
        for ((corpus, _), gold) in shown {
            let rows = start..start + gold.len();
            let emissions = rows
                .clone()
                .flat_map(|row| tape.values(nodes[0]).row(row))
                .map(|&score| f64::from(score / kept))
                .collect();
            let EntityScores { emissions, transitions } = match states {
                States::Entities(_) => EntityScores::new(emissions, transitions.clone()),
                States::Tags(_) => EntityScores { emissions, transitions: transitions.clone() },
            };
            let unmarked =
                if let States::Entities(kinds) = states { corpus.unmarked_tags(kinds) } else { Vec::new() };
            let gold = loss::Path { tags: gold, unmarked: &unmarked };
            total += loss::chain(tape, nodes, [start, 0], &emissions, &transitions, gold);
            start = rows.end;
        }
        total
    }
}

impl Objective for CrfObjective<'_> {
    fn name(&self) -> &'static str {
        crf::NAME
    }

    fn schedule(&self) -> Schedule {
        self.schedule
    }

    fn description(&self) -> &Tensors {
        &self.description
    }

    fn layout(&self) -> &Layout {
        &self.network.layout
    }

    fn examples(&self) -> Vec<Example<'_>> {
        self.sentences.iter().copied().map(Example::of_sentence).collect()
    }

    fn loss(&self, tape: &mut Tape, examples: &[usize], random: &mut Random) -> f32 {
        (0..self.paths.len()).map(|chain| self.chain_loss(tape, chain, examples, random)).sum()
    }
}
