//! The networks of a recipe, and what they start from.

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::Schedule;
use crate::nn::EncoderShape;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LanguageModelConfig {
    pub pieces: usize,
    pub width: usize,
    pub layers: usize,
    pub hidden: usize,
    pub heads: usize,
    pub schedule: Schedule,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pretrained {
    pub model: String,
    pub width: usize,
    /// How many pieces to keep, at most.
    pub pieces: Option<usize>,
    pub credit: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransformerConfig {
    pub model: String,
    /// How many of its layers to keep, from the first.
    pub layers: Option<usize>,
    /// How many of those are not trained.
    #[serde(default)]
    pub frozen: usize,
    pub credit: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SegmenterConfig {
    pub transformer: Option<TransformerConfig>,
    pub features: usize,
    pub encoder: EncoderShape,
    pub schedule: Schedule,
}

/// What a language's writers type. A space beside a mark says that the mark stands apart from its word.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Typography {
    /// Each pair opens and closes.
    pub quotes: Vec<[String; 2]>,
    /// What may stand in place of a full stop.
    pub stops: Vec<String>,
    /// What may end a quotation inside a sentence.
    pub exclamations: Vec<String>,
    /// Whether hyphens, en dashes and em dashes stand for each other between spaces.
    pub dashes: bool,
    /// Whether ASCII characters and their full-width forms stand for each other.
    pub full_width: bool,
    /// Abbreviations that come before names, and others, each with its full stop and divided by spaces.
    pub titles: String,
    pub abbreviations: String,
}

impl Typography {
    pub(super) fn check(&self) -> Result<()> {
        let mut marks = self.quotes.iter().flatten().chain(&self.stops).chain(&self.exclamations);
        ensure!(marks.all(|mark| !mark.trim().is_empty()), "a mark cannot be blank");
        for word in self.titles.split_whitespace().chain(self.abbreviations.split_whitespace()) {
            ensure!(word.len() > 1 && word.ends_with('.'), "`{word}` must be a word and its full stop");
        }
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ParserConfig {
    pub transformer: Option<TransformerConfig>,
    /// The share of sentences that are shown as if carelessly typed.
    pub noise: f32,
    pub features: usize,
    pub head_width: usize,
    pub arc_loss: Loss,
    pub span_loss: Loss,
    pub encoder: EncoderShape,
    pub schedule: Schedule,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    /// Each word's head, or each span, is a decision of its own.
    Local,
    /// The probability of the whole tree among all trees.
    TreeCrf,
}
