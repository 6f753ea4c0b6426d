//! The training loop: epochs, batches, threads and checkpoints.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::{ThreadPool, ThreadPoolBuilder};
use xxhash_rust::xxh3::xxh3_64;

use super::Run;
use super::config::Schedule;
use super::corpus::Corpus;
use super::optimizer::Optimizer;
use crate::format::write_whole;
use crate::model::vocabulary::Hidden;
use crate::nn::{Dropout, Gradients, Layout, Tape, Tensors, Weights};

/// Its sequence is fixed, so a seed means the same in every release.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// Few enough words for a pass's values to stay in the cache.
const PASS_WORDS: usize = 400;
const EPOCHS_DONE: &str = "epochs_done";

pub trait Progress {
    /// `done` runs from 0 to 1 for each network.
    fn advance(&self, network: &str, done: f32);
    fn report(&self, line: &str);
}

pub struct Example<'a> {
    pub corpus: &'a Corpus,
    pub words: usize,
}

/// A network, and what it is to learn.
pub trait Course: Sync {
    fn name(&self) -> &'static str;
    fn schedule(&self) -> Schedule;
    /// Any settings that shape training and are in neither the schedule nor the description.
    fn variant(&self) -> String {
        String::new()
    }
    /// What the model file holds of the network beside its weights.
    fn description(&self) -> &Tensors;
    fn layout(&self) -> &Layout;
    fn examples(&self) -> Vec<Example<'_>>;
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
    /// A pool of one thread for each share of a batch, which keeps its products on that thread.
    workers: Vec<ThreadPool>,
    /// For the optimiser's step.
    pool: ThreadPool,
}

impl<'a> Trainer<'a> {
    pub fn new(run: &'a Run, pretrained: &'a Tensors) -> Result<Self> {
        let pool = |threads| ThreadPoolBuilder::new().num_threads(threads).build();
        let workers = (0..run.threads.get()).map(|_| pool(1)).collect::<Result<_, _>>()?;
        Ok(Self { run, pretrained, workers, pool: pool(run.threads.get())? })
    }

    /// `dev_scores` describes the weights after each epoch.
    pub fn fit(
        &self,
        course: &dyn Course,
        dev_scores: &dyn Fn(&Weights) -> Result<String>,
    ) -> Result<Weights> {
        let (name, layout, schedule, examples) =
            (course.name(), course.layout(), course.schedule(), course.examples());
        let seeded = |stream: usize| {
            Random::seed_from_u64(xxh3_64(format!("{} {name} {stream}", self.run.config.seed).as_bytes()))
        };
        let mut optimizer = Optimizer::new(layout, self.pretrained, &mut seeded(0))?;
        let (checkpoint, mut epochs_done) = (self.checkpoint_path(course, &examples), 0);
        if checkpoint.exists() {
            let context = || format!("cannot resume from {}; delete it to start again", checkpoint.display());
            let tensors = Tensors::parse(&std::fs::read(&checkpoint).with_context(context)?.into())
                .with_context(context)?;
            optimizer.restore(layout, &tensors).with_context(context)?;
            epochs_done = tensors.json(EPOCHS_DONE)?;
            self.run.progress.report(&format!("{name}: resuming after epoch {epochs_done}"));
        }
        let dropout = Dropout::new(schedule.dropout);
        let mut shares: Vec<_> = self.workers.iter().map(|_| Gradients::new(layout)).collect();
        for epoch in epochs_done + 1..=schedule.epochs {
            let (mut random, started) = (seeded(epoch), Instant::now());
            let mut order = Vec::new();
            for (index, example) in examples.iter().enumerate() {
                order.extend(std::iter::repeat_n(index, example.corpus.showings(&mut random)));
            }
            order.shuffle(&mut random);
            let words: usize = order.iter().map(|&index| examples[index].words).sum();
            let (batches, mut loss) = (divide(&order, &examples, words.div_ceil(schedule.batch_words)), 0.0);
            for (number, batch) in batches.iter().enumerate() {
                // Sentences of one corpus then share a pass, which skips the heads that they cannot teach.
                let mut batch = batch.to_vec();
                batch.sort_unstable();
                let pass =
                    Pass { course, examples: &examples, weights: &optimizer.weights, dropout: &dropout };
                loss += self.gradients(&pass, &batch, &mut shares, &mut random);
                ensure!(loss.is_finite(), "the {name}'s loss is no longer finite; lower its `learning_rate`");
                let done = ((epoch - 1) as f32 + (number as f32 + 0.5) / batches.len() as f32)
                    / schedule.epochs as f32;
                self.pool.install(|| optimizer.step(layout, &mut shares, &schedule, done));
                self.run.progress.advance(name, done);
            }
            let (loss, speed) = (loss / words as f32, words as f64 / started.elapsed().as_secs_f64());
            let mut tensors = Tensors::default();
            optimizer.store(layout, &mut tensors);
            tensors.insert_json(EPOCHS_DONE, &epoch);
            write_whole(&checkpoint, &tensors.into_file())?;
            let scores = dev_scores(&optimizer.weights)?;
            self.run.progress.report(&format!(
                "{name} epoch {epoch}/{}: loss {loss:.3}, {speed:.0} words/s; {scores}",
                schedule.epochs
            ));
        }
        Ok(optimizer.weights)
    }

    /// Named after all that shapes the result, so that a changed recipe starts afresh.
    fn checkpoint_path(&self, course: &dyn Course, examples: &[Example]) -> PathBuf {
        let mut corpora: Vec<_> = examples.iter().map(|example| example.corpus.fingerprint).collect();
        corpora.dedup();
        let tensors = [course.description(), self.pretrained].map(Tensors::checksum);
        let identity = format!(
            "{} {:?} {corpora:?} {tensors:?}{}",
            self.run.config.seed,
            course.schedule(),
            course.variant()
        );
        self.run.checkpoints.join(format!(
            "{}-{:016x}.checkpoint",
            course.name(),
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
    course: &'a dyn Course,
    examples: &'a [Example<'a>],
    weights: &'a Weights,
    dropout: &'a Dropout,
}

impl Pass<'_> {
    fn run(&self, part: &[usize], gradients: &mut Gradients, random: &mut Random) -> f32 {
        let words: usize = part.iter().map(|&index| self.examples[index].words).sum();
        let mut loss = 0.0;
        for examples in divide(part, self.examples, words.div_ceil(PASS_WORDS)) {
            let mut tape = Tape::new(self.weights, self.dropout, random.random());
            loss += self.course.loss(&mut tape, examples, random);
            tape.backward(gradients);
        }
        loss
    }
}

/// Up to `count` runs with about the same number of words.
fn divide<'a>(order: &'a [usize], examples: &[Example], count: usize) -> Vec<&'a [usize]> {
    let total: usize = order.iter().map(|&index| examples[index].words).sum();
    let (mut runs, mut start, mut words) = (Vec::new(), 0, 0);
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
