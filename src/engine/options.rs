//! What a caller can ask of a model.

use serde::{Deserialize, Serialize};

use super::{Analyser, EngineError, WrittenConstraint};
use crate::doc::{Column, Layer, OffsetUnit};
use crate::grammar::Query;
use crate::model::{Ability, Decoder};

/// How sentences are found: by the model (`auto`), one for each line or given list (`lines`), or one for the
/// whole document (`single`).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum SentenceMode {
    Auto,
    Lines,
    Single,
}

/// Work that the caller will do on each sentence, which counts in the job's cost.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Extra {
    #[default]
    None,
    TreeScores,
    Grammar(Query),
    /// In words of ordinary text.
    ForEachWord(usize),
}

#[derive(Clone, Default)]
pub struct Options {
    /// By default, all that the model has.
    pub layers: Option<Vec<Layer>>,
    /// By default, text is searched and given sentences are kept.
    pub sentences: Option<SentenceMode>,
    pub abbreviations: Vec<String>,
    pub offsets: OffsetUnit,
    pub projective: bool,
    pub keep: Vec<Column>,
    pub confidence: bool,
    pub k: Option<usize>,
    pub constraints: Vec<WrittenConstraint>,
    pub likelihood: bool,
    pub decoder: Option<Decoder>,
    pub latent: bool,
    pub beam: Option<usize>,
    pub trace: bool,
    pub extra: Extra,
    /// Lets a grammar take sentences of any length, as scoring it must.
    pub unbudgeted: bool,
}

impl Options {
    /// The likelihood of each sentence.
    pub fn sentence_scores(self) -> Self {
        Self { layers: Some(Vec::new()), likelihood: true, ..self }
    }

    /// The likelihood of each document, as one sentence.
    pub fn whole_sentence_scores() -> Self {
        Self { sentences: Some(SentenceMode::Single), ..Self::default() }.sentence_scores()
    }

    /// An option whose answer has no place in the other formats.
    pub fn needing_json(&self) -> Option<&'static str> {
        let asked = [("k", self.k.is_some()), ("latent", self.latent), ("trace", self.trace)];
        asked.into_iter().find_map(|(name, asked)| asked.then_some(name))
    }

    pub(super) fn check_abilities(&self, analyser: &Analyser) -> Result<(), EngineError> {
        let asked = [
            (Ability::Confidence, self.confidence, "confidence", "has no probabilities"),
            (Ability::K, self.k.is_some(), "k", "gives no alternatives"),
            (Ability::Constraints, !self.constraints.is_empty(), "constraints", "takes no constraints"),
            (Ability::Keep, !self.keep.is_empty(), "keep", "cannot keep columns"),
            (Ability::Decoder, self.decoder.is_some(), "decoder", "has no choice of decoder"),
            (Ability::Latent, self.latent, "latent", "has no latent vector"),
            (Ability::Beam, self.beam.is_some(), "beam", "has no beam"),
            (Ability::Trace, self.trace, "trace", "takes no transitions"),
            (Ability::SentenceScores, self.likelihood, "model", "has no probabilities of sentences"),
            (Ability::TreeScores, self.extra == Extra::TreeScores, "model", "has no probabilities of trees"),
        ];
        let abilities = analyser.abilities();
        asked.into_iter().find(|(ability, asked, ..)| *asked && !abilities.contains(ability)).map_or(
            Ok(()),
            |(.., field, lack)| {
                Err(EngineError::invalid(
                    field,
                    format!("`{}` {lack}; `/v1/models` lists what each model can do", analyser.name),
                ))
            },
        )
    }
}
