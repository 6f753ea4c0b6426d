//! Gets the files of a pretrained model.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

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
