//! Lemmas: looked up for a word and tags that the corpora have, and otherwise made by the likeliest edit.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::doc::Text;
use crate::model::vocabulary::Index;
use crate::nn::{TensorError, Tensors};

const KEYS: &str = "parser.lexicon.keys";
const EDITS: &str = "parser.lexicon.edits";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
enum Case {
    Lower,
    Unchanged,
    Title,
}

impl Case {
    fn apply(self, form: &str) -> Text {
        match self {
            Self::Lower if !form.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) => {
                Text::from_str_to_lowercase(form)
            }
            Self::Lower | Self::Unchanged => form.into(),
            Self::Title => {
                let mut letters = form.chars();
                letters
                    .next()
                    .into_iter()
                    .flat_map(char::to_uppercase)
                    .chain(letters.flat_map(char::to_lowercase))
                    .collect()
            }
        }
    }
}

/// A change of case, then a swap at each end: what is cut, and what is added.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Edit {
    case: Case,
    start: [Text; 2],
    end: [Text; 2],
}

impl Edit {
    /// The edit that keeps the most of the form.
    pub fn between(form: &str, lemma: &str) -> Self {
        // By far the commonest case needs no search.
        if Case::Lower.apply(form) == lemma {
            return Self { case: Case::Lower, start: Default::default(), end: Default::default() };
        }
        let lemma: Vec<char> = lemma.chars().collect();
        let edits = [Case::Lower, Case::Unchanged, Case::Title].map(|case| {
            let form: Vec<char> = case.apply(form).chars().collect();
            // The longest common run, and its start in each.
            let mut length = 0;
            let mut from = 0;
            let mut to = 0;
            for (i, j) in (0..form.len()).flat_map(|i| (0..lemma.len()).map(move |j| (i, j))) {
                let common = form[i..].iter().zip(&lemma[j..]).take_while(|(a, b)| a == b).count();
                if common > length {
                    (length, from, to) = (common, i, j);
                }
                if length >= form.len() - i {
                    break;
                }
            }
            let swap = |cut: &[char], add: &[char]| [cut.iter().collect(), add.iter().collect()];
            let start = swap(&form[..from], &lemma[..to]);
            let end = swap(&form[from + length..], &lemma[to + length..]);
            (std::cmp::Reverse(length), Self { case, start, end })
        });
        edits.into_iter().min().expect("there are three cases").1
    }

    fn apply(&self, form: &str) -> Option<Text> {
        let form = self.case.apply(form);
        if self.start.iter().chain(&self.end).all(|part| part.is_empty()) {
            return Some(form);
        }
        let stem = form.strip_prefix(self.start[0].as_str())?.strip_suffix(self.end[0].as_str())?;
        let lemma: Text = [&self.start[1], stem, &self.end[1]].into_iter().collect();
        (!lemma.trim().is_empty()).then_some(lemma)
    }
}

/// The edit for each form with its tags.
pub struct Lexicon(Index);

impl Lexicon {
    pub fn key(form: &str, [upos, xpos, _]: [&str; 3]) -> u64 {
        [form, upos, xpos].iter().fold(0, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed))
    }

    pub fn store(keys: &[u64], edits: &[u32], tensors: &mut Tensors) {
        tensors.insert_list(KEYS, keys);
        tensors.insert_list(EDITS, edits);
    }

    pub(super) fn load(tensors: &Tensors, edit_count: usize) -> Result<Self, TensorError> {
        let keys = tensors.list(KEYS)?;
        let edits = tensors.list::<u32>(EDITS)?;
        if keys.len() != edits.len() || edits.iter().any(|&edit| edit as usize >= edit_count) {
            return Err(TensorError::invalid(EDITS, "it needs one known edit for each key"));
        }
        Ok(Self(Index::with_rows(&keys, edits)))
    }

    /// Lookups are far quicker many at a time.
    pub(super) fn look_up(&self, keys: &[u64]) -> Vec<Option<u32>> {
        keys.iter().map(|&key| self.0.get(key)).collect()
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
        // An irregular form is irregular in capitals too, and the network cannot make its lemma.
        let irregular = || {
            self.0
                .get(Self::key(&Case::Lower.apply(form), tags))
                .filter(|&edit| edit as usize >= scores.len())
        };
        let predicted = || {
            let mut scores = scores.to_vec();
            (0..scores.len()).find_map(|_| {
                let best = crate::simd::argmax(&scores);
                scores[best] = f32::NEG_INFINITY;
                edits[best].apply(form)
            })
        };
        let known = listed.or_else(irregular).and_then(|edit| edits[edit as usize].apply(form));
        known.or_else(predicted).unwrap_or_else(|| form.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_carries_over_to_words_of_the_same_kind() {
        for (form, lemma, other, expected) in [
            ("Cities", "city", "ponies", Some("pony")),
            ("gemacht", "machen", "gesagt", Some("sagen")),
            ("PARIS", "Paris", "OSLO", Some("Oslo")),
            ("went", "go", "Went", Some("go")),
            ("walked", "walk", "walks", None),
            ("cats", "cat", "s", None),
        ] {
            let edit = Edit::between(form, lemma);
            assert_eq!(edit.apply(form).as_deref(), Some(lemma));
            assert_eq!(edit.apply(other).as_deref(), expected);
        }
    }
}
