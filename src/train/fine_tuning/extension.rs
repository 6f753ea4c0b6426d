//! Adds the labels, words and lemmas of new corpora to those that a parser has.

use std::collections::BTreeMap;
use std::hash::Hash;

use anyhow::Result;

use crate::doc::Layer;
use crate::model::parser::{self, Header, Labels, Lexicon, NAME};
use crate::model::vocabulary::Vocabulary;
use crate::nn::Tensors;
use crate::train::corpus::Corpus;
use crate::train::counts::{positions, store_features};
use crate::train::labels;

/// Appends those of `new` that `old` lacks, and returns the position of each of `new`.
fn append<T: Clone + Hash + Eq>(old: &mut Vec<T>, new: Vec<T>) -> Vec<usize> {
    let mut index = positions(old.clone());
    let place = |item: T| {
        *index.entry(item).or_insert_with_key(|item| {
            old.push(item.clone());
            old.len() - 1
        })
    };
    new.into_iter().map(place).collect()
}

/// `model` gains up to `features` rows for its table. Its weights are left for training to replace.
/// Returns whether there are new labels.
pub fn extend(model: &mut Tensors, corpora: &[Corpus], features: usize) -> Result<bool> {
    let mut header: Header = model.json(NAME)?;
    let mut found = Tensors::default();
    let seen = Corpus::each_sentence(corpora).flat_map(|(_, sentence)| parser::positions(&sentence.words));
    store_features(NAME, seen, features, &[], &mut found);
    let mut keys = Vocabulary::keys(NAME, model)?;
    append(&mut keys, Vocabulary::keys(NAME, &found)?);
    Vocabulary::store(NAME, &keys, model);

    let Labels { tags, bundles, edits, edit_classes, relations, phrases, entities } =
        labels::collect(corpora, header.transitions, &mut found);
    let labels = &mut header.labels;
    let outputs =
        |labels: &Labels| labels.word_columns()[4].end + labels.relations.len() + labels.phrases.len();
    let old_outputs = outputs(labels);
    // The old combinations say nothing of a new column, and without any, each column is chosen alone.
    let new_column = labels.tags.iter().zip(&tags).any(|(old, new)| old.is_empty() && !new.is_empty());
    let places: Vec<_> = labels.tags.iter_mut().zip(tags).map(|(old, new)| append(old, new)).collect();
    let moved = |bundle: [usize; 3]| [0, 1, 2].map(|set| places[set].get(bundle[set]).copied().unwrap_or(0));
    append(&mut labels.bundles, bundles.into_iter().map(moved).collect());
    if new_column {
        labels.bundles.clear();
    }
    append(&mut labels.relations, relations);
    append(&mut labels.phrases, phrases);
    append(&mut labels.entities, entities);

    if corpora.iter().any(|corpus| corpus.has_gold(Layer::Lemma)) {
        if labels.edits.is_empty() {
            labels.edit_classes = edit_classes;
        }
        let places = append(&mut labels.edits, edits);
        let mut lexicon = BTreeMap::from_iter(Lexicon::entries(model)?);
        lexicon.extend(
            Lexicon::entries(&found)?.into_iter().map(|(key, edit)| (key, places[edit as usize] as u32)),
        );
        let (keys, edits): (Vec<_>, Vec<_>) = lexicon.into_iter().unzip();
        Lexicon::store(&keys, &edits, model);
    }
    model.insert_json(NAME, &header);
    Ok(outputs(&header.labels) > old_outputs)
}
