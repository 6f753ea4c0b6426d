//! The models and grammars that a process serves, by name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

use super::EngineError;
use crate::doc::Layer;
use crate::grammar::Grammar;
use crate::model::Model;
use crate::nn::Tensors;

pub const DEFAULT_MODEL: &str = "en";

/// File names and their contents.
type Embedded = [(&'static str, &'static [u8])];
const MODELS: &Embedded = &[("en.model", include_bytes!("../../models/en.model"))];
const GRAMMARS: &Embedded = &[
    ("arithmetic.cfg", include_bytes!("../../grammars/arithmetic.cfg")),
    ("orders.pcfg", include_bytes!("../../grammars/orders.pcfg")),
    ("telescope.pcfg", include_bytes!("../../grammars/telescope.pcfg")),
];

type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
#[error("cannot load {}: {cause}", path.display())]
pub struct LoadError {
    path: PathBuf,
    cause: Cause,
}

/// What a name stands for: a model, or a grammar with the model that finds its words.
#[derive(Clone)]
pub struct Analyser {
    pub name: String,
    pub model: Arc<Model>,
    pub grammar: Option<Arc<Grammar>>,
}

impl Analyser {
    /// Those that CoNLL-U has columns for.
    pub fn column_layers(&self) -> Vec<Layer> {
        self.layers().into_iter().filter(|&layer| layer != Layer::Constituency).collect()
    }

    pub fn layers(&self) -> Vec<Layer> {
        if self.grammar.is_some() {
            vec![Layer::Tokens, Layer::Xpos, Layer::Constituency]
        } else {
            self.model.layers()
        }
    }
}

pub struct Models {
    pub models: BTreeMap<String, Arc<Model>>,
    pub grammars: BTreeMap<String, Arc<Grammar>>,
}

impl Models {
    /// Those in the folders, each named after its file, and the embedded ones that they do not replace.
    pub fn load(models: Option<&Path>, grammars: Option<&Path>) -> Result<Self, LoadError> {
        let folder = grammars.unwrap_or(Path::new(""));
        let (models, grammars) = (
            load(models, &["model"], MODELS, open_model)?,
            load(grammars, &["cfg", "pcfg", "grammar"], GRAMMARS, open_grammar)?,
        );
        match grammars.keys().find(|&name| models.contains_key(name)) {
            Some(name) => Err(LoadError {
                path: folder.join(name),
                cause: "a model and a grammar have this name; rename one".into(),
            }),
            None => Ok(Self { models, grammars }),
        }
    }

    pub fn default_analyser(&self) -> Analyser {
        Analyser { name: DEFAULT_MODEL.into(), model: self.models[DEFAULT_MODEL].clone(), grammar: None }
    }

    /// A model or a grammar.
    pub fn get(&self, name: &str) -> Result<Analyser, EngineError> {
        match (self.models.get(name), self.grammars.get(name)) {
            (None, None) => Err(unknown("model", name, self.models.keys().chain(self.grammars.keys()))),
            (model, grammar) => Ok(Analyser {
                name: name.into(),
                model: model.unwrap_or(&self.models[DEFAULT_MODEL]).clone(),
                grammar: grammar.cloned(),
            }),
        }
    }

    pub fn grammar(&self, name: &str) -> Result<&Arc<Grammar>, EngineError> {
        self.grammars.get(name).ok_or_else(|| unknown("grammar", name, self.grammars.keys()))
    }
}

fn unknown<'a>(kind: &'static str, name: &str, known: impl Iterator<Item = &'a String>) -> EngineError {
    EngineError::Unknown {
        kind,
        name: name.to_owned(),
        known: known.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", "),
    }
}

fn open_model(_: &Path, file: Bytes) -> Result<Model, Cause> {
    let (tensors, card) = Tensors::open_stored(&file)?;
    Ok(Model::from_tensors(&tensors, card)?)
}

fn open_grammar(path: &Path, file: Bytes) -> Result<Grammar, Cause> {
    let grammar = if has_extension(path, "grammar") {
        let (tensors, card) = Tensors::open_stored(&file)?;
        Grammar::from_tensors(&tensors, card)?
    } else {
        Grammar::from_text(str::from_utf8(&file).map_err(|_| "the text is not UTF-8; save it as UTF-8")?)?
    };
    grammar.check()?;
    Ok(grammar)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn load<T>(
    folder: Option<&Path>,
    extensions: &[&str],
    embedded: &Embedded,
    open: fn(&Path, Bytes) -> Result<T, Cause>,
) -> Result<BTreeMap<String, Arc<T>>, LoadError> {
    let name = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let fault = |path: &Path, cause: Cause| LoadError { path: path.into(), cause };
    let mut loaded = BTreeMap::new();
    if let Some(folder) = folder {
        let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let paths: Vec<PathBuf> = entries.map_err(|cause| fault(folder, cause.into()))?;
        for path in
            paths.iter().filter(|path| extensions.iter().any(|extension| has_extension(path, extension)))
        {
            let opened = std::fs::read(path).map_err(Cause::from).and_then(|file| open(path, file.into()));
            if loaded.insert(name(path), Arc::new(opened.map_err(|cause| fault(path, cause))?)).is_some() {
                return Err(fault(
                    path,
                    "another file in the folder has the same name before its dot".into(),
                ));
            }
        }
        if loaded.is_empty() {
            return Err(fault(
                folder,
                format!("it holds no file that ends in .{}", extensions.join(" or .")).into(),
            ));
        }
    }
    for (path, file) in embedded.iter().map(|(path, file)| (Path::new(path), file)) {
        if let std::collections::btree_map::Entry::Vacant(entry) = loaded.entry(name(path)) {
            entry.insert(Arc::new(open(path, Bytes::from_static(file)).map_err(|cause| fault(path, cause))?));
        }
    }
    Ok(loaded)
}
