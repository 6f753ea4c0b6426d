//! How well a model's probabilities say how often it is right.

use crate::doc::{Entity, Sentence};

const BINS: usize = 15;
pub const KINDS: [&str; 5] = ["Tags", "Heads", "Relations", "Constituents", "Entities"];

/// Predictions, each with its probability and whether it was right.
#[derive(Clone, Default)]
pub struct Predictions(pub Vec<(f32, bool)>);

/// Those of each of the [`KINDS`]. The system must have had the gold words.
pub fn mark_predictions(gold: &[Sentence], system: &[Sentence]) -> [Predictions; 5] {
    let mut kinds: [Predictions; 5] = Default::default();
    for (gold, system) in gold.iter().zip(system) {
        for (gold, word) in gold.words.iter().zip(&system.words) {
            kinds[0].0.extend(
                word.upos_prob.filter(|_| gold.upos.is_some()).map(|prob| (prob, gold.upos == word.upos)),
            );
            kinds[1].0.extend(
                word.head_prob.filter(|_| gold.head.is_some()).map(|prob| (prob, gold.head == word.head)),
            );
            kinds[2].0.extend(
                word.deprel_prob
                    .filter(|_| gold.deprel.is_some())
                    .map(|prob| (prob, gold.deprel == word.deprel)),
            );
        }
        if let (Some(gold), Some(entities)) = (&gold.entities, &system.entities) {
            let right = |entity: &Entity| gold.contains(&Entity { prob: None, ..entity.clone() });
            kinds[4].0.extend(entities.iter().filter_map(|entity| Some((entity.prob?, right(entity)))));
        }
        if let (Some(chains), Some(phrases)) = (gold.chains(), &system.constituents) {
            kinds[3].0.extend(phrases.iter().filter_map(|phrase| {
                Some((
                    phrase.prob?,
                    chains
                        .get(&[phrase.first - 1, phrase.last])
                        .is_some_and(|chain| chain.contains(&phrase.label)),
                ))
            }));
        }
    }
    kinds
}

fn excess((prob, right): (f32, bool)) -> f64 {
    f64::from(prob) - f64::from(u8::from(right))
}

impl Predictions {
    /// The mean probability less the share that is right.
    pub fn overconfidence(&self) -> f64 {
        self.0.iter().copied().map(excess).sum::<f64>() / self.0.len().max(1) as f64
    }

    /// The expected calibration error, over bins of equal width.
    pub fn calibration_error(&self) -> f64 {
        let mut bins = [0.0; BINS];
        for &judgement in &self.0 {
            bins[((judgement.0 * BINS as f32) as usize).min(BINS - 1)] += excess(judgement);
        }
        bins.iter().map(|bin| bin.abs()).sum::<f64>() / self.0.len().max(1) as f64
    }

    /// The share that is right among this `share` of the most confident.
    pub fn accuracy_of_surest(&self, share: f64) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
        sorted.truncate((share * sorted.len() as f64).ceil() as usize);
        super::ratio(sorted.iter().filter(|judgement| judgement.1).count(), sorted.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_in_different_bins_do_not_cancel() {
        let judgements = Predictions(vec![(1.0, true), (1.0, false), (0.5, true), (0.5, true)]);
        assert_eq!((judgements.overconfidence(), judgements.calibration_error()), (0.0, 0.5));
        assert_eq!((judgements.accuracy_of_surest(0.5), judgements.accuracy_of_surest(1.0)), (0.5, 0.75));
    }
}
