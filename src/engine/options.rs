//! What a caller can ask for.

use std::sync::Arc;

use serde::Deserialize;

use super::{DEFAULT_MODEL, DEFAULT_SCORER, EngineError, SentenceMode, TextOptions, WrittenConstraint};
use crate::doc::{Column, Layer, OffsetUnit};
use crate::format::{Format, Table};
use crate::stage::{MAX_BEAM, MAX_K, Stage, Task};

// Each field that is not skipped is a field of a request, a query parameter and a flag of `treeline parse`.
#[derive(Clone, Default, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(default)]
pub struct Options {
    /// A model or a grammar. By default, the model of each document's language.
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// An ISO 639-1 code; or `auto`, the default, which detects each document's language.
    #[arg(long, value_name = "CODE")]
    pub language: Option<String>,
    /// By default, all that the model predicts and the output has a place for. Layers that rules derive from the
    /// tree are given only where they are named.
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',')]
    pub layers: Option<Vec<Layer>>,
    /// Tags, arcs and phrases that the analysis must have, or must not, as a JSON list.
    #[arg(long, value_name = "JSON", value_parser = json_list::<WrittenConstraint>)]
    // With the full path, clap takes the list as one value.
    pub constraints: Option<std::vec::Vec<WrittenConstraint>>,

    #[command(flatten)]
    #[serde(skip)]
    pub text: TextOptions,
    #[command(flatten)]
    #[serde(skip)]
    pub task: Task,

    #[arg(skip)]
    #[serde(skip)]
    pub default_layers: DefaultLayers,
    /// They run last, and the model predicts what they require.
    #[arg(skip)]
    #[serde(skip)]
    pub stages: Vec<Arc<dyn Stage>>,
    /// The input has its own annotations, so no model runs.
    #[arg(skip)]
    #[serde(skip)]
    pub annotated: bool,
    /// The layer of the given trees that are scored.
    #[arg(skip)]
    #[serde(skip)]
    pub scored_trees: Option<Layer>,
    /// Gives each document its `text`, and makes only words that spaCy takes.
    #[arg(skip)]
    #[serde(skip)]
    pub for_spacy: bool,
}

pub(super) fn json_list<T: serde::de::DeserializeOwned>(text: &str) -> serde_json::Result<Vec<T>> {
    serde_json::from_str(text)
}

/// What a caller who names no layers gets.
#[derive(Clone)]
pub struct DefaultLayers {
    /// Each of these that the model has, or that can be derived from its tree.
    pub wanted: Vec<Layer>,
    /// A model without these is refused.
    pub required: Vec<Layer>,
}

impl Default for DefaultLayers {
    fn default() -> Self {
        Self { wanted: Layer::PREDICTED.into(), required: vec![Layer::Tokens] }
    }
}

impl Options {
    pub fn with_layers(layers: impl Into<Vec<Layer>>) -> Self {
        Self { layers: Some(layers.into()), ..Self::default() }
    }

    /// Runs only this stage, over sentences that are given with their annotations.
    pub fn over_annotations(stage: Arc<dyn Stage>) -> Self {
        Self { stages: vec![stage], annotated: true, ..Self::default() }
    }

    /// The probability of each sentence, or of the tree of this layer that each comes with.
    pub fn scores(mut self, trees: Option<Layer>) -> Self {
        self.model.get_or_insert(if trees.is_some() { DEFAULT_MODEL } else { DEFAULT_SCORER }.into());
        self.layers = Some(Vec::new());
        self.task.likelihood = trees.is_none();
        self.task.tree_score = trees.is_some();
        self.scored_trees = trees;
        self
    }

    /// The likelihood of each document, as one sentence.
    pub fn whole_sentence_scores() -> Self {
        let text = TextOptions { sentences: Some(SentenceMode::Single), ..TextOptions::default() };
        Self { text, ..Self::default() }.scores(None)
    }

    /// Finds the mistakes that do not depend on the model.
    pub fn check(&self) -> Result<(), EngineError> {
        let task = &self.task;
        for (field, count, most) in [("k", task.k, MAX_K), ("beam", task.beam, MAX_BEAM)] {
            check_count(field, count, most)?;
        }
        let weighs_trees = task.confidence
            || task.k.is_some()
            || self.constraints.as_ref().is_some_and(|all| !all.is_empty());
        let (field, cause) = match task.keeps(Column::Head) {
            false if task.keeps(Column::Deprel) => {
                ("keep", "relations belong to their heads; keep `head` too")
            }
            true if task.projective => ("projective", "kept heads cannot be made projective"),
            true if weighs_trees => {
                ("keep", "kept heads leave nothing for `confidence`, `k` or `constraints`")
            }
            _ => return Ok(()),
        };
        Err(EngineError::invalid(field, cause))
    }

    /// Refuses what the format has no place for, and leaves that out of the default layers. `given_columns` says
    /// that the input is CoNLL-U, whose MISC is then kept as it is unless entities are asked for by name.
    pub fn fit(&mut self, format: Format, given_columns: bool) -> Result<(), EngineError> {
        let Task { k, latent, trace, confidence, .. } = self.task;
        let only_json = [("k", k.is_some()), ("latent", latent), ("trace", trace)];
        if let Some((field, _)) = only_json.into_iter().find(|&(_, asked)| asked && format != Format::Json) {
            return Err(EngineError::invalid(field, "only the `json` format has a place for it"));
        } else if confidence && !format.has_probabilities() {
            return Err(EngineError::invalid("confidence", "this format has no place for probabilities"));
        } else if let Some(layer) = self.layers.iter().flatten().find(|&&layer| !format.shows(layer)) {
            return Err(EngineError::invalid("layers", format!("this format has no place for `{layer}`")));
        }
        self.default_layers.wanted.retain(|&layer| match (format, layer) {
            (Format::Conllu, Layer::Constituency) => false,
            (Format::Conllu, Layer::Entities) => !given_columns,
            _ => format.shows(layer),
        });
        if format == Format::Brackets {
            self.default_layers.required.push(Layer::Constituency);
        } else if format == Format::Spacy {
            self.text.offsets = OffsetUnit::Utf8;
            self.for_spacy = true;
            self.default_layers.wanted.push(Layer::Derived("noun_chunks"));
        }
        Ok(())
    }

    /// The columns of a table of what they ask for.
    pub fn table(&self) -> Table {
        let enhanced = self.layers.as_ref().is_some_and(|layers| layers.contains(&Layer::Enhanced));
        Table { probabilities: self.task.confidence, enhanced, fields: Vec::new() }
    }
}

pub(super) fn check_count(field: &str, count: Option<usize>, most: usize) -> Result<(), EngineError> {
    match count.is_none_or(|count| (1..=most).contains(&count)) {
        true => Ok(()),
        false => Err(EngineError::invalid(field, format!("it must be from 1 to {most}"))),
    }
}
