//! The JSON form of analysed text. What was not computed is left out, and is never null.

use serde::Serialize;
use utoipa::ToSchema;

use super::brackets;
use crate::doc::{self, OffsetUnit};

#[derive(Serialize, ToSchema)]
pub struct Analysis<'a> {
    pub model: &'a str,
    /// In the order of the request.
    pub documents: Vec<Document<'a>>,
}

#[derive(Serialize, ToSchema)]
pub struct Document<'a> {
    /// The document's entry in `ids`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub id: Option<&'a str>,
    pub sentences: Vec<Sentence<'a>>,
}

/// Offsets count from the start of the document, in the unit that `offsets` names, and `end` is exclusive.
#[derive(Serialize, ToSchema)]
pub struct Sentence<'a> {
    text: &'a str,
    start: usize,
    end: usize,
    words: Vec<Word<'a>>,
    multiword_tokens: Vec<MultiwordToken<'a>>,
    /// The phrase tree, with round brackets in words written `-LRB-` and `-RRB-`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    brackets: Option<String>,
    /// The phrases of that tree, each before those inside it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    constituents: Option<Vec<Constituent<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<SentenceError<'a>>,
}

#[derive(Serialize, ToSchema)]
struct Word<'a> {
    /// From 1 in each sentence.
    id: usize,
    text: &'a str,
    start: usize,
    end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    lemma: Option<&'a str>,
    /// The universal part of speech.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    upos: Option<&'a str>,
    /// The language's own tag: for English, the Penn Treebank's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    xpos: Option<&'a str>,
    /// As in CoNLL-U: `Number=Sing|Person=3`. Left out for a word that has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    feats: Option<&'a str>,
    /// The id of the word that this one depends on, or 0 for the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    head: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    deprel: Option<&'a str>,
}

/// One written token that stands for the words `first` to `last`, as `wasn't` does for `was` and `n't`.
#[derive(Serialize, ToSchema)]
struct MultiwordToken<'a> {
    text: &'a str,
    first: usize,
    last: usize,
    start: usize,
    end: usize,
}

/// A phrase over the words `first` to `last`.
#[derive(Serialize, ToSchema)]
struct Constituent<'a> {
    label: &'a str,
    first: usize,
    last: usize,
    start: usize,
    end: usize,
    /// The id of its highest word in the dependency tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    head: Option<usize>,
    /// An index into `constituents`. The top phrase has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    parent: Option<usize>,
}

/// Why this sentence has words but no analysis. The other sentences are answered.
#[derive(Serialize, ToSchema)]
struct SentenceError<'a> {
    #[schema(example = "sentence_too_long")]
    code: &'a str,
    detail: &'a str,
}

impl<'a> Sentence<'a> {
    pub fn new(sentence: &'a doc::Sentence, unit: OffsetUnit) -> Self {
        let offset = unit.converter(&sentence.text, sentence.start);
        let word = |(id, word): (usize, &'a doc::Word)| Word {
            id,
            text: &word.form,
            start: offset(word.span.start),
            end: offset(word.span.end),
            lemma: word.lemma.as_deref(),
            upos: word.upos.as_deref(),
            xpos: word.xpos.as_deref(),
            feats: word.feats.as_deref(),
            head: word.head,
            deprel: word.deprel.as_deref(),
        };
        let words: Vec<Word> = (1..).zip(&sentence.words).map(word).collect();
        let token = |token: &'a doc::MultiwordToken| MultiwordToken {
            text: &token.form,
            first: token.first,
            last: token.last,
            start: offset(token.span.start),
            end: offset(token.span.end),
        };
        let phrase =
            |&doc::Constituent { ref label, first, last, head, parent, .. }: &'a doc::Constituent| {
                Constituent {
                    label,
                    first,
                    last,
                    start: words[first - 1].start,
                    end: words[last - 1].end,
                    head,
                    parent,
                }
            };
        Self {
            text: &sentence.text,
            start: sentence.start,
            end: offset(sentence.text.len()),
            multiword_tokens: sentence.multiword_tokens.iter().map(token).collect(),
            brackets: sentence.constituents.is_some().then(|| brackets::to_string(sentence)),
            constituents: sentence.constituents.as_ref().map(|phrases| phrases.iter().map(phrase).collect()),
            error: sentence
                .error
                .as_ref()
                .map(|error| SentenceError { code: error.code, detail: &error.detail }),
            words,
        }
    }
}
