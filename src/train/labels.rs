//! Collects the parser's label sets and lexicon from the corpora, and turns sentences into targets.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::corpus::Corpus;
use super::counts::{Counts, positions};
use crate::doc::{Sentence, Text, Word};
use crate::model::parser::{Edit, Labels, Lexicon, tags_of};
use crate::nn::Tensors;

/// An edit that serves fewer forms than this is left to the lexicon.
const PRODUCTIVE_FORMS: usize = 4;

/// What one sentence teaches. `None` is a label that the corpus lacks or the model does not know.
pub struct Targets {
    /// For each word: its three tags and its edit.
    pub words: Vec<[Option<usize>; 4]>,
    /// For each word: its head and relation.
    pub arcs: Option<Vec<(usize, Option<usize>)>>,
    /// For each span between gaps: its chain of labels.
    pub spans: Option<Vec<([usize; 2], Option<usize>)>>,
}

fn edit(word: &Word) -> Option<Edit> {
    Some(Edit::between(&word.form, word.lemma.as_ref()?))
}

fn sentences<'a>(corpora: impl IntoIterator<Item = &'a Corpus>) -> impl Iterator<Item = &'a Sentence> {
    corpora.into_iter().flat_map(|corpus| &corpus.sentences)
}

fn words<'a>(corpora: impl IntoIterator<Item = &'a Corpus>) -> impl Iterator<Item = &'a Word> {
    sentences(corpora).flat_map(|sentence| &sentence.words)
}

/// The lexicon goes into `tensors`.
pub fn collect(corpora: &[Corpus], tensors: &mut Tensors) -> Labels {
    // A column's labels come from the corpora that have the most columns beside it. Other corpora may use
    // tags that would fit no UPOS or features.
    let richness = |corpus: &Corpus| corpus.has_tags.iter().filter(|&&has| has).count();
    let tags = [0, 1, 2].map(|set| {
        let having = corpora.iter().filter(|corpus| corpus.has_tags[set]);
        let richest = having.clone().map(richness).max();
        let counts: Counts<&str> = words(having.filter(|corpus| Some(richness(corpus)) == richest))
            .map(|word| tags_of(word)[set])
            .collect();
        // A word always gets a UPOS and an XPOS, and may have no features.
        counts.all().into_iter().filter(|&tag| set == 2 || tag != "_").map(Text::from).collect::<Vec<_>>()
    });
    let index = tags.each_ref().map(|tags| positions(tags.iter().map(Text::as_str)));
    let complete =
        corpora.iter().filter(|corpus| (0..3).all(|set| corpus.has_tags[set] || tags[set].is_empty()));
    let bundle = |word| {
        let [upos, xpos, feats] = [0, 1, 2].map(|set| {
            if tags[set].is_empty() { Some(0) } else { index[set].get(tags_of(word)[set]).copied() }
        });
        Some([upos?, xpos?, feats?])
    };
    let bundles = words(complete).filter_map(bundle).collect::<Counts<_>>().common(200_000);

    let attached = words(corpora).filter(|word| word.head.is_some_and(|head| head > 0));
    let mut relations =
        attached.map(|word| word.deprel.clone().unwrap_or("dep".into())).collect::<Counts<_>>().all();
    relations.retain(|relation| relation != "root");
    // A second subject needs something else to become.
    if !relations.is_empty() && !relations.contains(&"dep".into()) {
        relations.push("dep".into());
    }
    let phrases = sentences(corpora)
        .filter_map(Sentence::chains)
        .flat_map(BTreeMap::into_values)
        .collect::<Counts<_>>()
        .common(50_000);
    let (edits, edit_classes) = collect_edits(corpora, tensors);
    Labels { tags, bundles, edits, edit_classes, relations, phrases }
}

fn collect_edits(corpora: &[Corpus], tensors: &mut Tensors) -> (Vec<Edit>, usize) {
    let seen: Counts<_> = words(corpora)
        .filter_map(|word| Some((Lexicon::key(&word.form, tags_of(word)), edit(word)?)))
        .collect();
    // Later entries replace earlier ones, so each key ends up with its commonest edit.
    let mut lexicon = BTreeMap::new();
    lexicon.extend(seen.all().into_iter().rev());
    let ranked = lexicon.values().cloned().collect::<Counts<Edit>>().ranked();
    let classes =
        ranked.iter().filter(|&&(_, forms)| forms >= PRODUCTIVE_FORMS).count().max(1).min(ranked.len());
    let edits: Vec<Edit> = ranked.into_iter().map(|(edit, _)| edit).collect();
    let index = positions(&edits);
    let (keys, values): (Vec<u64>, Vec<u32>) =
        lexicon.iter().map(|(&key, edit)| (key, index[edit] as u32)).unzip();
    Lexicon::store(&keys, &values, tensors);
    (edits, classes)
}

pub struct LabelIndex<'a> {
    tags: [FxHashMap<&'a str, usize>; 3],
    edits: FxHashMap<&'a Edit, usize>,
    relations: FxHashMap<&'a str, usize>,
    phrases: FxHashMap<&'a Vec<Text>, usize>,
}

impl<'a> LabelIndex<'a> {
    pub fn new(labels: &'a Labels) -> Self {
        Self {
            tags: labels.tags.each_ref().map(|tags| positions(tags.iter().map(Text::as_str))),
            edits: positions(&labels.edits[..labels.edit_classes]),
            relations: positions(labels.relations.iter().map(Text::as_str)),
            phrases: positions(&labels.phrases),
        }
    }

    pub fn targets(&self, corpus: &Corpus, sentence: &Sentence) -> Targets {
        let word = |word| {
            let [upos, xpos, feats] = [0, 1, 2]
                .map(|set| self.tags[set].get(tags_of(word)[set]).copied().filter(|_| corpus.has_tags[set]));
            [upos, xpos, feats, edit(word).and_then(|edit| self.edits.get(&edit).copied())]
        };
        let arc = |word: &Word| {
            Some((
                word.head?,
                word.deprel.as_deref().and_then(|relation| self.relations.get(relation).copied()),
            ))
        };
        let span = |(span, chain)| (span, self.phrases.get(&chain).copied());
        Targets {
            words: sentence.words.iter().map(word).collect(),
            arcs: sentence.words.iter().map(arc).collect(),
            spans: sentence.chains().map(|chains| chains.into_iter().map(span).collect()),
        }
    }
}
