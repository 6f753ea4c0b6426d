//! CoreNLP's JSON.

use std::ops::Range;

use serde::Serialize;

use super::settings::Settings;
use crate::doc::{self, OffsetUnit};
use crate::format::brackets;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Annotation<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    doc_date: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
    sentences: Vec<Sentence<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Sentence<'a> {
    index: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    parse: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    basic_dependencies: Option<Vec<Dependency<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    entitymentions: Option<Vec<Mention<'a>>>,
    tokens: Vec<Token<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Mention<'a> {
    doc_token_begin: usize,
    doc_token_end: usize,
    token_begin: usize,
    token_end: usize,
    text: &'a str,
    character_offset_begin: usize,
    character_offset_end: usize,
    ner: &'a str,
}

fn class(entity: &doc::Entity) -> &str {
    match entity.label.as_str() {
        "PER" => "PERSON",
        "LOC" => "LOCATION",
        "ORG" => "ORGANIZATION",
        other => other,
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Dependency<'a> {
    dep: &'a str,
    governor: usize,
    governor_gloss: &'a str,
    dependent: usize,
    dependent_gloss: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Token<'a> {
    index: usize,
    word: &'a str,
    original_text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    lemma: Option<&'a str>,
    character_offset_begin: usize,
    character_offset_end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    codepoint_offset_begin: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    codepoint_offset_end: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pos: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ner: Option<&'a str>,
    before: &'a str,
    after: &'a str,
}

fn dependencies(sentence: &doc::Sentence) -> Option<Vec<Dependency<'_>>> {
    let mut edges = Vec::new();
    for (dependent, word) in (1..).zip(&sentence.words) {
        let governor = word.head?;
        let dependent_gloss = &word.form;
        let (dep, governor_gloss) = match governor {
            0 => ("ROOT", "ROOT"),
            _ => (word.deprel.as_deref()?, sentence.words[governor - 1].form.as_str()),
        };
        edges.push(Dependency { dep, governor, governor_gloss, dependent, dependent_gloss });
    }
    edges.sort_by_key(|edge| edge.governor > 0);
    Some(edges)
}

/// The analysed text was respaced, so each word is found again in `text`, after the byte `from`.
fn locate(sentence: &doc::Sentence, text: &str, from: &mut usize) -> Vec<Range<usize>> {
    let mut spans = Vec::with_capacity(sentence.words.len());
    for token in sentence.tokens() {
        let start = text.len() - text[*from..].trim_start().len();
        let moved = |at: usize| start + at - token.span.start;
        spans.extend(
            sentence.words[token.words].iter().map(|word| moved(word.span.start)..moved(word.span.end)),
        );
        *from = start + token.form.len();
    }
    spans
}

pub fn write(text: &str, sentences: &[doc::Sentence], settings: &Settings) -> Vec<u8> {
    let utf16 = OffsetUnit::Utf16.converter(text, 0);
    let codepoint = OffsetUnit::Codepoint.converter(text, 0);
    let mut from = 0;
    let mut earlier_words = 0;
    let mut annotated = Vec::new();
    for (index, sentence) in sentences.iter().enumerate() {
        let spans = locate(sentence, text, &mut from);
        let mention = |entity| {
            let &doc::Entity { first, last, .. } = entity;
            let start = spans[first - 1].start;
            let end = spans[last - 1].end;
            Mention {
                doc_token_begin: earlier_words + first - 1,
                doc_token_end: earlier_words + last,
                token_begin: first - 1,
                token_end: last,
                text: &text[start..end],
                character_offset_begin: utf16(start),
                character_offset_end: utf16(end),
                ner: class(entity),
            }
        };
        let entitymentions =
            sentence.entities.as_ref().map(|entities| entities.iter().map(mention).collect());
        earlier_words += spans.len();
        let words = (1..).zip(&sentence.words).zip(spans).zip(sentence.entities_by_word());
        let tokens = words.map(|(((index, word), Range { start, end }), entity)| Token {
            ner: sentence.entities.is_some().then(|| entity.map_or("O", class)),
            index,
            word: &word.form,
            original_text: &text[start..end],
            lemma: word.lemma.as_deref(),
            character_offset_begin: utf16(start),
            character_offset_end: utf16(end),
            codepoint_offset_begin: settings.codepoints.then(|| codepoint(start)),
            codepoint_offset_end: settings.codepoints.then(|| codepoint(end)),
            pos: word.xpos.as_deref(),
            before: &text[text[..start].trim_end().len()..start],
            after: &text[end..text.len() - text[end..].trim_start().len()],
        });
        let tree = if settings.one_line_trees { brackets::to_string } else { brackets::to_indented };
        let parse = sentence.constituents.is_some().then(|| tree(sentence));
        annotated.push(Sentence {
            index,
            parse,
            basic_dependencies: dependencies(sentence),
            entitymentions,
            tokens: tokens.collect(),
        });
    }
    let annotation = Annotation {
        doc_date: settings.date.as_deref(),
        text: settings.include_text.then_some(text),
        sentences: annotated,
    };
    let json = if settings.pretty {
        serde_json::to_vec_pretty(&annotation)
    } else {
        serde_json::to_vec(&annotation)
    };
    json.expect("plain data serialises")
}
