//! Scores, in all and broken down by label and by the length of the sentence.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::Score;

const LENGTHS: [(usize, &str); 4] = [(10, "01-10"), (20, "11-20"), (40, "21-40"), (usize::MAX, "41+")];

type Breakdown = BTreeMap<String, BTreeMap<String, Score>>;

#[derive(Debug, Default)]
pub struct Report {
    /// In the order in which they are shown.
    pub metrics: Vec<(&'static str, Score)>,
    pub by_label: Breakdown,
    pub by_length: Breakdown,
}

/// Makes a string of the key only when it is new.
fn entry<'a, T: Default>(map: &'a mut BTreeMap<String, T>, key: &str) -> &'a mut T {
    if !map.contains_key(key) {
        map.insert(key.into(), T::default());
    }
    map.get_mut(key).expect("the key is there")
}

impl Report {
    pub(super) fn add(&mut self, metric: &'static str, score: Score) {
        match self.metrics.iter_mut().find(|known| known.0 == metric) {
            Some(known) => known.1 += score,
            None => self.metrics.push((metric, score)),
        }
    }

    pub(super) fn break_down(&mut self, metric: &str, label: &str, words: usize, score: Score) {
        let length = LENGTHS.iter().find(|length| words <= length.0).map_or("", |length| length.1);
        for (breakdown, key) in [(&mut self.by_label, label), (&mut self.by_length, length)] {
            *entry(entry(breakdown, metric), key) += score;
        }
    }

    /// Scores one sentence's labelled spans, which are matched as multisets, and whether all of them match.
    pub(super) fn add_spans(
        &mut self,
        [metric, exact]: [&'static str; 2],
        words: usize,
        spans: [Vec<(&str, usize, usize)>; 2],
    ) {
        let mut counts: BTreeMap<_, [usize; 2]> = BTreeMap::new();
        for (side, spans) in spans.into_iter().enumerate() {
            spans.into_iter().for_each(|span| counts.entry(span).or_default()[side] += 1);
        }
        self.add(metric, Score::default());
        self.add(exact, Score::one(counts.values().all(|[gold, system]| gold == system)));
        for ((label, ..), [gold, system]) in counts {
            let score = Score { gold, system, correct: gold.min(system) };
            self.add(metric, score);
            self.break_down(metric, label, words, score);
        }
    }

    pub fn get(&self, metric: &str) -> Option<Score> {
        self.metrics.iter().find(|known| known.0 == metric).map(|known| known.1)
    }

    pub fn to_json(&self) -> Evaluation {
        let figures = |score: &Score| {
            let Score { gold, system, correct } = *score;
            Figures {
                precision: score.precision(),
                recall: score.recall(),
                f1: score.f1(),
                gold,
                system,
                correct,
            }
        };
        let rows = |rows: &BTreeMap<String, Score>| {
            rows.iter().map(|(key, score)| (key.clone(), figures(score))).collect()
        };
        let [by_label, by_length] = [&self.by_label, &self.by_length]
            .map(|all| all.iter().map(|(metric, scores)| (metric.clone(), rows(scores))).collect());
        Evaluation {
            metrics: self.metrics.iter().map(|(name, score)| (name.to_string(), figures(score))).collect(),
            by_label,
            by_length,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Evaluation {
    metrics: BTreeMap<String, Figures>,
    /// By metric, then by tag, relation or label.
    by_label: BTreeMap<String, BTreeMap<String, Figures>>,
    /// By metric, then by the words in the gold sentence.
    by_length: BTreeMap<String, BTreeMap<String, Figures>>,
}

/// Shares from 0 to 1, and the counts that they come from.
#[derive(Serialize, ToSchema)]
struct Figures {
    precision: f64,
    recall: f64,
    f1: f64,
    gold: usize,
    system: usize,
    correct: usize,
}
