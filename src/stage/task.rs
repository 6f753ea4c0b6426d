//! What a stage can be asked.

use serde::{Deserialize, Serialize};

use crate::doc::{Column, Layer, OffsetUnit, Sentence, Text};
use crate::format::whole_number;

/// What a model can be asked beyond its layers: the request field of that name, or `/v1/score` for
/// `sentence_scores` and `tree_scores`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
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
#[derive(
    Clone, Copy, Debug, Default, PartialEq, serde::Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Decoder {
    #[default]
    MinimumRisk,
    Viterbi,
}

pub const MAX_K: usize = 100;
pub const MAX_BEAM: usize = 64;

// Each field that is not skipped is a field of a request, a query parameter and a flag of `treeline parse`.
#[derive(Clone, Default, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(default)]
pub struct Task {
    /// Forbids crossing arcs.
    #[arg(long)]
    pub projective: bool,
    /// Adds probabilities to tags, heads, relations, constituents and entities.
    #[arg(long)]
    pub confidence: bool,
    /// Adds `alternatives`: this many of the likeliest trees of each kind.
    #[arg(long, short)]
    #[schema(minimum = 1, maximum = 100)]
    #[serde(deserialize_with = "whole_number")]
    pub k: Option<usize>,
    /// Which tree an induced grammar gives; by default `minimum_risk`.
    #[arg(long, value_enum, ignore_case = true)]
    pub decoder: Option<Decoder>,
    /// Adds each sentence's `latent` vector, from a compound grammar.
    #[arg(long)]
    pub latent: bool,
    /// How many parses a transition model follows at once; 1 is greedy. By default, the model's own choice.
    #[arg(long, value_name = "N")]
    #[schema(minimum = 1, maximum = 64)]
    #[serde(deserialize_with = "whole_number")]
    pub beam: Option<usize>,
    /// Adds each sentence's `trace`, from a transition model.
    #[arg(long)]
    pub trace: bool,
    /// Columns of CoNLL-U input to leave alone. Their empty cells are filled, but for `head` and `deprel`.
    #[arg(long, value_enum, ignore_case = true, value_name = "COLUMNS", value_delimiter = ',')]
    pub keep: Vec<Column>,

    /// Those that were asked for, and those that they need.
    #[arg(skip)]
    #[serde(skip)]
    pub layers: Vec<Layer>,
    /// Asks for the probability of each sentence.
    #[arg(skip)]
    #[serde(skip)]
    pub likelihood: bool,
    /// Asks for the probability of the tree that each sentence comes with.
    #[arg(skip)]
    #[serde(skip)]
    pub tree_score: bool,
    /// Lets a grammar take sentences of any length, as evaluating it must.
    #[arg(skip)]
    #[serde(skip)]
    pub unbudgeted: bool,
    /// The code of the text's language, or empty.
    #[arg(skip)]
    #[serde(skip)]
    pub language: Text,
    #[arg(skip)]
    #[serde(skip)]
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

    /// Whether the task gives the layer new values throughout.
    pub fn replaces(&self, layer: Layer) -> bool {
        self.wants(layer) && !self.keep.iter().any(|column| column.completes() == Some(layer))
    }

    /// Each ability that it needs, with the field that asks for it and how to say that a model lacks it.
    pub fn abilities(&self) -> impl Iterator<Item = (Ability, &'static str, &'static str)> + use<> {
        let all = [
            (self.confidence, (Ability::Confidence, "confidence", "has no probabilities")),
            (self.k.is_some(), (Ability::K, "k", "gives no alternatives")),
            (!self.keep.is_empty(), (Ability::Keep, "keep", "cannot keep columns")),
            (self.decoder.is_some(), (Ability::Decoder, "decoder", "has no choice of decoder")),
            (self.latent, (Ability::Latent, "latent", "has no latent vector")),
            (self.beam.is_some(), (Ability::Beam, "beam", "has no beam")),
            (self.trace, (Ability::Trace, "trace", "takes no transitions")),
            (self.likelihood, (Ability::SentenceScores, "model", "has no probabilities of sentences")),
            (self.tree_score, (Ability::TreeScores, "model", "has no probabilities of trees")),
        ];
        all.into_iter().filter_map(|(asked, ability)| asked.then_some(ability))
    }
}
