//! What one seed of an induced grammar learns from.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::text::Text;
use crate::decode::Scores;
use crate::decode::spans::Span;
use crate::grammar::dense::{Chart, Pcfg};
use crate::model::induced::{NAME, Network};
use crate::nn::{Layout, Matrix, Node, Tape, Tensors};
use crate::train::config::{InductionConfig, Schedule};
use crate::train::fit::{Example, Objective};
use crate::train::run::Random;

pub struct InductionObjective<'a> {
    pub config: &'a InductionConfig,
    pub schedule: Schedule,
    pub text: &'a Text<'a>,
    /// For each sentence, the spans that it is trained towards; or none.
    pub focus: &'a [Vec<Span>],
    pub description: Tensors,
    pub network: Network,
}

impl InductionObjective<'_> {
    fn bias(&self, example: usize) -> Scores {
        let mut bias = self.text.sentences[example].1.bias(self.config.bias);
        self.focus
            .get(example)
            .into_iter()
            .flatten()
            .for_each(|&span| bias[span.into()] += self.config.focus);
        bias
    }

    /// Draws each sentence's vector from its posterior, and returns how far the posteriors are from the prior.
    fn draw(tape: &mut Tape, posterior: &Node, random: &mut Random) -> (Node, f32) {
        let (values, grad) = tape.scores(posterior);
        let mut divergence = 0.0;
        let rows = values.rows();
        let width = values.cols() / 2;
        for (row, unit) in (0..rows).flat_map(|row| (0..width).map(move |unit| (row, unit))) {
            let mean = values.row(row)[unit];
            let log_variance = values.row(row)[width + unit];
            divergence += (mean * mean + log_variance.exp() - log_variance - 1.0) / 2.0;
            (grad.row_mut(row)[unit], grad.row_mut(row)[width + unit]) =
                (mean, (log_variance.exp() - 1.0) / 2.0);
        }
        let noise: Vec<f32> = (0..rows * width).map(|_| random.sample(StandardNormal)).collect();
        (tape.gaussian(posterior, noise), divergence)
    }
}

impl Objective for InductionObjective<'_> {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schedule(&self) -> Schedule {
        self.schedule
    }

    fn variant(&self) -> String {
        let InductionConfig { shape, bias, lengths, focus, .. } = self.config;
        let focus = (!self.focus.is_empty())
            .then(|| (focus, xxhash_rust::xxh3::xxh3_64(format!("{:?}", self.focus).as_bytes())));
        format!("{shape:?} {bias:?} {lengths:?} {focus:?}")
    }

    fn description(&self) -> &Tensors {
        &self.description
    }

    fn layout(&self) -> &Layout {
        &self.network.layout
    }

    /// A sentence counts as one, whatever its length.
    fn examples(&self) -> Vec<Example<'_>> {
        self.text.sentences[..self.text.trained]
            .iter()
            .map(|(corpus, _)| Example { corpus, words: 1 })
            .collect()
    }

    fn shows(&self, example: usize, epoch: usize) -> bool {
        self.text.sentences[example].1.words.len() < self.config.lengths[0] + epoch
    }

    fn unit(&self) -> &'static str {
        "sentences"
    }

    /// Minus the log-likelihood; for a compound grammar, minus its lower bound.
    fn loss(&self, tape: &mut Tape, examples: &[usize], random: &mut Random) -> f32 {
        let words = |&example: &usize| &self.text.sentences[example].1.words[..];
        let drawn = self
            .network
            .infer_posterior(tape, examples.iter().map(words))
            .map(|posterior| Self::draw(tape, &posterior, random));
        let nodes = self.network.scores(tape, drawn.as_ref().map(|(vectors, _)| (vectors, examples.len())));
        let (grammars, mut total) = drawn.map_or((1, 0.0), |(_, divergence)| (examples.len(), divergence));
        for (index, sharing) in examples.chunks(examples.len() / grammars).enumerate() {
            let own = |scores: &Matrix| {
                index * scores.data().len() / grammars..(index + 1) * scores.data().len() / grammars
            };
            let pcfg = Pcfg::new(nodes.each_ref().map(|node| {
                let (scores, _) = tape.scores(node);
                Matrix::from_slice(scores.rows() / grammars, scores.cols(), &scores.data()[own(scores)])
            }));
            let mut counts = pcfg.no_counts();
            for example in sharing {
                let chart = Chart::inside(&pcfg, words(example), Some(&self.bias(*example)), true);
                chart.outside(Some(&mut counts));
                total -= chart.log_total() as f32;
            }
            for (array, node) in nodes.iter().enumerate() {
                let (scores, grad) = tape.scores(node);
                pcfg.grad(&counts, array, &mut grad.data_mut()[own(scores)]);
            }
        }
        total
    }
}
