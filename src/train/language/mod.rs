//! What a language model learns from: the words of every corpus, a sentence at a time.

mod bpe;
mod import;

use anyhow::Result;
pub use import::import;

use super::config::{LanguageModelConfig, Schedule};
use super::corpus::Corpus;
use super::counts::Counts;
use super::fit::{Example, Objective};
use super::loss;
use super::run::Random;
use crate::model::language::{Header, NAME, Network, plain_word};
use crate::model::subwords::Subwords;
use crate::nn::{Activation, Backend, Layout, Tape, Tensors, TransformerShape};

/// Positions are relative, so the window bounds only the work for a long sentence.
const WINDOW: usize = 256;

pub struct LanguageObjective<'a> {
    schedule: Schedule,
    description: Tensors,
    network: Network,
    sentences: Vec<(&'a Corpus, Vec<u32>)>,
}

impl<'a> LanguageObjective<'a> {
    pub fn new(config: &LanguageModelConfig, corpora: &'a [Corpus]) -> Result<Self> {
        let sentences = || Corpus::each_sentence(corpora);
        let forms: Counts<&str> =
            sentences().flat_map(|(_, sentence)| &sentence.words).map(|word| word.form.as_str()).collect();
        let (tokenizer, pieces) = bpe::learn(
            forms.ranked().into_iter().map(|(form, count)| (plain_word(form), count)),
            config.pieces - 1,
        );
        let LanguageModelConfig { width, layers, hidden, heads, schedule, .. } = *config;
        let shape = TransformerShape {
            pieces: pieces + 1,
            width,
            layers,
            hidden,
            heads,
            window: WINDOW,
            absolute_positions: false,
            causal: true,
            post_norm: false,
            gelu: None,
            epsilon: 1e-5,
        };
        let mut description = Tensors::default();
        Subwords::store(NAME, shape, &tokenizer, &mut description);
        description.insert_json(NAME, &Header { first_piece: pieces as u32, by_word: true });
        let network = Network::load(&description)?;
        let sentences =
            sentences().map(|(corpus, sentence)| (corpus, network.pieces(sentence).ids)).collect();
        Ok(Self { schedule, description, network, sentences })
    }
}

impl Objective for LanguageObjective<'_> {
    fn name(&self) -> &'static str {
        NAME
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
        self.sentences.iter().map(|(corpus, pieces)| Example { corpus, words: pieces.len() }).collect()
    }

    fn loss(&self, tape: &mut Tape, examples: &[usize], _: &mut Random) -> f32 {
        let stretches: Vec<_> =
            examples.iter().flat_map(|&example| self.network.stretches(&self.sentences[example].1)).collect();
        let (states, rows, pieces) = self.network.encode(tape, &stretches);
        let node = tape.linear(&states, self.network.output, Activation::Identity);
        let (scores, grad) = tape.scores(&node);
        rows.into_iter()
            .zip(pieces)
            .map(|(row, piece)| loss::choice(scores.row(row), grad.row_mut(row), piece as usize))
            .sum()
    }
}
