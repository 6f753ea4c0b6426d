//! Turns a pretrained model of the GPT-2 family into a model file.

use std::path::Path;

use anyhow::{Context, Result};

use crate::doc::Card;
use crate::model::language::{Header, NAME, Network};
use crate::nn::{Matrix, Precision, Weights};
use crate::train::pretrained::Imported;

/// Ordinary sentences, on which the channels with outlying values are found.
const SAMPLE: &str = include_str!("sample.txt");

/// `model` is a folder, or else a name on the Hugging Face hub.
pub fn import(model: &str, precision: Precision, card: &Card) -> Result<Vec<u8>> {
    convert(model, precision, card).with_context(|| format!("cannot import `{model}`"))
}

fn convert(model: &str, precision: Precision, card: &Card) -> Result<Vec<u8>> {
    let mut imported = Imported::fetch(model, Path::new(""), NAME, None)?;
    let first_piece = imported
        .first_piece
        .filter(|_| imported.subwords.shape.causal)
        .context("it is no language model of the GPT-2 family")?;
    let mut tensors = imported.description.clone();
    tensors.insert_json(NAME, &Header { first_piece, by_word: false });
    let network = Network::load(&tensors)?;
    let spread = imported.smooth(
        SAMPLE.lines().map(|line| [vec![first_piece], imported.subwords.split(line)].concat()).collect(),
    );

    let table = imported.arrays.get("lm_head", "weight").or_else(|_| imported.arrays.get("wte", "weight"))?;
    let mut output = table.transposed();
    anyhow::ensure!(
        [output.rows(), output.cols()] == network.layout[network.output.weight].shape,
        "its output layer has the wrong shape"
    );
    // What all pieces share changes no probability, and would take much of the range of eight bits.
    for row in output.data_mut().chunks_exact_mut(table.rows()) {
        let mean = row.iter().sum::<f32>() / row.len() as f32;
        row.iter_mut().for_each(|value| *value -= mean);
    }
    let params = imported.weights.0.into_iter().map(|values| values.floats);
    let mut weights = Weights::from_floats(params.chain([output, Matrix::zeros(1, table.rows())]));
    spread.balance(&mut weights, network.transformer.norm, network.output);
    weights.store(&network.layout, precision, &mut tensors);
    // These lose the most in eight bits: attention's scores are products of two of its inputs, and the early
    // feed-forward networks make the outlying activations.
    let layers = network.transformer.sublayers.as_chunks().0;
    let early = layers[..layers.len() / 4].iter().map(|[_, feed]| feed.output);
    for layer in layers.iter().map(|[attention, _]| attention.input).chain(early) {
        let spec = &network.layout[layer.weight];
        tensors.insert(&spec.name, &spec.shape, weights.floats(layer.weight).data());
    }
    Ok(crate::model::store(tensors, card)?)
}
