//! What is known of a model without its weights.

use std::io::{Read, Seek};

use serde::{Deserialize, Serialize};

use super::Model;
use crate::doc::{Card, Layer};
use crate::nn::{TensorError, Tensors};
use crate::stage::Ability;

#[derive(Clone, Serialize, Deserialize)]
pub struct Manifest {
    pub kind: String,
    pub layers: Vec<Layer>,
    pub abilities: Vec<Ability>,
    /// It has an array of its own in the file.
    #[serde(skip)]
    pub card: Card,
}

impl Manifest {
    pub fn of(model: &Model) -> Self {
        Self {
            kind: model.kind().into(),
            layers: model.layers(),
            abilities: model.abilities(),
            card: model.card.clone(),
        }
    }

    /// `None` for a file before version 4, which has to be loaded to be described.
    pub fn read(file: impl Read + Seek) -> Result<Option<Self>, TensorError> {
        let (tensors, card) = Tensors::open_without_weights(file)?;
        let read = |_| tensors.json(Tensors::MANIFEST).map(|manifest| Self { card, ..manifest });
        tensors.shape(Tensors::MANIFEST).map(read).transpose()
    }
}

/// The file of the model that the tensors make.
pub fn store(mut tensors: Tensors, card: &Card) -> Result<Vec<u8>, TensorError> {
    let manifest = Manifest::of(&Model::from_tensors(&tensors, Card::default())?);
    tensors.insert_json(Tensors::MANIFEST, &manifest);
    Ok(tensors.into_stored(card))
}
