//! Chooses each word's tags and lemma, and the entities that the words make.

use rustc_hash::FxHashSet;

use super::{Encoded, Lexicon, Parser, Task, labeller, unsatisfiable};
use crate::doc::{Column, Layer, Sentence, Word};
use crate::nn::Matrix;
use crate::simd::{self, vectorized};

pub type Bundles = FxHashSet<[usize; 3]>;

const COLUMNS: [(Layer, Column); 3] =
    [(Layer::Upos, Column::Upos), (Layer::Xpos, Column::Xpos), (Layer::Feats, Column::Feats)];

/// UPOS, XPOS and features as label sets hold them: `_` for none.
pub fn tags_of(word: &Word) -> [&str; 3] {
    [&word.upos, &word.xpos, &word.feats].map(|tag| tag.as_deref().unwrap_or("_"))
}

impl Parser {
    pub(super) fn add_tags(
        &self,
        scores: &mut Matrix,
        encoded: &Encoded,
        sentences: &mut [&mut Sentence],
        task: &Task,
    ) {
        let labels = &self.network.labels;
        let columns = labels.word_columns();
        let kept = COLUMNS.map(|(_, column)| task.keeps(column));
        let lemmas = task.wants(Layer::Lemma) && !task.keeps(Column::Lemma);
        let writes = [0, 1, 2].map(|set| task.wants(COLUMNS[set].0) && !kept[set]);
        let mut keys = Vec::with_capacity(scores.rows());
        let mut wanting = Vec::with_capacity(scores.rows());
        for (sentence, rows) in sentences.iter_mut().zip(encoded.sequences.iter()) {
            for ((id, word), row) in (1..).zip(&mut sentence.words).zip(rows.skip(1)) {
                for constraint in &sentence.constraints {
                    let ruled_out = scores
                        .row_mut(row)
                        .iter_mut()
                        .zip(&labels.tags[0])
                        .filter(|(_, tag)| !constraint.allows_tag(id, tag));
                    ruled_out.for_each(|(score, _)| *score = f32::NEG_INFINITY);
                }
                let [upos, xpos, feats, ..] = columns.clone().map(|columns| &scores.row(row)[columns]);
                let given = std::array::from_fn(|set| {
                    kept[set]
                        .then(|| labels.tags[set].iter().position(|tag| tag == tags_of(word)[set]))
                        .flatten()
                });
                let chosen = self.choose_tags([upos, xpos, feats], given);
                if upos.get(chosen[0]) == Some(&f32::NEG_INFINITY) {
                    sentence.error = Some(unsatisfiable(&format!("no tag for word {id}")));
                    continue;
                } else if task.confidence && writes[0] {
                    let scaled: Vec<f64> =
                        upos.iter().map(|score| f64::from(score / self.temperatures.tags)).collect();
                    word.upos_prob = Some(labeller::share(&scaled, |tag| tag == chosen[0]) as f32);
                }
                let tags = std::array::from_fn(|set| {
                    labels.tags[set].get(chosen[set]).map_or("_", |tag| tag.as_str())
                });
                if lemmas {
                    keys.push(Lexicon::key(&word.form, tags));
                    wanting.push((&mut word.lemma, word.form.as_str(), tags, row));
                }
                for (set, field) in [&mut word.upos, &mut word.xpos, &mut word.feats].into_iter().enumerate()
                {
                    if writes[set] {
                        *field = (tags[set] != "_").then(|| labels.tags[set][chosen[set]].clone());
                    }
                }
            }
        }
        for ((lemma, form, tags, row), listed) in wanting.into_iter().zip(self.lexicon.look_up(&keys)) {
            *lemma = Some(self.lexicon.lemma(
                form,
                tags,
                listed,
                &labels.edits,
                &scores.row(row)[columns[3].clone()],
            ));
        }
    }

    pub(super) fn add_entities(
        &self,
        scores: &Matrix,
        encoded: &Encoded,
        sentences: &mut [&mut Sentence],
        task: &Task,
    ) {
        let Some(transitions) = self.network.entity_transitions(&mut &self.weights) else { return };
        for (sentence, rows) in sentences.iter_mut().zip(encoded.sequences.iter()) {
            let scores = self.network.entity_scores(
                scores,
                rows.start + 1..rows.end,
                &transitions,
                self.temperatures.entities,
            );
            sentence.entities = Some(scores.entities(&self.network.labels.entities, task.confidence));
        }
    }

    /// The best tags that agree with the given ones and, where they can, with each other.
    fn choose_tags(&self, scores: [&[f32]; 3], given: [Option<usize>; 3]) -> [usize; 3] {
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
