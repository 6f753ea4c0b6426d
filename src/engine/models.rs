//! The models that a process serves, by name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

use super::EngineError;
use crate::model::{Model, ModelError};

pub const DEFAULT_MODEL: &str = "en";
const EXTENSION: &str = "model";
const EMBEDDED: [(&str, &[u8]); 1] = [(DEFAULT_MODEL, include_bytes!("../../models/en.model"))];

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("cannot load the model {}: {cause}", path.display())]
    Invalid { path: PathBuf, cause: ModelError },
    #[error("{} holds no model; a model file's name ends in .{EXTENSION}", .0.display())]
    NoModels(PathBuf),
}

pub struct Models(BTreeMap<String, Arc<Model>>);

impl Models {
    /// The models in `folder`, each named after its file, and the embedded ones that they do not replace.
    pub fn load(folder: Option<&Path>) -> Result<Self, LoadError> {
        let open = |path: &Path, file: Bytes| match Model::from_file(&file) {
            Ok(model) => Ok(Arc::new(model)),
            Err(cause) => Err(LoadError::Invalid { path: path.into(), cause }),
        };
        let mut models = BTreeMap::new();
        for path in folder.map(model_files).transpose()?.unwrap_or_default() {
            let file =
                std::fs::read(&path).map_err(|cause| LoadError::Unreadable { path: path.clone(), cause })?;
            models.insert(
                path.file_stem().unwrap_or_default().to_string_lossy().into(),
                open(&path, file.into())?,
            );
        }
        for (name, file) in EMBEDDED {
            if !models.contains_key(name) {
                models.insert(name.to_owned(), open(name.as_ref(), Bytes::from_static(file))?);
            }
        }
        Ok(Self(models))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Arc<Model>)> {
        self.0.iter().map(|(name, model)| (name.as_str(), model))
    }

    pub fn get(&self, name: &str) -> Result<&Arc<Model>, EngineError> {
        self.0.get(name).ok_or_else(|| {
            let known = self.0.keys().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
            EngineError::UnknownModel { name: name.to_owned(), known }
        })
    }
}

fn model_files(folder: &Path) -> Result<Vec<PathBuf>, LoadError> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> =
        entries.map_err(|cause| LoadError::Unreadable { path: folder.into(), cause })?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION)));
    if paths.is_empty() { Err(LoadError::NoModels(folder.into())) } else { Ok(paths) }
}
