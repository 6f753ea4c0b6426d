//! Scores a model on gold data, through the path that serves it.

use std::sync::Arc;

use super::{Content, EngineError, Job, Options, Source, WorkerPool, analyze};
use crate::doc::{Layer, Likelihood, Sentence, Word, perplexity};
use crate::eval::agreement::{self, AgreementReport, AgreementTest};
use crate::eval::{
    Mismatch, PairReport, Predictions, Report, mark_predictions, raw_text, report_pairs, score_brackets,
    score_conll, score_entities,
};
use crate::format::pairs::Pair;
use crate::model::Model;
use crate::stage::{Ability, Decoder, Task};

#[derive(Clone, Copy)]
pub enum Gold<'a> {
    /// CoNLL-U, of which the model gets the raw text.
    Text(&'a [Sentence]),
    /// CoNLL-U, of which the model gets the sentences and words.
    Words(&'a [Sentence]),
    /// Phrase trees, of which the model gets the words, and the labels that do not count.
    Trees(&'a [Sentence], &'a [String]),
    /// Entities, of which the model gets the words.
    Entities(&'a [Sentence]),
}

#[derive(Debug, thiserror::Error)]
pub enum ScoringError {
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
}

/// The sentences with nothing but their words.
pub fn bare<'a>(sentences: impl IntoIterator<Item = &'a Sentence>) -> Content {
    let bare = |sentence: &Sentence| {
        let mut bare = Sentence {
            words: sentence.words.iter().map(|word| Word::new(word.form.clone())).collect(),
            multiword_tokens: sentence.multiword_tokens.clone(),
            ..Sentence::default()
        };
        bare.rebuild_text();
        bare
    };
    Content::Sentences(sentences.into_iter().map(bare).collect())
}

pub fn predict(pool: &WorkerPool, job: &Arc<Job>, content: Content) -> Result<Vec<Sentence>, EngineError> {
    predict_all(pool, job, vec![Source::whole(None, content)])
}

fn predict_all(
    pool: &WorkerPool,
    job: &Arc<Job>,
    sources: Vec<Source>,
) -> Result<Vec<Sentence>, EngineError> {
    Ok(analyze(pool, job, sources)?.into_iter().flat_map(|document| document.sentences).collect())
}

/// Evaluation must have an answer for every sentence, however long a grammar takes over it.
fn unbudgeted(model: &Model, mut options: Options) -> Result<Arc<Job>, EngineError> {
    options.task.unbudgeted = true;
    Job::for_model(model, options)
}

pub fn score_model(
    pool: &WorkerPool,
    model: &Model,
    gold: Gold,
    beam: Option<usize>,
) -> Result<Report, ScoringError> {
    let layers = match gold {
        Gold::Trees(..) => vec![Layer::Constituency],
        Gold::Entities(_) => vec![Layer::Entities],
        _ => model
            .layers()
            .into_iter()
            .filter(|layer| ![Layer::Entities, Layer::Constituency].contains(layer))
            .collect(),
    };
    let job = unbudgeted(
        model,
        Options { task: Task { beam, ..Task::default() }, ..Options::with_layers(layers) },
    )?;
    Ok(match gold {
        Gold::Text(gold) => score_conll(gold, &predict(pool, &job, Content::Text(raw_text(gold)))?)?,
        Gold::Words(gold) => score_conll(gold, &predict(pool, &job, bare(gold))?)?,
        Gold::Entities(gold) => score_entities(gold, &predict(pool, &job, bare(gold))?)?,
        Gold::Trees(gold, ignored) => score_brackets(gold, &predict(pool, &job, bare(gold))?, ignored)?,
    })
}

/// The model's probabilities for its answers on the gold words, and whether each was right.
pub fn confidence_of_model(
    pool: &WorkerPool,
    model: &Model,
    gold: &[Sentence],
) -> Result<[Predictions; 5], EngineError> {
    let job = Job::for_model(
        model,
        Options { task: Task { confidence: true, ..Task::default() }, ..Options::default() },
    )?;
    Ok(mark_predictions(gold, &predict(pool, &job, bare(gold))?))
}

/// A document for each sentence of the pairs, to go with [`Options::whole_sentence_scores`].
pub fn pair_sources(pairs: impl Iterator<Item = [String; 2]>) -> Result<Vec<Source>, EngineError> {
    let source = |(index, text): (usize, String)| match text.trim().is_empty() {
        true => Err(EngineError::invalid(
            format!("pairs[{}].{}", index / 2, ["good", "bad"][index % 2]),
            "a sentence cannot be blank",
        )),
        false => Ok(Source::whole(None, Content::Text(text))),
    };
    pairs.flatten().enumerate().map(source).collect()
}

fn likelihoods(
    pool: &WorkerPool,
    job: &Arc<Job>,
    sources: Vec<Source>,
) -> Result<Vec<Likelihood>, EngineError> {
    let of = |sentence: Sentence| {
        let cause = sentence.error.map_or_else(String::new, |error| error.detail);
        sentence
            .inference
            .and_then(|inference| inference.likelihood)
            .ok_or_else(|| EngineError::invalid("model", format!("it cannot score a sentence: {cause}")))
    };
    predict_all(pool, job, sources)?.into_iter().map(of).collect()
}

pub fn score_pairs(pool: &WorkerPool, model: &Model, pairs: &[Pair]) -> Result<PairReport, EngineError> {
    let job = unbudgeted(model, Options::whole_sentence_scores())?;
    let scores = likelihoods(
        pool,
        &job,
        pair_sources(pairs.iter().map(|pair| [pair.good.clone(), pair.bad.clone()]))?,
    )?;
    Ok(report_pairs(
        pairs,
        &scores.as_chunks().0.iter().map(|[good, bad]| good.is_above(bad)).collect::<Vec<_>>(),
    ))
}

pub fn score_agreement(
    pool: &WorkerPool,
    model: &Model,
    tests: &[AgreementTest],
) -> Result<AgreementReport, EngineError> {
    let job = unbudgeted(model, Options::default().scores(None))?;
    let sentences = tests.iter().flat_map(|test| test.sentences.clone()).collect();
    Ok(agreement::report(
        tests,
        &likelihoods(pool, &job, vec![Source::whole(None, Content::Sentences(sentences))])?,
    ))
}

/// Over the gold sentences that have any probability; and how many have none.
pub fn model_perplexity(
    pool: &WorkerPool,
    model: &Model,
    gold: &[Sentence],
) -> Result<(f64, usize), EngineError> {
    let job = unbudgeted(model, Options::default().scores(None))?;
    let content =
        Content::Sentences(gold.iter().filter(|sentence| !sentence.words.is_empty()).cloned().collect());
    let mut total = 0.0;
    let mut words = 0;
    let mut impossible = 0;
    for likelihood in likelihoods(pool, &job, vec![Source::whole(None, content)])? {
        match likelihood.log_prob {
            Ok(log_prob) => (total, words) = (total + log_prob, words + likelihood.words),
            Err(_) => impossible += 1,
        }
    }
    Ok((perplexity(total, words), impossible))
}

/// The model's phrase trees over the gold words, with its latent vectors; and those of each of its seeds alone.
pub fn parse_by_seed(
    pool: &WorkerPool,
    model: &Model,
    gold: &[Sentence],
    decoder: Option<Decoder>,
    likelihood: bool,
) -> Result<(Vec<Sentence>, Vec<Vec<Sentence>>), EngineError> {
    let parse = |model: &Model, task: Task| {
        let options =
            Options { task: Task { decoder, ..task }, ..Options::with_layers([Layer::Constituency]) };
        predict(pool, &unbudgeted(model, options)?, bare(gold))
    };
    let alone = |annotator| parse(&Model { annotator: Some(annotator), ..model.clone() }, Task::default());
    let seeds = model
        .annotator
        .iter()
        .flat_map(|annotator| annotator.members())
        .map(alone)
        .collect::<Result<_, _>>()?;
    let latent = model.abilities().contains(&Ability::Latent);
    Ok((parse(model, Task { latent, likelihood, ..Task::default() })?, seeds))
}
