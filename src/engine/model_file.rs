//! One model or grammar file, which is read only as far as it is needed.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;

use super::LoadError;
use crate::grammar::Grammar;
use crate::model::cfg::GrammarParser;
use crate::model::{Manifest, Model};
use crate::nn::Tensors;

type Cause = Box<dyn std::error::Error + Send + Sync>;

pub struct ModelFile {
    pub path: PathBuf,
    embedded: Option<&'static [u8]>,
    manifest: OnceLock<Result<Manifest, LoadError>>,
    pub loaded: OnceLock<Result<Arc<Model>, LoadError>>,
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

impl ModelFile {
    pub fn new(path: PathBuf, embedded: Option<&'static [u8]>) -> Self {
        Self { path, embedded, manifest: OnceLock::new(), loaded: OnceLock::new() }
    }

    /// Its file's, without the ending.
    pub fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn is_embedded(&self) -> bool {
        self.embedded.is_some()
    }

    fn is_grammar_text(&self) -> bool {
        has_extension(&self.path, &["cfg", "pcfg"])
    }

    pub fn manifest(&self) -> Result<&Manifest, LoadError> {
        let read = || {
            let stored = match self.embedded {
                _ if self.is_grammar_text() => None,
                Some(bytes) => Manifest::read(Cursor::new(bytes))?,
                None => Manifest::read(std::fs::File::open(&self.path)?)?,
            };
            stored.map_or_else(|| Ok::<_, Cause>(Manifest::of(&self.read()?)), Ok)
        };
        let manifest =
            self.manifest.get_or_init(|| read().map_err(|cause| LoadError::new(&self.path, cause)));
        manifest.as_ref().map_err(Clone::clone)
    }

    pub fn load(&self) -> Result<Model, LoadError> {
        let model = self.read().map_err(|cause| LoadError::new(&self.path, cause))?;
        Ok(Model { name: self.name().into(), ..model })
    }

    fn read(&self) -> Result<Model, Cause> {
        let bytes = match self.embedded {
            Some(bytes) => Bytes::from_static(bytes),
            None => std::fs::read(&self.path)?.into(),
        };
        if self.is_grammar_text() {
            let text = str::from_utf8(&bytes).map_err(|error| {
                let line = 1 + memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count();
                format!("line {line}: the text is not UTF-8; save it as UTF-8")
            })?;
            let grammar = Grammar::from_text(text)?;
            grammar.check()?;
            let annotator = Arc::new(GrammarParser(Arc::new(grammar)));
            return Ok(Model { annotator: Some(annotator), ..Model::default() });
        }
        let (tensors, card) = Tensors::open_stored(&bytes)?;
        Ok(Model::from_tensors(&tensors, card)?)
    }
}
