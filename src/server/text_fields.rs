//! The fields by which any request gives its text.

use super::problem::{Code, Problem};
use crate::doc::OffsetUnit;
use crate::engine::{Content, Options, SentenceMode, Source};

/// Defines a request with the text fields before its own. serde cannot both flatten a struct and refuse
/// unknown fields, and generated clients are simplest with no inheritance.
macro_rules! request_with_text {
    ($(#[$meta:meta])* pub struct $name:ident { $($own:tt)* }) => {
        #[derive(Default, serde::Deserialize, utoipa::ToSchema)]
        $(#[$meta])*
        #[serde(deny_unknown_fields)]
        pub struct $name {
            /// One document. A blank line always ends a sentence, and a single line break is a space.
            text: Option<String>,
            /// Several documents. The reply keeps their order.
            texts: Option<Vec<String>>,
            /// One id for each document, which the reply echoes.
            ids: Option<Vec<String>>,
            /// One document as sentences of words, which are kept as they are. Offsets refer to the words
            /// joined by single spaces.
            tokens: Option<Vec<Vec<String>>>,
            /// By default, `auto` for text and `lines` for tokens.
            sentences: Option<crate::engine::SentenceMode>,
            /// Words whose full stop does not by itself end a sentence. Their letter case does not matter.
            abbreviations: Option<Vec<String>>,
            /// By default, `codepoint`.
            offsets: Option<crate::doc::OffsetUnit>,
            $($own)*
        }

        impl $name {
            fn take_text(&mut self) -> crate::server::text_fields::TextFields {
                crate::server::text_fields::TextFields {
                    text: self.text.take(),
                    texts: self.texts.take(),
                    ids: self.ids.take(),
                    tokens: self.tokens.take(),
                    sentences: self.sentences,
                    abbreviations: self.abbreviations.take(),
                    offsets: self.offsets,
                }
            }
        }
    };
}
pub(super) use request_with_text;

pub struct TextFields {
    pub text: Option<String>,
    pub texts: Option<Vec<String>>,
    pub ids: Option<Vec<String>>,
    pub tokens: Option<Vec<Vec<String>>>,
    pub sentences: Option<SentenceMode>,
    pub abbreviations: Option<Vec<String>>,
    pub offsets: Option<OffsetUnit>,
}

impl TextFields {
    /// `other` is a document that the request gives in another way.
    pub fn read(self, other: Option<Content>) -> Result<(Vec<Source>, Options), Problem> {
        let contents = match (other, self.text, self.texts, self.tokens) {
            (Some(content), None, None, None) => vec![content],
            (None, Some(text), None, None) => vec![Content::Text(text)],
            (None, None, Some(texts), None) => texts.into_iter().map(Content::Text).collect(),
            (None, None, None, Some(tokens)) => vec![Content::Tokens(tokens)],
            (None, ..) => {
                return Err(Code::InvalidRequest.problem("give exactly one of `text`, `texts` and `tokens`"));
            }
            _ => return Err(Code::InvalidRequest.problem("give trees or text, not both")),
        };
        if let Some(ids) = self.ids.as_ref().filter(|ids| ids.len() != contents.len()) {
            let ids = ids.len();
            let documents = contents.len();
            return Err(Code::InvalidInput
                .problem(format!("`ids`: there are {ids} for {documents} documents; give one for each")));
        }
        let mut ids = self.ids.into_iter().flatten();
        let abbreviations = self.abbreviations.unwrap_or_default();
        let offsets = self.offsets.unwrap_or_default();
        let options = Options { sentences: self.sentences, abbreviations, offsets, ..Options::default() };
        Ok((contents.into_iter().map(|content| Source::whole(ids.next(), content)).collect(), options))
    }
}
