//! Counting, for vocabularies and label sets.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::model::vocabulary::{Position, Spelling, Vocabulary, treebank_key};
use crate::nn::Tensors;

pub struct Counts<T>(FxHashMap<T, usize>);

impl<T> Default for Counts<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Hash + Ord> Extend<T> for Counts<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| *self.0.entry(item).or_default() += 1);
    }
}

impl<T: Hash + Ord> FromIterator<T> for Counts<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut counts = Self::default();
        counts.extend(items);
        counts
    }
}

impl<T: Hash + Ord> Counts<T> {
    /// The commonest first, and ties in their own order, so that runs repeat.
    pub fn ranked(self) -> Vec<(T, usize)> {
        let mut ranked: Vec<_> = self.0.into_iter().collect();
        ranked.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        ranked
    }

    pub fn all(self) -> Vec<T> {
        self.ranked().into_iter().map(|(item, _)| item).collect()
    }

    /// All but the items so rare that they are probably slips: under one in `rarest`.
    pub fn common(self, rarest: usize) -> Vec<T> {
        let least = self.0.values().sum::<usize>() / rarest;
        self.ranked().into_iter().filter(|&(_, count)| count > least).map(|(item, _)| item).collect()
    }

    /// The commonest `limit` of those seen more than once.
    pub fn repeated(self, limit: usize) -> Vec<T> {
        self.ranked().into_iter().filter(|&(_, count)| count > 1).take(limit).map(|(item, _)| item).collect()
    }
}

/// Stores the network's vocabulary: the commonest `limit` features of the positions, and one for each treebank.
pub fn store_features<'a>(
    network: &str,
    seen: impl Iterator<Item = Position<'a>>,
    limit: usize,
    treebanks: &[&str],
    tensors: &mut Tensors,
) {
    let mut features = Counts::default();
    let mut spelling = Spelling::default();
    for ((form, context), count) in
        seen.map(|position| (position.form, position.context)).collect::<Counts<_>>().0
    {
        spelling.set(form);
        spelling.keys(context).for_each(|key| *features.0.entry(key).or_default() += count);
    }
    let mut keys = features.repeated(limit);
    keys.extend(treebanks.iter().copied().map(treebank_key));
    Vocabulary::store(network, &keys, tensors);
}

/// Each label's position in its list.
pub fn positions<T: Hash + Eq>(labels: impl IntoIterator<Item = T>) -> FxHashMap<T, usize> {
    labels.into_iter().zip(0..).collect()
}
