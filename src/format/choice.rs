//! The forms of output that a caller can choose, and what each has a place for.

use serde::Deserialize;

use crate::doc::Layer;

/// `sentences` has a sentence on each line, and `brackets` a tree. `tsv` has a row for each word. `spacy` is the JSON
/// that spaCy's `Doc.from_json` reads.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, serde::Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Json,
    Conllu,
    Brackets,
    Tsv,
    Sentences,
    Svg,
    Spacy,
}

#[derive(Clone, Copy, Default, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(default)]
pub struct FormatOptions {
    /// The form of the output; by default `json`.
    #[arg(long, value_enum, ignore_case = true, default_value_t, hide_default_value = true)]
    pub format: Format,
    /// Gives each token of CoNLL-U its offsets, as `TokenRange` in MISC.
    #[arg(long)]
    pub token_ranges: bool,
}

impl Format {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Json | Self::Spacy => "application/json",
            Self::Conllu => "text/x-conllu; charset=utf-8",
            Self::Brackets | Self::Sentences => "text/plain; charset=utf-8",
            Self::Tsv => "text/tab-separated-values; charset=utf-8",
            Self::Svg => "image/svg+xml; charset=utf-8",
        }
    }

    pub fn has_probabilities(self) -> bool {
        matches!(self, Self::Json | Self::Conllu | Self::Tsv | Self::Svg)
    }

    /// Whether it can say that one sentence has no analysis.
    pub fn has_errors(self) -> bool {
        matches!(self, Self::Json | Self::Conllu)
    }

    /// Whether it is worth asking for the layer.
    pub fn shows(self, layer: Layer) -> bool {
        match (self, layer) {
            (Self::Json, _) | (_, Layer::Tokens) => true,
            (Self::Sentences, _) | (Self::Tsv, Layer::Constituency) => false,
            (_, Layer::Enhanced) => matches!(self, Self::Conllu | Self::Tsv),
            (_, Layer::Derived(name)) => self == Self::Spacy && name == "noun_chunks",
            _ => true,
        }
    }
}
