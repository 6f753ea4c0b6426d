//! A step of the analysis: a network, a grammar, some rules or a search.

mod cost;
mod task;

pub use cost::{Cost, Size};
pub use task::{Ability, Decoder, MAX_BEAM, MAX_K, Task};
use utoipa::openapi::{RefOr, Schema};

use crate::doc::{Layer, Sentence, SentenceError, Span};

/// Parsing is cubic in the length of a sentence, so a longer one gets its words and an error.
pub const MAX_WORDS: usize = 2000;
/// The limit where sums over all trees are needed.
pub const MAX_SUMMED_WORDS: usize = 1000;
/// A trace lists the stack and the buffer at every step, so its size is the square of the sentence's.
pub const MAX_TRACED_WORDS: usize = 250;

/// Adds layers to sentences whose words are known.
pub trait Stage: Send + Sync {
    fn provides(&self) -> Vec<Layer>;

    /// The pipeline has an earlier stage predict these, where the input does not keep them.
    fn requires(&self) -> Vec<Layer> {
        Vec::new()
    }

    /// What the input may carry that no longer holds once it has run: the layers that it replaces, and those
    /// that were derived from them.
    fn invalidates(&self, task: &Task) -> Vec<Layer> {
        let mut layers = self.provides();
        layers.retain(|&layer| task.replaces(layer));
        if layers.contains(&Layer::Dependency) {
            layers.extend([Layer::Constituency, Layer::Enhanced]);
        }
        layers
    }

    /// The byte ranges of a sentence's words, from a stage that has its own idea of a word.
    fn tokenize(&self, _text: &str) -> Option<Vec<Span>> {
        None
    }

    fn abilities(&self) -> Vec<Ability> {
        Vec::new()
    }

    /// What a sentence of this size will cost, or why it is refused.
    fn plan(&self, size: Size, task: &Task) -> Result<Cost, SentenceError>;

    /// No sentence is empty or has an error, and [`Self::plan`] has accepted each. One that fails gets an `error`.
    fn run(&self, sentences: &mut [&mut Sentence], task: &Task);

    /// The schema of what it adds to [`Sentence::derived`]. The named schemas that it refers to go in `components`.
    fn schema(&self, _components: &mut Vec<(String, RefOr<Schema>)>) -> Option<RefOr<Schema>> {
        None
    }
}

/// Refuses a sentence of more than `limit` words. `reason` says whose limit it is, as in " with `k`".
pub fn limit_words(words: usize, limit: usize, reason: &str) -> Result<(), SentenceError> {
    if words <= limit {
        return Ok(());
    }
    let detail = format!("the sentence has {words} words and the limit{reason} is {limit}; divide it");
    Err(SentenceError { code: "sentence_too_long", detail })
}
