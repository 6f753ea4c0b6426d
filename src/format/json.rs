//! The JSON form of analysed text. What was not computed is left out, and is never null.

use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::brackets;
use crate::doc::{self, OffsetUnit};

#[derive(Serialize, ToSchema)]
pub struct Analysis<'a> {
    /// That of the first document.
    pub model: &'a str,
    /// In the order of the request.
    pub documents: Vec<Document<'a>>,
}

#[derive(Serialize, ToSchema)]
pub struct Document<'a> {
    /// The document's entry in `ids`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    id: Option<&'a str>,
    /// An ISO 639-1 code.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    language: Option<&'a str>,
    /// The model that analysed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    model: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore, value_type = Object)]
    fields: Option<&'a RawValue>,
    /// Why it has no sentences. The other documents are answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<SentenceError<'a>>,
    sentences: Vec<Sentence<'a>>,
}

impl<'a> Document<'a> {
    /// Its sentences are written after it, one at a time.
    pub fn without_sentences(metadata: &'a doc::Metadata) -> Self {
        let named = |name: &'a str| Some(name).filter(|name| !name.is_empty());
        Self {
            id: metadata.id.as_deref(),
            language: named(&metadata.language),
            model: named(&metadata.model),
            fields: metadata.fields.as_deref().and_then(|fields| serde_json::from_str(fields).ok()),
            error: metadata.error.as_ref().map(Into::into),
            sentences: Vec::new(),
        }
    }
}

/// Offsets count from the start of the document, in the unit that `offsets` names, and `end` is exclusive.
#[derive(Serialize, ToSchema)]
pub struct Sentence<'a> {
    pub text: &'a str,
    /// The text as it was analysed, where it has markup inside it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    norm: Option<String>,
    pub start: usize,
    pub end: usize,
    /// The number of its paragraph in the document, from 0.
    paragraph: usize,
    /// With markup: the part that the paragraph plays.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    block: Option<doc::Block>,
    pub words: Vec<Word<'a>>,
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
    entities: Option<Vec<Entity<'a>>>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    derived: &'a doc::Derived,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    alternatives: Option<Alternatives<'a>>,
    /// With `latent`: the posterior mean of the sentence's vector under a compound grammar.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    latent: Option<&'a [f32]>,
    /// With `trace`: the actions of a transition parser.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    trace: Option<&'a doc::Trace>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<SentenceError<'a>>,
}

#[derive(Serialize, ToSchema)]
pub struct Word<'a> {
    /// From 1 in each sentence.
    id: usize,
    text: &'a str,
    /// The word as it was analysed, where that is not its slice of the document.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    norm: Option<&'a str>,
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
    /// With the `enhanced` layer: its heads in that graph.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    deps: Option<Vec<EnhancedHead<'a>>>,
    /// With `confidence`: the probability that the tag is right, and likewise the head and the relation.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    upos_prob: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    head_prob: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    deprel_prob: Option<f32>,
}

#[derive(Serialize, ToSchema)]
struct EnhancedHead<'a> {
    head: usize,
    deprel: &'a str,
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
    /// With `confidence`: the probability that these words are a phrase with this label.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    prob: Option<f32>,
}

/// A name over the words `first` to `last`.
#[derive(Serialize, ToSchema)]
struct Entity<'a> {
    /// Such as `PER`, `LOC` or `ORG`.
    label: &'a str,
    /// That of the term that it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    id: Option<&'a str>,
    text: &'a str,
    /// The text as it was analysed, where it has markup inside it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    norm: Option<String>,
    first: usize,
    last: usize,
    start: usize,
    end: usize,
    /// With `confidence`: the probability that exactly these words are an entity with this label.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    prob: Option<f32>,
}

/// The `k` likeliest trees of each kind, in order.
#[derive(Serialize, ToSchema)]
struct Alternatives<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    dependency: Option<Vec<DependencyReading<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    constituency: Option<Vec<Parse>>,
}

#[derive(Serialize, ToSchema)]
struct DependencyReading<'a> {
    heads: &'a [usize],
    deprels: Vec<&'a str>,
    log_prob: f64,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
pub struct Parse {
    pub brackets: String,
    /// A grammar without probabilities gives none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub log_prob: Option<f64>,
}

/// Why a sentence or a document has no analysis. The others are answered.
#[derive(Serialize, ToSchema)]
pub struct SentenceError<'a> {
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
            norm: None,
            deps: sentence.enhanced.as_ref().map(|_| Vec::new()),
            start: offset(word.span.start),
            end: offset(word.span.end),
            lemma: word.lemma.as_deref(),
            upos: word.upos.as_deref(),
            xpos: word.xpos.as_deref(),
            feats: word.feats.as_deref(),
            head: word.head,
            deprel: word.deprel.as_deref(),
            upos_prob: word.upos_prob,
            head_prob: word.head_prob,
            deprel_prob: word.deprel_prob,
        };
        let mut words: Vec<Word> = (1..).zip(&sentence.words).map(word).collect();
        for doc::EnhancedArc { dependent, head, deprel } in sentence.enhanced.iter().flatten() {
            words[dependent - 1].deps.get_or_insert_default().push(EnhancedHead { head: *head, deprel });
        }
        if sentence.has_markup {
            show_slices(&mut words, sentence);
        }
        let inference = sentence.inference.as_deref();
        let token = |token: &'a doc::MultiwordToken| MultiwordToken {
            text: &sentence.text[token.span.clone()],
            first: token.first,
            last: token.last,
            start: offset(token.span.start),
            end: offset(token.span.end),
        };
        let phrase =
            |&doc::Constituent { ref label, first, last, head, parent, prob }: &'a doc::Constituent| {
                Constituent {
                    label,
                    first,
                    last,
                    start: words[first - 1].start,
                    end: words[last - 1].end,
                    head,
                    parent,
                    prob,
                }
            };
        let entity = |&doc::Entity { ref label, first, last, prob, ref id }: &'a doc::Entity| Entity {
            id: id.as_deref(),
            norm: sentence.norm(first, last),
            label,
            text: &sentence.text[sentence.span_of(first, last)],
            first,
            last,
            start: words[first - 1].start,
            end: words[last - 1].end,
            prob,
        };
        Self {
            entities: sentence.entities.as_ref().map(|entities| entities.iter().map(entity).collect()),
            text: &sentence.text,
            norm: sentence.norm(1, words.len()),
            paragraph: sentence.paragraph,
            block: sentence.block,
            derived: &sentence.derived,
            start: sentence.start,
            end: offset(sentence.text.len()),
            multiword_tokens: sentence.multiword_tokens.iter().map(token).collect(),
            brackets: sentence.constituents.is_some().then(|| brackets::to_string(sentence)),
            constituents: sentence.constituents.as_ref().map(|phrases| phrases.iter().map(phrase).collect()),
            alternatives: sentence.alternatives().map(|parses| Alternatives::new(parses, sentence)),
            latent: inference.and_then(|inference| inference.latent.as_deref()),
            trace: inference.and_then(|inference| inference.trace.as_ref()),
            error: sentence.error.as_ref().map(Into::into),
            words,
        }
    }
}

/// Where markup makes a word differ from its slice, `text` is the slice and `norm` the word.
fn show_slices<'a>(words: &mut [Word<'a>], sentence: &'a doc::Sentence) {
    for token in sentence.tokens() {
        let own = &sentence.words[token.words.clone()];
        // The words of `do`, which are `de` and `o`, have no slices of their own.
        let has_slice = |word: &doc::Word| own.len() == 1 || word.span != token.span;
        for (shown, word) in
            words[token.words.clone()].iter_mut().zip(own).filter(|(_, word)| has_slice(word))
        {
            shown.text = &sentence.text[word.span.clone()];
            shown.norm = Some(word.form.as_str()).filter(|form| *form != shown.text);
        }
    }
}

impl<'a> From<&'a doc::SentenceError> for SentenceError<'a> {
    fn from(error: &'a doc::SentenceError) -> Self {
        Self { code: error.code, detail: &error.detail }
    }
}

impl<'a> Alternatives<'a> {
    fn new(parses: &'a doc::Alternatives, sentence: &doc::Sentence) -> Self {
        let dependency = |parse: &'a doc::DependencyParse| DependencyReading {
            heads: &parse.heads,
            deprels: parse.deprels.iter().map(|deprel| deprel.as_str()).collect(),
            log_prob: parse.log_prob,
        };
        let mut tree = doc::Sentence { words: sentence.words.clone(), ..doc::Sentence::default() };
        let constituency = |parse: &doc::PhraseParse| {
            tree.constituents = Some(parse.constituents.clone());
            tree.words
                .iter_mut()
                .zip(parse.tags.iter().flatten())
                .for_each(|(word, tag)| word.xpos = Some(tag.clone()));
            Parse { brackets: brackets::to_string(&tree), log_prob: parse.log_prob }
        };
        Self {
            dependency: parses.dependency.as_ref().map(|parses| parses.iter().map(dependency).collect()),
            constituency: parses
                .constituency
                .as_ref()
                .map(|parses| parses.iter().map(constituency).collect()),
        }
    }
}
