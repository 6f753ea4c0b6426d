//! From phrase trees to dependencies.

use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};

use crate::doc::{Layer, Sentence, SentenceError, is_projective};
use crate::grammar::add_heads;
use crate::stage::{Cost, Size, Stage, Task};

/// Gives a sentence that has a phrase tree its dependencies, by head rules, and says whether its dependency
/// tree is projective.
pub fn to_dependencies(sentence: &mut Sentence) -> Result<bool, SentenceError> {
    if sentence.constituents.is_some() {
        for (head, word) in add_heads(sentence).into_iter().zip(&mut sentence.words) {
            word.head = Some(head);
            word.deprel = Some(if head == 0 { "root" } else { "dep" }.into());
        }
    }
    Ok(is_projective(&sentence.tree()?))
}

/// [`to_dependencies`] as a stage, whose answer is each sentence's `projective`.
pub struct HeadRules;

impl Stage for HeadRules {
    fn provides(&self) -> Vec<Layer> {
        vec![Layer::Dependency]
    }

    fn plan(&self, size: Size, _: &Task) -> Result<Cost, SentenceError> {
        Ok(Cost {
            time: size.words / 2,
            scratch: 100 * size.words,
            output: 200 * (size.words + size.phrases),
        })
    }

    fn schema(&self, _: &mut Vec<(String, RefOr<Schema>)>) -> Option<RefOr<Schema>> {
        let description = "Whether no two arcs cross. Only `/v1/convert` gives this.";
        Some(ObjectBuilder::new().schema_type(Type::Boolean).description(Some(description)).into())
    }

    fn run(&self, sentences: &mut [&mut Sentence], _: &Task) {
        for sentence in sentences {
            match to_dependencies(sentence) {
                Ok(projective) => sentence.derived.insert("projective", projective),
                Err(error) => sentence.error = Some(error),
            }
        }
    }
}
