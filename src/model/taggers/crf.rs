//! A linear-chain CRF. A state's score at a word is the sum of the weights of the features there.

use serde::{Deserialize, Serialize};

use super::{Scorer, States};
use crate::decode::Scores;
use crate::doc::Word;
use crate::model::parser::square;
use crate::model::vocabulary::{Index, Spelling};
use crate::nn::{Backend, Bags, Init, Layout, Param, Role, TensorError, Tensors, Weights};

pub const NAME: &str = "crf";
pub const KEYS: &str = "crf.features.keys";

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub chains: Vec<States>,
}

/// What the words around a word see of it. All are zero beyond the sentence's ends.
#[derive(Clone, Copy, Default)]
struct Look {
    word: u64,
    shape: u64,
    ending: u64,
}

/// Visits each word with the hashes of its features. Model files depend on these.
pub fn for_each_word(words: &[Word], mut visit: impl FnMut(&[u64])) {
    let mut spelling = Spelling::default();
    let mut own = Vec::with_capacity(10 * words.len());
    let mut looks = vec![Look::default(); words.len() + 4];
    let mut ends = Vec::with_capacity(words.len());
    for (index, word) in words.iter().enumerate() {
        let start = own.len();
        spelling.set(&word.form);
        own.extend(spelling.keys(u8::from(index == 0)));
        let keys = &own[start..];
        looks[index + 2] = Look { word: keys[0], shape: keys[1], ending: *keys.get(5).unwrap_or(&keys[0]) };
        ends.push(own.len());
    }
    let mut keys = Vec::new();
    for (index, [far_back, back, here, ahead, far_ahead]) in looks.array_windows().enumerate() {
        let pairs = [
            [far_back.word, 0],
            [back.word, 0],
            [ahead.word, 0],
            [far_ahead.word, 0],
            [back.ending, 0],
            [ahead.ending, 0],
            [back.word, here.word],
            [here.word, ahead.word],
            [here.word, here.shape],
            [back.shape, here.shape],
            [here.shape, ahead.shape],
        ];
        keys.clear();
        keys.extend(&own[index.checked_sub(1).map_or(0, |before| ends[before])..ends[index]]);
        // They are hashes already, so turning them keeps the templates apart.
        keys.extend((1..).zip(pairs).map(|(turn, [left, right])| {
            left.rotate_left(turn) ^ right.rotate_left(turn + 32) ^ u64::from(turn)
        }));
        visit(&keys);
    }
}

pub struct Network {
    pub layout: Layout,
    pub chains: Vec<States>,
    index: Index,
    /// For each chain, the weights of its features and of its transitions.
    tables: Vec<[Param; 2]>,
}

impl Network {
    pub fn load(tensors: &Tensors) -> Result<Self, TensorError> {
        let Header { chains } = tensors.json(NAME)?;
        let keys = tensors.list(KEYS)?;
        let mut layout = Layout::default();
        chains.iter().try_for_each(|states| states.check(NAME))?;
        let tables = chains.iter().map(States::count).enumerate().map(|(chain, states)| {
            [("features", keys.len(), Role::Table), ("transitions", states, Role::Small)].map(
                |(part, rows, role)| {
                    layout.param(format!("{NAME}.{chain}.{part}"), [rows, states], role, Init::Constant(0.0))
                },
            )
        });
        Ok(Self { tables: tables.collect(), layout, chains, index: Index::new(&keys) })
    }

    /// Adds a bag for each word, of the features that the model has and that `shows` lets through.
    pub fn push_features(&self, bags: &mut Bags, words: &[Word], mut shows: impl FnMut() -> bool) {
        for_each_word(words, |keys| {
            bags.push_found(keys.iter().filter(|_| shows()).map(|&key| self.index.get(key)))
        });
    }

    pub fn emissions<B: Backend>(&self, nn: &mut B, chain: usize, features: &Bags) -> B::Rows {
        nn.embed(self.tables[chain][0], features)
    }

    pub fn transitions<B: Backend>(&self, nn: &mut B, chain: usize) -> B::Rows {
        nn.embed(self.tables[chain][1], &Bags::each_of(self.chains[chain].count()))
    }
}

pub struct Crf {
    network: Network,
    weights: Weights,
    transitions: Vec<Scores>,
}

impl Crf {
    pub fn load(tensors: &Tensors) -> Result<Self, TensorError> {
        let network = Network::load(tensors)?;
        let weights = Weights::load(&network.layout, tensors)?;
        let tables = (0..network.chains.len()).map(|chain| network.transitions(&mut &weights, chain));
        let transitions = tables.map(|table| square(&table, 0..table.rows(), 1.0)).collect();
        Ok(Self { network, weights, transitions })
    }
}

impl Scorer for Crf {
    const KIND: &str = NAME;
    const GENERATIVE: bool = false;
    type Features = Bags;

    fn chains(&self) -> &[States] {
        &self.network.chains
    }

    fn features(&self, words: &[Word]) -> Bags {
        let mut bags = Bags::with_capacity(words.len(), 20);
        self.network.push_features(&mut bags, words, || true);
        bags
    }

    fn emissions(&self, chain: usize, features: &Bags) -> Vec<f64> {
        self.network
            .emissions(&mut &self.weights, chain, features)
            .data()
            .iter()
            .map(|&score| score.into())
            .collect()
    }

    fn transitions(&self, chain: usize) -> &Scores {
        &self.transitions[chain]
    }
}
