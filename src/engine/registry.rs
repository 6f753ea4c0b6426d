//! The models and grammars that a process knows, by name. Weights are loaded on first use.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use super::model_file::{ModelFile, has_extension};
use super::{EngineError, LoadError};
use crate::doc::Layer;
use crate::grammar::Grammar;
use crate::model::{Manifest, Model, cfg, induced};

pub const DEFAULT_MODEL: &str = "en";
pub const DEFAULT_SCORER: &str = "en-lm";
/// The `language` that asks for detection.
pub(super) const AUTO: &str = "auto";

const GRAMMARS: &[(&str, &[u8])] = &[
    ("arithmetic.cfg", include_bytes!("../../grammars/arithmetic.cfg")),
    ("orders.pcfg", include_bytes!("../../grammars/orders.pcfg")),
    ("telescope.pcfg", include_bytes!("../../grammars/telescope.pcfg")),
];

/// Clones share their loaded models.
#[derive(Clone)]
pub struct Registry {
    files: Arc<BTreeMap<String, Arc<ModelFile>>>,
    pub(super) may_load: bool,
}

impl Registry {
    pub fn embedded() -> Self {
        static EMBEDDED: LazyLock<Registry> = LazyLock::new(|| {
            let models = treeline_models::MODELS.iter().map(|&(name, file)| (format!("{name}.model"), file));
            let grammars = GRAMMARS.iter().map(|&(path, file)| (path.to_owned(), file));
            let files = models.chain(grammars).map(|(path, file)| ModelFile::new(path.into(), Some(file)));
            let files = files.map(|file| (file.name(), Arc::new(file))).collect();
            Registry { files: Arc::new(files), may_load: true }
        });
        EMBEDDED.clone()
    }

    /// The files in the folders, and the embedded ones that they do not replace. No file is opened yet.
    pub fn new(models: Option<&Path>, grammars: Option<&Path>) -> Result<Self, LoadError> {
        let mut registry = Self::embedded();
        for (folder, extensions) in [(models, &["model"][..]), (grammars, &["cfg", "pcfg", "grammar"])] {
            for path in folder.map(|folder| list(folder, extensions)).transpose()?.unwrap_or_default() {
                if let Some(other) = registry.add(&path).1.filter(|other| !other.is_embedded()) {
                    let cause =
                        format!("{} has the same name before its dot; rename one", other.path.display());
                    return Err(LoadError::new(path, cause));
                }
            }
        }
        Ok(registry)
    }

    /// Returns the file's name, and any that it replaces.
    fn add(&mut self, path: &Path) -> (String, Option<Arc<ModelFile>>) {
        let file = ModelFile::new(path.into(), None);
        let name = file.name();
        let replaced = Arc::make_mut(&mut self.files).insert(name.clone(), Arc::new(file));
        (name, replaced)
    }

    /// Adds a file from anywhere, and returns its name.
    pub fn add_file(&mut self, path: &Path) -> String {
        self.add(path).0
    }

    /// For a thread that must not wait for a file: a model that is not in memory gives [`EngineError::NotLoaded`].
    pub fn without_loading(&self) -> Self {
        Self { may_load: false, ..self.clone() }
    }

    /// Finds the faults that show without the weights.
    pub fn check(&self) -> Result<(), LoadError> {
        self.files.values().try_for_each(|file| file.manifest().map(drop))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// Those that can be read, in the order of their names.
    pub fn manifests(&self) -> impl Iterator<Item = (&str, &Manifest)> {
        self.files.iter().filter_map(|(name, file)| Some((name.as_str(), file.manifest().ok()?)))
    }

    pub fn get(&self, name: &str) -> Result<Arc<Model>, EngineError> {
        let unknown = || EngineError::UnknownModel { name: name.into(), known: listed(self.files.keys()) };
        let file = self.files.get(name).ok_or_else(unknown)?;
        if file.loaded.get().is_none() && !self.may_load {
            return Err(EngineError::NotLoaded);
        }
        let load = || {
            let mut model = file.load()?;
            if model.segmenter.is_none() && name != DEFAULT_MODEL {
                model.segmenter = match self.get(DEFAULT_MODEL) {
                    Err(EngineError::Load(error)) => return Err(error),
                    default => default.ok().and_then(|default| default.segmenter.clone()),
                };
            }
            Ok(Arc::new(model))
        };
        Ok(file.loaded.get_or_init(load).clone()?)
    }

    /// The name of the model for a language tag, or `None` for `auto`.
    pub fn language(&self, tag: &str) -> Result<Option<&str>, EngineError> {
        let code = language_code(tag);
        (code != AUTO)
            .then(|| self.for_language(&code).ok_or_else(|| self.unsupported(format!("`{code}`"))))
            .transpose()
    }

    /// The model with the code as its name, or else the first that parses that language.
    pub fn for_language(&self, code: &str) -> Option<&str> {
        let named = self.files.get_key_value(code).map(|(name, _)| name.as_str());
        named.or_else(|| self.parsers().find(|(_, language)| *language == code).map(|(name, _)| name))
    }

    /// The name and language of each model that has dependency trees.
    fn parsers(&self) -> impl Iterator<Item = (&str, &str)> {
        let parsers = self.manifests().filter(|(_, manifest)| manifest.layers.contains(&Layer::Dependency));
        parsers.map(|(name, manifest)| (name, manifest.card.language.as_str()))
    }

    pub fn unsupported(&self, language: String) -> EngineError {
        let codes: std::collections::BTreeSet<_> = self.parsers().map(|(_, code)| code).collect();
        EngineError::UnsupportedLanguage {
            language,
            known: listed(codes.iter().filter(|code| !code.is_empty())),
        }
    }

    /// One with written rules.
    pub fn grammar(&self, name: &str) -> Result<Arc<Grammar>, EngineError> {
        let kind =
            self.files.get(name).map(|file| file.manifest()).transpose()?.map_or("", |found| &found.kind);
        if induced::KINDS.contains(&kind) {
            let cause = format!(
                "`{name}` is induced, and has no written rules; give it as `model` to `/v1/parse/constituency` or `/v1/score`"
            );
            return Err(EngineError::invalid("grammar", cause));
        }
        let model = cfg::KINDS.contains(&kind).then(|| self.get(name)).transpose()?;
        model.and_then(|model| model.annotator.as_ref()?.grammar().cloned()).ok_or_else(|| {
            let grammars =
                self.manifests().filter(|(_, manifest)| cfg::KINDS.contains(&manifest.kind.as_str()));
            EngineError::UnknownGrammar { name: name.into(), known: listed(grammars.map(|(name, _)| name)) }
        })
    }
}

/// `pt-BR` and `PT` are `pt`. Both written standards of Norwegian have one model.
pub(super) fn language_code(tag: &str) -> String {
    let code = tag.trim().split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase();
    if matches!(code.as_str(), "nb" | "nn") { "no".into() } else { code }
}

fn listed(names: impl Iterator<Item = impl std::fmt::Display>) -> String {
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

fn list(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, LoadError> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|cause| LoadError::new(folder, cause))?;
    paths.retain(|path| has_extension(path, extensions));
    paths.sort();
    match paths.is_empty() {
        true => Err(LoadError::new(
            folder,
            format!("it holds no file that ends in .{}", extensions.join(" or .")),
        )),
        false => Ok(paths),
    }
}
