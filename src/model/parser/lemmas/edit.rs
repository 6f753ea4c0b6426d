//! Edits, which make a lemma of a form.

use serde::{Deserialize, Serialize};

use crate::doc::Text;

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

    /// What it cuts, if it changes only the end of a word in lower case.
    pub(super) fn ending(&self) -> Option<&Text> {
        (self.case == Case::Lower && self.start.iter().all(Text::is_empty)).then_some(&self.end[0])
    }

    pub(super) fn apply(&self, form: &str) -> Option<Text> {
        let form = self.case.apply(form);
        if self.start.iter().chain(&self.end).all(|part| part.is_empty()) {
            return Some(form);
        }
        let stem = form.strip_prefix(self.start[0].as_str())?.strip_suffix(self.end[0].as_str())?;
        let lemma: Text = [&self.start[1], stem, &self.end[1]].into_iter().collect();
        (!lemma.trim().is_empty()).then_some(lemma)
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
