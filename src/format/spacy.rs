//! The JSON that spaCy's `Doc.from_json` reads.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::doc::{Document, OffsetUnit, Sentence, Word, WordSpan, depths};

#[derive(Serialize)]
pub struct Doc<'a> {
    /// spaCy ignores these two. Under `_`, its loader would fail unless the caller had declared them.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<&'a RawValue>,
    text: &'a str,
    sents: Vec<Extent>,
    tokens: Vec<Token<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ents: Option<Vec<Span<'a>>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    spans: BTreeMap<&'static str, Vec<Span<'a>>>,
}

#[derive(Clone, Copy, Serialize)]
struct Extent {
    start: usize,
    end: usize,
}

#[derive(Clone, Serialize)]
struct Span<'a> {
    #[serde(flatten)]
    extent: Extent,
    label: &'a str,
    kb_id: &'a str,
}

/// spaCy wants each attribute on all tokens or on none.
#[derive(Serialize)]
struct Token<'a> {
    id: usize,
    start: usize,
    end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    tag: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pos: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    morph: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lemma: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dep: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    head: Option<usize>,
}

impl<'a> Doc<'a> {
    /// The sentences' offsets must be in bytes of the document's text.
    pub fn new(document: &'a Document) -> Self {
        let mut tokens = Tokens::new(document);
        let mut sents = Vec::new();
        let mut ents = None::<Vec<_>>;
        let mut spans = BTreeMap::<_, Vec<_>>::new();
        for sentence in document.sentences.iter().filter(|sentence| !sentence.words.is_empty()) {
            let token_of = tokens.push_sentence(sentence);
            let extent = |first: usize, last: usize| Extent {
                start: tokens.list[token_of[first - 1]].start,
                end: tokens.list[token_of[last - 1]].end,
            };
            let span = |first, last, label| Span { extent: extent(first, last), label, kb_id: "" };
            sents.push(extent(1, sentence.words.len()));
            if let Some(phrases) = &sentence.constituents {
                let phrases =
                    phrases.iter().map(|phrase| span(phrase.first, phrase.last, phrase.label.as_str()));
                spans.entry("constituents").or_default().extend(phrases);
            }
            if let Some(chunks) = sentence.derived.get::<Vec<WordSpan>>() {
                let chunks = chunks.iter().map(|chunk| span(chunk.first, chunk.last, "NP"));
                spans.entry("noun_chunks").or_default().extend(chunks);
            }
            if let Some(entities) = &sentence.entities {
                ents.get_or_insert_default().extend(entities.iter().map(|entity| Span {
                    kb_id: entity.id.as_deref().unwrap_or(""),
                    ..span(entity.first, entity.last, entity.label.as_str())
                }));
            }
        }
        tokens.push_gap(document.text.len());
        // Two of these can share a multiword token, and spaCy lets a token be in only one.
        for disjoint in ents.iter_mut().chain(spans.get_mut("noun_chunks")) {
            disjoint.dedup_by(|next, kept| next.extent.start < kept.extent.end);
        }
        let renamed = |span: &Span<'a>| Span { label: ontonotes_label(span.label), ..*span };
        spans.extend(ents.as_ref().map(|ents| ("ents", ents.iter().map(renamed).collect())));
        let id = document.metadata.id.as_deref();
        let fields = document.metadata.fields.as_deref().and_then(|fields| serde_json::from_str(fields).ok());
        Self { id, fields, text: &document.text, sents, tokens: tokens.list, ents, spans }
    }
}

/// As spaCy's English models have it.
fn ontonotes_label(label: &str) -> &str {
    if label == "PER" { "PERSON" } else { label }
}

/// Tokens that cover all of a text, as spaCy requires.
struct Tokens<'a> {
    list: Vec<Token<'a>>,
    text: &'a str,
    /// The byte after the last token.
    end: usize,
    offset: Box<dyn Fn(usize) -> usize>,
    /// Whether the document has each of a token's values.
    given: [bool; 5],
}

fn values(word: &Word) -> [Option<&str>; 5] {
    let deprel = if word.head == Some(0) { Some("ROOT") } else { word.deprel.as_deref() };
    [word.xpos.as_deref(), word.upos.as_deref(), word.feats.as_deref(), word.lemma.as_deref(), deprel]
}

impl<'a> Tokens<'a> {
    fn new(document: &'a Document) -> Self {
        let words = || document.sentences.iter().flat_map(|sentence| &sentence.words);
        let mut given = [0, 1, 2, 3, 4].map(|index| words().any(|word| values(word)[index].is_some()));
        given[4] &= words().all(|word| word.head.is_some());
        let offset = Box::new(OffsetUnit::Codepoint.converter(&document.text, 0));
        Self { list: Vec::new(), text: &document.text, end: 0, offset, given }
    }

    fn push(&mut self, span: Range<usize>, values: [&'a str; 5], head: usize) {
        let [tag, pos, morph, lemma, dep] =
            [0, 1, 2, 3, 4].map(|index| self.given[index].then_some(values[index]));
        let [start, end] = [span.start, span.end].map(&self.offset);
        self.list.push(Token {
            id: self.list.len(),
            start,
            end,
            tag,
            pos,
            morph,
            lemma,
            dep,
            head: dep.map(|_| head),
        });
        self.end = span.end;
    }

    /// One space after a token is implied. Any other white space or markup before `until` is a token of its own.
    fn push_gap(&mut self, until: usize) {
        let start = self.end + usize::from(self.end > 0 && self.text[self.end..until].starts_with(' '));
        let gap = &self.text[start..until];
        let head = self.list.len().checked_sub(1).unwrap_or(1);
        // Python counts four control characters as white space too.
        if !gap.chars().all(|character| character.is_whitespace() || ('\x1c'..='\x1f').contains(&character)) {
            let markup = gap.strip_suffix(' ').unwrap_or(gap);
            self.push(start..start + markup.len(), ["_MARKUP", "X", "", markup, "dep"], head);
        } else if !gap.is_empty() {
            self.push(start..until, ["_SP", "SPACE", "", gap, "dep"], head);
        }
    }

    /// Gives the index of each word's token.
    fn push_sentence(&mut self, sentence: &'a Sentence) -> Vec<usize> {
        let words = &sentence.words;
        let depths =
            sentence.heads().and_then(|heads| depths(&heads)).unwrap_or_else(|| vec![0; words.len()]);
        let mut token_of = Vec::with_capacity(words.len());
        let mut attachments = Vec::new();
        // Words that share a span are no slices of their token. The highest of them stands for it.
        for group in words.chunk_by(|before, after| after.span.start < before.span.end) {
            let indices = token_of.len()..token_of.len() + group.len();
            let span = sentence.span_of(indices.start + 1, indices.end);
            let word = indices.min_by_key(|&index| depths[index]).map_or(&group[0], |index| &words[index]);
            self.push_gap(sentence.start + span.start);
            let id = self.list.len();
            let values = values(word).map(Option::unwrap_or_default);
            self.push(sentence.start + span.start..sentence.start + span.end, values, id);
            token_of.extend(std::iter::repeat_n(id, group.len()));
            attachments.extend(word.head.filter(|&head| self.given[4] && head > 0).map(|head| (id, head)));
        }
        attachments.into_iter().for_each(|(id, head)| self.list[id].head = Some(token_of[head - 1]));
        token_of
    }
}
