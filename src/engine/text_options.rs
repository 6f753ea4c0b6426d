//! How a text is divided into sentences and words.

use std::sync::Arc;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::EngineError;
use crate::doc::OffsetUnit;
use crate::format::{self, FileError};
use crate::markup::{Markup, Newlines};
use crate::model::segmenter::{Abbreviations, Breaks, Ends, Term, TermError, Terms};

/// In a request. A file may have any number.
const MAX_TERMS: usize = 10_000;
/// So many phrases compile in about a millisecond.
const QUICK_TERMS: usize = 200;

/// How sentences are found: by the model (`auto`), by the model but only at final punctuation and the ends of blocks
/// (`punctuated`), one for each line or given list (`lines`), or one for the whole document (`single`).
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum SentenceMode {
    /// Wherever the model finds them
    Auto,
    /// Only at final punctuation and at the ends of blocks
    Punctuated,
    /// One for each line
    Lines,
    /// One for the whole document
    Single,
}

// Each field is a field of every request that has text, a query parameter and a flag of each command that reads text.
#[derive(Clone, Default, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(default)]
pub struct TextOptions {
    /// How sentences are found. By default, `auto` for running text and `lines` for lines and tokens.
    #[arg(long, value_enum, ignore_case = true)]
    pub sentences: Option<SentenceMode>,
    /// What the text is written in. By default, what its content type or its file's ending says, or else `plain`.
    #[arg(long, value_enum, ignore_case = true)]
    pub markup: Option<Markup>,
    /// What a single line break means in plain text; by default `auto`, which judges each.
    #[arg(long, value_enum, ignore_case = true, default_value_t, hide_default_value = true)]
    pub newlines: Newlines,
    /// Phrases and regular expressions that no sentence's end may cut, with what is known of each.
    #[arg(skip)]
    #[serde(deserialize_with = "few_terms")]
    pub terms: Vec<Term>,
    /// A file of terms: a JSON object on each line, with `text` or `regex`, and optionally `label`, `id`, `lemma`,
    /// `upos` and `one_token`.
    #[arg(long = "terms", value_name = "FILE", value_parser = Self::read_terms)]
    #[serde(skip)]
    pub loaded_terms: Option<Arc<Terms>>,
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
    pub markup: Option<Markup>,
    pub newlines: Newlines,
    pub abbreviations: Abbreviations,
    /// The request's own come first, and win a tie.
    pub terms: Vec<Arc<Terms>>,
    /// The bytes that the request's own take.
    pub memory: usize,
}

impl TextSettings {
    pub fn breaks(&self) -> Breaks {
        match self.sentences {
            None | Some(SentenceMode::Auto | SentenceMode::Punctuated) => Breaks::BlankLines,
            Some(SentenceMode::Lines) => Breaks::Lines,
            Some(SentenceMode::Single) => Breaks::Never,
        }
    }

    /// Where sentences may end, if they are to be found.
    pub fn ends(&self, default: Option<Ends>) -> Option<Ends> {
        match self.sentences {
            None => default,
            Some(SentenceMode::Auto) => default.or(Some(Ends::Anywhere)),
            Some(SentenceMode::Punctuated) => Some(Ends::Punctuated),
            Some(SentenceMode::Lines | SentenceMode::Single) => None,
        }
    }
}

/// A term takes fifty times the bytes of its JSON, so a long list is refused before it is all read.
fn few_terms<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Term>, D::Error> {
    struct List;
    impl<'de> Visitor<'de> for List {
        type Value = Vec<Term>;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("a list of terms")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Term>, A::Error> {
            let terms = std::iter::from_fn(|| list.next_element().transpose());
            match terms.take(MAX_TERMS + 1).collect::<Result<Vec<_>, _>>()? {
                terms if terms.len() <= MAX_TERMS => Ok(terms),
                _ => Err(Error::custom(format!(
                    "a request may have {MAX_TERMS} terms; load more with `--terms`"
                ))),
            }
        }
    }
    deserializer.deserialize_seq(List)
}

impl TextOptions {
    pub fn read_terms(path: &str) -> Result<Arc<Terms>, FileError> {
        let file = format::open(path.as_ref())?;
        Terms::read(file).map(Arc::new).map_err(|cause| FileError::Read(path.into(), cause))
    }

    /// A thread that may not wait leaves it to another to compile regular expressions, or many terms.
    pub(super) fn settings(&mut self, may_wait: bool) -> Result<TextSettings, EngineError> {
        let unusable = |word: &String| {
            word.len() > Abbreviations::MAX_BYTES || word.trim().contains(char::is_whitespace)
        };
        if let Some(index) = self.abbreviations.iter().position(unusable) {
            let cause = format!("an abbreviation is one word of at most {} bytes", Abbreviations::MAX_BYTES);
            return Err(EngineError::invalid(format!("abbreviations[{index}]"), cause));
        }
        let terms = std::mem::take(&mut self.terms);
        if !may_wait && (terms.len() > QUICK_TERMS || terms.iter().any(|term| term.regex.is_some())) {
            return Err(EngineError::NotLoaded);
        }
        let own = (!terms.is_empty()).then(|| Terms::new(terms)).transpose().map_err(
            |TermError { index, cause }| {
                EngineError::invalid(index.map_or("terms".into(), |index| format!("terms[{index}]")), cause)
            },
        )?;
        Ok(TextSettings {
            sentences: self.sentences,
            markup: self.markup,
            // A raw sentence on each line is taken as it is.
            newlines: if self.sentences == Some(SentenceMode::Lines) {
                Newlines::Space
            } else {
                self.newlines
            },
            abbreviations: Abbreviations::new(&self.abbreviations),
            memory: own.as_ref().map_or(0, Terms::memory),
            terms: own.map(Arc::new).into_iter().chain(self.loaded_terms.clone()).collect(),
        })
    }
}
