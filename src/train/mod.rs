//! Fits a grammar, a language model, or a segmenter and then a parser or tagger.
//! Each corpus teaches the layers that it has.

mod adaptation;
mod calibration;
mod card;
mod config;
mod corpus;
mod counts;
mod fit;
mod grammar;
mod induction;
mod labels;
mod language;
mod loss;
mod noise;
mod optimizer;
mod parser;
mod pretrained;
mod segmenter;
mod taggers;
mod teacher;
mod text;
mod transitions;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use card::{card, score, summary};
pub use config::Config;
use config::Kind;
use corpus::Corpus;
pub use fit::Progress;
use fit::{Course, Trainer};
pub use language::import;
use teacher::Teacher;

use crate::doc::Card;
use crate::engine::WorkerPool;
use crate::model::Model;
use crate::model::vocabulary::Pieces;
use crate::nn::{Precision, Tensors, Weights};

pub struct Run<'a> {
    pub config: &'a Config,
    /// The folder that the config's paths start from.
    pub data: &'a Path,
    pub checkpoints: &'a Path,
    /// A model that labels raw text, and the layers that corpora lack.
    pub teacher: Option<&'a Path>,
    pub threads: NonZeroUsize,
    pub precision: Precision,
    pub progress: &'a dyn Progress,
}

pub struct Trained {
    /// What the file's name must end in.
    pub extension: &'static str,
    pub file: Vec<u8>,
}

pub fn train(run: &Run) -> Result<Trained> {
    let config = run.config;
    let pool = WorkerPool::new("score", run.threads)?;
    if config.grammar.is_none() || run.teacher.is_some() {
        std::fs::create_dir_all(run.checkpoints)
            .with_context(|| format!("cannot create {}", run.checkpoints.display()))?;
    }
    let load = |sources: &[config::Source], teacher| {
        sources
            .iter()
            .map(|source| Corpus::load(source, run.data, &pool, teacher))
            .collect::<Result<Vec<_>>>()
    };
    let unlabelled = run.teacher.is_none() && config.train.iter().any(|source| source.text.is_some());
    ensure!(
        !unlabelled || matches!(config.kind, Kind::LanguageModel | Kind::Induced),
        "`train` has raw `text`, which needs a `--teacher` to label it"
    );
    let teacher = run.teacher.map(|path| Teacher::load(path, run, &pool)).transpose()?;
    let dev = load(&config.dev, None)?;
    let test = load(&config.test, None)?;
    let corpora = load(&config.train, teacher.as_ref())?;
    let scored: Vec<_> = dev.iter().chain(&test).collect();
    let inherited = teacher.map(|teacher| teacher.credits);
    if let Some(settings) = &config.grammar {
        return grammar::train(run, settings, &corpora, &scored);
    }
    let (extension, (tensors, curves)) = match config.kind {
        Kind::Induced => ("grammar", induction::induce(run, &corpora)?),
        _ => ("model", (train_model(run, &pool, &corpora, &dev)?, Default::default())),
    };
    let mut card = Card { curves, ..card(run, &pool, &analyser(&tensors)?, &scored)? };
    let inherited: Vec<_> =
        inherited.into_iter().flatten().filter(|credit| !card.credits.contains(credit)).collect();
    card.credits.extend(inherited.iter().map(|credit| format!("Through its teacher: {credit}")));
    Ok(Trained { extension, file: crate::model::store(tensors, &card)? })
}

/// A run that was stopped goes on from its last checkpoint.
fn train_model(run: &Run, pool: &WorkerPool, corpora: &[Corpus], dev: &[Corpus]) -> Result<Tensors> {
    let table =
        run.config.pretrained.as_ref().map(|source| pretrained::load_table(source, run.data, corpora));
    let pretrained = table.transpose()?.unwrap_or_default();
    let pieces = Pieces::load(&pretrained)?.map(Arc::new);
    let trainer = Trainer::new(run, &pretrained, run.threads)?;

    let mut tensors = pretrained.clone();
    let learn = |course: &dyn Course, tensors: &mut Tensors| -> Result<()> {
        tensors.extend(course.description().clone());
        let with = |weights: &Weights| {
            let mut tensors = tensors.clone();
            weights.store(course.layout(), run.precision, &mut tensors);
            tensors
        };
        let weights =
            trainer.fit(course, &|weights, _| Ok(summary(&score(pool, &analyser(&with(weights))?, dev)?)))?;
        *tensors = with(&weights);
        Ok(())
    };
    if run.config.kind == Kind::LanguageModel {
        learn(&language::LanguageCourse::new(&run.config.language_model, corpora)?, &mut tensors)?;
        return Ok(tensors);
    }
    if run.config.own_segmenter {
        learn(&segmenter::SegmenterCourse::new(run, corpora, pieces.clone())?, &mut tensors)?;
    }
    match run.config.kind {
        Kind::Hmm => tensors.extend(taggers::count_hmm(corpora)?),
        Kind::Crf => learn(&taggers::CrfCourse::new(&run.config.crf, corpora)?, &mut tensors)?,
        _ => learn(&parser::ParserCourse::new(run, corpora, pieces)?, &mut tensors)?,
    }
    if run.config.calibrate && run.config.kind == Kind::Neural {
        calibration::calibrate(pool, &mut tensors, dev)?;
    }
    Ok(tensors)
}

fn analyser(tensors: &Tensors) -> Result<Model> {
    Ok(Model { name: "new".into(), ..Model::from_tensors(tensors, Card::default())? })
}
