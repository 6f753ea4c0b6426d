//! Makes a stage of a function over a dependency tree, and holds it to its planned cost.

use std::fmt::Debug;

use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::{ArrayBuilder, Ref, RefOr, Schema};

use super::tree::{Node, Tree, Words};
use crate::doc::{Layer, OffsetUnit, Sentence, SentenceError, WordSpan};
use crate::stage::{Cost, Size, Stage, Task};

/// The bytes of a span without its text.
const SPAN_BYTES: usize = size_of::<WordSpan>();
/// Rules take a microsecond for this many bytes of output at worst.
const BYTES_PER_TIME_UNIT: usize = 2_000;
const SCRATCH_PER_WORD: usize = 300;

pub struct Rules<T> {
    pub layer: Layer,
    /// The most output for each word of the sentence, in bytes.
    pub bytes_per_word: usize,
    /// And how many times over the output may hold the sentence's text.
    pub copies_of_text: usize,
    pub derive: fn(&Tree, &mut Output) -> Result<T, TooLarge>,
}

/// The layer would pass its planned size, as coordination and nesting can make it quadratic.
#[derive(Debug, PartialEq)]
pub struct TooLarge;

/// Makes spans, and counts what a layer writes.
#[derive(Clone, Copy)]
pub struct Output<'a> {
    bytes_left: usize,
    spans: &'a dyn Fn(usize, usize, Option<usize>) -> WordSpan,
}

impl Output<'_> {
    pub fn charge(&mut self, bytes: usize) -> Result<(), TooLarge> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(TooLarge)?;
        Ok(())
    }

    pub fn span(&mut self, words: Words, head: Node) -> Result<WordSpan, TooLarge> {
        let span = (self.spans)(words.first, words.last, Some(head.id));
        self.charge(SPAN_BYTES + span.text.len() + span.norm.as_ref().map_or(0, String::len))?;
        Ok(span)
    }
}

/// What rules give, and where it goes.
pub trait Annotation {
    fn store(self, layer: Layer, sentence: &mut Sentence);

    fn schema(_components: &mut Vec<(String, RefOr<Schema>)>) -> Option<RefOr<Schema>> {
        None
    }
}

impl<T: ToSchema + Serialize + Debug + PartialEq + Send + Sync + 'static> Annotation for Vec<T> {
    fn store(self, layer: Layer, sentence: &mut Sentence) {
        sentence.derived.insert(layer.name(), self);
    }

    fn schema(components: &mut Vec<(String, RefOr<Schema>)>) -> Option<RefOr<Schema>> {
        components.push((T::name().into(), T::schema()));
        T::schemas(components);
        Some(ArrayBuilder::new().items(Ref::from_schema_name(T::name())).into())
    }
}

impl<T> Rules<T> {
    fn limit(&self, size: Size) -> usize {
        self.bytes_per_word * size.words + self.copies_of_text * size.bytes
    }

    pub fn apply(&self, sentence: &Sentence, language: &str, unit: OffsetUnit) -> Result<T, SentenceError> {
        let tree = Tree::new(sentence, language)?;
        let limit = self.limit(Size::of(sentence));
        let mut output = Output { bytes_left: limit, spans: &sentence.word_spans(unit) };
        (self.derive)(&tree, &mut output).map_err(|TooLarge| SentenceError {
            code: "result_too_large",
            detail: format!(
                "the sentence has so much coordination or nesting that `{}` would pass {limit} bytes; divide it",
                self.layer
            ),
        })
    }
}

impl<T: Annotation> Stage for Rules<T> {
    fn provides(&self) -> Vec<Layer> {
        vec![self.layer]
    }

    fn requires(&self) -> Vec<Layer> {
        vec![Layer::Dependency, Layer::Upos, Layer::Lemma, Layer::Feats]
    }

    fn plan(&self, size: Size, _: &Task) -> Result<Cost, SentenceError> {
        let output = self.limit(size);
        let scratch = SCRATCH_PER_WORD * size.words + size_of::<usize>() * size.bytes;
        Ok(Cost { time: output.div_ceil(BYTES_PER_TIME_UNIT), scratch, output })
    }

    fn run(&self, sentences: &mut [&mut Sentence], task: &Task) {
        for sentence in sentences {
            match self.apply(sentence, &task.language, task.offsets) {
                Ok(annotation) => annotation.store(self.layer, sentence),
                Err(error) => sentence.error = Some(error),
            }
        }
    }

    fn schema(&self, components: &mut Vec<(String, RefOr<Schema>)>) -> Option<RefOr<Schema>> {
        T::schema(components)
    }
}
