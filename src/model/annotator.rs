//! The stage that a model's file holds. A new kind implements [`Annotator`] and gets a line in [`super::KINDS`];
//! the engine and the server need no change.

use std::sync::Arc;

use super::parser::Labels;
use crate::grammar::Grammar;
use crate::stage::Stage;

pub trait Annotator: Stage {
    /// As `/v1/models` shows it.
    fn kind(&self) -> &'static str;

    /// Of an ensemble, each alone.
    fn members(&self) -> Vec<Arc<dyn Annotator>> {
        Vec::new()
    }

    /// The labels that constraints may name, if it takes constraints.
    fn labels(&self) -> Option<&Labels> {
        None
    }

    /// Its written rules, if it has any.
    fn grammar(&self) -> Option<&Arc<Grammar>> {
        None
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
