//! CoreNLP's annotations, with the names that its JSON gives them.

use std::ops::Range;

use serde::Serialize;

use super::input::Original;
use super::settings::Settings;
use crate::doc::{self, Layer, OffsetUnit};
use crate::format::brackets;
use crate::search::corenlp_entity_label;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotation<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doc_date: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<&'a str>,
    pub sentences: Vec<Sentence<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sentence<'a> {
    #[serde(skip)]
    pub analysis: &'a doc::Sentence,
    /// How many words of the document come before it.
    #[serde(skip)]
    pub earlier_words: usize,
    pub index: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parse: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basic_dependencies: Option<Vec<Dependency<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enhanced_dependencies: Option<Vec<Dependency<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enhanced_plus_plus_dependencies: Option<Vec<Dependency<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entitymentions: Option<Vec<Mention<'a>>>,
    pub tokens: Vec<Token<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Mention<'a> {
    pub doc_token_begin: usize,
    pub doc_token_end: usize,
    pub token_begin: usize,
    pub token_end: usize,
    pub text: &'a str,
    #[serde(flatten)]
    pub offsets: Offsets,
    pub ner: &'a str,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Dependency<'a> {
    pub dep: &'a str,
    pub governor: usize,
    pub governor_gloss: &'a str,
    pub dependent: usize,
    pub dependent_gloss: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Token<'a> {
    pub index: usize,
    pub word: &'a str,
    pub original_text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lemma: Option<&'a str>,
    #[serde(flatten)]
    pub offsets: Offsets,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pos: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ner: Option<&'a str>,
    pub before: &'a str,
    pub after: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Offsets {
    pub character_offset_begin: usize,
    pub character_offset_end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub codepoint_offset_begin: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub codepoint_offset_end: Option<usize>,
}

impl Offsets {
    /// A function from bytes of `text` to their offsets.
    pub fn converter(text: &str, settings: &Settings) -> impl Fn(Range<usize>) -> Self + use<> {
        let utf16 = OffsetUnit::Utf16.converter(text, 0);
        let codepoint = settings.codepoints.then(|| OffsetUnit::Codepoint.converter(text, 0));
        move |Range { start, end }| Self {
            character_offset_begin: utf16(start),
            character_offset_end: utf16(end),
            codepoint_offset_begin: codepoint.as_ref().map(|offset| offset(start)),
            codepoint_offset_end: codepoint.as_ref().map(|offset| offset(end)),
        }
    }
}

fn class(entity: &doc::Entity) -> &str {
    corenlp_entity_label(&entity.label).unwrap_or(&entity.label)
}

/// From each arc's dependent, head and relation. The root comes first.
fn dependencies<'a>(
    sentence: &'a doc::Sentence,
    arcs: impl Iterator<Item = (usize, usize, &'a str)>,
) -> Vec<Dependency<'a>> {
    let gloss = |id: usize| id.checked_sub(1).map_or("ROOT", |index| &sentence.words[index].form);
    let edge = |(dependent, governor, deprel)| Dependency {
        dep: if governor == 0 { "ROOT" } else { deprel },
        governor,
        governor_gloss: gloss(governor),
        dependent,
        dependent_gloss: gloss(dependent),
    };
    let mut edges: Vec<_> = arcs.map(edge).collect();
    edges.sort_by_key(|edge| edge.governor > 0);
    edges
}

impl<'a> Annotation<'a> {
    pub fn new(original: &'a Original, sentences: &'a [doc::Sentence], settings: &'a Settings) -> Self {
        let offsets = Offsets::converter(&original.text, settings);
        let mut words = 0;
        let annotate = |(index, sentence): (usize, &'a doc::Sentence)| {
            let earlier_words = words;
            words += sentence.words.len();
            let mention = |entity: &'a doc::Entity| {
                let span = original.span(sentence, entity.first, entity.last);
                Mention {
                    doc_token_begin: earlier_words + entity.first - 1,
                    doc_token_end: earlier_words + entity.last,
                    token_begin: entity.first - 1,
                    token_end: entity.last,
                    text: &original.text[span.clone()],
                    offsets: offsets(span),
                    ner: class(entity),
                }
            };
            let basic = (1..)
                .zip(&sentence.words)
                .filter_map(|(id, word)| Some((id, word.head?, word.deprel.as_deref()?)));
            let enhanced = sentence.enhanced.as_ref().map(|arcs| {
                dependencies(sentence, arcs.iter().map(|arc| (arc.dependent, arc.head, arc.deprel.as_str())))
            });
            let tree = if settings.one_line_trees { brackets::to_string } else { brackets::to_indented };
            Sentence {
                analysis: sentence,
                earlier_words,
                index,
                parse: (sentence.constituents.is_some() && !settings.serialized_output)
                    .then(|| tree(sentence)),
                basic_dependencies: sentence
                    .has_layer(Layer::Dependency)
                    .then(|| dependencies(sentence, basic)),
                enhanced_dependencies: enhanced.clone(),
                enhanced_plus_plus_dependencies: enhanced,
                entitymentions: sentence
                    .entities
                    .as_ref()
                    .map(|entities| entities.iter().map(mention).collect()),
                tokens: tokens(original, sentence, &offsets),
            }
        };
        Self {
            doc_date: settings.date.as_deref(),
            text: settings.include_text.then_some(&original.text),
            sentences: sentences.iter().enumerate().map(annotate).collect(),
        }
    }
}

fn tokens<'a>(
    original: &'a Original,
    sentence: &'a doc::Sentence,
    offsets: impl Fn(Range<usize>) -> Offsets,
) -> Vec<Token<'a>> {
    let text = original.text.as_str();
    let token = |((index, word), entity): ((usize, &'a doc::Word), Option<_>)| {
        let Range { start, end } = original.span(sentence, index, index);
        Token {
            index,
            word: &word.form,
            original_text: &text[start..end],
            lemma: word.lemma.as_deref(),
            offsets: offsets(start..end),
            pos: word.xpos.as_deref().or(word.upos.as_deref()),
            ner: sentence.entities.is_some().then(|| entity.map_or("O", class)),
            before: &text[text[..start].trim_end().len()..start],
            after: &text[end..text.len() - text[end..].trim_start().len()],
        }
    };
    (1..).zip(&sentence.words).zip(sentence.entities_by_word()).map(token).collect()
}
