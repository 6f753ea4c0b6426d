//! How probable a sentence is.

#[derive(Clone, Debug, PartialEq)]
pub struct Likelihood {
    /// Or why the probability is zero.
    pub log_prob: Result<f64, String>,
    /// What perplexity is taken over: the words that the model saw.
    pub words: usize,
    /// For each word, from a model that reads left to right.
    pub surprisals: Option<Vec<f32>>,
}

impl Likelihood {
    pub fn from_surprisals(surprisals: Vec<f32>) -> Self {
        let log_prob = -surprisals.iter().copied().map(f64::from).sum::<f64>();
        Self { log_prob: Ok(log_prob), words: surprisals.len(), surprisals: Some(surprisals) }
    }

    /// A tie is no preference.
    pub fn is_above(&self, other: &Self) -> bool {
        self.log_prob.as_ref().ok() > other.log_prob.as_ref().ok()
    }
}

pub fn perplexity(log_prob: f64, words: usize) -> f64 {
    (-log_prob / words.max(1) as f64).exp().min(f64::MAX)
}
