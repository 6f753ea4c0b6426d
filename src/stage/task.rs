//! What a stage can be asked.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use crate::doc::{Column, Layer, OffsetUnit, Sentence, Text};

/// What a model can be asked beyond its layers: the request field of that name, or `/v1/score` for
/// `sentence_scores` and `tree_scores`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ability {
    Confidence,
    K,
    Constraints,
    Keep,
    Decoder,
    Latent,
    Beam,
    Trace,
    SentenceScores,
    TreeScores,
}

/// Which tree an induced grammar gives: the one with the most expected right spans (`minimum_risk`), or that of
/// the likeliest derivation (`viterbi`).
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, clap::ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Decoder {
    #[default]
    MinimumRisk,
    Viterbi,
}

/// What to add to a sentence.
#[derive(Clone, Default)]
pub struct Task {
    pub layers: Vec<Layer>,
    /// Columns to leave alone. With `Head`, every sentence must come with a tree.
    pub keep: Vec<Column>,
    pub projective: bool,
    pub confidence: bool,
    pub k: Option<NonZeroUsize>,
    pub likelihood: bool,
    pub decoder: Option<Decoder>,
    pub latent: bool,
    pub beam: Option<NonZeroUsize>,
    pub trace: bool,
    /// The code of the text's language, or empty.
    pub language: Text,
    pub offsets: OffsetUnit,
}

impl Task {
    pub fn wants(&self, layer: Layer) -> bool {
        self.layers.contains(&layer)
    }

    pub fn keeps(&self, column: Column) -> bool {
        self.keep.contains(&column)
    }

    pub fn kept_heads(&self, sentence: &Sentence) -> Option<Vec<usize>> {
        self.keeps(Column::Head).then(|| sentence.heads())?
    }

    pub fn goes_beyond_words(&self) -> bool {
        self.likelihood || self.latent || self.layers.iter().any(|&layer| layer != Layer::Tokens)
    }
}
