//! A corpus in memory, and which layers it has.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use rand::RngExt;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::config::Source;
use super::fit::Random;
use crate::doc::{Sentence, check_tree};
use crate::format::{self, brackets, conllu};
use crate::model::parser::tags_of;

pub struct Corpus {
    pub name: String,
    pub sentences: Vec<Sentence>,
    /// Whether it has real spacing, as CoNLL-U does and bracketed trees do not.
    pub has_text: bool,
    pub has_trees: bool,
    /// For UPOS, XPOS and features. Where a corpus has the column, `_` is a value to learn.
    pub has_tags: [bool; 3],
    /// Changes when the data or its weight does, so that no checkpoint is resumed on other data.
    pub fingerprint: u64,
    repeat: f32,
}

impl Corpus {
    pub fn load(source: &Source, folder: &Path) -> Result<Self> {
        let read = |path: &Path, reader: fn(_) -> _| -> Result<Vec<Sentence>> {
            let path = folder.join(path);
            let sentences: Vec<Sentence> = format::read_file(&path, reader)?;
            ensure!(!sentences.is_empty(), "{} has no sentences", path.display());
            Ok(sentences)
        };
        let path = source.conllu.as_ref().or(source.trees.as_ref());
        let name = source.name.clone().or(path.map(|path| path.display().to_string())).unwrap_or_default();
        let words = source.conllu.as_ref().map(|path| read(path, conllu::read)).transpose()?;
        let trees = source.trees.as_ref().map(|path| read(path, brackets::read_stripped)).transpose()?;
        let mut sentences = match (words, trees) {
            (Some(words), Some(trees)) => merge(words, trees).with_context(|| format!("in {name}"))?,
            (words, trees) => words.or(trees).unwrap_or_default(),
        };
        sentences.retain(|sentence| !sentence.words.is_empty());

        let repeat = source.repeat.unwrap_or(1.0);
        let (mut fingerprint, mut text) = (u64::from(repeat.to_bits()), String::new());
        for (number, sentence) in (1..).zip(&sentences) {
            let checked = sentence.heads().map_or(Ok(()), |heads| check_tree(&heads));
            checked.map_err(|fault| anyhow!("sentence {number} of {name} is no tree: {fault}"))?;
            text.clear();
            conllu::write(&mut text, sentence, number);
            brackets::write(&mut text, sentence);
            fingerprint = xxh3_64_with_seed(text.as_bytes(), fingerprint);
        }
        let has_tags = [0, 1, 2].map(|set| {
            sentences.iter().flat_map(|sentence| &sentence.words).any(|word| tags_of(word)[set] != "_")
        });
        let (has_text, has_trees) = (source.conllu.is_some(), source.trees.is_some());
        Ok(Self { name, sentences, has_text, has_trees, has_tags, fingerprint, repeat })
    }

    /// How many times to show one of its examples in an epoch.
    pub fn showings(&self, random: &mut Random) -> usize {
        (self.repeat + random.random::<f32>()) as usize
    }
}

/// Adds each phrase tree to the CoNLL-U sentence in the same position.
fn merge(mut sentences: Vec<Sentence>, trees: Vec<Sentence>) -> Result<Vec<Sentence>> {
    let advice = "if they are different texts, list them as two corpora";
    ensure!(
        sentences.len() == trees.len(),
        "there are {} sentences but {} trees; {advice}",
        sentences.len(),
        trees.len()
    );
    for (number, (sentence, tree)) in (1..).zip(sentences.iter_mut().zip(trees)) {
        ensure!(
            sentence.words.len() == tree.words.len(),
            "sentence and tree {number} differ in length; {advice}"
        );
        sentence.constituents = tree.constituents;
    }
    Ok(sentences)
}
