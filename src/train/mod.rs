//! Fits a grammar, or a model: first its segmenter, then its parser. Each corpus teaches the layers it has.

mod calibration;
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
mod teacher;
mod text;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
pub use config::Config;
use config::Kind;
use corpus::Corpus;
pub use fit::Progress;
use fit::{Course, Trainer};
pub use language::import;
use teacher::Teacher;

use crate::doc::Card;
use crate::doc::Layer;
use crate::engine::{Analyser, Gold, Lane, Models, model_perplexity, parse_by_seed, score_model};
use crate::eval::induction::score_unlabelled;
use crate::model::{Ability, Model};
use crate::model::vocabulary::Pieces;
use crate::nn::{Precision, Tensors, Weights};

/// The metrics that the progress report and the model's card show.
const REPORTED: [&str; 10] =
    ["Words", "Sentences", "UPOS", "XPOS", "UFeats", "Lemmas", "UAS", "LAS", "Brackets", "Entities"];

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
    let (config, lane) = (run.config, Lane::new("score", run.threads)?);
    if config.grammar.is_none() || run.teacher.is_some() {
        std::fs::create_dir_all(run.checkpoints).with_context(|| format!("cannot create {}", run.checkpoints.display()))?;
    }
    let load = |sources: &[config::Source], teacher| sources.iter().map(|source| Corpus::load(source, run.data, &lane, teacher)).collect::<Result<Vec<_>>>();
    let unlabelled = run.teacher.is_none() && config.train.iter().any(|source| source.text.is_some());
    ensure!(!unlabelled || matches!(config.kind, Kind::LanguageModel | Kind::Induced), "`train` has raw `text`, which needs a `--teacher` to label it");
    let teacher = run.teacher.map(|path| Teacher::load(path, run, &lane)).transpose()?;
    let (dev, test, corpora) = (load(&config.dev, None)?, load(&config.test, None)?, load(&config.train, teacher.as_ref())?);
    let (scored, inherited): (Vec<_>, _) = (dev.iter().chain(&test).collect(), teacher.map(|teacher| teacher.credits));
    if let Some(settings) = &config.grammar {
        return grammar::train(run, settings, &corpora, &scored);
    }
    let (extension, (tensors, curves)) = match config.kind {
        Kind::Induced => ("grammar", induction::induce(run, &corpora)?),
        _ => ("model", (train_model(run, &lane, &corpora, &dev)?, Default::default())),
    };
    let mut card = Card { curves, ..card(run, &lane, &analyser(&tensors)?, &scored)? };
    let inherited: Vec<_> = inherited.into_iter().flatten().filter(|credit| !card.credits.contains(credit)).collect();
    card.credits.extend(inherited.iter().map(|credit| format!("Through its teacher: {credit}")));
    Ok(Trained { extension, file: tensors.into_stored(&card) })
}

/// A run that was stopped goes on from its last checkpoint.
fn train_model(run: &Run, lane: &Lane, corpora: &[Corpus], dev: &[Corpus]) -> Result<Tensors> {
    let table = run.config.pretrained.as_ref().map(|source| pretrained::load_table(source, run.data, corpora));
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
            trainer.fit(course, &|weights, _| Ok(summary(&score(lane, &analyser(&with(weights))?, dev)?)))?;
        *tensors = with(&weights);
        Ok(())
    };
    if run.config.kind == Kind::LanguageModel {
 learn(&language::LanguageCourse::new(&run.config.language_model, corpora)?, &mut tensors)?;
 return Ok(tensors);
 }
    learn(&segmenter::SegmenterCourse::new(run, corpora, pieces.clone())?, &mut tensors)?;
    learn(&parser::ParserCourse::new(run, corpora, pieces)?, &mut tensors)?;
    if run.config.calibrate {
        calibration::calibrate(lane, &mut tensors, dev)?;
    }
    Ok(tensors)
}

fn analyser(tensors: &Tensors) -> Result<Analyser> {
    Ok(Analyser {
        name: "new".into(),
        model: Arc::new(Model::from_tensors(tensors, Card::default(), Some(&Models::default_only()?.model.segmenter))?),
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
        .chain(config.pretrained.iter().map(|source| &source.credit))
.chain([&config.segmenter.transformer, &config.parser.transformer].into_iter().flatten().map(|source| &source.credit));
    Ok(Card {
        language: config.language.clone(),
        description: config.description.clone(),
        licence: config.licence.clone(),
        credits: credits.flatten().cloned().collect(),
        scores: scores.into_iter().map(|(name, scores)| (name, scores.into_iter().collect())).collect(),
 ..Card::default()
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
        if analyser.abilities().contains(&Ability::Decoder) {
            let (trees, seeds) = parse_by_seed(lane, analyser, &corpus.sentences, None, false)?;
            let rows = score_unlabelled(&corpus.sentences, &trees, &seeds)?.rows.into_iter().take(1 + seeds.len());
            let figures = rows.map(|row| (format!("Unlabelled ({})", row.name.to_lowercase()), (row.sentence_f1[4] * 1e4).round() / 100.0));
            scores.push((corpus.name.clone(), figures.filter(|_| corpus.has(Layer::Constituency)).collect()));
            continue;
        }
        let text = (corpus.has(Layer::Tokens) && analyser.kind() != crate::model::language::NAME).then_some(Gold::Text(&corpus.sentences));
        let trees = (corpus.has(Layer::Constituency) && layers.contains(&Layer::Constituency))
            .then_some(Gold::Trees(&corpus.sentences, &[]));
        let marked: Vec<_> = corpus.sentences.iter().filter(|sentence| sentence.entities.is_some()).cloned().collect();
        let entities = (!marked.is_empty() && layers.contains(&Layer::Entities)).then_some(Gold::Entities(&marked));
        let mut metrics = Vec::new();
        for gold in text.into_iter().chain(trees).chain(entities) {
            metrics.extend(
                score_model(lane, analyser, gold)
                    .with_context(|| format!("cannot score {}", corpus.name))?
                    .metrics,
            );
        }
        let shown = metrics.into_iter().filter(|(metric, _)| REPORTED.contains(metric) && has(metric));
        let mut figures: Vec<_> = shown.map(|(metric, score)| (metric, 100.0 * score.f1())).collect();
        if analyser.grammar.is_none() && analyser.abilities().contains(&Ability::SentenceScores) {
            figures.push(("Perplexity", model_perplexity(lane, analyser, &corpus.sentences)?.0));
        }
        let rounded = figures.into_iter().map(|(metric, figure)| (metric.into(), (figure * 100.0).round() / 100.0));
        scores.push((corpus.name.clone(), rounded.collect()));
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
