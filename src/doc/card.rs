//! What a model or grammar says of itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Card {
    pub language: String,
    pub description: String,
    pub licence: String,
    pub credits: Vec<String>,
    /// For each data set, each metric in percent; but perplexity as it is.
    pub scores: BTreeMap<String, BTreeMap<String, f64>>,
    /// For each seed of an induced grammar, its held-out loss after each epoch.
    #[serde(default)]
    pub curves: BTreeMap<String, Vec<f64>>,
}
