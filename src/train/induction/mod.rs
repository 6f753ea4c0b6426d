//! Induces a grammar: several seeds, and then perhaps more that are trained towards those seeds' average trees.
//! Of each seed's epochs, the one with the best held-out likelihood is kept. No gold tree is seen.

mod objective;
mod text;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use objective::InductionObjective;
use rand::SeedableRng;
use rayon::prelude::*;
use text::Text;

use super::corpus::Corpus;
use super::fit::{Objective, Trainer};
use super::run::{Random, Run};
use crate::decode::spans::Span;
use crate::format::write_whole;
use crate::model::induced::{Form, Header, Induced, NAME, Network, Seed, Shape};
use crate::nn::{Dropout, Precision, Tape, Tensors, Weights};
use crate::stage::Decoder;

const CURVE: &str = "curve";

/// A seed's best weights so far, and its held-out loss for a word after each epoch.
struct Best {
    tensors: Tensors,
    curve: Vec<f64>,
}

impl Best {
    fn loss(&self) -> f64 {
        self.curve.iter().copied().fold(f64::INFINITY, f64::min)
    }
}

/// The grammar, and each seed's curve.
pub fn induce(run: &Run, corpora: &[Corpus]) -> Result<(Tensors, BTreeMap<String, Vec<f64>>)> {
    let config = &run.config.induction;
    let mut curves = BTreeMap::new();
    let text = Text::new(config, corpora)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(run.threads.get()).build()?;
    run.progress.report(&format!(
        "{} sentences, {} more held out, {} entries for words",
        text.trained,
        text.sentences.len() - text.trained,
        text.header.words.len()
    ));
    let mut focus = Vec::<Vec<Span>>::new();
    let mut tensors = Tensors::default();
    for (stage, seeds) in [("seed", config.seeds), ("focused seed", config.focused_seeds)]
        .into_iter()
        .filter(|&(_, seeds)| seeds > 0)
    {
        if tensors.shape(NAME).is_some() {
            let voters = Induced::load(&tensors)?;
            let average = |(_, seen): &(_, _)| {
                voters
                    .parse(seen, Decoder::MinimumRisk, false)
                    .0
                    .phrases
                    .into_iter()
                    .map(|phrase| phrase.0)
                    .collect()
            };
            focus = pool.install(|| text.sentences.par_iter().map(average).collect());
        }
        let mut description = Tensors::default();
        let mut schedule = config.schedule;
        description.insert_json(NAME, &text.header.words);
        schedule.epochs = if focus.is_empty() { schedule.epochs } else { config.focused_epochs };
        let network = Network::new(NAME, config.shape, text.header.words.len());
        let objective =
            InductionObjective { config, schedule, text: &text, focus: &focus, description, network };
        // Batches are too small to share out, so each thread takes whole seeds.
        let numbers: Vec<u64> = (run.config.seed..).take(seeds).collect();
        let mut best = Vec::new();
        for numbers in numbers.chunks(run.threads.get()) {
            let fit = |&number: &u64| {
                Ok((
                    format!("{stage} {number}"),
                    fit_seed(run, &objective, number, &format!("{stage} {number}"))?,
                ))
            };
            best.extend(pool.install(|| numbers.par_iter().map(fit).collect::<Result<Vec<_>>>())?);
        }
        curves.extend(best.iter().map(|(name, best)| (name.clone(), best.curve.clone())));
        best.sort_by(|a, b| a.1.loss().total_cmp(&b.1.loss()));
        tensors = assemble(run, &objective, best.iter().map(|(_, best)| best))?;
    }
    Ok((tensors, curves))
}

fn fit_seed(run: &Run, objective: &InductionObjective, seed: u64, name: &str) -> Result<Best> {
    let pretrained = Tensors::default();
    let mut trainer = Trainer::new(run, &pretrained, NonZeroUsize::MIN)?;
    (trainer.seed, trainer.label) = (seed, Some(name));
    let path = trainer.checkpoint_path(objective).with_extension("best");
    let read = || -> Result<Best> {
        let context =
            || format!("cannot resume from {}; delete it and its checkpoint to start again", path.display());
        let tensors =
            Tensors::parse(&std::fs::read(&path).with_context(context)?.into()).with_context(context)?;
        Ok(Best { curve: tensors.json(CURVE)?, tensors })
    };
    trainer.fit(objective, &|weights, epoch| {
        let mut best =
            if epoch > 1 { read()? } else { Best { tensors: Tensors::default(), curve: Vec::new() } };
        best.curve.truncate(epoch - 1);
        let loss = held_out_loss(objective, weights);
        if loss < best.loss() {
            weights.store(objective.layout(), Precision::F32, &mut best.tensors);
        }
        best.curve.push(loss);
        best.tensors.insert_json(CURVE, &best.curve);
        write_whole(&path, &best.tensors.into_file())?;
        Ok(format!("held-out loss {loss:.3} a word"))
    })?;
    read()
}

/// Each sentence counts one more word, for its end.
fn held_out_loss(objective: &InductionObjective, weights: &Weights) -> f64 {
    let held_out: Vec<_> = (objective.text.trained..objective.text.sentences.len()).collect();
    let dropout = Dropout::new(0.0);
    let mut random = Random::seed_from_u64(0);
    let losses = held_out.chunks(16).map(|examples| {
        f64::from(objective.loss(&mut Tape::new(weights, &dropout, 0), examples, &mut random))
    });
    losses.sum::<f64>()
        / held_out.iter().map(|&example| objective.text.sentences[example].1.words.len() + 1).sum::<usize>()
            as f64
}

/// A neural grammar is stored as the scores that its network gives, which make it a scalar one.
fn assemble<'a>(
    run: &Run,
    objective: &InductionObjective,
    seeds: impl ExactSizeIterator<Item = &'a Best>,
) -> Result<Tensors> {
    let learned = objective.config.shape;
    let mut tensors = Tensors::default();
    let shape =
        Shape { form: if learned.form == Form::Compound { Form::Compound } else { Form::Scalar }, ..learned };
    tensors.insert_json(NAME, &Header { shape, seeds: seeds.len(), ..objective.text.header.clone() });
    for (index, best) in seeds.enumerate() {
        let mut weights = Weights::load(objective.layout(), &best.tensors)?;
        if shape.form == Form::Scalar {
            weights = Weights::from_floats(objective.network.scores(&mut &weights, None));
        }
        weights.store(
            &Network::new(&Seed::name(index), shape, objective.text.header.words.len()).layout,
            run.precision,
            &mut tensors,
        );
    }
    Ok(tensors)
}
