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
    /// With the `dependency` layer.
    pub dependency: Option<Vec<DependencyParse>>,
    /// With the `constituency` layer.
    pub constituency: Option<Vec<PhraseParse>>,
}

/// One of a sentence's n-best dependency trees.
#[derive(Clone, Debug, PartialEq)]
pub struct DependencyParse {
    /// Each word's head.
    pub heads: Vec<usize>,
    /// Each word's relation.
    pub deprels: Vec<Text>,
    /// Given the words.
    pub log_prob: f64,
}

/// One of a sentence's n-best phrase trees.
#[derive(Clone, Debug, PartialEq)]
pub struct PhraseParse {
    /// In pre-order.
    pub constituents: Vec<Constituent>,
    /// Each word's tag, where the parse has its own.
    pub tags: Option<Vec<Text>>,
    /// A grammar without probabilities has none.
    pub log_prob: Option<f64>,
}
