//! The JSON that spaCy's `Doc.from_json` reads.

use std::ops::Range;

use serde::Serialize;

use crate::doc::{OffsetUnit, Sentence, Word, depths};

#[derive(Serialize)]
pub struct Doc<'a> {
    text: &'a str,
    sents: Vec<Extent>,
    tokens: Vec<Token<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ents: Option<Vec<Span<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spans: Option<Spans<'a>>,
}

#[derive(Clone, Copy, Serialize)]
struct Extent {
    start: usize,
    end: usize,
}

#[derive(Serialize)]
struct Spans<'a> {
    constituents: Vec<Span<'a>>,
}

#[derive(Serialize)]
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
    /// The sentences' offsets must be in bytes of `text`.
    pub fn new(text: &'a str, sentences: &'a [Sentence]) -> Self {
        let offset = OffsetUnit::Codepoint.converter(text, 0);
        let extent = |span: Range<usize>| Extent { start: offset(span.start), end: offset(span.end) };
        let any = |has: fn(&Word) -> bool| sentences.iter().flat_map(|sentence| &sentence.words).any(has);
        let tags = any(|word| word.xpos.is_some());
        let pos = any(|word| word.upos.is_some());
        let morph = any(|word| word.feats.is_some());
        let lemmas = any(|word| word.lemma.is_some());
        let trees = !sentences.is_empty() && !any(|word| word.head.is_none());
        let token = |id: usize,
                     span: Range<usize>,
                     [tag, upos, feats, lemma, dep]: [&'a str; 5],
                     head: usize| Token {
            id,
            start: offset(span.start),
            end: offset(span.end),
            tag: tags.then_some(tag),
            pos: pos.then_some(upos),
            morph: morph.then_some(feats),
            lemma: lemmas.then_some(lemma),
            dep: trees.then_some(dep),
            head: trees.then_some(head),
        };
        // One space after a token is implied. Any other white space is a token of its own.
        let push_space = |tokens: &mut Vec<Token<'a>>, gap: Range<usize>| {
            let start = gap.start + usize::from(gap.start > 0 && text[gap.clone()].starts_with(' '));
            if start < gap.end {
                let id = tokens.len();
                let values = ["_SP", "SPACE", "", &text[start..gap.end], "dep"];
                tokens.push(token(id, start..gap.end, values, id.checked_sub(1).unwrap_or(1)));
            }
        };

        let mut tokens = Vec::new();
        let mut sents = Vec::new();
        let mut constituents = Vec::new();
        let mut end = 0;
        let mut ents = None;
        for sentence in sentences {
            let in_text = |span: Range<usize>| sentence.start + span.start..sentence.start + span.end;
            let depths = sentence
                .heads()
                .and_then(|heads| depths(&heads))
                .unwrap_or_else(|| vec![0; sentence.words.len()]);
            let mut token_of = Vec::new();
            let mut attachments = Vec::new();
            // Words that share a span are no slices of their token. The highest of them stands for it.
            for group in sentence.words.chunk_by(|a, b| a.span == b.span) {
                let indices = token_of.len()..token_of.len() + group.len();
                let word = indices
                    .min_by_key(|&index| depths[index])
                    .map_or(&group[0], |index| &sentence.words[index]);
                let span = in_text(word.span.clone());
                push_space(&mut tokens, std::mem::replace(&mut end, span.end)..span.start);
                let [tag, upos, feats, lemma, dep] =
                    [&word.xpos, &word.upos, &word.feats, &word.lemma, &word.deprel]
                        .map(|value| value.as_deref().unwrap_or(""));
                let id = tokens.len();
                let dep = if word.head == Some(0) { "ROOT" } else { dep };
                token_of.extend(std::iter::repeat_n(id, group.len()));
                attachments.extend(word.head.filter(|&head| trees && head > 0).map(|head| (id, head)));
                tokens.push(token(id, span, [tag, upos, feats, lemma, dep], id));
            }
            attachments.into_iter().for_each(|(id, head)| tokens[id].head = Some(token_of[head - 1]));
            sents.push(extent(in_text(0..sentence.text.len())));
            let span = |first, last, label: &'a str| Span {
                extent: extent(in_text(sentence.span_of(first, last))),
                label,
                kb_id: "",
            };
            constituents.extend(
                sentence
                    .constituents
                    .iter()
                    .flatten()
                    .map(|phrase| span(phrase.first, phrase.last, &phrase.label)),
            );
            if let Some(entities) = &sentence.entities {
                let ents: &mut Vec<Span> = ents.get_or_insert_default();
                ents.extend(entities.iter().map(|entity| span(entity.first, entity.last, &entity.label)));
            }
        }
        push_space(&mut tokens, end..text.len());
        // Two entities can share a multiword token, and spaCy lets a token be in only one.
        ents.iter_mut().for_each(|ents| ents.dedup_by(|next, kept| next.extent.start < kept.extent.end));
        Self {
            text,
            sents,
            tokens,
            ents,
            spans: (!constituents.is_empty()).then_some(Spans { constituents }),
        }
    }
}
