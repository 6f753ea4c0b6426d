//! A corpus in memory, and which layers it has.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow};
use rand::RngExt;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::config::Source;
use super::run::Random;
use crate::doc::{Layer, Sentence, Text, check_tree};
use crate::format::conllu;

pub struct Corpus {
    pub name: String,
    pub treebank: Option<String>,
    /// Its text has a space before each mark, as no writer would put.
    pub pretokenized: bool,
    pub sentences: Vec<Sentence>,
    /// With `Tokens`, it has real spacing, as CoNLL-U does and bracketed trees do not. Where it has a column
    /// of tags, `_` is a value to learn.
    pub layers: Vec<Layer>,
    /// Those of its layers that a teacher labelled.
    pub silver: Vec<Layer>,
    /// The types of entity that it marks. `None` is all.
    pub entity_types: Option<BTreeSet<Text>>,
    /// Changes when the data or its weight does, so that no checkpoint is resumed on other data.
    pub fingerprint: u64,
    pub repeat: f32,
}

impl Corpus {
    /// With no sentences yet.
    pub fn new(source: &Source) -> Self {
        let path = source.paths().next().map(|path| path.display().to_string());
        Self {
            name: source.name.clone().or(path).unwrap_or_default(),
            treebank: source.treebank.clone(),
            pretokenized: source.pretokenized,
            sentences: Vec::new(),
            layers: Vec::new(),
            silver: Vec::new(),
            entity_types: source.entity_types.clone(),
            fingerprint: 0,
            repeat: source.repeat.unwrap_or(1.0),
        }
    }

    /// Another corpus of the same kind.
    pub fn with_sentences(&self, name: String, sentences: Vec<Sentence>) -> Self {
        Self {
            name,
            sentences,
            treebank: self.treebank.clone(),
            layers: self.layers.clone(),
            silver: self.silver.clone(),
            entity_types: self.entity_types.clone(),
            ..*self
        }
    }

    /// `spaced` says that its sentences have their real spacing.
    pub fn find_layers(&mut self, spaced: bool) {
        let has = |layer: &Layer| self.sentences.iter().any(|sentence| sentence.has_layer(*layer));
        self.layers =
            Layer::PREDICTED.into_iter().filter(has).chain(spaced.then_some(Layer::Tokens)).collect();
    }

    /// Checks its trees, and takes its fingerprint.
    pub fn finish(mut self) -> Result<Self> {
        let mut text = format!("{:?}", (self.repeat, &self.treebank, self.pretokenized, &self.entity_types));
        for (number, sentence) in (1..).zip(&self.sentences) {
            let checked = sentence.heads().map_or(Ok(()), |heads| check_tree(&heads));
            checked.map_err(|fault| anyhow!("sentence {number} of {} is no tree: {fault}", self.name))?;
            conllu::write(&mut text, sentence, number);
            self.fingerprint = xxh3_64_with_seed(text.as_bytes(), self.fingerprint);
            text.clear();
        }
        Ok(self)
    }

    pub fn each_sentence(corpora: &[Self]) -> impl Iterator<Item = (&Self, &Sentence)> {
        corpora.iter().flat_map(|corpus| corpus.sentences.iter().map(move |sentence| (corpus, sentence)))
    }

    pub fn has(&self, layer: Layer) -> bool {
        self.layers.contains(&layer)
    }

    pub fn has_gold(&self, layer: Layer) -> bool {
        self.has(layer) && !self.silver.contains(&layer)
    }

    pub fn marks(&self, entity_type: &Text) -> bool {
        self.entity_types.as_ref().is_none_or(|types| types.contains(entity_type))
    }

    /// The tags, of a chain for these `kinds` of entity, that its unmarked words may have besides the outside one.
    pub fn unmarked_tags(&self, kinds: &[Text]) -> Vec<usize> {
        let unmarked = (0..kinds.len()).filter(|&kind| !self.marks(&kinds[kind]));
        unmarked.flat_map(|kind| [1 + 2 * kind, 2 + 2 * kind]).collect()
    }

    /// The corpora that came with the layer; or, if none did, those that a teacher gave it.
    pub fn label_sources(corpora: &[Self], layer: Layer) -> Vec<&Self> {
        let all = || corpora.iter().filter(|corpus| corpus.has(layer));
        let own: Vec<_> = all().filter(|corpus| corpus.has_gold(layer)).collect();
        if own.is_empty() { all().collect() } else { own }
    }

    /// How many times to show one of its examples in an epoch.
    pub fn repetitions(&self, random: &mut Random) -> usize {
        (self.repeat + random.random::<f32>()) as usize
    }
}
