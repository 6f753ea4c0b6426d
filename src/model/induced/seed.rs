//! The grammar that one seed gave.

use std::sync::Arc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::{Header, Network};
use crate::decode::{Scores, log_sum};
use crate::grammar::dense::{Chart, Pcfg};
use crate::nn::{Matrix, TensorError, Tensors, Weights};

pub enum Seed {
    Plain(Arc<Pcfg>),
    Compound(Box<Network>, Weights),
}

impl Seed {
    pub fn name(index: usize) -> String {
        format!("induced.{index}")
    }

    pub fn load(header: &Header, index: usize, tensors: &Tensors) -> Result<Self, TensorError> {
        let network = Network::new(&Self::name(index), header.shape, header.words.len());
        let weights = Weights::load(&network.layout, tensors)?;
        Ok(match header.shape.form {
            super::Form::Compound => Self::Compound(Box::new(network), weights),
            _ => Self::Plain(Arc::new(Pcfg::new(network.scores(&mut &weights, None)))),
        })
    }

    /// The means and the log-variances of the sentence's vector; none for a plain grammar.
    pub fn posterior(&self, words: &[u32]) -> [Vec<f32>; 2] {
        let Self::Compound(network, weights) = self else { return Default::default() };
        let posterior = network.infer_posterior(&mut { weights }, std::iter::once(words)).unwrap_or_default();
        let (means, log_variances) = posterior.data().split_at(posterior.cols() / 2);
        [means.into(), log_variances.into()]
    }

    fn grammar_at(&self, vector: &[f32]) -> Arc<Pcfg> {
        match self {
            Self::Plain(pcfg) => pcfg.clone(),
            Self::Compound(network, weights) => Arc::new(Pcfg::new(
                network.scores(&mut { weights }, Some((&Matrix::from_slice(1, vector.len(), vector), 1))),
            )),
        }
    }

    /// A compound grammar is taken at the mean of its posterior.
    pub fn grammar(&self, words: &[u32]) -> Arc<Pcfg> {
        self.grammar_at(&self.posterior(words)[0])
    }

    /// Of two words or more, with any tree that `allowed` does not forbid. It is exact for a plain grammar, and
    /// estimated by importance sampling for a compound one. The draws are always the same.
    pub fn log_prob(&self, words: &[u32], allowed: Option<&Scores>, samples: usize) -> f64 {
        let [means, log_variances] = self.posterior(words);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        let samples = if means.is_empty() { 1 } else { samples };
        let weights = (0..samples).map(|_| {
            // The logarithm of the prior's density over the posterior's.
            let mut odds = 0.0;
            let draw = |(mean, log_variance): (&f32, &f32)| {
                let noise: f32 = random.sample(StandardNormal);
                let value = mean + (log_variance / 2.0).exp() * noise;
                odds += f64::from(noise * noise + log_variance - value * value) / 2.0;
                value
            };
            let vector: Vec<f32> = means.iter().zip(&log_variances).map(draw).collect();
            Chart::inside(&self.grammar_at(&vector), words, allowed, false).log_total() + odds
        });
        log_sum(weights.collect::<Vec<_>>().into_iter()) - (samples as f64).ln()
    }
}
