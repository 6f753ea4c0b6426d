//! Lemmas: looked up where the corpora or a word list have the form, and otherwise made by the likeliest edit,
//! with a preference for one that gives an attested word.

mod bloom;
mod dictionary;
mod edit;

pub use dictionary::{Dictionary, Evidence};
pub use edit::Edit;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Labels;
use crate::doc::{Text, plain_quote};
use crate::model::vocabulary::Index;
use crate::nn::{TensorError, Tensors};
use crate::simd;

const KEYS: &str = "parser.lexicon.keys";
const EDITS: &str = "parser.lexicon.edits";

/// What an edit's score gains where its result is a known lemma of the word's UPOS.
const LEMMA_BONUS: f32 = 8.0;
/// And where its result is a word of the raw text.
const WORD_BONUS: f32 = 4.0;

fn hash(parts: &[&str]) -> u64 {
    parts.iter().fold(0, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed))
}

/// In lower case, with typewriter quotes.
fn normalised(form: &str) -> Text {
    match form.is_ascii() {
        true => Text::from(form).to_ascii_lowercase(),
        false => form.chars().map(plain_quote).flat_map(char::to_lowercase).collect(),
    }
}

pub struct Lexicon {
    /// The edit for each form with its tags.
    listed: Index,
    /// The edits that are too rare for the network, by the ending that they cut.
    by_ending: FxHashMap<Text, Vec<usize>>,
    pub(super) dictionary: Option<Dictionary>,
}

impl Lexicon {
    pub fn key(form: &str, [upos, xpos, _]: [&str; 3]) -> u64 {
        hash(&[form, upos, xpos])
    }

    pub fn store(keys: &[u64], edits: &[u32], tensors: &mut Tensors) {
        tensors.insert_list(KEYS, keys);
        tensors.insert_list(EDITS, edits);
    }

    /// The keys and edits that [`Self::store`] was given.
    pub fn entries(tensors: &Tensors) -> Result<Vec<(u64, u32)>, TensorError> {
        Ok(tensors.list(KEYS)?.into_iter().zip(tensors.list(EDITS)?).collect())
    }

    fn remove(unwanted: &FxHashSet<u64>, tensors: &mut Tensors) -> Result<(), TensorError> {
        let entries = Self::entries(tensors)?.into_iter();
        let (keys, edits): (Vec<_>, Vec<_>) = entries.filter(|(key, _)| !unwanted.contains(key)).unzip();
        Self::store(&keys, &edits, tensors);
        Ok(())
    }

    pub(super) fn load(tensors: &Tensors, labels: &Labels) -> Result<Self, TensorError> {
        let keys = tensors.list(KEYS)?;
        let edits = tensors.list::<u32>(EDITS)?;
        if keys.len() != edits.len() || edits.iter().any(|&edit| edit as usize >= labels.edits.len()) {
            return Err(TensorError::invalid(EDITS, "it needs one known edit for each key"));
        }
        let mut by_ending = FxHashMap::<Text, Vec<usize>>::default();
        for (index, edit) in labels.edits.iter().enumerate().skip(labels.edit_classes) {
            edit.ending()
                .into_iter()
                .for_each(|ending| by_ending.entry(ending.clone()).or_default().push(index));
        }
        Ok(Self { listed: Index::with_rows(&keys, edits), by_ending, dictionary: Dictionary::load(tensors)? })
    }

    pub(super) fn look_up(&self, key: u64) -> Option<u32> {
        self.listed.get(key)
    }

    /// `listed` is what [`Self::look_up`] gave. `scores` are the network's, for the first of the `edits`.
    pub(super) fn lemma(
        &self,
        form: &str,
        tags: [&str; 3],
        listed: Option<u32>,
        edits: &[Edit],
        scores: &[f32],
    ) -> Text {
        if let Some(lemma) = listed.and_then(|edit| edits[edit as usize].apply(form)) {
            return lemma;
        }
        let plain = normalised(form);
        // An irregular form is irregular in capitals too, and the network cannot make its lemma.
        let in_treebank = || {
            let edit = self.look_up(Self::key(&plain, tags)).filter(|&edit| edit as usize >= scores.len())?;
            edits[edit as usize].apply(&plain)
        };
        let inflected = self.dictionary.as_ref().filter(|dictionary| dictionary.is_inflected(tags));
        let in_word_list = || inflected?.irregular_lemma(&plain, tags[0]).cloned();
        let bonus = |lemma: &str| {
            let Some(dictionary) = &self.dictionary else { return 0.0 };
            let lemma = normalised(lemma);
            // That the form itself occurs says nothing for it as a lemma, and that it does not says nothing against.
            let is_word = if lemma == plain { inflected.is_none() } else { dictionary.has_word(&lemma) };
            LEMMA_BONUS * f32::from(dictionary.has_normalised_lemma(&lemma, tags[0]))
                + WORD_BONUS * f32::from(is_word)
        };
        let most = if self.dictionary.is_some() { LEMMA_BONUS + WORD_BONUS } else { 0.0 };
        let predicted = || {
            let (gained, lemma) = best_edited(form, edits, scores, bonus, most)?;
            let rare = |dictionary| self.by_rare_edit(&plain, tags[0], edits, dictionary);
            Some(inflected.filter(|_| gained == 0.0).and_then(rare).unwrap_or(lemma))
        };
        in_treebank().or_else(in_word_list).or_else(predicted).unwrap_or_else(|| form.into())
    }

    /// A known lemma, by the edit that cuts the longest ending and leaves a stem.
    fn by_rare_edit(&self, form: &str, upos: &str, edits: &[Edit], dictionary: &Dictionary) -> Option<Text> {
        const LONGEST_ENDING: usize = 16;
        let starts =
            form.char_indices().skip(2).map(|(at, _)| at).filter(|at| form.len() - at <= LONGEST_ENDING);
        let fitting = starts.filter_map(|at| self.by_ending.get(&form[at..])).flatten();
        fitting.filter_map(|&edit| edits[edit].apply(form)).find(|lemma| dictionary.has_lemma(lemma, upos))
    }
}

/// The result with the highest sum of its edit's score and its `bonus`, which is never above `most`; and that bonus.
fn best_edited(
    form: &str,
    edits: &[Edit],
    scores: &[f32],
    bonus: impl Fn(&str) -> f32,
    most: f32,
) -> Option<(f32, Text)> {
    // Most edits cut an ending that the form lacks, which is quicker to see than to try.
    let is_lower = !form.contains(char::is_uppercase);
    let may_apply =
        |edit: &Edit| !is_lower || edit.ending().is_none_or(|ending| form.ends_with(ending.as_str()));
    let first = simd::argmax(scores);
    let mut best = None;
    let mut bar = f32::NEG_INFINITY;
    for edit in
        std::iter::once(first).take(scores.len()).chain((0..scores.len()).filter(|&edit| edit != first))
    {
        if scores[edit] + most > bar
            && may_apply(&edits[edit])
            && let Some(lemma) = edits[edit].apply(form)
        {
            let gained = bonus(&lemma);
            if scores[edit] + gained > bar {
                bar = scores[edit] + gained;
                best = Some((gained, lemma));
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::doc::{Sentence, Word};

    const PAST: [&str; 3] = ["VERB", "VBD", "_"];

    #[test]
    fn a_lemma_is_an_attested_word_where_it_can_be() {
        let edits =
            [("walked", "walk"), ("baked", "bake"), ("walk", "walk"), ("fled", "flead"), ("wept", "weep")];
        let labels = Labels {
            edits: edits.map(|(form, lemma)| Edit::between(form, lemma)).into(),
            edit_classes: 3,
            ..Labels::default()
        };
        let word = |&(form, lemma): &(&str, &str)| Word {
            lemma: Some(lemma.into()),
            upos: Some(PAST[0].into()),
            xpos: Some(PAST[1].into()),
            ..Word::new(form)
        };
        let treebank = Sentence::from_words(edits.iter().map(word).collect());
        let mut tensors = Tensors::default();
        Lexicon::store(&[Lexicon::key("fled", PAST)], &[3], &mut tensors);
        let word_list =
            "\u{feff}fled\tflee\tVERB\r\n\r\nsaw\tsee\tVERB\nfine\tfine\tVERB\ncreep\tcreep\tVERB\n";
        let evidence =
            Evidence { treebank: &[&treebank], text: &["They walk, bake, weep and Skate."], word_list };
        Dictionary::store(&evidence, &mut tensors).unwrap();
        let lexicon = Lexicon::load(&tensors, &labels).unwrap();
        let lemma = |form: &str, tags| {
            lexicon.lemma(
                form,
                tags,
                lexicon.look_up(Lexicon::key(form, tags)),
                &labels.edits,
                &[2.0, 0.0, -3.0],
            )
        };
        for (form, expected) in [
            ("fled", "flee"),
            ("Saw", "see"),
            ("fined", "fine"),
            ("skated", "skate"),
            ("crept", "creep"),
            ("zorked", "zork"),
        ] {
            assert_eq!(lemma(form, PAST), expected);
        }
        assert_eq!(lemma("saw", ["VERB", "VB", "_"]), "saw");
        let faulty = Dictionary::store(&Evidence { word_list: "a\tb\tX\nc d X", ..evidence }, &mut tensors);
        assert!(faulty.unwrap_err().to_string().contains("line 2"));
    }
}
