//! Gets the files of a pretrained model.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};

use crate::nn::{Matrix, Tensors};

/// `model` is a folder under `data`, or else a name on the Hugging Face hub.
pub fn fetch(model: &str, data: &Path, file: &str) -> Result<Vec<u8>> {
    let path: PathBuf = match (data.join(model), model.split_once('/')) {
        (folder, _) if folder.is_dir() => folder.join(file),
        (_, Some((owner, name))) => {
            hf_hub::HFClientSync::new()?.model(owner, name).download_file().filename(file).send()?
        }
        (folder, None) => {
            bail!("{} is no folder, and a name on the hub has the form owner/name", folder.display())
        }
    };
    std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
}

/// The arrays of `model.safetensors`.
pub struct Arrays(Tensors);

impl Arrays {
    pub fn fetch(model: &str, data: &Path) -> Result<Self> {
        Ok(Self(Tensors::parse_foreign(&fetch(model, data, "model.safetensors")?.into())?))
    }

    /// A list comes as one row. What a name starts with depends on the head that the model was saved with.
    pub fn get(&self, layer: &str, part: &str) -> Result<Matrix> {
        let end = format!(".{layer}.{part}");
        let name = self.0.names().find(|name| name.ends_with(&end) || **name == end[1..]);
        let name = name.with_context(|| format!("it has no array `{}`", &end[1..]))?;
        let (rows, cols) = match self.0.shape(name) {
            Some(&[cols]) if cols > 0 => (1, cols),
            Some(&[rows, cols]) if rows * cols > 0 => (rows, cols),
            _ => bail!("`{name}` is no matrix"),
        };
        let values = match (self.0.list::<f16>(name), self.0.list::<bf16>(name)) {
            (Ok(values), _) => values.to_f32_vec(),
            (_, Ok(values)) => values.to_f32_vec(),
            _ => self.0.list::<f32>(name)?,
        };
        ensure!(values.iter().all(|value| value.is_finite()), "`{name}` holds a number that is not finite");
        Ok(Matrix::from_slice(rows, cols, &values))
    }
}
