//! The way in for a Rust program.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::doc::{Document, Layer, OffsetUnit, Part, Place, Sentence, WordSpan};
use crate::engine::{
    Content, EngineError as Error, Job, Options, Registry, SentenceMode, Source, WorkerPool, analyze,
};
use crate::format::{Output, ReadError, brackets, conllu};
use crate::syntax::Clause;

/// A model, and what to ask of it. It can be shared between threads, and a clone shares its weights.
#[derive(Clone)]
pub struct Pipeline {
    job: Arc<Job>,
    pool: WorkerPool,
}

impl Pipeline {
    /// All the layers of an embedded model, such as `en` or `de`.
    pub fn embedded(name: &str) -> Result<Self, Error> {
        Self::builder().model(name).build()
    }

    /// All the layers of a `.model`, `.grammar`, `.cfg` or `.pcfg` file.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::builder().model_file(path).build()
    }

    /// Unless it is given a model, the pipeline gives each text the embedded model of its language.
    ///
    /// ```
    /// use treeline::{Layer, Pipeline};
    ///
    /// let pipeline = Pipeline::builder().layers([Layer::CLAUSES]).build()?;
    /// let document = pipeline.analyze("The roof was damaged by the storm.")?;
    /// let clause = &document.sentences[0].clauses()[0];
    /// assert_eq!(clause.lemma, "damage");
    /// assert_eq!(clause.subject.as_ref().unwrap().span.text, "the storm");
    /// # Ok::<(), treeline::Error>(())
    /// ```
    pub fn builder() -> PipelineBuilder {
        let mut options = Options::default();
        options.text.offsets = OffsetUnit::Utf8;
        PipelineBuilder { options, file: None, threads: None }
    }

    /// Finds the text's sentences and words, and analyses them.
    pub fn analyze(&self, text: &str) -> Result<Document, Error> {
        self.one(Content::Text(text.into()))
    }

    /// Analyses sentences whose words are given. Offsets refer to the words joined by single spaces.
    ///
    /// ```
    /// let document = treeline::Pipeline::embedded("en")?.analyze_tokens([["New York", "sleeps"]])?;
    /// assert_eq!(document.sentences[0].words[0].head, Some(2));
    /// # Ok::<(), treeline::Error>(())
    /// ```
    pub fn analyze_tokens(
        &self,
        sentences: impl IntoIterator<Item: IntoIterator<Item: Into<String>>>,
    ) -> Result<Document, Error> {
        self.one(Content::Tokens(
            sentences.into_iter().map(|words| words.into_iter().map(Into::into).collect()).collect(),
        ))
    }

    /// Analyses many texts together, which is faster than one at a time. The results are in order. One that cannot be
    /// analysed, as in a language with no model, has a [`Metadata::error`](crate::Metadata::error).
    pub fn analyze_all(&self, texts: impl IntoIterator<Item: Into<String>>) -> Result<Vec<Document>, Error> {
        let sources = texts.into_iter().map(|text| Source::whole(None, Content::Text(text.into())));
        self.run(sources.collect())
    }

    fn one(&self, content: Content) -> Result<Document, Error> {
        let document = self.run(vec![Source::whole(None, content)])?.pop().unwrap_or_default();
        document.metadata.error.clone().map_or(Ok(document), |error| Err(Error::Refused(error)))
    }

    fn run(&self, sources: Vec<Source>) -> Result<Vec<Document>, Error> {
        let mut documents = analyze(&self.pool, &self.job, sources)?;
        documents.iter_mut().for_each(|document| document.offsets = self.job.offsets());
        Ok(documents)
    }
}

/// The settings of a [`Pipeline`]. Each is the HTTP request's field of the same name.
#[must_use]
pub struct PipelineBuilder {
    options: Options,
    file: Option<PathBuf>,
    threads: Option<NonZeroUsize>,
}

impl PipelineBuilder {
    /// An embedded model or grammar.
    pub fn model(mut self, name: &str) -> Self {
        self.options.model = Some(name.into());
        self.file = None;
        self
    }

    /// A model or grammar from a file.
    pub fn model_file(mut self, path: impl AsRef<Path>) -> Self {
        self.file = Some(path.as_ref().into());
        self
    }

    /// By default, all that the model predicts. Those that these need come with them.
    pub fn layers(mut self, layers: impl IntoIterator<Item = Layer>) -> Self {
        self.options.layers = Some(layers.into_iter().collect());
        self
    }

    /// How sentences are found.
    pub fn sentences(mut self, mode: SentenceMode) -> Self {
        self.options.text.sentences = Some(mode);
        self
    }

    /// Words whose full stop does not by itself end a sentence.
    pub fn abbreviations(mut self, words: impl IntoIterator<Item: Into<String>>) -> Self {
        self.options.text.abbreviations = words.into_iter().map(Into::into).collect();
        self
    }

    /// The unit of offsets in the document; by default bytes.
    pub fn offsets(mut self, unit: OffsetUnit) -> Self {
        self.options.text.offsets = unit;
        self
    }

    /// Forbids crossing arcs.
    pub fn projective(mut self, projective: bool) -> Self {
        self.options.task.projective = projective;
        self
    }

    /// Adds probabilities to tags, heads, relations, constituents and entities.
    pub fn confidence(mut self, confidence: bool) -> Self {
        self.options.task.confidence = confidence;
        self
    }

    /// Adds this many of the likeliest trees of each kind, as [`Sentence::alternatives`].
    pub fn k(mut self, k: usize) -> Self {
        self.options.task.k = Some(k);
        self
    }

    /// Gives the pipeline threads of its own. By default it works on its caller's.
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Loads the model, and checks the settings against it.
    pub fn build(self) -> Result<Pipeline, Error> {
        let Self { mut options, file, threads } = self;
        let mut models = Registry::embedded();
        options.model = file.map(|path| models.add_file(&path)).or(options.model);
        let pool = threads.map(|threads| WorkerPool::new("treeline", threads)).transpose();
        let pool = pool.map_err(|cause| Error::invalid("threads", cause.to_string()))?;
        Ok(Pipeline { job: Job::new(&models, options)?, pool: pool.unwrap_or_else(WorkerPool::inline) })
    }
}

impl Layer {
    /// Base noun phrases, which do not overlap: [`Sentence::noun_chunks`].
    pub const NOUN_CHUNKS: Self = Self::Derived("noun_chunks");
    /// Who did what to whom: [`Sentence::clauses`].
    pub const CLAUSES: Self = Self::Derived("clauses");
}

impl Sentence {
    /// Empty unless [`Layer::NOUN_CHUNKS`] was asked for.
    pub fn noun_chunks(&self) -> &[WordSpan] {
        self.derived.get::<Vec<_>>().map_or(&[], Vec::as_slice)
    }

    /// Empty unless [`Layer::CLAUSES`] was asked for.
    pub fn clauses(&self) -> &[Clause] {
        self.derived.get::<Vec<_>>().map_or(&[], Vec::as_slice)
    }

    /// The phrase tree in brackets, as the Penn Treebank writes it.
    ///
    /// ```
    /// let document = treeline::Pipeline::embedded("en")?.analyze("We left.")?;
    /// assert_eq!(document.sentences[0].brackets().unwrap(), "(ROOT (S (NP (PRP We)) (VP (VBD left)) (. .)))");
    /// # Ok::<(), treeline::Error>(())
    /// ```
    pub fn brackets(&self) -> Option<String> {
        self.constituents.is_some().then(|| brackets::to_string(self))
    }
}

impl Document {
    /// Reads the sentences of a CoNLL-U file.
    pub fn from_conllu(text: &str) -> Result<Self, ReadError> {
        Ok(Self { sentences: conllu::read(text.as_bytes())?, ..Self::default() })
    }

    /// Reads bracketed trees as they stand, with their traces and function tags.
    pub fn from_brackets(text: &str) -> Result<Self, ReadError> {
        Ok(Self { sentences: brackets::read(text.as_bytes())?, ..Self::default() })
    }

    /// As CoNLL-U.
    ///
    /// ```
    /// let conllu = treeline::Pipeline::embedded("en")?.analyze("Go.")?.to_conllu();
    /// assert!(conllu.contains("1\tGo\tgo\tVERB"));
    /// # Ok::<(), treeline::Error>(())
    /// ```
    pub fn to_conllu(&self) -> String {
        self.written(&Output::Conllu { token_ranges: false })
    }

    /// As the service's reply, on one line.
    pub fn to_json(&self) -> String {
        self.written(&Output::analysis(true))
    }

    fn written(&self, output: &Output) -> String {
        let Self { metadata, sentences, .. } = self.clone();
        let part = Part { metadata, text: String::new(), sentences, place: Place::default(), closes: true };
        String::from_utf8_lossy(&output.write(&[part], self.offsets).bytes).into_owned()
    }
}
