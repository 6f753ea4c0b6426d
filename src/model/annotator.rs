//! What every kind of model does with sentences whose words are known. A new kind implements [`Annotator`]
//! and gets a line in [`super::KINDS`]; the engine and the server need no change.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::parser::Labels;
use crate::doc::{Column, Layer, Sentence};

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

/// Of a sentence.
#[derive(Clone, Copy)]
pub struct Size {
    pub words: usize,
    pub bytes: usize,
}

impl Size {
    pub fn of(sentence: &Sentence) -> Self {
        Self { words: sentence.words.len(), bytes: sentence.text.len() }
    }
}

pub trait Annotator: Send + Sync {
    /// As `/v1/models` shows it.
    fn kind(&self) -> &'static str;

    /// Those beyond `tokens`.
    fn layers(&self) -> Vec<Layer>;

    fn abilities(&self) -> Vec<Ability>;

    /// The task asks only for its layers and abilities, and no sentence is empty.
    fn analyze(&self, sentences: &mut [&mut Sentence], task: &Task);

    /// The time that a sentence takes, in the default model's words of ordinary text.
    fn cost(&self, size: Size, task: &Task) -> usize;

    /// Where it takes shorter sentences than the engine does.
    fn max_words(&self) -> Option<usize> {
        None
    }

    /// Of an ensemble, each alone.
    fn members(&self) -> Vec<Box<dyn Annotator>> {
        Vec::new()
    }

    /// With [`Ability::Constraints`], the labels that they may name.
    fn labels(&self) -> Option<&Labels> {
        None
    }

    /// With [`Ability::TreeScores`], the log-probability of the sentence's own tree, or why it is zero.
    fn score_tree(&self, _: &Sentence) -> Result<f64, String> {
        Err("the model does not score trees".into())
    }
}

/// Divides items into runs of at most `limit` rows each. A larger item is a run alone.
pub fn passes<T>(
    mut items: &mut [T],
    limit: usize,
    rows: impl Fn(&T) -> usize,
) -> impl Iterator<Item = &mut [T]> {
    std::iter::from_fn(move || {
        let mut total = 0;
        let fitting = items.iter().take_while(|item| {
            total += rows(item);
            total <= limit
        });
        let count = fitting.count().max(1);
        items.split_off_mut(..count)
    })
}
