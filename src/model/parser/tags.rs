//! Chooses each word's tags, in agreement with each other, the kept columns and the constraints.

use rustc_hash::FxHashSet;

use super::{Encoded, Parser, Task, labeller, unsatisfiable};
use crate::doc::{Column, Layer, Sentence, Target, Word};
use crate::nn::Matrix;
use crate::simd::{self, vectorized};

/// A UPOS, an XPOS and features, as places in their label sets.
pub type Bundle = [usize; 3];
pub type Bundles = FxHashSet<Bundle>;

const COLUMNS: [(Layer, Column); 3] =
    [(Layer::Upos, Column::Upos), (Layer::Xpos, Column::Xpos), (Layer::Feats, Column::Feats)];

/// UPOS, XPOS and features as label sets hold them: `_` for none.
pub fn tags_of(word: &Word) -> [&str; 3] {
    [&word.upos, &word.xpos, &word.feats].map(|tag| tag.as_deref().unwrap_or("_"))
}

/// Which of a sentence's cells are the caller's.
#[derive(Clone, Copy)]
pub struct Kept {
    columns: [bool; 3],
    has_features: bool,
}

impl Kept {
    pub fn of(sentence: &Sentence, task: &Task) -> Self {
        let columns = COLUMNS.map(|(_, column)| task.keeps(column));
        Self { columns, has_features: columns[2] && sentence.has_layer(Layer::Feats) }
    }

    /// An empty cell is the model's to fill. But beside words that have features, `_` says that a word has none,
    /// unless it lacks a kept UPOS too.
    pub fn cells(self, word: &Word) -> [bool; 3] {
        let [upos, xpos, feats] = self.columns;
        let has_none = self.has_features && !(upos && word.upos.is_none());
        [
            upos && word.upos.is_some(),
            xpos && word.xpos.is_some(),
            feats && (word.feats.is_some() || has_none),
        ]
    }
}

impl Parser {
    /// The tags of each row, which are written where the task wants them. A root's mean nothing.
    pub(super) fn add_tags(
        &self,
        scores: &mut Matrix,
        encoded: &Encoded,
        sentences: &mut [&mut Sentence],
        task: &Task,
    ) -> Vec<Bundle> {
        let labels = &self.network.labels;
        let wanted = COLUMNS.map(|(layer, _)| task.wants(layer));
        let mut bundles = vec![[0; 3]; scores.rows()];
        for (sentence, rows) in sentences.iter_mut().zip(encoded.sequences.iter()) {
            for constraint in &sentence.constraints {
                if let Target::Tag { word, .. } = constraint.target {
                    let tags = scores.row_mut(rows.start + word).iter_mut().zip(&labels.tags[0]);
                    let ruled_out = tags.filter(|(_, tag)| !constraint.allows_tag(word, tag));
                    ruled_out.for_each(|(score, _)| *score = f32::NEG_INFINITY);
                }
            }
            let kept = Kept::of(sentence, task);
            for ((id, word), row) in (1..).zip(&mut sentence.words).zip(rows.skip(1)) {
                let kept = kept.cells(word);
                let given = std::array::from_fn(|set| {
                    kept[set]
                        .then(|| labels.tags[set].iter().position(|tag| tag == tags_of(word)[set]))
                        .flatten()
                });
                let chosen = self.choose_for_word(&word.form, scores.row(row), given);
                let upos = &scores.row(row)[..labels.tags[0].len()];
                bundles[row] = chosen;
                if upos.get(chosen[0]) == Some(&f32::NEG_INFINITY) {
                    sentence.error = Some(unsatisfiable(&format!("no tag for word {id}")));
                    continue;
                } else if task.confidence && wanted[0] && !kept[0] {
                    let scaled: Vec<f64> =
                        upos.iter().map(|score| f64::from(score / self.temperatures.tags)).collect();
                    word.upos_prob = Some(labeller::share(&scaled, |tag| tag == chosen[0]) as f32);
                }
                for (set, field) in [&mut word.upos, &mut word.xpos, &mut word.feats].into_iter().enumerate()
                {
                    if wanted[set] && !kept[set] {
                        *field = labels.tags[set].get(chosen[set]).filter(|&tag| tag != "_").cloned();
                    }
                }
            }
        }
        bundles
    }

    pub(super) fn names(&self, bundle: Bundle) -> [&str; 3] {
        let sets = &self.network.labels.tags;
        std::array::from_fn(|set| sets[set].get(bundle[set]).map_or("_", |tag| tag.as_str()))
    }

    /// Auxiliaries are a closed class, so a known verb that the treebank never has as one gets its next best tags.
    fn choose_for_word(&self, form: &str, scores: &[f32], given: [Option<usize>; 3]) -> Bundle {
        let [upos, xpos, feats, ..] = self.columns.clone().map(|columns| &scores[columns]);
        let chosen = self.choose_tags([upos, xpos, feats], given);
        let dictionary = self.lexicon.dictionary.as_ref();
        let Some(dictionary) = dictionary.filter(|_| Some(chosen[0]) == self.auxiliary && given[0].is_none())
        else {
            return chosen;
        };
        let lemma = self.lemma(form, chosen, scores);
        if dictionary.auxiliaries.all.contains(&lemma) || !dictionary.has_lemma(&lemma, "VERB") {
            return chosen;
        }
        let mut upos = upos.to_vec();
        upos[chosen[0]] = f32::NEG_INFINITY;
        let other = self.choose_tags([&upos, xpos, feats], given);
        if upos[other[0]].is_finite() { other } else { chosen }
    }

    /// The best tags that agree with the given ones and, where they can, with each other.
    fn choose_tags(&self, scores: [&[f32]; 3], given: [Option<usize>; 3]) -> Bundle {
        let best =
            vectorized!({ [simd::argmax(scores[0]), simd::argmax(scores[1]), simd::argmax(scores[2])] });
        let best = std::array::from_fn(|set| given[set].unwrap_or(best[set]));
        if self.bundles.contains(&best) {
            return best;
        }
        let bundles = self.network.labels.bundles.iter();
        let allowed =
            bundles.filter(|bundle| (0..3).all(|set| given[set].is_none_or(|tag| tag == bundle[set])));
        let scored = allowed
            .map(|bundle| ((0..3).filter_map(|set| scores[set].get(bundle[set])).sum::<f32>(), bundle));
        scored
            .filter(|(score, _)| score.is_finite())
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(best, |(_, &bundle)| bundle)
    }
}
