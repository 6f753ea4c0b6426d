//! What every kind of model does with sentences whose words are known. A new kind implements [`Annotator`]
//! and gets a line in [`super::KINDS`]; the engine and the server need no change.

use super::parser::Labels;
use crate::doc::{Layer, Sentence};
use crate::stage::{Ability, Size, Task};

pub trait Annotator: Send + Sync {
    /// As `/v1/models` shows it.
    fn kind(&self) -> &'static str;

    /// Those beyond `tokens`.
    fn layers(&self) -> Vec<Layer>;

    fn abilities(&self) -> Vec<Ability>;

    /// The task asks only for its layers and abilities, and no sentence is empty.
    fn analyze(&self, sentences: &mut [&mut Sentence], task: &Task);

    /// The time that a sentence takes, in the default model's words of ordinary text.
    fn cost(&self, size: Size, task: &Task) -> usize;

    /// Where it takes shorter sentences than the engine does.
    fn max_words(&self) -> Option<usize> {
        None
    }

    /// Of an ensemble, each alone.
    fn members(&self) -> Vec<Box<dyn Annotator>> {
        Vec::new()
    }

    /// With [`Ability::Constraints`], the labels that they may name.
    fn labels(&self) -> Option<&Labels> {
        None
    }

    /// With [`Ability::TreeScores`], the log-probability of the sentence's own tree, or why it is zero.
    fn score_tree(&self, _: &Sentence) -> Result<f64, String> {
        Err("the model does not score trees".into())
    }
}

/// Divides items into runs of at most `limit` rows each. A larger item is a run alone.
pub fn passes<T>(
    mut items: &mut [T],
    limit: usize,
    rows: impl Fn(&T) -> usize,
) -> impl Iterator<Item = &mut [T]> {
    std::iter::from_fn(move || {
        let mut total = 0;
        let fitting = items.iter().take_while(|item| {
            total += rows(item);
            total <= limit
        });
        let count = fitting.count().max(1);
        items.split_off_mut(..count)
    })
}
