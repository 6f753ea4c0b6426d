//! How a text is divided into sentences and words.

use serde::Deserialize;

use super::EngineError;
use crate::doc::OffsetUnit;
use crate::model::segmenter::Abbreviations;

/// How sentences are found: by the model (`auto`), one for each line or given list (`lines`), or one for the
/// whole document (`single`).
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum SentenceMode {
    Auto,
    Lines,
    Single,
}

// Each field is a field of every request that has text, a query parameter and a flag of each command that reads text.
#[derive(Clone, Default, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(default)]
pub struct TextOptions {
    /// How sentences are found. By default, `auto` for running text and `lines` for lines and tokens.
    #[arg(long, value_enum, ignore_case = true)]
    pub sentences: Option<SentenceMode>,
    /// Words whose full stop does not by itself end a sentence. Their letter case does not matter.
    #[arg(long, value_name = "WORDS", value_delimiter = ',')]
    pub abbreviations: Vec<String>,
    /// The unit of `start` and `end`; by default `codepoint`.
    #[arg(long, value_enum, ignore_case = true, default_value_t, hide_default_value = true)]
    pub offsets: OffsetUnit,
}

/// The options, checked and ready for use.
pub struct TextSettings {
    pub sentences: Option<SentenceMode>,
    pub abbreviations: Abbreviations,
}

impl TextOptions {
    pub(super) fn settings(&self) -> Result<TextSettings, EngineError> {
        let unusable = |word: &String| {
            word.len() > Abbreviations::MAX_BYTES || word.trim().contains(char::is_whitespace)
        };
        if let Some(index) = self.abbreviations.iter().position(unusable) {
            let cause = format!("an abbreviation is one word of at most {} bytes", Abbreviations::MAX_BYTES);
            return Err(EngineError::invalid(format!("abbreviations[{index}]"), cause));
        }
        Ok(TextSettings { sentences: self.sentences, abbreviations: Abbreviations::new(&self.abbreviations) })
    }
}
