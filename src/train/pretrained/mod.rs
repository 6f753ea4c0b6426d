//! Pretrained models as starting points: a table of word pieces, or a whole transformer.

mod hub;
mod import;
mod smoothing;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use import::Imported;
pub use table::load as load_table;

use super::config::TransformerConfig;
use super::corpus::Corpus;
use crate::model::subwords::Subwords;
use crate::nn::{Encoder, Layout, Origin, PIECE_TABLE, Tensors};

/// Enough text to find the channels with outlying values.
const SAMPLE_SENTENCES: usize = 60;

/// What one network starts from.
#[derive(Default)]
pub struct Start {
    pub values: Tensors,
    /// The names of the parameters that training leaves alone start with these.
    frozen: Vec<String>,
}

impl Start {
    /// The transformer's shape and tokenizer go into `description`.
    pub fn new(
        network: &str,
        config: Option<&TransformerConfig>,
        data: &Path,
        corpora: &[Corpus],
        description: &mut Tensors,
    ) -> Result<Self> {
        let Some(config) = config else { return Ok(Self::default()) };
        let context = || format!("cannot use the pretrained model `{}`", config.model);
        let mut imported =
            Imported::fetch(&config.model, data, network, config.layers).with_context(context)?;
        description.extend(imported.description.clone());
        let marks = imported.subwords.marks().filter(|_| !imported.subwords.shape.causal);
        let [before, after] =
            marks.context("it is no encoder of the BERT or RoBERTa family").with_context(context)?;
        let layers = imported.subwords.shape.layers;
        ensure!(config.frozen <= layers, "`frozen` must be at most the number of layers, {layers}");

        let sentences: Vec<_> = corpora.iter().flat_map(|corpus| &corpus.sentences).collect();
        let sample = sentences.iter().step_by(sentences.len().div_ceil(SAMPLE_SENTENCES).max(1));
        let pieces = |subwords: &Subwords, text| [vec![before], subwords.split(text), vec![after]].concat();
        let sample = sample.map(|sentence| pieces(&imported.subwords, &sentence.text)).collect();
        let statistics = imported.smooth(sample);
        imported.standardise_output(&statistics);
        let name = Encoder::transformer_name(network);
        let parts =
            (0..config.frozen).map(|layer| format!("{layer}.")).chain(["pieces".into(), "positions".into()]);
        Ok(Self { values: imported.tensors(), frozen: parts.map(|part| format!("{name}.{part}")).collect() })
    }

    pub fn mark_origins(&self, layout: &mut Layout) {
        for spec in &mut layout.specs {
            if spec.name == PIECE_TABLE || self.frozen.iter().any(|prefix| spec.name.starts_with(prefix)) {
                spec.origin = Origin::Frozen;
            } else if self.values.shape(&spec.name).is_some() {
                spec.origin = Origin::Pretrained;
            }
        }
    }
}
