//! A corpus in memory, and which layers it has.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use rand::RngExt;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::config::{Source, Split};
use super::fit::Random;
use super::teacher::Teacher;
use crate::doc::{Layer, Sentence, Text, check_tree};
use crate::engine::{TextKind, WorkerPool};
use crate::format::{self, brackets, conllu, iob};

pub struct Corpus {
    pub name: String,
    pub treebank: Option<String>,
    pub sentences: Vec<Sentence>,
    /// With `Tokens`, it has real spacing, as CoNLL-U does and bracketed trees do not. Where it has a column
    /// of tags, `_` is a value to learn.
    pub layers: Vec<Layer>,
    /// Those of its layers that a teacher gave it.
    pub taught: Vec<Layer>,
    /// Changes when the data or its weight does, so that no checkpoint is resumed on other data.
    pub fingerprint: u64,
    repeat: f32,
}

impl Corpus {
    pub fn load(
        source: &Source,
        folder: &Path,
        pool: &WorkerPool,
        teacher: Option<&Teacher>,
    ) -> Result<Self> {
        let path = source.paths().next().map(|path| path.display().to_string());
        let name = source.name.clone().or(path).unwrap_or_default();
        let repeat = source.repeat.unwrap_or(1.0);
        let mut corpus = Self {
            name,
            treebank: source.treebank.clone(),
            sentences: Vec::new(),
            layers: Vec::new(),
            taught: Vec::new(),
            fingerprint: xxh3_64_with_seed(
                source.treebank.as_deref().unwrap_or_default().as_bytes(),
                repeat.to_bits().into(),
            ),
            repeat,
        };
        if let Some(path) = &source.text {
            let paragraphs = super::text::sample(&folder.join(path), source.input, source.words)?;
            (corpus.sentences, corpus.layers) = match teacher.filter(|_| source.input == TextKind::Text) {
                Some(teacher) => (teacher.label_text(&corpus.name, &paragraphs)?, teacher.layers().into()),
                None => (super::text::segment(pool, source.input, &paragraphs)?, Vec::new()),
            };
            corpus.taught = corpus.layers.clone();
        } else {
            corpus.sentences = read(source, folder).with_context(|| format!("in {}", corpus.name))?;
            corpus.sentences.iter_mut().for_each(|sentence| source.adapt(sentence));
            let has = |layer: &Layer| corpus.sentences.iter().any(|sentence| sentence.has_layer(*layer));
            corpus.layers = Layer::PREDICTED
                .into_iter()
                .filter(has)
                .chain(source.conllu.as_ref().map(|_| Layer::Tokens))
                .collect();
        }
        teacher.map_or(Ok(()), |teacher| teacher.fill(&mut corpus))?;
        corpus
            .sentences
            .retain(|sentence| source.longest.is_none_or(|longest| sentence.words.len() <= longest));
        ensure!(!corpus.sentences.is_empty(), "{} has no sentence of at most `longest` words", corpus.name);
        let mut text = String::new();
        for (number, sentence) in (1..).zip(&corpus.sentences) {
            let checked = sentence.heads().map_or(Ok(()), |heads| check_tree(&heads));
            checked.map_err(|fault| anyhow!("sentence {number} of {} is no tree: {fault}", corpus.name))?;
            text.clear();
            conllu::write(&mut text, sentence, number);
            corpus.fingerprint = xxh3_64_with_seed(text.as_bytes(), corpus.fingerprint);
        }
        Ok(corpus)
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

fn read(source: &Source, folder: &Path) -> Result<Vec<Sentence>> {
    let read = |path: &Path, reader: fn(_) -> _| -> Result<Vec<Sentence>> {
        let path = folder.join(path);
        let sentences: Vec<Sentence> = format::read_file(&path, reader)?;
        ensure!(!sentences.is_empty(), "{} has no sentences", path.display());
        Ok(sentences)
    };
    let mut words = source.conllu.as_ref().map(|path| read(path, conllu::read)).transpose()?;
    if let Some(trees) = source.trees.as_ref().map(|path| read(path, brackets::read_stripped)).transpose()? {
        words = Some(if let Some(words) = words { add_trees(words, trees)? } else { trees });
    }
    if let Some(entities) = source.entities.as_ref().map(|path| read(path, iob::read)).transpose()? {
        words = Some(if let Some(words) = words { add_entities(words, &entities)? } else { entities });
    }
    let sentences = words.into_iter().flatten().filter(|sentence| !sentence.words.is_empty()).enumerate();
    let wanted = sentences.filter(|(index, _)| source.split.is_none_or(|split| split == Split::of(*index)));
    Ok(wanted.map(|(_, sentence)| sentence).collect())
}

const ADVICE: &str = "if they are different texts, list them as two corpora";

/// Adds each phrase tree to the CoNLL-U sentence in the same position.
fn add_trees(mut sentences: Vec<Sentence>, trees: Vec<Sentence>) -> Result<Vec<Sentence>> {
    ensure!(
        sentences.len() == trees.len(),
        "there are {} sentences but {} trees; {ADVICE}",
        sentences.len(),
        trees.len()
    );
    for (number, (sentence, tree)) in (1..).zip(sentences.iter_mut().zip(trees)) {
        ensure!(
            sentence.words.len() == tree.words.len(),
            "sentence and tree {number} differ in length; {ADVICE}"
        );
        sentence.constituents = tree.constituents;
    }
    Ok(sentences)
}

/// Entities are often marked on another release of a treebank, so sentences are matched by their words.
fn add_entities(mut sentences: Vec<Sentence>, marked: &[Sentence]) -> Result<Vec<Sentence>> {
    let forms =
        |sentence: &Sentence| sentence.words.iter().map(|word| word.form.clone()).collect::<Vec<Text>>();
    let by_words: FxHashMap<_, _> =
        marked.iter().map(|sentence| (forms(sentence), &sentence.entities)).collect();
    sentences.iter_mut().for_each(|sentence| {
        sentence.entities = by_words.get(&forms(sentence)).and_then(|&entities| entities.clone())
    });
    let matched = sentences.iter().filter(|sentence| sentence.entities.is_some()).count();
    ensure!(
        matched * 5 >= marked.len() * 4,
        "only {matched} of the {} sentences with entities have the same words; {ADVICE}",
        marked.len()
    );
    Ok(sentences)
}
