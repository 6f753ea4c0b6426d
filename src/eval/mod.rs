//! Metrics: a system's sentences against gold ones.

mod alignment;
mod brackets;
mod conll;

pub use brackets::score_brackets;
pub use conll::{raw_text, score_conll};

/// Scores by the name of their metric, in the order in which they are reported.
pub type Metrics = Vec<(&'static str, Score)>;

/// Why two files cannot be compared.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(String);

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

    /// Adds the match of two sorted multisets.
    fn add_sorted<T: Ord>(&mut self, gold: &[T], system: &[T]) {
        let mut rest = system.iter().peekable();
        for item in gold {
            while rest.next_if(|other| *other < item).is_some() {}
            self.correct += usize::from(rest.next_if_eq(&item).is_some());
        }
        self.gold += gold.len();
        self.system += system.len();
    }
}
