//! A sentence as an induced grammar sees it: its words without punctuation, and where the punctuation stood.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::decode::Scores;
use crate::doc::{Sentence, Text, plain_quote};

/// The first entry of every vocabulary. No word is in capitals, so none can be taken for a class.
pub const UNKNOWN: &str = "UNKNOWN";

/// What is added to the score of a span. The start and the end of the sentence count as marks.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Bias {
    /// For one that runs past a punctuation mark and stops short of another.
    pub crossing: f64,
    /// For one that starts and ends at marks.
    pub between: f64,
    /// For one that ends at a mark, which favours branching to the right.
    pub rightward: f64,
}

pub fn is_punctuation(form: &str) -> bool {
    let mark = |c: char| {
        matches!(c, '`' | '$')
            || (c.general_category_group() == GeneralCategoryGroup::Punctuation
                && !matches!(c, '%' | '&' | '@'))
    };
    form.chars().all(mark) || matches!(form, "-LRB-" | "-RRB-" | "-LSB-" | "-RSB-" | "-LCB-" | "-RCB-")
}

/// The entries that could stand for a word, the best first: itself in lower case with each number as `N`, and
/// then its class, by its capital or its ending.
pub fn entries(form: &str, first: bool) -> [Text; 2] {
    let mut word = Text::default();
    let mut in_number = false;
    for character in form.chars().map(plain_quote).flat_map(char::to_lowercase) {
        let goes_on = in_number && matches!(character, '0'..='9' | ',' | '.');
        in_number = goes_on || character.is_ascii_digit();
        word.extend((!goes_on).then_some(if in_number { 'N' } else { character }));
    }
    let ending = word.char_indices().nth_back(1).map_or("", |(at, _)| &word[at..]);
    let class = [UNKNOWN, if !first && form.starts_with(char::is_uppercase) { " NAME" } else { ending }]
        .into_iter()
        .collect();
    [word, class]
}

/// The ids of the words that are no punctuation.
pub fn kept_ids(sentence: &Sentence) -> Vec<usize> {
    (1..).zip(&sentence.words).filter(|(_, word)| !is_punctuation(&word.form)).map(|(id, _)| id).collect()
}

pub struct Lexicon(FxHashMap<Text, u32>);

pub struct Seen {
    /// Each word's entry in the vocabulary, and its id in the sentence.
    pub words: Vec<u32>,
    pub ids: Vec<usize>,
    /// For each gap.
    marks: Vec<bool>,
}

impl Lexicon {
    pub fn new(vocabulary: &[Text]) -> Self {
        Self(vocabulary.iter().cloned().zip(0..).collect())
    }

    pub fn see(&self, sentence: &Sentence) -> Seen {
        let ids = kept_ids(sentence);
        let form = |id: usize| sentence.words[id - 1].form.as_str();
        let entry = |&id: &usize| {
            entries(form(id), id == ids[0]).iter().find_map(|entry| self.0.get(entry).copied()).unwrap_or(0)
        };
        // These marks join words more often than they part them.
        let parts = |&[before, after]: &[usize; 2]| {
            (before + 1..after).any(|id| !matches!(form(id), "-" | "/" | "'" | "’" | "$" | "#"))
        };
        let marks = [true].into_iter().chain(ids.array_windows().map(parts)).chain([true]).collect();
        Seen { words: ids.iter().map(entry).collect(), marks, ids }
    }
}

impl Seen {
    pub fn bias(&self, bias: Bias) -> Scores {
        let mut scores = Scores::filled(self.words.len() + 1, 0.0);
        let marks = &self.marks;
        for start in 0..self.words.len() {
            let mut passed = false;
            for end in start + 2..=self.words.len() {
                passed |= marks[end - 1];
                scores[[start, end]] = match marks[end] {
                    true => bias.rightward + f64::from(marks[start]) * bias.between,
                    false => f64::from(passed) * bias.crossing,
                };
            }
        }
        scores
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::doc::Word;

    #[test]
    fn numbers_capitals_and_unknown_words_find_their_entries() {
        assert_eq!(
            ["1,234.5", "1980s", "10-Year"].map(|form| entries(form, true)[0].clone()),
            ["N", "Ns", "N-year"]
        );
        let lexicon = Lexicon::new(&[UNKNOWN, "the", "UNKNOWN NAME", "UNKNOWNed"].map(Text::from));
        let seen =
            lexicon.see(&Sentence::from_words("The Rex , glorped - x .".split(' ').map(Word::new).collect()));
        assert_eq!((&seen.words[..], &seen.ids[..]), (&[1, 2, 3, 0][..], &[1, 2, 4, 6][..]));
        let bias = seen.bias(Bias { crossing: -4.0, between: 2.0, rightward: 1.0 });
        assert_eq!([[0, 2], [1, 3], [1, 4], [2, 4]].map(|span| bias[span]), [3.0, -4.0, 1.0, 3.0]);
    }
}
