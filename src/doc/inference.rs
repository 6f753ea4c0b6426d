//! What only some kinds of model add to a sentence, beside its linguistic layers.

use super::{Constituent, Likelihood, Text, Trace};

/// Each field is filled only where it was asked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inference {
    pub alternatives: Option<Alternatives>,
    pub likelihood: Option<Likelihood>,
    /// The log-probability of the tree that the sentence came with, or why it is zero.
    pub tree_log_prob: Option<Result<f64, String>>,
    /// The posterior mean of a compound grammar's vector for the sentence.
    pub latent: Option<Vec<f32>>,
    pub trace: Option<Trace>,
}

/// The likeliest trees of each kind that was asked for, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alternatives {
    pub dependency: Option<Vec<DependencyParse>>,
    pub constituency: Option<Vec<PhraseParse>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DependencyParse {
    pub heads: Vec<usize>,
    pub deprels: Vec<Text>,
    pub log_prob: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PhraseParse {
    pub constituents: Vec<Constituent>,
    /// Each word's tag, where the parse has its own.
    pub tags: Option<Vec<Text>>,
    /// A grammar without probabilities has none.
    pub log_prob: Option<f64>,
}
