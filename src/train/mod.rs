//! Fits a grammar, or a model: first its segmenter, then its parser. Each corpus teaches the layers it has.

mod calibration;
mod config;
mod corpus;
mod counts;
mod fit;
mod grammar;
mod hub;
mod labels;
mod loss;
mod optimizer;
mod parser;
mod pretrained;
mod segmenter;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
pub use config::Config;
use corpus::Corpus;
pub use fit::Progress;
use fit::{Course, Trainer};

use crate::doc::Card;
use crate::doc::Layer;
use crate::engine::{Analyser, Gold, Lane, score_model};
use crate::model::Model;
use crate::model::vocabulary::Pieces;
use crate::nn::{Precision, Tensors, Weights};

/// The metrics that the progress report and the model's card show.
const REPORTED: [&str; 9] =
    ["Words", "Sentences", "UPOS", "XPOS", "UFeats", "Lemmas", "UAS", "LAS", "Brackets"];

pub struct Run<'a> {
    pub config: &'a Config,
    /// The folder that the config's paths start from.
    pub data: &'a Path,
    pub checkpoints: &'a Path,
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
    let load = |sources: &[config::Source]| {
        sources.iter().map(|source| Corpus::load(source, run.data)).collect::<Result<Vec<_>>>()
    };
    let (corpora, dev, test) = (load(&config.train)?, load(&config.dev)?, load(&config.test)?);
    let scored: Vec<_> = dev.iter().chain(&test).collect();
    match &config.grammar {
        Some(settings) => grammar::train(run, settings, &corpora, &scored),
        None => train_model(run, &corpora, &dev, &scored),
    }
}

/// A run that was stopped goes on from its last finished epoch.
fn train_model(run: &Run, corpora: &[Corpus], dev: &[Corpus], scored: &[&Corpus]) -> Result<Trained> {
    let config = run.config;
    std::fs::create_dir_all(run.checkpoints)
        .with_context(|| format!("cannot create {}", run.checkpoints.display()))?;
    let pretrained = config
        .pretrained
        .as_ref()
        .map(|source| pretrained::load(source, run.data, corpora))
        .transpose()?
        .unwrap_or_default();
    let pieces = Pieces::load(&pretrained)?.map(Arc::new);
    let lane = Lane::new("score", run.threads)?;
    let trainer = Trainer::new(run, &pretrained)?;

    let mut tensors = pretrained.clone();
    let learn = |course: &dyn Course, tensors: &mut Tensors| -> Result<()> {
        tensors.extend(course.description().clone());
        let with = |weights: &Weights| {
            let mut tensors = tensors.clone();
            weights.store(course.layout(), run.precision, &mut tensors);
            tensors
        };
        let weights =
            trainer.fit(course, &|weights| Ok(summary(&score(&lane, &analyser(&with(weights))?, dev)?)))?;
        *tensors = with(&weights);
        Ok(())
    };
    learn(&segmenter::SegmenterCourse::new(config, corpora, pieces.clone())?, &mut tensors)?;
    learn(&parser::ParserCourse::new(config, corpora, pieces)?, &mut tensors)?;

    calibration::calibrate(&lane, &mut tensors, dev)?;

    let card = card(run, &lane, &analyser(&tensors)?, scored)?;
    Ok(Trained { extension: "model", file: tensors.into_stored(&card) })
}

fn analyser(tensors: &Tensors) -> Result<Analyser> {
    Ok(Analyser {
        name: "new".into(),
        model: Arc::new(Model::from_tensors(tensors, Card::default())?),
        grammar: None,
    })
}

fn card(run: &Run, lane: &Lane, analyser: &Analyser, scored: &[&Corpus]) -> Result<Card> {
    let (config, scores) = (run.config, score(lane, analyser, scored.iter().copied())?);
    run.progress.report(&format!("final: {}", summary(&scores)));
    let credits = config
        .train
        .iter()
        .map(|source| &source.credit)
        .chain(config.pretrained.iter().map(|source| &source.credit));
    Ok(Card {
        language: config.language.clone(),
        description: config.description.clone(),
        licence: config.licence.clone(),
        credits: credits.flatten().cloned().collect(),
        scores: scores.into_iter().map(|(name, scores)| (name, scores.into_iter().collect())).collect(),
    })
}

/// For each corpus, F1 in percent by metric.
type Scores = Vec<(String, Vec<(String, f64)>)>;

fn score<'a>(
    lane: &Lane,
    analyser: &Analyser,
    corpora: impl IntoIterator<Item = &'a Corpus>,
) -> Result<Scores> {
    let layers = analyser.layers();
    let has = |metric: &str| {
        layers.contains(&match metric {
            "UPOS" => Layer::Upos,
            "XPOS" => Layer::Xpos,
            "UFeats" => Layer::Feats,
            "Lemmas" => Layer::Lemma,
            "UAS" | "LAS" => Layer::Dependency,
            _ => Layer::Tokens,
        })
    };
    let mut scores = Scores::new();
    for corpus in corpora {
        let text = corpus.has_text.then_some(Gold::Text(&corpus.sentences));
        let trees = (corpus.has_trees && layers.contains(&Layer::Constituency))
            .then_some(Gold::Trees(&corpus.sentences, &[]));
        let mut metrics = Vec::new();
        for gold in text.into_iter().chain(trees) {
            metrics.extend(
                score_model(lane, analyser, gold)
                    .with_context(|| format!("cannot score {}", corpus.name))?
                    .metrics,
            );
        }
        let shown = metrics.into_iter().filter(|(metric, _)| REPORTED.contains(metric) && has(metric));
        scores.push((
            corpus.name.clone(),
            shown.map(|(metric, score)| (metric.into(), (score.f1() * 1e4).round() / 100.0)).collect(),
        ));
    }
    scores.retain(|(_, metrics)| !metrics.is_empty());
    Ok(scores)
}

fn summary(scores: &Scores) -> String {
    let corpus = |(name, metrics): &(String, Vec<(String, f64)>)| {
        metrics.iter().fold(format!("{name}:"), |line, (metric, f1)| format!("{line} {metric} {f1:.2}"))
    };
    scores.iter().map(corpus).collect::<Vec<_>>().join("; ")
}
