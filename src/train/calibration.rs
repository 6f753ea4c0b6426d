//! Fits the temperatures that make the parser's probabilities honest.

use anyhow::Result;

use super::card::runnable;
use super::corpus::Corpus;
use crate::engine::{WorkerPool, confidence_of_model};
use crate::eval::Predictions;
use crate::model::parser::Temperatures;
use crate::nn::Tensors;

const RANGE: [f32; 2] = [0.5, 4.5];
const HALVINGS: usize = 9;

/// Confidence falls as a temperature rises. Bisection finds where its mean meets the accuracy on `dev`.
pub fn calibrate(pool: &WorkerPool, tensors: &mut Tensors, dev: &[Corpus]) -> Result<()> {
    let mut ranges = [RANGE; 5];
    for _ in 0..HALVINGS {
        let middles = ranges.map(|[low, high]| (low + high) / 2.0);
        Temperatures::from(middles).store(tensors);
        let model = runnable(tensors)?;
        let mut kinds = <[Predictions; 5]>::default();
        for corpus in dev {
            kinds
                .iter_mut()
                .zip(confidence_of_model(pool, &model, &corpus.sentences)?)
                .for_each(|(all, more)| all.0.extend(more.0));
        }
        for ((range, middle), kind) in ranges.iter_mut().zip(middles).zip(kinds) {
            match kind.0.is_empty() {
                true => *range = [1.0; 2],
                false => range[usize::from(kind.overconfidence() < 0.0)] = middle,
            }
        }
    }
    Temperatures::from(ranges.map(|[low, high]| (low + high) / 2.0)).store(tensors);
    Ok(())
}
