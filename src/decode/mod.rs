//! Exact algorithms over arrays of scores. Knows no words.
//!
//! A structure's score is the sum of its parts' scores, and its probability is proportional to the
//! exponential of that. A result is `None` where the scores forbid every structure.

mod chu_liu_edmonds;
mod circuit;
pub mod cost;
mod eisner;
mod intervals;
mod matrix_tree;
mod pace;
pub mod ranked;
mod scores;
mod semiring;
pub mod spans;
pub mod tags;
#[cfg(test)]
mod tests;
pub mod transitions;
pub mod trees;

pub use eisner::best as eisner;
pub use pace::Pace;
pub use scores::Scores;
pub use semiring::log_sum;

/// The score of a part that no structure may have.
pub const FORBIDDEN: f64 = f64::NEG_INFINITY;

pub struct Marginals<T> {
    /// The logarithm of the sum over all structures of the exponential of their scores.
    pub log_partition: f64,
    /// Each part's probability, laid out as its score was.
    pub parts: T,
}
