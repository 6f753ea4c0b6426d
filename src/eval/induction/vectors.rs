//! What sentences' vectors say: which sentences are near, and how one kind of subtree varies.

use std::collections::BTreeMap;

use crate::doc::{Constituent, Sentence};
use crate::nn::{Matrix, principal_components};
use crate::simd;

/// How many examples are shown, and how many items of each.
const SHOWN: usize = 5;

/// A compound grammar's latent vectors. For any other, how often each symbol is in each tree, less its mean.
pub fn of_sentences(trees: &[Sentence]) -> Vec<Vec<f32>> {
    if let Some(latent) = trees.iter().map(|tree| tree.latent().map(<[f32]>::to_vec)).collect() {
        return latent;
    }
    let mut columns: BTreeMap<&str, Vec<f32>> = BTreeMap::new();
    for (index, tree) in trees.iter().enumerate() {
        let symbols = tree
            .words
            .iter()
            .map(|word| word.tree_tag())
            .chain(tree.constituents.iter().flatten().map(|phrase| phrase.label.as_str()));
        symbols.for_each(|symbol| {
            columns.entry(symbol).or_insert_with(|| vec![0.0; trees.len()])[index] +=
                (tree.words.len() as f32).recip()
        });
    }
    let means: Vec<f32> =
        columns.values().map(|column| column.iter().sum::<f32>() / trees.len() as f32).collect();
    (0..trees.len())
        .map(|index| columns.values().zip(&means).map(|(column, mean)| column[index] - mean).collect())
        .collect()
}

/// Some sentences of middling length, each with the others of the highest cosine.
pub fn neighbours<'a>(trees: &'a [Sentence], vectors: &[Vec<f32>]) -> Vec<(&'a str, Vec<&'a str>)> {
    let mut middling: Vec<usize> =
        (0..trees.len()).filter(|&index| (6..=15).contains(&trees[index].words.len())).collect();
    middling.extend((middling.is_empty() && !trees.is_empty()).then_some(0));
    let nearest = |&own: &usize| {
        let cosine = |other: usize| {
            simd::dot(&vectors[own], &vectors[other])
                / simd::dot(&vectors[other], &vectors[other]).sqrt().max(1e-9)
        };
        let mut others: Vec<_> = (0..trees.len())
            .filter(|&other| trees[other].text != trees[own].text)
            .map(|other| (cosine(other), other))
            .collect();
        others.sort_by(|a, b| b.0.total_cmp(&a.0));
        (
            trees[own].text.as_str(),
            others.iter().take(SHOWN).map(|&(_, other)| trees[other].text.as_str()).collect(),
        )
    };
    middling.iter().step_by(middling.len().div_ceil(SHOWN).max(1)).map(nearest).collect()
}

/// The symbols of a phrase and of all below it.
fn shape(tree: &Sentence, phrase: &Constituent) -> String {
    let inside = || {
        tree.constituents
            .iter()
            .flatten()
            .filter(|other| phrase.first <= other.first && other.last <= phrase.last)
    };
    let word = |id: usize| {
        let opened: String =
            inside().filter(|other| other.first == id).map(|other| format!("({} ", other.label)).collect();
        opened
            + tree.words[id - 1].tree_tag()
            + &")".repeat(inside().filter(|other| other.last == id).count())
    };
    (phrase.first..=phrase.last).map(word).collect::<Vec<_>>().join(" ")
}

/// The commonest subtrees of three to five words, each with its phrases at the two ends of the first principal
/// component of their sentences' vectors.
pub fn subtrees<'a>(trees: &'a [Sentence], vectors: &[Vec<f32>]) -> Vec<(String, [Vec<&'a str>; 2])> {
    let mut shapes: BTreeMap<String, BTreeMap<&str, usize>> = BTreeMap::new();
    for (index, tree) in trees.iter().enumerate() {
        for phrase in
            tree.constituents.iter().flatten().filter(|phrase| (2..5).contains(&(phrase.last - phrase.first)))
        {
            shapes
                .entry(shape(tree, phrase))
                .or_default()
                .insert(&tree.text[tree.span_of(phrase.first, phrase.last)], index);
        }
    }
    let mut shapes: Vec<_> = shapes.into_iter().filter(|(_, phrases)| phrases.len() > 1).collect();
    shapes.sort_by_key(|(_, phrases)| std::cmp::Reverse(phrases.len()));
    let ends = |(shape, phrases): (String, BTreeMap<&'a str, usize>)| {
        let values: Vec<f32> = phrases.values().flat_map(|&index| &vectors[index]).copied().collect();
        let places = principal_components(Matrix::from_slice(phrases.len(), vectors[0].len(), &values), 1);
        let mut order: Vec<_> = places.data().iter().zip(phrases.into_keys()).collect();
        order.sort_by(|a, b| a.0.total_cmp(b.0));
        let phrases = order.iter().map(|(_, phrase)| *phrase);
        let count = SHOWN.min(order.len() / 2);
        (shape, [phrases.clone().take(count).collect(), phrases.rev().take(count).collect()])
    };
    shapes.into_iter().take(SHOWN).map(ends).collect()
}
