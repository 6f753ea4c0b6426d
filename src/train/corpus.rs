//! A corpus in memory, and which layers it has.

use anyhow::{Result, anyhow};
use rand::RngExt;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::config::Source;
use super::run::Random;
use crate::doc::{Layer, Sentence, check_tree};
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
    /// Those of its layers that a teacher gave it.
    pub taught: Vec<Layer>,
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
            taught: Vec::new(),
            fingerprint: 0,
            repeat: source.repeat.unwrap_or(1.0),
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
        let mut text = format!("{} {:?} {}", self.repeat, self.treebank, self.pretokenized);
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

    /// The corpora that came with the layer; or, if none did, those that were taught it.
    pub fn authorities(corpora: &[Self], layer: Layer) -> Vec<&Self> {
        let all = || corpora.iter().filter(|corpus| corpus.has(layer));
        let own: Vec<_> = all().filter(|corpus| !corpus.taught.contains(&layer)).collect();
        if own.is_empty() { all().collect() } else { own }
    }

    /// How many times to show one of its examples in an epoch.
    pub fn showings(&self, random: &mut Random) -> usize {
        (self.repeat + random.random::<f32>()) as usize
    }
}
