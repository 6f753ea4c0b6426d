//! A trained model whose weights a new one starts from.

use std::path::Path;

use anyhow::{Context, Result};
use bytes::Bytes;
use rand::SeedableRng;

use super::counts::positions;
use super::optimizer::initial;
use super::run::Random;
use crate::doc::Card;
use crate::model::parser::{self, Header, Labels};
use crate::model::vocabulary::Vocabulary;
use crate::nn::{Layout, Matrix, PIECE_TABLE, Role, Spec, Tensors};

pub struct Parent {
    pub tensors: Tensors,
    pub card: Card,
}

/// For each row or column of a new parameter, the parent's that means the same.
type Mapping = Vec<Option<usize>>;

fn mapping<T: std::hash::Hash + Eq>(new: Vec<T>, old: Vec<T>) -> Mapping {
    let old = positions(old);
    new.iter().map(|label| old.get(label).copied()).collect()
}

fn entity_outputs(labels: &Labels) -> Vec<String> {
    let tags = labels.entities.iter().flat_map(|kind| [format!("B-{kind}"), format!("I-{kind}")]);
    (!labels.entities.is_empty()).then(|| "O".to_owned()).into_iter().chain(tags).collect()
}

/// The label of each column, if the parameter has a column for each label.
fn outputs(name: &str, labels: &Labels) -> Option<Vec<String>> {
    Some(match name.trim_end_matches(".weight").trim_end_matches(".bias") {
        "parser.words" => {
            let tags = (0..)
                .zip(&labels.tags)
                .flat_map(|(set, tags)| tags.iter().map(move |tag| format!("{set} {tag}")));
            let edits = labels.edits[..labels.edit_classes].iter().map(|edit| format!("{edit:?}"));
            tags.chain(edits).chain(entity_outputs(labels)).collect()
        }
        "parser.relations.output" => labels.relations.iter().map(ToString::to_string).collect(),
        "parser.phrases.output" => labels.phrases.iter().map(|chain| chain.join(" ")).collect(),
        "parser.entities" => entity_outputs(labels),
        _ => return None,
    })
}

impl Parent {
    /// `model` is a file, or else the name of an embedded model.
    pub fn open(model: &Path) -> Result<Self> {
        let context = || format!("cannot start from `{}`", model.display());
        let embedded = treeline_models::MODELS.iter().find(|(name, _)| model == Path::new(name));
        let file = match embedded.filter(|_| !model.is_file()) {
            Some((_, file)) => Bytes::from_static(file),
            None => {
                let unknown = "it is neither a model's file nor the name of a built-in model";
                std::fs::read(model).context(unknown).with_context(context)?.into()
            }
        };
        let (tensors, card) = Tensors::open_stored(&file).with_context(context)?;
        Ok(Self { tensors, card })
    }

    /// The parameter in f32, however it is stored.
    pub fn floats(&self, name: &str, role: Role) -> Result<Option<Matrix>> {
        let Some(&[rows, cols]) = self.tensors.shape(name) else { return Ok(None) };
        if !self.tensors.holds::<i8>(name) {
            return Ok(Some(Matrix::from_slice(rows, cols, &self.tensors.floats(name, &[rows, cols])?)));
        }
        let by_row = role == Role::Table;
        let scales = self.tensors.floats(&format!("{name}.scale"), &[if by_row { rows } else { cols }])?;
        let codes = self.tensors.list::<i8>(name)?.into_iter().enumerate();
        let values =
            codes.map(|(at, code)| f32::from(code) * scales[if by_row { at / cols } else { at % cols }]);
        Ok(Some(Matrix::from_slice(rows, cols, &values.collect::<Vec<_>>())))
    }

    /// First values for a network: the parent's, wherever it has a parameter of the same name and shape. Embeddings
    /// are matched by their features, and outputs by their labels. `description` is the new network's.
    pub fn values(
        &self,
        network: &str,
        description: &Tensors,
        layout: &Layout,
        same_pieces: bool,
    ) -> Result<Tensors> {
        let mut values = Tensors::default();
        let mut random = Random::seed_from_u64(0);
        let labels =
            |tensors: &Tensors| tensors.json::<Header>(parser::NAME).ok().map(|header| header.labels);
        let labels = labels(description).zip(labels(&self.tensors));
        for spec in &layout.specs {
            // The projection of another table's vectors would mean nothing.
            let reads_pieces = spec.name.starts_with(&format!("{network}.pieces."));
            if spec.name == PIECE_TABLE || (reads_pieces && !same_pieces) {
                continue;
            }
            let Some(old) = self.floats(&spec.name, spec.role)? else { continue };
            let cols = labels
                .as_ref()
                .and_then(|(new, old)| Some(mapping(outputs(&spec.name, new)?, outputs(&spec.name, old)?)));
            let rows = if spec.name == format!("{network}.features") {
                Some(mapping(
                    Vocabulary::keys(network, description)?,
                    Vocabulary::keys(network, &self.tensors)?,
                ))
            } else {
                cols.clone().filter(|_| spec.name == "parser.entities")
            };
            if let Some(new) = copy(spec, &old, rows, cols, &mut random)? {
                values.insert(&spec.name, &spec.shape, new.data());
            }
        }
        Ok(values)
    }
}

/// `None` if the two differ in a size that has no mapping. What the parent lacks is initialised as usual.
fn copy(
    spec: &Spec,
    old: &Matrix,
    rows: Option<Mapping>,
    cols: Option<Mapping>,
    random: &mut Random,
) -> Result<Option<Matrix>> {
    let same = |new: usize, old: usize| (new == old).then(|| (0..new).map(Some).collect());
    let rows = rows.or_else(|| same(spec.shape[0], old.rows()));
    let cols = cols.or_else(|| same(spec.shape[1], old.cols()));
    let Some((rows, cols)) = rows.zip(cols) else { return Ok(None) };
    let mut new = initial(spec, &Tensors::default(), random)?;
    for (row, from) in rows.into_iter().enumerate() {
        let Some(from) = from.filter(|&from| from < old.rows()) else { continue };
        for (value, col) in new.row_mut(row).iter_mut().zip(&cols) {
            *value = col.and_then(|col| old.row(from).get(col).copied()).unwrap_or(*value);
        }
    }
    Ok(Some(new))
}
