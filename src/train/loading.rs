//! Reads the corpora of a recipe, and has the teacher label them.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use super::config::{Source, Split};
use super::corpus::Corpus;
use super::run::Run;
use super::teacher::Teacher;
use super::{spans, text};
use crate::doc::{Layer, Sentence, Text};
use crate::engine::{Content, TextKind, WorkerPool, predict};
use crate::format::{self, brackets, conllu, iob};
use crate::model::Model;

#[derive(Clone, Copy)]
pub struct Loader<'a> {
    pub run: &'a Run<'a>,
    pub pool: &'a WorkerPool,
    pub teacher: Option<&'a Teacher<'a>>,
    /// Finds the words of raw text, in place of the teacher or the default model.
    pub segmenter: Option<&'a Model>,
}

impl Loader<'_> {
    pub fn load_all<'s>(&self, sources: impl IntoIterator<Item = &'s Source>) -> Result<Vec<Corpus>> {
        sources.into_iter().map(|source| self.load(source)).collect()
    }

    fn load(&self, source: &Source) -> Result<Corpus> {
        let mut corpus = match &source.text {
            Some(path) => self.load_text(source, path)?,
            None => self.load_annotated(source)?,
        };
        corpus
            .sentences
            .retain(|sentence| source.longest.is_none_or(|longest| sentence.words.len() <= longest));
        ensure!(!corpus.sentences.is_empty(), "{} has no sentence of at most `longest` words", corpus.name);
        if let Some(teacher) = self.teacher.filter(|_| self.run.config.fill || source.text.is_some()) {
            teacher.fill(&mut corpus)?;
        }
        // Raw text has only now got the layers that it may `ignore`.
        for &layer in source.ignore.iter().filter(|_| source.text.is_some()) {
            corpus
                .sentences
                .iter_mut()
                .for_each(|sentence| sentence.take_layer(layer, &mut Sentence::default()));
            corpus.layers.retain(|&kept| kept != layer);
        }
        corpus.finish()
    }

    fn load_text(&self, source: &Source, path: &Path) -> Result<Corpus> {
        let mut corpus = Corpus::new(source);
        let paragraphs = text::sample(&self.run.data.join(path), source.input, source.words)?;
        match self.teacher.filter(|_| source.input == TextKind::Text && self.segmenter.is_none()) {
            Some(teacher) => {
                corpus.sentences = teacher.label_text(&corpus.name, &paragraphs)?;
                corpus.layers = teacher.layers().into();
                corpus.silver = corpus.layers.clone();
            }
            None => corpus.sentences = text::segment(self.pool, self.segmenter, source.input, &paragraphs)?,
        }
        Ok(corpus)
    }

    fn read_spans(&self, path: &Path) -> Result<Vec<Sentence>> {
        let job = text::segmenting_job(self.segmenter, TextKind::Text)?;
        let segment = |text: &str| Ok(predict(self.pool, &job, Content::Text(text.into()))?);
        let spans = spans::read(&self.run.data.join(path), segment)?;
        for misfit in &spans.misfits {
            self.run.progress.report(&format!("{misfit}; its sentence teaches no entities"));
        }
        ensure!(
            spans.sentences.iter().any(|sentence| sentence.entities.iter().flatten().next().is_some()),
            "no span fits the words"
        );
        Ok(spans.sentences)
    }

    fn load_annotated(&self, source: &Source) -> Result<Corpus> {
        let mut corpus = Corpus::new(source);
        let sentences = match &source.spans {
            Some(path) => self.read_spans(path),
            None => read(source, self.run.data),
        };
        corpus.sentences = sentences.with_context(|| format!("in {}", corpus.name))?;
        corpus.sentences.iter_mut().for_each(|sentence| source.adapt(sentence));
        // A model gives every word an XPOS, so a few stray ones would become the only tags that it can choose.
        let words = || corpus.sentences.iter().flat_map(|sentence| &sentence.words);
        let with_xpos = words().filter(|word| word.xpos.is_some()).count();
        if with_xpos > 0 && 2 * with_xpos < words().filter(|word| word.upos.is_some()).count() {
            self.run
                .progress
                .report(&format!("only {with_xpos} words of {} have an XPOS, so it is ignored", corpus.name));
            corpus
                .sentences
                .iter_mut()
                .for_each(|sentence| sentence.take_layer(Layer::Xpos, &mut Sentence::default()));
        }
        corpus.find_layers(source.conllu.is_some() && !source.ignore.contains(&Layer::Tokens));
        Ok(corpus)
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
