//! A teacher labels raw text, and gives the other corpora the layers that they lack. Its labels are kept
//! beside the checkpoints in small files, so a stopped run loses little and other students can share them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::card::runnable;
use super::corpus::Corpus;
use super::run::Run;
use crate::doc::{Card, Entity, Layer, Sentence, Text};
use crate::engine::{Content, Job, Options, WorkerPool, bare, predict};
use crate::format::{self, conllu};
use crate::model::vocabulary::{Vocabulary, treebank_key};
use crate::model::{parser, segmenter};
use crate::nn::Tensors;

/// About how much text one file of labels covers.
const SHARD_BYTES: usize = 250_000;

pub struct Teacher<'a> {
    run: &'a Run<'a>,
    pool: &'a WorkerPool,
    job: Arc<Job>,
    layers: Vec<Layer>,
    checksum: u64,
    pub credits: Vec<String>,
    pub has_segmenter: bool,
}

impl<'a> Teacher<'a> {
    pub fn load(path: &Path, run: &'a Run, pool: &'a WorkerPool) -> Result<Self> {
        let context = || format!("cannot load the teacher {}", path.display());
        let (tensors, card) =
            Tensors::open_stored(&std::fs::read(path).with_context(context)?.into()).with_context(context)?;
        Self::new(tensors, card, run, pool).with_context(context)
    }

    pub fn new(mut tensors: Tensors, card: Card, run: &'a Run, pool: &'a WorkerPool) -> Result<Self> {
        // A teacher that knows several treebanks labels by the conventions of the student's.
        if let Some(treebank) = &run.config.treebank
            && Vocabulary::keys(parser::NAME, &tensors)
                .is_ok_and(|keys| keys.contains(&treebank_key(treebank)))
        {
            Vocabulary::store_treebank(parser::NAME, treebank, &mut tensors);
        }
        let has_segmenter = tensors.shape(segmenter::NAME).is_some();
        let checksum = tensors.checksum();
        let model = runnable(&tensors)?;
        let job = Job::for_model(&model, Options::default())?;
        Ok(Self { run, pool, job, layers: model.layers(), checksum, credits: card.credits, has_segmenter })
    }

    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// `content` gets each run of `items`, and `text` tells runs apart.
    fn label<T>(
        &self,
        name: &str,
        items: &[T],
        text: impl Fn(&T) -> &str,
        content: impl Fn(&[T]) -> Content,
    ) -> Result<Vec<Sentence>> {
        let mut labelled = Vec::new();
        let mut rest = items;
        while !rest.is_empty() {
            let mut count = 0;
            let mut bytes = 0;
            let mut key = self.checksum;
            while count < rest.len() && bytes < SHARD_BYTES {
                let text = text(&rest[count]);
                (count, bytes, key) =
                    (count + 1, bytes + text.len(), xxh3_64_with_seed(text.as_bytes(), key));
            }
            let shard = rest.split_off(..count).unwrap_or_default();
            let path = self.run.checkpoints.join(format!("labels-{key:016x}.conllu"));
            if !path.exists() {
                let mut file = String::new();
                for (number, sentence) in (1..).zip(predict(self.pool, &self.job, content(shard))?) {
                    conllu::write(&mut file, &sentence, number);
                }
                format::write_whole(&path, file.as_bytes())?;
            }
            for mut sentence in format::read_file(&path, conllu::read)? {
                conllu::read_extras(&mut sentence, self.layers().contains(&Layer::Entities))
                    .with_context(|| format!("in {}", path.display()))?;
                sentence.comments.retain(|comment| comment.starts_with("# newpar"));
                sentence.words.shrink_to_fit();
                labelled.push(sentence);
            }
            self.run.progress.advance(name, 1.0 - rest.len() as f32 / items.len() as f32);
        }
        let words: usize = labelled.iter().map(|sentence| sentence.words.len()).sum();
        self.run.progress.report(&format!("the teacher has labelled {words} words of {name}"));
        Ok(labelled)
    }

    pub fn label_text(&self, name: &str, paragraphs: &[String]) -> Result<Vec<Sentence>> {
        self.label(name, paragraphs, String::as_str, |paragraphs| Content::Text(paragraphs.join("\n\n")))
    }

    pub fn fill(&self, corpus: &mut Corpus) -> Result<()> {
        let missing: Vec<Layer> = self
            .layers()
            .iter()
            .copied()
            .filter(|&layer| layer != Layer::Tokens && !corpus.has(layer))
            .collect();
        let adds_types = corpus.entity_types.is_some()
            && corpus.has(Layer::Entities)
            && self.layers().contains(&Layer::Entities);
        if missing.is_empty() && !adds_types {
            return Ok(());
        }
        // Words are joined by tabs, since the same text may be divided in two ways.
        let keyed = corpus.sentences.iter().map(|sentence| {
            (sentence.words.iter().flat_map(|word| [&word.form, "\t"]).collect::<String>(), sentence)
        });
        let content = |keyed: &[(String, &Sentence)]| bare(keyed.iter().map(|entry| entry.1));
        let labelled = self.label(&corpus.name, &keyed.collect::<Vec<_>>(), |entry| &entry.0, content)?;
        if adds_types {
            add_entity_types(corpus, &labelled);
        }
        for (sentence, mut labelled) in corpus.sentences.iter_mut().zip(labelled) {
            missing.iter().for_each(|&layer| sentence.take_layer(layer, &mut labelled));
        }
        corpus.layers.extend(&missing);
        corpus.silver = missing;
        Ok(())
    }
}

/// Gives the corpus the teacher's entities of the types that it does not mark, where they overlap none of its own.
fn add_entity_types(corpus: &mut Corpus, labelled: &[Sentence]) {
    let overlaps = |entity: &Entity, own: &[Entity]| {
        own.iter().any(|own| own.first <= entity.last && entity.first <= own.last)
    };
    let mut balances = BTreeMap::<&Text, isize>::new();
    for (sentence, labelled) in corpus.sentences.iter().zip(labelled) {
        let Some(own) = &sentence.entities else { continue };
        for entity in labelled.entities.iter().flatten().filter(|entity| !corpus.marks(&entity.label)) {
            *balances.entry(&entity.label).or_default() += if overlaps(entity, own) { -1 } else { 1 };
        }
    }
    // The corpus has its own name for a type that mostly overlaps. The rest of those are likely to be mistakes.
    balances.retain(|_, balance| *balance > 0);
    for (sentence, labelled) in corpus.sentences.iter_mut().zip(labelled) {
        let Some(own) = &mut sentence.entities else { continue };
        for entity in labelled.entities.iter().flatten() {
            if balances.contains_key(&entity.label) && !overlaps(entity, own) {
                own.push(entity.clone());
            }
        }
        own.sort_by_key(|entity| entity.first);
    }
    corpus.entity_types.get_or_insert_default().extend(balances.into_keys().cloned());
}
