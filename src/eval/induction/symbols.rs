//! How induced symbols line up with gold tags and labels.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::doc::Sentence;
use crate::eval::ratio;

/// The gold label of a span that is no gold phrase.
const NO_PHRASE: &str = "none";

/// For each symbol, how often it meets each gold label.
pub struct ContingencyTable<'a>(pub BTreeMap<&'a str, BTreeMap<&'a str, usize>>);

impl<'a> FromIterator<[&'a str; 2]> for ContingencyTable<'a> {
    fn from_iter<I: IntoIterator<Item = [&'a str; 2]>>(pairs: I) -> Self {
        let mut contingency = Self(BTreeMap::new());
        pairs.into_iter().for_each(|[symbol, gold]| {
            *contingency.0.entry(symbol).or_default().entry(gold).or_default() += 1
        });
        contingency
    }
}

impl<'a> ContingencyTable<'a> {
    pub fn total(&self) -> usize {
        self.0.values().flat_map(BTreeMap::values).sum()
    }

    /// The accuracy of giving each symbol its commonest gold label.
    pub fn purity(&self) -> f64 {
        ratio(self.0.values().filter_map(|golds| golds.values().max()).sum(), self.total())
    }

    /// The commonest first.
    pub fn gold_labels(&self) -> Vec<&'a str> {
        let mut totals: BTreeMap<&str, usize> = BTreeMap::new();
        self.0.values().flatten().for_each(|(gold, count)| *totals.entry(gold).or_default() += count);
        let mut labels: Vec<_> = totals.keys().copied().collect();
        labels.sort_by_key(|label| Reverse(totals[label]));
        labels
    }
}

pub fn of_words<'a>(gold: &'a [Sentence], system: &'a [Sentence]) -> ContingencyTable<'a> {
    let words = |trees: &'a [Sentence]| trees.iter().flat_map(|tree| &tree.words);
    words(system).zip(words(gold)).map(|(own, gold)| [own.tree_tag(), gold.tree_tag()]).collect()
}

/// A gold span with several labels counts by its outermost.
pub fn of_phrases<'a>(gold: &'a [Sentence], system: &'a [Sentence]) -> ContingencyTable<'a> {
    let of_tree = |(gold, system): (&'a Sentence, &'a Sentence)| {
        system.constituents.iter().flatten().filter(|own| own.last > own.first).map(|own| {
            let same = gold
                .constituents
                .iter()
                .flatten()
                .find(|gold| (gold.first, gold.last) == (own.first, own.last));
            [own.label.as_str(), same.map_or(NO_PHRASE, |gold| gold.label.as_str())]
        })
    };
    gold.iter().zip(system).flat_map(of_tree).collect()
}
