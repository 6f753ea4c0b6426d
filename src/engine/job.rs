//! What a caller asks of a model, checked against what it can do.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::EngineError;
use crate::doc::{Column, Layer, OffsetUnit};
use crate::model::Model;
use crate::model::parser::Task;
use crate::model::segmenter::Abbreviations;

/// How sentences are found: by the model (`auto`), one for each line or given list (`lines`), or one for the
/// whole document (`single`).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum SentenceMode {
    Auto,
    Lines,
    Single,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// By default, all that the model has.
    pub layers: Option<Vec<Layer>>,
    /// By default, text is searched and given sentences are kept.
    pub sentences: Option<SentenceMode>,
    pub abbreviations: Vec<String>,
    pub offsets: OffsetUnit,
    pub projective: bool,
    pub keep: Vec<Column>,
}

pub struct Job {
    pub name: String,
    pub model: Arc<Model>,
    pub task: Task,
    pub offsets: OffsetUnit,
    pub(super) sentences: Option<SentenceMode>,
    pub(super) abbreviations: Abbreviations,
}

impl Job {
    pub fn new(name: &str, model: &Arc<Model>, options: Options) -> Result<Arc<Self>, EngineError> {
        let Options { layers, sentences, abbreviations, offsets, projective, keep } = options;
        let available = model.layers();
        let mut layers = layers.unwrap_or_else(|| available.clone());
        if let Some(&layer) = layers.iter().find(|layer| !available.contains(layer)) {
            return Err(EngineError::MissingLayer { model: name.to_owned(), layer });
        }
        if layers.contains(&Layer::Constituency) {
            // A phrase tree's leaves carry tags.
            layers.extend([Layer::Xpos, Layer::Upos].into_iter().find(|tags| available.contains(tags)));
        }
        if keep.contains(&Column::Deprel) && !keep.contains(&Column::Head) {
            return Err(EngineError::invalid("keep", "relations belong to their heads; keep `head` too"));
        }
        if keep.contains(&Column::Head) && projective {
            return Err(EngineError::invalid("projective", "kept heads cannot be made projective"));
        }
        let unusable = |word: &String| {
            word.len() > Abbreviations::MAX_BYTES || word.trim().contains(char::is_whitespace)
        };
        if let Some(index) = abbreviations.iter().position(unusable) {
            let cause = format!("an abbreviation is one word of at most {} bytes", Abbreviations::MAX_BYTES);
            return Err(EngineError::invalid(format!("abbreviations[{index}]"), cause));
        }
        let (task, abbreviations) = (Task { layers, keep, projective }, Abbreviations::new(&abbreviations));
        Ok(Arc::new(Self {
            name: name.to_owned(),
            model: model.clone(),
            task,
            offsets,
            sentences,
            abbreviations,
        }))
    }
}
