//! A new model's scores on dev and test corpora, and its card.

use anyhow::{Context, Result};

use super::corpus::Corpus;
use super::run::Run;
use crate::doc::{Card, Layer, Sentence};
use crate::engine::{
    Gold, Job, Options, WorkerPool, bare, model_perplexity, parse_by_seed, predict, score_model,
};
use crate::eval::induction::score_unlabelled;
use crate::eval::{Report, score_entities};
use crate::model::{Model, induced, language};
use crate::nn::Tensors;

/// The metrics that the progress report and the card show, each with the layer that it needs.
const REPORTED: [(&str, Layer); 10] = [
    ("Sentences", Layer::Tokens),
    ("Words", Layer::Tokens),
    ("UPOS", Layer::Upos),
    ("XPOS", Layer::Xpos),
    ("UFeats", Layer::Feats),
    ("Lemmas", Layer::Lemma),
    ("UAS", Layer::Dependency),
    ("LAS", Layer::Dependency),
    ("Brackets", Layer::Constituency),
    ("Entities", Layer::Entities),
];

type Figures = Vec<(String, f64)>;
/// By corpus.
pub type Scores = Vec<(String, Figures)>;

pub fn card(run: &Run, pool: &WorkerPool, analyser: &Model, scored: &[&Corpus]) -> Result<Card> {
    let config = run.config;
    let scores = score(pool, analyser, scored.iter().copied())?;
    run.progress.report(&format!("final: {}", summary(&scores)));
    let transformers = [&config.segmenter.transformer, &config.parser.transformer].into_iter().flatten();
    let credits = (config.train.iter().map(|source| &source.credit))
        .chain(config.pretrained.iter().map(|source| &source.credit))
        .chain(transformers.map(|source| &source.credit));
    Ok(Card {
        language: config.language.clone(),
        description: config.description.clone(),
        licence: config.licence.clone(),
        credits: credits.flatten().chain(&config.credits).cloned().collect(),
        scores: scores.into_iter().map(|(name, scores)| (name, scores.into_iter().collect())).collect(),
        ..Card::default()
    })
}

/// By corpus, to two decimal places.
pub fn score<'a>(
    pool: &WorkerPool,
    analyser: &Model,
    corpora: impl IntoIterator<Item = &'a Corpus>,
) -> Result<Scores> {
    let mut scores = Vec::new();
    for corpus in corpora {
        let figures = if analyser.kind() == language::NAME {
            model_perplexity(pool, analyser, &corpus.sentences)
                .map(|(perplexity, _)| vec![("Perplexity".into(), perplexity)])
                .map_err(Into::into)
        } else if induced::KINDS.contains(&analyser.kind()) {
            unlabelled(pool, analyser, corpus)
        } else {
            labelled(pool, analyser, corpus)
        };
        let mut figures = figures.with_context(|| format!("cannot score {}", corpus.name))?;
        figures.iter_mut().for_each(|(_, figure)| *figure = (*figure * 100.0).round() / 100.0);
        scores.extend((!figures.is_empty()).then(|| (corpus.name.clone(), figures)));
    }
    Ok(scores)
}

fn unlabelled(pool: &WorkerPool, analyser: &Model, corpus: &Corpus) -> Result<Figures> {
    if !corpus.has(Layer::Constituency) {
        return Ok(Vec::new());
    }
    let (trees, seeds) = parse_by_seed(pool, analyser, &corpus.sentences, None, false)?;
    let rows = score_unlabelled(&corpus.sentences, &trees, &seeds)?.rows.into_iter().take(1 + seeds.len());
    let name =
        |number: usize| if number == 0 { "Unlabelled".into() } else { format!("Unlabelled, seed {number}") };
    Ok(rows.enumerate().map(|(number, row)| (name(number), 100.0 * row.sentence_f1[4])).collect())
}

fn labelled(pool: &WorkerPool, analyser: &Model, corpus: &Corpus) -> Result<Figures> {
    let layers = analyser.layers();
    let mut figures = Figures::new();
    let marked: Vec<_> =
        corpus.sentences.iter().filter(|sentence| sentence.entities.is_some()).cloned().collect();
    let golds = [
        (Layer::Tokens, Gold::Text(&corpus.sentences)),
        (Layer::Constituency, Gold::Trees(&corpus.sentences, &[])),
        (Layer::Entities, Gold::Entities(&marked)),
    ];
    for (_, gold) in golds.into_iter().filter(|(layer, _)| corpus.has(*layer) && layers.contains(layer)) {
        let report = match gold {
            Gold::Entities(gold) if corpus.entity_types.is_some() => {
                score_marked_types(pool, analyser, corpus, gold)?
            }
            _ => score_model(pool, analyser, gold, None)?,
        };
        let shown = REPORTED.into_iter().filter(|(_, layer)| layers.contains(layer) && corpus.has(*layer));
        figures
            .extend(shown.filter_map(|(metric, _)| Some((metric.into(), 100.0 * report.get(metric)?.f1()))));
    }
    Ok(figures)
}

/// An entity of a type that the corpus does not mark is no mistake.
fn score_marked_types(
    pool: &WorkerPool,
    model: &Model,
    corpus: &Corpus,
    gold: &[Sentence],
) -> Result<Report> {
    let mut found =
        predict(pool, &Job::for_model(model, Options::with_layers([Layer::Entities]))?, bare(gold))?;
    for entities in found.iter_mut().filter_map(|sentence| sentence.entities.as_mut()) {
        entities.retain(|entity| corpus.marks(&entity.label));
    }
    Ok(score_entities(gold, &found)?)
}

pub fn summary(scores: &[(String, Figures)]) -> String {
    let corpus = |(name, figures): &(String, Figures)| {
        figures
            .iter()
            .fold(format!("{name}:"), |line, (metric, figure)| format!("{line} {metric} {figure:.2}"))
    };
    scores.iter().map(corpus).collect::<Vec<_>>().join("; ")
}

/// A model in training, ready to run.
pub fn runnable(tensors: &Tensors) -> Result<Model> {
    Ok(Model { name: "new".into(), ..Model::from_tensors(tensors, Card::default())? })
}
