//! Fine-tunes a trained parser on a user's corpora. The model labels whatever they leave unannotated, so that it
//! keeps what it knew ("learning without forgetting", Li and Hoiem, 2016).

mod extension;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::card::{Scores, runnable, score};
use super::config::Split;
use super::corpus::Corpus;
use super::fit::{Objective, Trainer};
use super::loading::Loader;
use super::parent::Parent;
use super::parser::ParserObjective;
use super::run::{Run, Trained};
use super::teacher::Teacher;
use crate::doc::{Card, Layer, Sentence};
use crate::engine::WorkerPool;
use crate::model::{self, parser};
use crate::nn::{Layout, Tensors, Weights};

/// The default share of the change in the weights that is kept. A new label has no old weights to fall back on, and
/// needs it all.
const BLEND: f32 = 0.63;

pub fn train(run: &Run, pool: &WorkerPool, from: &Path) -> Result<Trained> {
    let parent = Parent::open(from)?;
    let name = from.file_stem().unwrap_or_default().display();
    ensure!(parent.tensors.shape(parser::NAME).is_some(), "`{name}` has no neural parser to fine-tune");
    let original = runnable(&parent.tensors)?;
    let loader = Loader { run, pool, teacher: None, segmenter: Some(&original) };
    let mut corpora = loader.load_all(&run.config.train)?;
    let mut dev = loader.load_all(&run.config.dev)?;
    if dev.is_empty() {
        dev = corpora.iter_mut().filter_map(hold_out).collect();
    }
    // The corpora may mark only some types, and then say nothing of the model's others.
    let entities =
        Corpus::each_sentence(&corpora).flat_map(|(_, sentence)| sentence.entities.iter().flatten());
    let types: BTreeSet<_> = entities.map(|entity| entity.label.clone()).collect();
    for corpus in corpora.iter_mut().chain(&mut dev).filter(|corpus| corpus.has(Layer::Entities)) {
        corpus.entity_types = Some(types.clone());
    }
    let before = score(pool, &original, &dev)?;

    let teacher = Teacher::new(parent.tensors.clone(), Card::default(), run, pool)?;
    let fill = |mut corpus: Corpus| teacher.fill(&mut corpus).and_then(|()| corpus.finish());
    let corpora = corpora.into_iter().map(fill).collect::<Result<Vec<_>>>()?;
    let mut tensors = parent.tensors.clone();
    let new_labels = extension::extend(&mut tensors, &corpora, run.config.parser.features)?;
    let objective = ParserObjective::continuing(run, &corpora, &parent, tensors.clone())?;
    let mut weights =
        Trainer::new(run, &Tensors::default(), run.threads)?.fit(&objective, &|_, _| Ok(String::new()))?;
    let share = run.config.blend.unwrap_or(if new_labels { 1.0 } else { BLEND });
    blend(&mut weights, objective.layout(), &objective.start(), share);
    weights.store(objective.layout(), run.precision, &mut tensors);

    let after = score(pool, &runnable(&tensors)?, &dev)?;
    compare(&before, &after).iter().for_each(|line| run.progress.report(line));
    let names: Vec<_> = corpora.iter().map(|corpus| corpus.name.as_str()).collect();
    let card = Card {
        description: format!("`{name}`, fine-tuned on {}.", names.join(", ")),
        scores: after.into_iter().map(|(name, figures)| (name, figures.into_iter().collect())).collect(),
        ..parent.card
    };
    Ok(Trained { extension: "model", file: model::store(tensors, &card).context("cannot store the model")? })
}

/// Interpolates between the old weights and the new, which undoes more of what was forgotten than of what was learned
/// (WiSE-FT; Wortsman and others, 2022).
fn blend(weights: &mut Weights, layout: &Layout, start: &Tensors, share: f32) {
    for (spec, values) in layout.specs.iter().zip(&mut weights.0) {
        let old = start.floats(&spec.name, &spec.shape).unwrap_or_default();
        values.floats.data_mut().iter_mut().zip(old).for_each(|(new, old)| *new = old + share * (*new - old));
    }
}

/// Takes a tenth of the corpus out of it. A sentence with only some of its heads cannot be scored, and stays.
fn hold_out(corpus: &mut Corpus) -> Option<Corpus> {
    let trees = corpus.has(Layer::Dependency);
    let mut splits = (0..).map(Split::of);
    let held = |sentence: &mut Sentence| {
        splits.next() == Some(Split::HeldOut) && (!trees || sentence.heads().is_some())
    };
    let sentences: Vec<_> = corpus.sentences.extract_if(.., held).collect();
    let name = format!("{}, {} held-out sentences", corpus.name, sentences.len());
    (!sentences.is_empty()).then(|| corpus.with_sentences(name, sentences))
}

/// A table for each corpus.
fn compare(before: &Scores, after: &Scores) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, figures) in after {
        lines.extend([name.clone(), format!("{:12}{:>8}{:>8}", "", "before", "after")]);
        let old = before.iter().filter(|(corpus, _)| corpus == name).flat_map(|(_, figures)| figures);
        for (metric, new) in figures {
            let old = old.clone().find(|(name, _)| name == metric).map_or(0.0, |(_, figure)| *figure);
            lines.push(format!("  {metric:10}{old:8.2}{new:8.2}"));
        }
    }
    if lines.is_empty() {
        lines.push(
            "there are too few sentences to hold any out, so there are no scores; `--dev` gives some".into(),
        );
    }
    lines
}
