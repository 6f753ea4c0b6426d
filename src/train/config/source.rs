//! A corpus in a recipe.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::doc::{Layer, Text};
use crate::engine::TextKind;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub name: Option<String>,
    pub credit: Option<String>,
    /// Corpora with the same conventions share this name. By default it is the recipe's.
    pub treebank: Option<String>,
    pub split: Option<Split>,
    pub conllu: Option<PathBuf>,
    pub trees: Option<PathBuf>,
    pub entities: Option<PathBuf>,
    pub spans: Option<PathBuf>,
    /// The types of entity that it marks, if it leaves others unmarked.
    pub entity_types: Option<BTreeSet<Text>>,
    pub text: Option<PathBuf>,
    #[serde(default)]
    pub input: TextKind,
    /// How much of `text` to take.
    pub words: Option<usize>,
    /// Longer sentences are left out.
    pub longest: Option<usize>,
    pub repeat: Option<f32>,
    #[serde(default)]
    pub ignore: Vec<Layer>,
    #[serde(default)]
    pub relabel: BTreeMap<String, String>,
    /// New forms for whole words.
    #[serde(default)]
    pub respell: BTreeMap<String, String>,
    /// For a file whose text has a space before each mark.
    #[serde(default)]
    pub pretokenized: bool,
    /// For a script without spaces, in a file that does not say so.
    #[serde(default)]
    pub unspaced: bool,
    /// From traditional Chinese characters to simplified ones.
    #[serde(default)]
    pub simplify: bool,
}

/// One side of a fixed division of a corpus.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Split {
    /// Nine tenths.
    Train,
    /// The other tenth.
    HeldOut,
}

impl Split {
    /// Sentences are held out in short runs, so that they come from all through a file and keep their neighbours.
    pub fn of(index: usize) -> Self {
        if index / 5 % 10 == 9 { Self::HeldOut } else { Self::Train }
    }
}

impl Source {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.conllu, &self.trees, &self.entities, &self.spans, &self.text].into_iter().flatten()
    }

    pub(super) fn check(&self) -> Result<()> {
        let annotated = self.paths().count() > usize::from(self.text.is_some());
        ensure!(
            annotated != self.text.is_some(),
            "a corpus needs any of `conllu`, `trees` and `entities`, or else `text`"
        );
        ensure!(self.spans.is_none() || self.paths().count() == 1, "`spans` cannot go with other files");
        ensure!(
            self.entity_types.is_none() || self.entities.is_some() || self.spans.is_some(),
            "`entity_types` goes with `entities` or `spans`"
        );
        ensure!(
            self.words.is_none_or(|words| words > 0 && !annotated),
            "`words` goes with `text`, and must be at least 1"
        );
        ensure!(annotated || self.relabel.is_empty(), "`text` has no labels to `relabel`");
        ensure!(
            annotated || (self.respell.is_empty() && !self.unspaced && !self.simplify),
            "`respell`, `unspaced` and `simplify` change given words, and `text` has none"
        );
        ensure!(
            self.respell.values().all(|form| !form.trim().is_empty()),
            "`respell` cannot make a word blank"
        );
        ensure!(
            self.repeat.is_none_or(|repeat| repeat > 0.0 && repeat <= 1000.0),
            "`repeat` must be above 0 and at most 1000"
        );
        Ok(())
    }
}
