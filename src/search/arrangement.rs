//! Semgrex's `:: uniq`, `:: sort` and `:: rsort`.

use rustc_hash::FxHashSet;

use crate::doc::Text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrangement {
    Unique,
    Ascending,
    Descending,
}

/// Takes a pattern's matches in order, each with its key, and gives them back as the pattern asks.
pub struct Arranger<T> {
    arrangement: Option<Arrangement>,
    seen: FxHashSet<Vec<Text>>,
    held: Vec<(Vec<Text>, T)>,
}

impl<T> Arranger<T> {
    pub(super) fn new(arrangement: Option<Arrangement>) -> Self {
        Self { arrangement, seen: FxHashSet::default(), held: Vec::new() }
    }

    /// The match, if it is wanted and need not wait for the others.
    pub fn push(&mut self, key: Vec<Text>, item: T) -> Option<T> {
        match self.arrangement {
            None => Some(item),
            Some(Arrangement::Unique) => self.seen.insert(key).then_some(item),
            Some(_) => {
                self.held.push((key, item));
                None
            }
        }
    }

    /// The matches that had to wait.
    pub fn finish(mut self) -> impl Iterator<Item = T> {
        let descending = self.arrangement == Some(Arrangement::Descending);
        self.held.sort_by(|(a, _), (b, _)| if descending { b.cmp(a) } else { a.cmp(b) });
        self.held.into_iter().map(|(_, item)| item)
    }
}
