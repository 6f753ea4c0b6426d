//! A request's body, as the engine's input and a way back to offsets in the text as sent.

use std::ops::Range;

use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};

use super::settings::{Settings, Splitting};
use super::{lacking, properties, serialized};
use crate::doc::{Layer, Sentence};
use crate::engine::Content;
use crate::server::http::upload;
use crate::server::problem::{Code, Problem};

pub struct Input {
    pub original: Original,
    pub content: Content,
    /// Those that a serialized document came with.
    pub given_layers: Vec<Layer>,
}

/// The text as sent. The engine reads the same stretches of it with other spacing between them.
pub struct Original {
    pub text: String,
    /// Where each stretch starts, in the engine's text and in this one.
    starts: Vec<(usize, usize)>,
}

impl Original {
    /// `words` are stretches of `text` that the engine gets with one space between them.
    pub fn of_words(text: String, words: impl IntoIterator<Item = Range<usize>>) -> Self {
        let starts = words.into_iter().scan(0, |next, word| {
            let start = (*next, word.start);
            *next += word.len() + 1;
            Some(start)
        });
        Self { starts: starts.collect(), text }
    }

    /// Where the words with these ids lie in the text.
    pub fn span(&self, sentence: &Sentence, first: usize, last: usize) -> Range<usize> {
        let moved = |byte: usize| {
            let (analysed, original) = self.starts[self.starts.partition_point(|start| start.0 <= byte) - 1];
            original + byte - analysed
        };
        let Range { start, end } = sentence.span_of(first, last);
        moved(sentence.start + start)..moved(sentence.start + end - 1) + 1
    }
}

pub fn read(head: &Parts, body: Bytes, settings: &Settings) -> Result<Input, Problem> {
    if settings.serialized_input {
        return serialized::read(body);
    }
    let text = decode(head, &body, settings)?;
    let encoded = matches!(upload::media_type(head).as_str(), "" | "application/x-www-form-urlencoded");
    let text = encoded.then(|| properties::url_decode(&text)).flatten().unwrap_or(text);
    let (original, content) = if settings.whitespace_tokens {
        tokens(text, settings.splitting)
    } else {
        respace(text, settings.splitting)
    };
    Ok(Input { original, content, given_layers: Vec::new() })
}

fn decode(head: &Parts, body: &[u8], settings: &Settings) -> Result<String, Problem> {
    let content_type =
        head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let mut parameters = content_type.split(';').filter_map(|parameter| parameter.split_once('='));
    let declared = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"));
    let label = declared.map(|(_, label)| label.trim().trim_matches('"')).or(settings.charset.as_deref());
    let label = label.unwrap_or(UTF_8.name());
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| lacking("charset", label, "those of the WHATWG Encoding Standard, such as UTF-8"))?;
    if encoding == UTF_8 {
        return upload::text(body).map(str::to_owned);
    }
    match encoding.decode(body) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Code::MalformedBody.problem(format!("the body is not in its charset, `{label}`"))),
    }
}

/// The runs of `text` between white space, each with whether a sentence must start there.
fn runs(text: &str, splitting: Splitting) -> impl Iterator<Item = (Range<usize>, bool)> {
    let mut end = 0;
    text.split_whitespace().map(move |run| {
        let gap = text[end..].len() - text[end..].trim_start().len();
        let line_breaks = text[end..end + gap].matches('\n').count();
        let start = end + gap;
        end = start + run.len();
        let breaks = match splitting {
            Splitting::Lines | Splitting::WithinLines => line_breaks > 0,
            Splitting::WithinParagraphs => line_breaks > 1,
            Splitting::None | Splitting::Anywhere => false,
        };
        (start..end, breaks)
    })
}

fn tokens(text: String, splitting: Splitting) -> (Original, Content) {
    let runs: Vec<_> = runs(&text, splitting).collect();
    let sentences = runs.chunk_by(|_, (_, breaks)| !breaks);
    let words = sentences.map(|runs| runs.iter().map(|(run, _)| text[run.clone()].to_owned()).collect());
    let content = Content::Tokens(words.collect());
    (Original::of_words(text, runs.into_iter().map(|(run, _)| run)), content)
}

/// Each gap becomes a space or a blank line, so that no other line break has a say.
fn respace(text: String, splitting: Splitting) -> (Original, Content) {
    let mut spaced = String::with_capacity(text.len());
    let mut starts: Vec<(usize, usize)> = Vec::new();
    for (run, breaks) in runs(&text, splitting) {
        if !spaced.is_empty() {
            spaced.push_str(if breaks { "\n\n" } else { " " });
        }
        if starts.last().is_none_or(|(analysed, original)| spaced.len() - analysed != run.start - original) {
            starts.push((spaced.len(), run.start));
        }
        spaced.push_str(&text[run]);
    }
    (Original { text, starts }, Content::Text(spaced))
}
