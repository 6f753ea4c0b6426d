//! Runs of words, with their text and their place in the document.

use serde::Serialize;
use utoipa::ToSchema;

use super::{OffsetUnit, Sentence, Text};

/// The words `first` to `last` of a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = Span)]
pub struct WordSpan {
    /// The document, sliced from `start` to `end`.
    #[schema(value_type = String)]
    pub text: Text,
    /// The text as it was analysed, where it has markup inside it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub norm: Option<String>,
    /// The id of its first word.
    pub first: usize,
    /// The id of its last word.
    pub last: usize,
    /// Its offset in the document.
    pub start: usize,
    /// The offset just past it.
    pub end: usize,
    /// The id of its highest word in the dependency tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub head: Option<usize>,
}

impl Sentence {
    /// A function from the ids of a span's first word, last word and head to the span.
    pub(crate) fn word_spans(&self, unit: OffsetUnit) -> impl Fn(usize, usize, Option<usize>) -> WordSpan {
        let offset = unit.converter(&self.text, self.start);
        move |first, last, head| {
            let bytes = self.span_of(first, last);
            WordSpan {
                norm: self.norm(first, last),
                first,
                last,
                start: offset(bytes.start),
                end: offset(bytes.end),
                text: self.text[bytes].into(),
                head,
            }
        }
    }

    /// The words `first` to `last` as they were analysed, if more than white space tells that from their slice.
    pub(crate) fn norm(&self, first: usize, last: usize) -> Option<String> {
        if !self.has_markup {
            return None;
        }
        let mut norm = String::new();
        let bytes = self.span_of(first, last);
        for token in self.tokens_from(first) {
            if token.words.start >= last {
                break;
            } else if bytes.start <= token.span.start && token.span.end <= bytes.end {
                norm.push_str(token.form);
            } else {
                let inside = token.words.start.max(first - 1)..token.words.end.min(last);
                norm.extend(self.words[inside].iter().map(|word| word.form.as_str()));
            }
            norm.extend((token.space_after && token.words.end < last).then_some(' '));
        }
        (!norm.split_whitespace().eq(self.text[bytes].split_whitespace())).then_some(norm)
    }
}
