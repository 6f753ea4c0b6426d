//! The names of the kinds of annotation.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A kind of annotation that a model can give. Sentences and words (`tokens`) come with every other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Tokens,
    Lemma,
    Upos,
    Xpos,
    Feats,
    Dependency,
    Constituency,
}

impl Layer {
    pub const TAGS: [Self; 4] = [Self::Lemma, Self::Upos, Self::Xpos, Self::Feats];
}

impl fmt::Display for Layer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A CoNLL-U column that a model would otherwise fill.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Column {
    Lemma,
    Upos,
    Xpos,
    Feats,
    Head,
    Deprel,
}
