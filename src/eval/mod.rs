//! Metrics: a system's sentences against gold ones.

pub mod agreement;
mod alignment;
mod calibration;
mod conll;
pub mod induction;
mod letter_case;
mod pairs;
mod report;
mod scorer;
mod spans;

pub use calibration::{KINDS, Predictions, mark_predictions};
pub use conll::raw_text;
pub use pairs::{PairReport, report_pairs};
pub use report::{Evaluation, Report};
pub use scorer::{StreamError, cost, evaluate_streams};

use crate::doc::Sentence;
use crate::format::AnnotationFormat;

/// The metrics that belong to the files' format. `ignored` names phrase labels that do not count.
#[cfg(any(test, feature = "internals"))]
pub fn evaluate(
    format: AnnotationFormat,
    gold: &[Sentence],
    system: &[Sentence],
    ignored: &[String],
) -> Result<Report, Mismatch> {
    check_gold(gold)?;
    scorer::score(format, gold, system, ignored)
}

/// The metrics of the CoNLL 2018 shared task.
pub fn score_conll(gold: &[Sentence], system: &[Sentence]) -> Result<Report, Mismatch> {
    scorer::score(AnnotationFormat::Conllu, gold, system, &[])
}

/// The trees must be stripped of markup.
pub fn score_brackets(
    gold: &[Sentence],
    system: &[Sentence],
    ignored: &[String],
) -> Result<Report, Mismatch> {
    scorer::score(AnnotationFormat::Brackets, gold, system, ignored)
}

pub fn score_entities(gold: &[Sentence], system: &[Sentence]) -> Result<Report, Mismatch> {
    scorer::score(AnnotationFormat::Iob, gold, system, &[])
}

/// Why two files cannot be compared.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(String);

impl Mismatch {
    fn no_gold() -> Self {
        Self("the gold file has no sentences".into())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    pub gold: usize,
    pub system: usize,
    pub correct: usize,
}

fn ratio(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

impl Score {
    pub fn precision(&self) -> f64 {
        ratio(self.correct, self.system)
    }

    pub fn recall(&self) -> f64 {
        ratio(self.correct, self.gold)
    }

    pub fn f1(&self) -> f64 {
        ratio(2 * self.correct, self.gold + self.system)
    }

    /// One item on each side.
    fn one(right: bool) -> Self {
        Self { gold: 1, system: 1, correct: right.into() }
    }

    /// Two sorted sets.
    fn of_sets<T: Ord>(gold: &[T], system: &[T]) -> Self {
        Self {
            gold: gold.len(),
            system: system.len(),
            correct: gold.iter().filter(|item| system.binary_search(item).is_ok()).count(),
        }
    }
}

impl std::ops::AddAssign for Score {
    fn add_assign(&mut self, other: Self) {
        *self = Self {
            gold: self.gold + other.gold,
            system: self.system + other.system,
            correct: self.correct + other.correct,
        };
    }
}

pub fn check_gold(gold: &[Sentence]) -> Result<(), Mismatch> {
    if gold.is_empty() { Err(Mismatch::no_gold()) } else { Ok(()) }
}
