//! A caller's options, checked, and the pipeline that each of their documents gets.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use super::constraints::Constraints;
use super::registry::{AUTO, language_code};
use super::text_options::TextSettings;
use super::{DEFAULT_MODEL, EngineError, Options, Pipeline, Registry, Source};
use crate::doc::{Layer, OffsetUnit, SentenceError, Text};
use crate::model::{Model, detector};

pub struct Job {
    models: Registry,
    pub(super) options: Options,
    pub(super) text: TextSettings,
    /// Whether entities are asked for and terms give some, which they do whatever the model has.
    pub(super) labels_entities: bool,
    pub(super) constraints: Constraints,
    /// That of every document that names no model or language, unless languages are detected.
    named: Option<Arc<Pipeline>>,
    pipelines: Mutex<Vec<Arc<Pipeline>>>,
}

/// What becomes of a document.
#[derive(Clone)]
pub enum Choice {
    Analysed(Arc<Pipeline>),
    Refused { language: Text, error: SentenceError },
}

impl Job {
    pub fn new(models: &Registry, options: Options) -> Result<Arc<Self>, EngineError> {
        options.check()?;
        let model = match options.annotated {
            true => Some(Arc::default()),
            false => named_model(models, options.model.as_deref(), options.language.as_deref())?,
        };
        Self::build(models.clone(), model, options)
    }

    /// For a model that is in no registry. If it has no segmenter, it borrows the embedded default model's.
    pub fn for_model(model: &Model, options: Options) -> Result<Arc<Self>, EngineError> {
        options.check()?;
        let models = Registry::embedded();
        let mut model = model.clone();
        if model.segmenter.is_none() {
            model.segmenter = models.get(DEFAULT_MODEL)?.segmenter.clone();
        }
        Self::build(models, Some(Arc::new(model)), options)
    }

    fn build(
        models: Registry,
        model: Option<Arc<Model>>,
        mut options: Options,
    ) -> Result<Arc<Self>, EngineError> {
        let constraints = Constraints::new(options.constraints.take().unwrap_or_default())?;
        let text = options.text.settings(models.may_load)?;
        let layers = options.layers.as_ref().unwrap_or(&options.default_layers.wanted);
        let labels_entities =
            layers.contains(&Layer::Entities) && text.terms.iter().any(|terms| terms.has_labels());
        let mut job = Self {
            models,
            options,
            text,
            labels_entities,
            constraints,
            named: None,
            pipelines: Mutex::default(),
        };
        job.named = model.map(|model| job.pipeline(model)).transpose()?;
        Ok(Arc::new(job))
    }

    pub fn offsets(&self) -> OffsetUnit {
        self.options.text.offsets
    }

    fn pipeline(&self, model: Arc<Model>) -> Result<Arc<Pipeline>, EngineError> {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = pipelines.iter().find(|pipeline| Arc::ptr_eq(&pipeline.model, &model)) {
            return Ok(known.clone());
        }
        let mut options = Cow::Borrowed(&self.options);
        if self.labels_entities && !model.layers().contains(&Layer::Entities) {
            options
                .to_mut()
                .layers
                .iter_mut()
                .for_each(|layers| layers.retain(|&layer| layer != Layer::Entities));
        }
        let pipeline = Arc::new(Pipeline::new(model, &options)?);
        self.constraints.check(&pipeline)?;
        pipelines.push(pipeline.clone());
        Ok(pipeline)
    }

    /// That of the named model, or else of English, which doubt falls back on.
    pub fn default_pipeline(&self) -> Result<Arc<Pipeline>, EngineError> {
        self.named.clone().map_or_else(|| self.pipeline(self.models.get(DEFAULT_MODEL)?), Ok)
    }

    /// Options that the default model cannot meet are the request's fault. With any other model they cost only the
    /// document that it was chosen for.
    pub(super) fn choose(&self, source: &Source) -> Result<Choice, EngineError> {
        let mut language = Text::from(source.language.as_deref().unwrap_or_default());
        let model = if source.model.is_some() || source.language.is_some() {
            named_model(&self.models, source.model.as_deref(), source.language.as_deref()).transpose()
        } else if self.named.is_some() {
            return self.default_pipeline().map(Choice::Analysed);
        } else {
            None
        };
        let model = match model {
            Some(named) => named,
            None => match detector::detect(&source.content.opening()) {
                Some(found) if found.code != DEFAULT_MODEL => {
                    language = found.code.into();
                    let unsupported =
                        || self.models.unsupported(format!("{} (`{}`)", found.name, found.code));
                    self.models
                        .for_language(found.code)
                        .ok_or_else(unsupported)
                        .and_then(|name| self.models.get(name))
                }
                _ => return self.pipeline(self.models.get(DEFAULT_MODEL)?).map(Choice::Analysed),
            },
        };
        model.and_then(|model| self.pipeline(model)).map(Choice::Analysed).or_else(|error| {
            let code = match error {
                EngineError::UnknownModel { .. } => "unknown_model",
                EngineError::UnsupportedLanguage { .. } => "unsupported_language",
                EngineError::MissingLayer { .. } => "missing_layer",
                EngineError::Invalid { .. } => "invalid_input",
                _ => return Err(error),
            };
            Ok(Choice::Refused { language, error: SentenceError { code, detail: error.to_string() } })
        })
    }

    /// For when all its input has been analysed.
    pub fn finish(&self) -> Result<(), EngineError> {
        self.constraints.check_all_taken()
    }
}

/// `None` where the language is to be detected.
fn named_model(
    models: &Registry,
    model: Option<&str>,
    language: Option<&str>,
) -> Result<Option<Arc<Model>>, EngineError> {
    let code = language.map(language_code).filter(|code| code != AUTO);
    match (model, code) {
        (None, None) => Ok(None),
        (None, Some(code)) => models.language(&code)?.map(|name| models.get(name)).transpose(),
        (Some(name), code) => {
            let model = models.get(name)?;
            let own = &model.card.language;
            match code.filter(|code| !own.is_empty() && *code != language_code(own)) {
                Some(code) => {
                    Err(EngineError::invalid("language", format!("`{name}` is for `{own}`, not `{code}`")))
                }
                None => Ok(Some(model)),
            }
        }
    }
}
