//! The training loop: epochs, batches, threads and checkpoints.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::{ThreadPool, ThreadPoolBuilder};
use xxhash_rust::xxh3::xxh3_64;

use super::config::Schedule;
use super::corpus::Corpus;
use super::optimizer::Optimizer;
use super::parent::Parent;
use super::run::{Random, Run};
use crate::doc::Sentence;
use crate::format::write_whole;
use crate::model::vocabulary::{Hidden, Pieces};
use crate::nn::{Dropout, Gradients, Layout, Tape, Tensors, Weights};

/// The epoch that a checkpoint was made in, and how many of its batches were done.
const PLACE: &str = "place";
/// A long epoch is saved this often, besides at its end.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(300);

pub struct Example<'a> {
    pub corpus: &'a Corpus,
    pub words: usize,
}

impl<'a> Example<'a> {
    pub fn of_sentence((corpus, sentence): (&'a Corpus, &Sentence)) -> Self {
        Self { corpus, words: sentence.words.len() }
    }
}

/// A network, and what it is to learn.
pub trait Objective: Sync {
    fn name(&self) -> &'static str;
    fn schedule(&self) -> Schedule;
    /// Any settings that shape training and are in neither the schedule nor the description.
    fn variant(&self) -> String {
        String::new()
    }
    /// What the model file holds of the network beside its weights.
    fn description(&self) -> &Tensors;
    fn layout(&self) -> &Layout;
    /// The values of its own pretrained parameters.
    fn start(&self) -> Tensors {
        Tensors::default()
    }
    fn examples(&self) -> Vec<Example<'_>>;
    /// Whether the example is shown in this epoch, which counts from 1.
    fn shows(&self, _example: usize, _epoch: usize) -> bool {
        true
    }
    /// What an example's size is counted in.
    fn unit(&self) -> &'static str {
        "words"
    }
    /// Records the loss on the examples with these indices.
    fn loss(&self, tape: &mut Tape, examples: &[usize], random: &mut Random) -> f32;
}

impl Schedule {
    pub fn hide(&self, random: &mut Random) -> Hidden {
        Hidden {
            word: random.random::<f32>() < self.word_dropout,
            pieces: random.random::<f32>() < self.piece_dropout,
        }
    }
}

pub struct Trainer<'a> {
    run: &'a Run<'a>,
    pretrained: &'a Tensors,
    pub seed: u64,
    /// A model whose weights each network starts from.
    pub parent: Option<&'a Parent>,
    /// What the progress is shown under, if not the objective's name.
    pub label: Option<&'a str>,
    /// A pool of one thread for each share of a batch, which keeps its products on that thread.
    workers: Vec<ThreadPool>,
    /// For the optimiser's step.
    pool: ThreadPool,
}

impl<'a> Trainer<'a> {
    pub fn new(run: &'a Run, pretrained: &'a Tensors, threads: NonZeroUsize) -> Result<Self> {
        let pool = |threads| ThreadPoolBuilder::new().num_threads(threads).build();
        let workers = (0..threads.get()).map(|_| pool(1)).collect::<Result<_, _>>()?;
        Ok(Self {
            run,
            pretrained,
            seed: run.config.seed,
            parent: None,
            label: None,
            workers,
            pool: pool(threads.get())?,
        })
    }

    /// `dev_scores` describes the weights after the epoch with a number.
    pub fn fit(
        &self,
        objective: &dyn Objective,
        dev_scores: &dyn Fn(&Weights, usize) -> Result<String>,
    ) -> Result<Weights> {
        let name = self.label.unwrap_or(objective.name());
        let layout = objective.layout();
        let schedule = objective.schedule();
        let examples = objective.examples();
        let seeded = |stream: [usize; 2]| {
            Random::seed_from_u64(xxh3_64(format!("{} {name} {stream:?}", self.seed).as_bytes()))
        };
        let epochs = schedule
            .epochs_for(examples.iter().map(|example| example.corpus.repeat * example.words as f32).sum());
        let mut start = self.pretrained.clone();
        start.extend(objective.start());
        if let Some(parent) = self.parent {
            let same_pieces = Pieces::same(&parent.tensors, self.pretrained);
            start.extend(parent.values(objective.name(), objective.description(), layout, same_pieces)?);
        }
        let mut optimizer = Optimizer::new(layout, &start, schedule, &mut seeded([0; 2]))?;
        let checkpoint = self.checkpoint_path(objective);
        let mut place = [1, 0];
        if checkpoint.exists() {
            let context = || format!("cannot resume from {}; delete it to start again", checkpoint.display());
            let tensors = Tensors::parse(&std::fs::read(&checkpoint).with_context(context)?.into())
                .with_context(context)?;
            optimizer.restore(layout, &tensors).with_context(context)?;
            place = tensors.json(PLACE)?;
            self.run.progress.report(&format!(
                "{name}: resuming after epoch {} and {} batches",
                place[0] - 1,
                place[1]
            ));
        }
        let save = |optimizer: &mut Optimizer, place: [usize; 2]| {
            let mut tensors = Tensors::default();
            optimizer.store(layout, &mut tensors);
            tensors.insert_json(PLACE, &place);
            write_whole(&checkpoint, &tensors.into_file()).map(|()| Instant::now())
        };
        let dropout = Dropout::new(schedule.dropout);
        let mut saved = Instant::now();
        let mut shares: Vec<_> = self.workers.iter().map(|_| Gradients::new(layout)).collect();
        for epoch in place[0]..=epochs {
            let mut order = shuffled(&examples, &mut seeded([epoch, 0]));
            let started = Instant::now();
            order.retain(|&example| objective.shows(example, epoch));
            let count = |order: &[usize]| order.iter().map(|&index| examples[index].words).sum::<usize>();
            let batches = divide(&order, &examples, count(&order).div_ceil(schedule.batch_words));
            let mut loss = 0.0;
            let mut words = 0;
            for (number, batch) in (1..).zip(&batches).skip(std::mem::take(&mut place[1])) {
                // Sentences of one corpus then share a pass, which skips the heads that they cannot teach.
                let mut batch = batch.to_vec();
                batch.sort_unstable();
                let pass = Pass {
                    objective,
                    examples: &examples,
                    weights: &optimizer.weights,
                    dropout: &dropout,
                    words: pass_words(layout),
                };
                loss += f64::from(self.gradients(&pass, &batch, &mut shares, &mut seeded([epoch, number])));
                ensure!(loss.is_finite(), "the {name}'s loss is no longer finite; lower its `learning_rate`");
                let done =
                    ((epoch - 1) as f32 + (number as f32 - 0.5) / batches.len() as f32) / epochs as f32;
                self.pool.install(|| optimizer.step(layout, &mut shares, done));
                self.run.progress.advance(name, done);
                words += count(&batch);
                if saved.elapsed() > CHECKPOINT_INTERVAL && number < batches.len() {
                    saved = save(&mut optimizer, [epoch, number])?;
                    self.run.progress.report(&format!(
                        "{name} {:.0}% done: loss {:.3}",
                        100.0 * done,
                        loss / words as f64
                    ));
                }
            }
            let loss = loss / words as f64;
            let speed = words as f64 / started.elapsed().as_secs_f64();
            let scores = dev_scores(&optimizer.weights, epoch)?;
            let unit = objective.unit();
            saved = save(&mut optimizer, [epoch + 1, 0])?;
            self.run.progress.report(&format!(
                "{name} epoch {epoch}/{epochs}: loss {loss:.3}, {speed:.0} {unit}/s{}{scores}",
                if scores.is_empty() { "" } else { "; " }
            ));
        }
        Ok(optimizer.weights)
    }

    /// Named after all that shapes the result, so that a changed recipe starts afresh.
    pub fn checkpoint_path(&self, objective: &dyn Objective) -> PathBuf {
        let corpora: BTreeSet<_> =
            objective.examples().iter().map(|example| example.corpus.fingerprint).collect();
        let tensors = [objective.description(), self.pretrained].map(Tensors::checksum);
        let parent = self.parent.map(|parent| parent.tensors.checksum());
        let identity = format!(
            "{} {:?} {corpora:?} {tensors:?} {parent:?}{}",
            self.seed,
            objective.schedule(),
            objective.variant()
        );
        self.run.checkpoints.join(format!(
            "{}-{:016x}.checkpoint",
            objective.name(),
            xxh3_64(identity.as_bytes())
        ))
    }

    /// Each worker takes a fixed share, so a run repeats exactly with the same number of threads.
    fn gradients(&self, pass: &Pass, batch: &[usize], shares: &mut [Gradients], random: &mut Random) -> f32 {
        let parts = divide(batch, pass.examples, self.workers.len());
        std::thread::scope(|scope| {
            let mut running = Vec::new();
            for ((worker, part), gradients) in self.workers.iter().zip(parts).zip(shares) {
                let mut random = Random::seed_from_u64(random.random());
                running.push(scope.spawn(move || worker.install(|| pass.run(part, gradients, &mut random))));
            }
            running
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .sum()
        })
    }
}

struct Pass<'a> {
    objective: &'a dyn Objective,
    examples: &'a [Example<'a>],
    weights: &'a Weights,
    dropout: &'a Dropout,
    words: usize,
}

impl Pass<'_> {
    fn run(&self, part: &[usize], gradients: &mut Gradients, random: &mut Random) -> f32 {
        let words: usize = part.iter().map(|&index| self.examples[index].words).sum();
        let mut loss = 0.0;
        for examples in divide(part, self.examples, words.div_ceil(self.words)) {
            let mut tape = Tape::new(self.weights, self.dropout, random.random());
            loss += self.objective.loss(&mut tape, examples, random);
            tape.backward(gradients);
        }
        loss
    }
}

/// The examples of one epoch, each as often as its corpus asks.
fn shuffled(examples: &[Example], random: &mut Random) -> Vec<usize> {
    let mut order = Vec::new();
    for (index, example) in examples.iter().enumerate() {
        order.extend(std::iter::repeat_n(index, example.corpus.repetitions(random)));
    }
    order.shuffle(random);
    order
}

/// Few enough words for a pass's values to stay in the cache, unless the weights must come from memory anyway.
fn pass_words(layout: &Layout) -> usize {
    (layout.weight_count() / 30_000).clamp(400, 1200)
}

/// Up to `count` runs with about the same number of words.
fn divide<'a>(order: &'a [usize], examples: &[Example], count: usize) -> Vec<&'a [usize]> {
    let total: usize = order.iter().map(|&index| examples[index].words).sum();
    let mut runs = Vec::new();
    let mut start = 0;
    let mut words = 0;
    for (position, &index) in order.iter().enumerate() {
        let middle = words + examples[index].words / 2;
        if position > start && runs.len() + 1 < count && middle * count > (runs.len() + 1) * total {
            runs.push(&order[std::mem::replace(&mut start, position)..position]);
        }
        words += examples[index].words;
    }
    runs.extend((start < order.len()).then(|| &order[start..]));
    runs
}
