//! Fits a grammar, a language model, or a segmenter and then a parser or tagger.
//! Each corpus teaches the layers that it has.

mod adaptation;
mod calibration;
mod card;
mod config;
mod corpus;
mod counts;
mod detector;
mod fine_tuning;
mod fit;
mod grammar;
mod heads;
mod induction;
mod labels;
mod language;
mod loading;
mod loss;
mod noise;
mod optimizer;
mod parent;
mod parser;
mod pretrained;
mod run;
mod segmenter;
mod spans;
mod tables;
mod taggers;
mod teacher;
mod text;
mod transitions;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use card::{card, runnable, score, summary};
pub use config::Config;
use config::Kind;
use corpus::Corpus;
use fit::{Objective, Trainer};
pub use language::import;
use loading::Loader;
use parent::Parent;
pub use run::{Progress, Run, Trained};
use teacher::Teacher;

use crate::doc::Card;
use crate::engine::WorkerPool;
use crate::model;
use crate::model::vocabulary::Pieces;
use crate::nn::{Tensors, Weights};

pub fn train(run: &Run) -> Result<Trained> {
    let config = run.config;
    if config.kind == Kind::Detector {
        return detector::train(run);
    }
    let pool = WorkerPool::new("score", run.threads)?;
    if config.grammar.is_none() || run.teacher.is_some() {
        std::fs::create_dir_all(run.checkpoints)
            .with_context(|| format!("cannot create {}", run.checkpoints.display()))?;
    }
    if let Some(model) = &config.from {
        return fine_tuning::train(run, &pool, model);
    }
    let unlabelled = run.teacher.is_none()
        && config.refresh.is_none()
        && config.train.iter().any(|source| source.text.is_some());
    ensure!(
        !unlabelled || matches!(config.kind, Kind::LanguageModel | Kind::Induced),
        "`train` has raw `text`, which needs a `--teacher` to label it"
    );
    let teacher = run.teacher.map(|path| Teacher::load(path, run, &pool)).transpose()?;
    let plain = Loader { run, pool: &pool, teacher: None, segmenter: None };
    let dev = plain.load_all(&config.dev)?;
    let test = plain.load_all(&config.test)?;
    let scored: Vec<_> = dev.iter().chain(&test).collect();
    if let Some(model) = &config.refresh {
        return refresh(plain, model, &dev, &scored);
    }
    let loader = Loader { teacher: teacher.as_ref(), ..plain };
    if let Some(settings) = &config.grammar {
        return grammar::train(run, settings, &loader.load_all(&config.train)?, &scored);
    }
    let (extension, (tensors, curves)) = match config.kind {
        Kind::Induced => ("grammar", induction::induce(run, &loader.load_all(&config.train)?)?),
        _ => ("model", (train_model(loader, &dev)?, Default::default())),
    };
    let mut card = Card { curves, ..card(run, &pool, &runnable(&tensors)?, &scored)? };
    let inherited = teacher.iter().flat_map(|teacher| &teacher.credits);
    let inherited: Vec<_> = inherited.filter(|credit| !card.credits.contains(credit)).collect();
    card.credits.extend(inherited.iter().map(|credit| format!("Through its teacher: {credit}")));
    if let Some(name) = config.warm_start.as_ref().and_then(|model| model.file_stem()) {
        card.credits.push(format!(
            "Its first weights are those of `{}`, whose card has their credits",
            name.display()
        ));
    }
    Ok(Trained { extension, file: model::store(tensors, &card)? })
}

/// Gives a model new decoding tables, temperatures and card. Its networks stay as they are.
fn refresh(loader: Loader, model: &Path, dev: &[Corpus], scored: &[&Corpus]) -> Result<Trained> {
    let Loader { run, pool, .. } = loader;
    let Parent { mut tensors, card: old } = Parent::open(model)?;
    ensure!(
        old.language == run.config.language,
        "the model is for `{}`, and the recipe is not",
        old.language
    );
    ensure!(tensors.shape(model::parser::NAME).is_some(), "only a neural parser has tables to refresh");
    let annotated = loader.load_all(run.config.train.iter().filter(|source| source.conllu.is_some()))?;
    tables::store(run, &annotated, &text::whole(run)?, &mut tensors)?;
    if run.config.calibrate && run.config.kind == Kind::Neural {
        calibration::calibrate(pool, &mut tensors, dev)?;
    }
    let mut card = card(run, pool, &runnable(&tensors)?, scored)?;
    let inherited: Vec<_> = old.credits.into_iter().filter(|credit| !card.credits.contains(credit)).collect();
    card.credits.extend(inherited);
    Ok(Trained { extension: "model", file: model::store(tensors, &card)? })
}

/// A run that was stopped goes on from its last checkpoint.
fn train_model(loader: Loader, dev: &[Corpus]) -> Result<Tensors> {
    let Loader { run, pool, .. } = loader;
    let config = run.config;
    // Where the teacher cannot find words, raw text waits for the student's own segmenter.
    let text_waits = config.own_segmenter
        && config.kind != Kind::LanguageModel
        && loader.teacher.is_some_and(|teacher| !teacher.has_segmenter)
        && config.train.iter().any(|source| source.conllu.is_some());
    let (waiting, ready): (Vec<_>, Vec<_>) =
        config.train.iter().partition(|source| text_waits && source.text.is_some());
    let mut corpora = loader.load_all(ready)?;
    let parent = config.warm_start.as_deref().map(Parent::open).transpose()?;
    let text = if config.kind == Kind::LanguageModel { Vec::new() } else { text::whole(run)? };
    let table =
        config.pretrained.as_ref().map(|source| pretrained::load_table(source, run.data, &corpora, &text));
    let pretrained = table.transpose()?.unwrap_or_default();
    let pieces = Pieces::load(&pretrained)?.map(Arc::new);
    let mut trainer = Trainer::new(run, &pretrained, run.threads)?;
    trainer.parent = parent.as_ref();

    let mut tensors = pretrained.clone();
    let learn = |objective: &dyn Objective, tensors: &mut Tensors| -> Result<()> {
        tensors.extend(objective.description().clone());
        let with = |weights: &Weights| {
            let mut tensors = tensors.clone();
            weights.store(objective.layout(), run.precision, &mut tensors);
            tensors
        };
        let weights = trainer
            .fit(objective, &|weights, _| Ok(summary(&score(pool, &runnable(&with(weights))?, dev)?)))?;
        *tensors = with(&weights);
        Ok(())
    };
    if config.kind == Kind::LanguageModel {
        learn(&language::LanguageObjective::new(&config.language_model, &corpora)?, &mut tensors)?;
        return Ok(tensors);
    }
    if config.own_segmenter {
        learn(&segmenter::SegmenterObjective::new(run, &corpora, pieces.clone())?, &mut tensors)?;
    }
    if !waiting.is_empty() {
        corpora.extend(Loader { segmenter: Some(&runnable(&tensors)?), ..loader }.load_all(waiting)?);
    }
    match config.kind {
        Kind::Hmm => tensors.extend(taggers::count_hmm(&corpora)?),
        Kind::Crf => learn(&taggers::CrfObjective::new(&config.crf, &corpora)?, &mut tensors)?,
        _ => learn(&parser::ParserObjective::new(run, &corpora, pieces)?, &mut tensors)?,
    }
    if matches!(config.kind, Kind::Neural | Kind::Transition) {
        tables::store(run, &corpora, &text, &mut tensors)?;
    }
    if config.calibrate && config.kind == Kind::Neural {
        calibration::calibrate(pool, &mut tensors, dev)?;
    }
    Ok(tensors)
}
