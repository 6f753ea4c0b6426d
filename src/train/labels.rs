//! Collects the parser's label sets and lexicon from the corpora, and turns sentences into targets.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::corpus::Corpus;
use super::counts::{Counts, positions};
use super::transitions::buildable;
use crate::decode::transitions::lifting;
use crate::doc::{Layer, Sentence, Text, Word};
use crate::model::entities::entity_tags;
use crate::model::parser::transitions::TransitionShape;
use crate::model::parser::{Edit, Labels, Lexicon, tags_of};
use crate::nn::Tensors;

/// An edit that serves fewer forms than this is left to the lexicon.
const PRODUCTIVE_FORMS: usize = 4;

/// Rarer marks of the pseudo-projective transform are not learned.
const MARKED_RELATIONS: usize = 100;

const TAG_SETS: [Layer; 3] = [Layer::Upos, Layer::Xpos, Layer::Feats];

/// What one sentence teaches. `None` is a label that the corpus lacks or the model does not know.
pub struct Targets {
    /// For each word: its three tags and its edit.
    pub words: Vec<[Option<usize>; 4]>,
    pub entities: Option<Vec<usize>>,
    /// The entity tags that a word outside `entities` may yet have.
    pub unmarked: Vec<usize>,
    /// Where only some words have heads: the id of each, with its head and relation.
    pub partial_arcs: Vec<(usize, (usize, Option<usize>))>,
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
pub fn collect(corpora: &[Corpus], transitions: Option<TransitionShape>, tensors: &mut Tensors) -> Labels {
    // A column's labels come from the corpora that have the most columns beside it. Other corpora may use
    // tags that would fit no UPOS or features.
    let richness = |corpus: &Corpus| TAG_SETS.iter().filter(|&&layer| corpus.has(layer)).count();
    let with = |layer| Corpus::label_sources(corpora, layer);
    let tags = [0, 1, 2].map(|set| {
        let having = with(TAG_SETS[set]).into_iter();
        let richest = having.clone().map(richness).max();
        let counts: Counts<&str> = words(having.filter(|corpus| Some(richness(corpus)) == richest))
            .map(|word| tags_of(word)[set])
            .collect();
        // A word always gets a UPOS and an XPOS, and may have no features.
        counts.all().into_iter().filter(|&tag| set == 2 || tag != "_").map(Text::from).collect::<Vec<_>>()
    });
    let index = tags.each_ref().map(|tags| positions(tags.iter().map(Text::as_str)));
    let tagged = with(TAG_SETS[tags.iter().position(|tags| !tags.is_empty()).unwrap_or(0)]).into_iter();
    let complete =
        tagged.filter(|corpus| (0..3).all(|set| corpus.has(TAG_SETS[set]) || tags[set].is_empty()));
    let bundle = |word| {
        let [upos, xpos, feats] = [0, 1, 2].map(|set| {
            if tags[set].is_empty() { Some(0) } else { index[set].get(tags_of(word)[set]).copied() }
        });
        Some([upos?, xpos?, feats?])
    };
    let bundles = words(complete).filter_map(bundle).collect::<Counts<_>>().common(200_000);

    let attached = words(with(Layer::Dependency)).filter(|word| word.head.is_some_and(|head| head > 0));
    let mut relations =
        attached.map(|word| word.deprel.clone().unwrap_or("dep".into())).collect::<Counts<_>>().all();
    relations.retain(|relation| relation != "root");
    // A second subject needs something else to become.
    if !relations.is_empty() && !relations.contains(&"dep".into()) {
        relations.push("dep".into());
    }
    if let Some(shape) = transitions.filter(|shape| shape.pseudo_projective) {
        let all = sentences(with(Layer::Dependency)).filter_map(|sentence| buildable(shape, sentence));
        let marked = all.flat_map(|(_, relations)| relations).filter(|label| label != lifting::plain(label));
        relations.extend(marked.collect::<Counts<_>>().repeated(MARKED_RELATIONS));
    }
    let phrases = sentences(with(Layer::Constituency))
        .filter_map(Sentence::chains)
        .flat_map(BTreeMap::into_values)
        .collect::<Counts<_>>()
        .common(50_000);
    let (edits, edit_classes) = collect_edits(with(Layer::Lemma), tensors);
    Labels { tags, bundles, edits, edit_classes, relations, phrases, entities: entity_kinds(corpora) }
}

pub fn entity_kinds(corpora: &[Corpus]) -> Vec<Text> {
    let entities = sentences(Corpus::label_sources(corpora, Layer::Entities))
        .flat_map(|sentence| sentence.entities.iter().flatten());
    entities.map(|entity| entity.label.clone()).collect::<Counts<_>>().all()
}

fn collect_edits(corpora: Vec<&Corpus>, tensors: &mut Tensors) -> (Vec<Edit>, usize) {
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

pub struct LabelIndex {
    tags: [FxHashMap<Text, usize>; 3],
    edits: FxHashMap<Edit, usize>,
    relations: FxHashMap<Text, usize>,
    phrases: FxHashMap<Vec<Text>, usize>,
    entities: Vec<Text>,
    transitions: Option<TransitionShape>,
}

impl LabelIndex {
    pub fn new(labels: &Labels, transitions: Option<TransitionShape>) -> Self {
        Self {
            transitions,
            tags: labels.tags.clone().map(positions),
            edits: positions(labels.edits[..labels.edit_classes].to_vec()),
            relations: positions(labels.relations.clone()),
            phrases: positions(labels.phrases.clone()),
            entities: labels.entities.clone(),
        }
    }

    pub fn targets(&self, corpus: &Corpus, sentence: &Sentence) -> Targets {
        let word = |word| {
            // `_` means no features only where the word has been annotated.
            let skipped = |set| set == 2 && tags_of(word) == ["_"; 3] && corpus.has(Layer::Upos);
            let [upos, xpos, feats] = [0, 1, 2].map(|set| {
                self.tags[set]
                    .get(tags_of(word)[set])
                    .copied()
                    .filter(|_| corpus.has(TAG_SETS[set]) && !skipped(set))
            });
            [upos, xpos, feats, edit(word).and_then(|edit| self.edits.get(&edit).copied())]
        };
        let arc = |word: &Word| {
            Some((
                word.head?,
                word.deprel.as_deref().and_then(|relation| self.relations.get(relation).copied()),
            ))
        };
        let built = |(heads, relations): (Vec<usize>, Vec<Text>)| {
            let known = |label: &Text| {
                self.relations.get(label).or(self.relations.get(lifting::plain(label))).copied()
            };
            heads.into_iter().zip(relations.iter().map(known)).collect()
        };
        let span = |(span, chain)| (span, self.phrases.get(&chain).copied());
        let partial = sentence.words.iter().any(|word| word.head.is_none());
        let given = (1..).zip(&sentence.words).filter(|_| partial);
        Targets {
            unmarked: corpus.unmarked_tags(&self.entities),
            partial_arcs: given
                .filter_map(|(id, word)| Some((id, arc(word)?)))
                .filter(|(_, arc)| arc.0 <= sentence.words.len())
                .collect(),
            words: sentence.words.iter().map(word).collect(),
            entities: entity_tags(sentence, &self.entities).filter(|_| !self.entities.is_empty()),
            arcs: match self.transitions {
                Some(shape) => buildable(shape, sentence).map(built),
                None => sentence.words.iter().map(arc).collect(),
            },
            spans: sentence.chains().map(|chains| chains.into_iter().map(span).collect()),
        }
    }
}
