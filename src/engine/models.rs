//! The models and grammars that a process serves, by name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;

use super::EngineError;
use crate::doc::{Card, Layer};
use crate::grammar::Grammar;
use crate::model::{Ability, Model, induced};
use crate::nn::Tensors;

pub const DEFAULT_MODEL: &str = "en";
pub const DEFAULT_SCORER: &str = "en-lm";

/// File names and their contents.
type Embedded = [(&'static str, &'static [u8])];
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
    /// Those that CoNLL-U has columns for, and `with_misc` the entities.
    pub fn column_layers(&self, with_misc: bool) -> Vec<Layer> {
        let fits = |&layer: &Layer| layer != Layer::Constituency && (with_misc || layer != Layer::Entities);
        self.layers().into_iter().filter(fits).collect()
    }

    pub fn kind(&self) -> &'static str {
        match (&self.grammar, &self.model.annotator) {
            (Some(grammar), _) if grammar.rules.probabilistic => "pcfg",
            (Some(_), _) => "cfg",
            (None, annotator) => annotator.as_ref().map_or("neural", |annotator| annotator.kind()),
        }
    }

    pub fn is_induced(&self) -> bool {
        induced::KINDS.contains(&self.kind())
    }

    pub fn card(&self) -> &Card {
        self.grammar.as_ref().map_or(&self.model.card, |grammar| &grammar.card)
    }

    pub fn abilities(&self) -> Vec<Ability> {
        match &self.grammar {
            Some(grammar) if grammar.rules.probabilistic => {
                vec![Ability::Confidence, Ability::K, Ability::SentenceScores, Ability::TreeScores]
            }
            Some(_) => vec![Ability::K],
            None => self.model.annotator.iter().flat_map(|annotator| annotator.abilities()).collect(),
        }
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
    /// Those in the folders, each named after its file, and the embedded ones that they do not replace. If `only`
    /// names one of them, no others are opened but the default model.
    pub fn load(
        models: Option<&Path>,
        grammars: Option<&Path>,
        only: Option<&str>,
    ) -> Result<Self, LoadError> {
        let mut files = list(models, &["model"], treeline_models::MODELS)?;
        for (name, file) in list(grammars, &["cfg", "pcfg", "grammar"], GRAMMARS)? {
            if let Some(other) = files.insert(name, file) {
                return Err(other.fault("a model and a grammar have this name; rename one"));
            }
        }
        let only = only.filter(|&name| files.contains_key(name));
        let mut wanted: Vec<_> = files
            .into_iter()
            .filter(|(name, _)| name == DEFAULT_MODEL || only.is_none_or(|only| name == only))
            .collect();
        // Others may borrow the default model's segmenter.
        wanted.sort_by_key(|(name, _)| name != DEFAULT_MODEL);
        let mut loaded = Self { models: BTreeMap::new(), grammars: BTreeMap::new() };
        for (name, file) in wanted {
            loaded.open(name, &file).map_err(|cause| file.fault(cause))?;
        }
        Ok(loaded)
    }

    /// The embedded default model alone.
    pub fn default_only() -> Result<Analyser, LoadError> {
        Ok(Self::load(None, None, Some(DEFAULT_MODEL))?.default_analyser())
    }

    fn open(&mut self, name: String, file: &File) -> Result<(), Cause> {
        let bytes = file.embedded.map_or_else(
            || std::fs::read(&file.path).map(Bytes::from),
            |bytes| Ok(Bytes::from_static(bytes)),
        )?;
        let grammar = if has_extension(&file.path, "cfg") || has_extension(&file.path, "pcfg") {
            Grammar::from_text(
                str::from_utf8(&bytes).map_err(|_| "the text is not UTF-8; save it as UTF-8")?,
            )?
        } else {
            let (tensors, card) = Tensors::open_stored(&bytes)?;
            // An induced grammar is a network, and is served as one.
            if !has_extension(&file.path, "grammar") || Model::is_in(&tensors) {
                let spare = self.models.get(DEFAULT_MODEL).map(|model| &model.segmenter);
                self.models.insert(name, Arc::new(Model::from_tensors(&tensors, card, spare)?));
                return Ok(());
            }
            Grammar::from_tensors(&tensors, card)?
        };
        grammar.check()?;
        self.grammars.insert(name, Arc::new(grammar));
        Ok(())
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
        self.grammars.get(name).ok_or_else(|| match self.get(name).ok().filter(Analyser::is_induced) {
            Some(_) => EngineError::invalid("grammar", format!("`{name}` is induced, and has no written rules; give it as `model` to `/v1/parse/constituency` or `/v1/score`")),
            None => unknown("grammar", name, self.grammars.keys()),
        })
    }
}

fn unknown<'a>(kind: &'static str, name: &str, known: impl Iterator<Item = &'a String>) -> EngineError {
    EngineError::Unknown {
        kind,
        name: name.to_owned(),
        known: known.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", "),
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

struct File {
    path: PathBuf,
    embedded: Option<&'static [u8]>,
}

impl File {
    fn on_disk(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), embedded: None }
    }

    fn fault(&self, cause: impl Into<Cause>) -> LoadError {
        LoadError { path: self.path.clone(), cause: cause.into() }
    }
}

fn list(
    folder: Option<&Path>,
    extensions: &[&str],
    embedded: &Embedded,
) -> Result<BTreeMap<String, File>, LoadError> {
    let name = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut files = BTreeMap::new();
    if let Some(folder) = folder {
        let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let paths: Vec<PathBuf> = entries.map_err(|cause| File::on_disk(folder).fault(cause))?;
        for path in
            paths.iter().filter(|path| extensions.iter().any(|extension| has_extension(path, extension)))
        {
            if let Some(other) = files.insert(name(path), File::on_disk(path)) {
                return Err(other.fault("another file in the folder has the same name before its dot"));
            }
        }
        if files.is_empty() {
            return Err(File::on_disk(folder)
                .fault(format!("it holds no file that ends in .{}", extensions.join(" or ."))));
        }
    }
    for &(path, bytes) in embedded {
        files.entry(name(path.as_ref())).or_insert(File { path: path.into(), embedded: Some(bytes) });
    }
    Ok(files)
}
