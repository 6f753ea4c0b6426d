//! UDPipe's parameters and input formats.

use std::collections::HashMap;
use std::convert::Infallible;

use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use bytes::Bytes;
use percent_encoding::percent_decode_str;

use super::lacking;
use crate::engine::Content;
use crate::format::conllu;
use crate::server::http::upload;
use crate::server::problem::{Code, Problem};

pub type Parameters = HashMap<String, String>;

const KNOWN: [&str; 7] = ["data", "model", "tokenizer", "input", "tagger", "parser", "output"];

/// From the query, and from a form in the body, which overrides it.
pub fn parameters(head: &Parts, body: Bytes) -> Result<Parameters, Problem> {
    let mut parameters = Parameters::new();
    let mut add = |name: &str, value: &[u8]| match KNOWN.contains(&name) {
        true => upload::text(value).map(|value| drop(parameters.insert(name.to_owned(), value.to_owned()))),
        false => Err(lacking("parameter", name, &KNOWN.join(", "))),
    };
    let form = match upload::media_type(head).as_str() {
        "application/x-www-form-urlencoded" => Some(upload::text(&body)?),
        "multipart/form-data" => None,
        _ if body.is_empty() => Some(""),
        _ => return Err(Code::InvalidRequest.problem("the body must be a URL-encoded or multipart form")),
    };
    // Decoded by hand, since form decoders replace bytes that are not UTF-8 without a word.
    for pair in [head.uri.query(), form]
        .into_iter()
        .flatten()
        .flat_map(|form| form.split('&'))
        .filter(|pair| !pair.is_empty())
    {
        let (name, value) = split_options(pair);
        add(name, &percent_decode_str(&value.replace('+', " ")).collect::<Vec<u8>>())?;
    }
    if form.is_none() {
        let fields = futures::executor::block_on(multipart(head, body.clone()));
        let fields = fields
            .map_err(|cause| Code::MalformedBody.problem(format!("the form cannot be read: {cause}")))?;
        fields.iter().try_for_each(|(name, value)| add(name, value))?;
    }
    Ok(parameters)
}

async fn multipart(head: &Parts, body: Bytes) -> multer::Result<Vec<(String, Bytes)>> {
    let boundary = multer::parse_boundary(head.headers[CONTENT_TYPE].to_str().unwrap_or_default())?;
    let mut form = multer::Multipart::new(futures::stream::iter([Ok::<_, Infallible>(body)]), boundary);
    let mut fields = Vec::new();
    while let Some(field) = form.next_field().await? {
        fields.push((field.name().unwrap_or_default().to_owned(), field.bytes().await?));
    }
    Ok(fields)
}

/// `name=options`, or a bare name.
pub fn split_options(text: &str) -> (&str, &str) {
    text.split_once('=').unwrap_or((text, ""))
}

#[derive(Clone, Copy, Default)]
pub struct Tokenizer {
    pub presegmented: bool,
    pub ranges: bool,
    pub normalized_spaces: bool,
}

impl Tokenizer {
    pub fn parse(options: &str) -> Result<Self, Problem> {
        let mut tokenizer = Self::default();
        for option in options.split(';').filter(|option| !option.is_empty()) {
            match split_options(option).0 {
                "presegmented" => tokenizer.presegmented = true,
                "ranges" => tokenizer.ranges = true,
                "normalized_spaces" => tokenizer.normalized_spaces = true,
                other => {
                    return Err(lacking(
                        "tokenizer option",
                        other,
                        "presegmented, ranges and normalized_spaces",
                    ));
                }
            }
        }
        Ok(tokenizer)
    }
}

/// For each sentence, whether it starts a paragraph. That takes one blank line where each line is a sentence, and
/// two where one ends a sentence.
pub fn paragraph_starts(data: &str, blank_lines: usize) -> Vec<bool> {
    let mut starts = Vec::new();
    let mut blanks = blank_lines;
    for line in data.lines() {
        if line.trim().is_empty() {
            blanks += 1;
        } else {
            starts.extend((blanks + 1 >= blank_lines).then_some(blanks >= blank_lines));
            blanks = 0;
        }
    }
    starts
}

/// With whether each sentence starts a paragraph, unless its comments say so.
pub fn read(format: &str, options: &str, data: &str) -> Result<(Content, Vec<bool>), Problem> {
    let word =
        |word: &str| Some(word.replace('\u{a0}', " ").trim().to_owned()).filter(|word| !word.is_empty());
    let lines: Vec<&str> = data.lines().collect();
    let mut sentences: Vec<Vec<String>> = match (format, options) {
        ("conllu", "" | "v2") => {
            let sentences = conllu::read(data.as_bytes());
            return sentences
                .map(|sentences| (Content::Sentences(sentences), Vec::new()))
                .map_err(|error| Code::InvalidInput.problem(format!("`data`, CoNLL-U {error}")));
        }
        ("horizontal", "") => {
            lines.iter().map(|line| line.split([' ', '\t']).filter_map(word).collect()).collect()
        }
        ("vertical", "") => {
            let first_column = |line: &&str| word(line.trim_start().split('\t').next()?);
            lines
                .split(|line| line.trim().is_empty())
                .map(|lines| lines.iter().filter_map(first_column).collect())
                .collect()
        }
        ("conllu" | "horizontal" | "vertical", _) => {
            return Err(lacking("input option", options, "only `v2`, for conllu"));
        }
        _ => {
            return Err(lacking(
                "input format",
                format,
                "conllu, horizontal, vertical and generic_tokenizer",
            ));
        }
    };
    sentences.retain(|words| !words.is_empty());
    Ok((Content::Tokens(sentences), paragraph_starts(data, if format == "vertical" { 2 } else { 1 })))
}
