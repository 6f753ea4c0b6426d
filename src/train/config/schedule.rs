//! How long and how fast a network is trained.

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::nn::Precision;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Schedule {
    pub epochs: usize,
    /// With this, there are only as many epochs as come nearest to showing so many words.
    pub most_words: Option<usize>,
    pub batch_words: usize,
    pub learning_rate: f32,
    pub embedding_rate: f32,
    #[serde(default)]
    pub pretrained_rate: f32,
    pub weight_decay: f32,
    pub dropout: f32,
    #[serde(default)]
    pub word_dropout: f32,
    #[serde(default)]
    pub piece_dropout: f32,
    pub products: Precision,
    #[serde(default)]
    pub adam: Adam,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Adam {
    pub betas: [f32; 2],
    /// The longest that the mean gradient may be.
    pub clip: f32,
    /// Keeps the rates as they are, with no warm-up and no decay.
    pub steady: bool,
}

impl Default for Adam {
    fn default() -> Self {
        Self { betas: [0.9, 0.98], clip: 2.0, steady: false }
    }
}

impl Schedule {
    /// For a corpus that shows so many words in each.
    pub fn epochs_for(&self, words: f32) -> usize {
        self.most_words
            .map_or(self.epochs, |most| ((most as f32 / words).round() as usize).clamp(1, self.epochs))
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.epochs > 0 && self.batch_words > 0, "`epochs` and `batch_words` must be at least 1");
        let rates = [
            self.learning_rate,
            self.embedding_rate,
            self.pretrained_rate,
            self.weight_decay,
            self.dropout,
            self.word_dropout,
            self.piece_dropout,
            self.adam.betas[0],
            self.adam.betas[1],
        ];
        ensure!(
            rates.iter().all(|rate| (0.0..1.0).contains(rate)),
            "rates, dropouts and betas must be from 0 to below 1"
        );
        ensure!(self.adam.clip > 0.0, "`clip` must be above 0");
        Ok(())
    }
}
