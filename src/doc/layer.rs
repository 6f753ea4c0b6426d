//! The kinds of annotation.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Sentence, Word};

/// A kind of annotation that a model can give. Sentences and words (`tokens`) come with every other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// Sentences and words.
    Tokens,
    /// Dictionary forms.
    Lemma,
    /// Universal parts of speech.
    Upos,
    /// The language's own tags.
    Xpos,
    /// Morphological features.
    Feats,
    /// Named entities.
    Entities,
    /// Heads and relations.
    Dependency,
    /// The phrase tree.
    Constituency,
    /// UD's enhanced graph.
    Enhanced,
    /// One that rules derive from the dependency tree, by its name.
    Derived(&'static str),
}

impl Layer {
    pub(crate) const TAGS: [Self; 4] = [Self::Lemma, Self::Upos, Self::Xpos, Self::Feats];
    /// All that a model adds to words.
    pub(crate) const PREDICTED: [Self; 7] = [
        Self::Lemma,
        Self::Upos,
        Self::Xpos,
        Self::Feats,
        Self::Entities,
        Self::Dependency,
        Self::Constituency,
    ];

    /// As requests and replies spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tokens => "tokens",
            Self::Lemma => "lemma",
            Self::Upos => "upos",
            Self::Xpos => "xpos",
            Self::Feats => "feats",
            Self::Entities => "entities",
            Self::Dependency => "dependency",
            Self::Constituency => "constituency",
            Self::Enhanced => "enhanced",
            Self::Derived(name) => name,
        }
    }
}

impl Sentence {
    /// Whether any word has it.
    pub fn has_layer(&self, layer: Layer) -> bool {
        let any = |has: fn(&Word) -> bool| self.words.iter().any(has);
        match layer {
            Layer::Tokens => true,
            Layer::Lemma => any(|word| word.lemma.is_some()),
            Layer::Upos => any(|word| word.upos.is_some()),
            Layer::Xpos => any(|word| word.xpos.is_some()),
            Layer::Feats => any(|word| word.feats.is_some()),
            Layer::Entities => self.entities.is_some(),
            Layer::Dependency => any(|word| word.head.is_some()),
            Layer::Constituency => self.constituents.is_some(),
            Layer::Enhanced => self.enhanced.is_some(),
            Layer::Derived(name) => self.derived.contains(name),
        }
    }

    /// Replaces a layer with that of another analysis of the same words. One without words removes the layer.
    pub(crate) fn take_layer(&mut self, layer: Layer, from: &mut Self) {
        match layer {
            Layer::Entities => self.entities = from.entities.take(),
            Layer::Constituency => self.constituents = from.constituents.take(),
            Layer::Enhanced => self.enhanced = from.enhanced.take(),
            Layer::Derived(name) => self.derived.remove(name),
            _ => {}
        }
        for (index, word) in self.words.iter_mut().enumerate() {
            let mut none = Word::default();
            let from = from.words.get_mut(index).unwrap_or(&mut none);
            match layer {
                Layer::Lemma => word.lemma = from.lemma.take(),
                Layer::Upos => word.upos = from.upos.take(),
                Layer::Xpos => word.xpos = from.xpos.take(),
                Layer::Feats => word.feats = from.feats.take(),
                Layer::Dependency => (word.head, word.deprel) = (from.head, from.deprel.take()),
                _ => {}
            }
        }
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Serialize for Layer {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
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

impl Column {
    /// The layer that is whole once this column is. Relations are kept only with their heads.
    pub(crate) fn completes(self) -> Option<Layer> {
        match self {
            Self::Lemma => Some(Layer::Lemma),
            Self::Upos => Some(Layer::Upos),
            Self::Xpos => Some(Layer::Xpos),
            Self::Feats => Some(Layer::Feats),
            Self::Head => None,
            Self::Deprel => Some(Layer::Dependency),
        }
    }
}
