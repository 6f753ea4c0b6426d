//! What follows from the words' tags and scores: lemmas, entities, and the traits that the tree must respect.

use super::rules::{Relations, Traits};
use super::tags::{Bundle, Kept};
use super::{Encoded, Lexicon, Parser, Task, english, tags_of};
use crate::doc::{Column, Layer, Sentence, Target, Text, Word};
use crate::nn::Matrix;

const COPULA: Relations = Relations::named("cop");

impl Parser {
    /// Returns the traits of each row, if the task has a tree that needs them.
    pub(super) fn add_words(
        &self,
        encoded: &Encoded,
        sentences: &mut [&mut Sentence],
        task: &Task,
    ) -> Vec<Traits> {
        let has_tree = task.wants(Layer::Dependency) || task.wants(Layer::Constituency);
        let traits = has_tree && self.rules.universal && self.network.dependencies.is_some();
        let tags = traits || Layer::TAGS.iter().any(|&layer| task.wants(layer));
        let entities = task.wants(Layer::Entities);
        let scores = (tags || entities).then(|| self.network.score_words(&mut &self.weights, &encoded.rows));
        let Some(mut scores) = scores.flatten() else { return vec![Traits::FREE; encoded.rows.rows()] };
        if entities {
            self.add_entities(&scores, encoded, sentences, task);
        }
        // Filling a kept column hides which cells were empty.
        let kept: Vec<_> = sentences.iter().map(|sentence| Kept::of(sentence, task)).collect();
        let bundles = if tags { self.add_tags(&mut scores, encoded, sentences, task) } else { Vec::new() };
        if task.wants(Layer::Lemma) {
            self.add_lemmas(&scores, &bundles, encoded, sentences, task);
        }
        let mut all = Vec::with_capacity(if traits { bundles.len() } else { 0 });
        for ((sentence, rows), kept) in
            sentences.iter().zip(encoded.sequences.iter()).zip(kept).filter(|_| traits)
        {
            let bundles = &bundles[rows.start + 1..rows.end];
            all.push(Traits::FREE);
            for index in 0..sentence.words.len() {
                let scores = scores.row(rows.start + 1 + index);
                all.push(self.traits(&sentence.words, index, bundles, scores, kept));
            }
        }
        all
    }

    fn traits(&self, words: &[Word], index: usize, bundles: &[Bundle], scores: &[f32], kept: Kept) -> Traits {
        let word = &words[index];
        let bundle = bundles[index];
        let [upos, features] = match kept.cells(word) {
            [false, _, false] => [0, 2].map(|set| self.traits[set / 2].get(bundle[set]).copied()),
            [upos, _, features] => {
                let name = |set, kept| if kept { tags_of(word)[set] } else { self.names(bundle)[set] };
                [self.rules.traits_of_upos(name(0, upos)), Traits::of_features(name(2, features))].map(Some)
            }
        };
        let mut traits =
            upos.unwrap_or(Traits::FREE).with(features.unwrap_or_else(|| Traits::of_features("_")));
        traits.joined = index > 0 && word.span.start <= words[index - 1].span.end;
        if let Some(dictionary) =
            self.lexicon.dictionary.as_ref().filter(|_| Some(bundle[0]) == self.auxiliary)
        {
            let known = &dictionary.auxiliaries;
            let lemma = self
                .clitic_lemma(words, index, bundles)
                .unwrap_or_else(|| self.lemma(&word.form, bundle, scores));
            if known.all.contains(&lemma) && !known.copulas.contains(&lemma) {
                traits.permitted = traits.permitted & !COPULA;
            }
        }
        traits
    }

    pub(super) fn lemma(&self, form: &str, bundle: Bundle, scores: &[f32]) -> Text {
        let listed = self.lexicon.look_up(Lexicon::key(form, self.names(bundle)));
        self.lemma_from(listed, form, bundle, scores)
    }

    fn lemma_from(&self, listed: Option<u32>, form: &str, bundle: Bundle, scores: &[f32]) -> Text {
        let edits = &self.network.labels.edits;
        self.lexicon.lemma(form, self.names(bundle), listed, edits, &scores[self.columns[3].clone()])
    }

    fn clitic_lemma(&self, words: &[Word], index: usize, bundles: &[Bundle]) -> Option<Text> {
        let tags = |index: usize| self.names(bundles[index]);
        let is_auxiliary = Some(bundles[index][0]) == self.auxiliary;
        is_auxiliary.then(|| english::auxiliary_lemma(words, index, tags))?.map(Text::from)
    }

    fn add_lemmas(
        &self,
        scores: &Matrix,
        bundles: &[Bundle],
        encoded: &Encoded,
        sentences: &mut [&mut Sentence],
        task: &Task,
    ) {
        let keeps = task.keeps(Column::Lemma);
        // In UD, the second half of a broken word has no lemma.
        let has_none = |word: &Word| task.keeps(Column::Deprel) && word.deprel.as_deref() == Some("goeswith");
        let mut keys = Vec::with_capacity(bundles.len());
        for (sentence, rows) in sentences.iter().zip(encoded.sequences.iter()) {
            let key = |(word, &bundle): (&Word, _)| Lexicon::key(&word.form, self.names(bundle));
            keys.extend(sentence.words.iter().zip(&bundles[rows.start + 1..]).map(key));
        }
        // Lookups are far quicker many at a time.
        let mut listed = Vec::from_iter(keys.into_iter().map(|key| self.lexicon.look_up(key))).into_iter();
        for (sentence, rows) in sentences.iter_mut().zip(encoded.sequences.iter()) {
            let words = &mut sentence.words;
            let bundles = &bundles[rows.start + 1..rows.end];
            for ((index, row), listed) in rows.skip(1).enumerate().zip(&mut listed) {
                if !keeps || (words[index].lemma.is_none() && !has_none(&words[index])) {
                    let usual =
                        || self.lemma_from(listed, &words[index].form, bundles[index], scores.row(row));
                    words[index].lemma = Some(self.clitic_lemma(words, index, bundles).unwrap_or_else(usual));
                }
            }
            for constraint in &sentence.constraints {
                if let Target::Lemma { word, lemma } = &constraint.target {
                    words[word - 1].lemma = Some(lemma.clone());
                }
            }
        }
    }

    fn add_entities(&self, scores: &Matrix, encoded: &Encoded, sentences: &mut [&mut Sentence], task: &Task) {
        let Some(transitions) = self.network.entity_transitions(&mut &self.weights) else { return };
        for (sentence, rows) in sentences.iter_mut().zip(encoded.sequences.iter()) {
            let rows = rows.start + 1..rows.end;
            let scores = self.network.entity_scores(scores, rows, &transitions, self.temperatures.entities);
            scores.add_to(sentence, &self.network.labels.entities, task.confidence);
        }
    }
}
