//! The settings for a grammar, from a treebank or induced.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::Schedule;
use crate::grammar::annotation::Annotation;
use crate::model::induced::Shape;
use crate::model::induced::words::Bias;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct GrammarConfig {
    parent: bool,
    horizontal: Option<usize>,
    splits: bool,
    pub latent_rounds: usize,
    pub start: Option<PathBuf>,
    pub sentences: Option<PathBuf>,
    pub iterations: usize,
}

impl Default for GrammarConfig {
    fn default() -> Self {
        Self {
            parent: false,
            horizontal: None,
            splits: false,
            latent_rounds: 0,
            start: None,
            sentences: None,
            iterations: 30,
        }
    }
}

impl GrammarConfig {
    /// Subcategories need rules with at most two children, and no cycles.
    pub fn annotation(&self) -> Annotation {
        let latent = self.latent_rounds > 0;
        Annotation {
            parent: self.parent,
            horizontal: self.horizontal.or(latent.then_some(0)),
            splits: self.splits,
            unary_height: latent,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.iterations > 0, "`iterations` must be at least 1");
        ensure!(
            self.sentences.is_none() || self.latent_rounds == 0,
            "subcategories cannot be re-estimated from `sentences`"
        );
        let annotated = self.parent || self.splits || self.horizontal.is_some();
        ensure!(
            self.start.is_none() || (self.sentences.is_some() && !annotated),
            "`start` goes with `sentences`, and with no annotation of trees"
        );
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InductionConfig {
    pub shape: Shape,
    pub words: usize,
    pub word_classes: bool,
    /// The most words in a sentence of the first epoch, and of any. The limit rises by one an epoch.
    pub lengths: [usize; 2],
    pub seeds: usize,
    pub bias: Bias,
    pub votes: Bias,
    /// What a span of the seeds' average tree gains in the training of the focused seeds.
    pub focus: f64,
    pub focused_seeds: usize,
    pub focused_epochs: usize,
    pub samples: usize,
    pub schedule: Schedule,
}

impl InductionConfig {
    pub(super) fn check(&self) -> Result<()> {
        self.shape.check().map_err(anyhow::Error::msg)?;
        ensure!(
            ![self.words, self.seeds, self.focused_epochs, self.samples].contains(&0),
            "`words`, `seeds`, `focused_epochs` and `samples` must be at least 1"
        );
        ensure!(
            self.lengths.iter().all(|length| (2..=100).contains(length)),
            "`lengths` must be from 2 to 100"
        );
        let weights = [self.bias, self.votes]
            .into_iter()
            .flat_map(|bias| [bias.crossing, bias.between, bias.rightward]);
        ensure!(
            weights.chain([self.focus]).all(|weight| weight.abs() <= 20.0),
            "`bias`, `votes` and `focus` must be from -20 to 20"
        );
        self.schedule.check()
    }
}
