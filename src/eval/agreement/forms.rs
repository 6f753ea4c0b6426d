//! A treebank's words by their morphology: for a verb's other number, and for nonce sentences.

use std::collections::BTreeMap;

use rand::Rng;
use rand::seq::IndexedRandom;

use crate::doc::{Sentence, Word};

const CONTENT_TAGS: [&str; 6] = ["NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM"];
/// A substitute has its part of speech at least this often, so that the sentence keeps its structure.
const UNAMBIGUOUS: f64 = 0.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Number {
    Singular,
    Plural,
}

pub fn feature<'a>(word: &'a Word, name: &str) -> Option<&'a str> {
    word.feats.as_deref()?.split('|').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}

impl Number {
    pub fn of(word: &Word) -> Option<Self> {
        match feature(word, "Number")? {
            "Sing" => Some(Self::Singular),
            "Plur" => Some(Self::Plural),
            _ => None,
        }
    }
}

/// UPOS, XPOS and features.
type Morphology<'a> = [Option<&'a str>; 3];
/// A lemma, its UPOS, and its features but for the number.
type Paradigm<'a> = (&'a str, &'a str, Vec<&'a str>);

fn morphology(word: &Word) -> Morphology<'_> {
    [&word.upos, &word.xpos, &word.feats].map(Option::as_deref)
}

fn paradigm(word: &Word) -> Option<Paradigm<'_>> {
    let others = word.feats.as_deref()?.split('|').filter(|pair| !pair.starts_with("Number="));
    Some((word.lemma.as_deref()?, word.upos.as_deref()?, others.collect()))
}

/// Not a clitic, a typo or a capitalised common word, which would stand out anywhere else.
fn is_plain(word: &Word) -> bool {
    let cased = word.upos.as_deref() == Some("PROPN") || !word.form.contains(char::is_uppercase);
    cased && word.form.starts_with(char::is_alphanumeric) && feature(word, "Typo").is_none()
}

pub struct Forms<'a> {
    /// How often each form was seen.
    paradigms: BTreeMap<(Paradigm<'a>, Number), BTreeMap<&'a str, usize>>,
    substitutes: BTreeMap<Morphology<'a>, Vec<&'a Word>>,
}

impl<'a> Forms<'a> {
    pub fn new(treebank: &'a [Sentence]) -> Self {
        let mut paradigms: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        let mut tags: BTreeMap<&str, BTreeMap<Option<&str>, usize>> = BTreeMap::new();
        let mut kinds = BTreeMap::new();
        for word in treebank.iter().flat_map(|sentence| &sentence.words).filter(|word| is_plain(word)) {
            *tags.entry(&word.form).or_default().entry(word.upos.as_deref()).or_default() += 1;
            kinds.insert((morphology(word), &word.form), word);
            if let Some(key) = paradigm(word).zip(Number::of(word)) {
                *paradigms.entry(key).or_default().entry(word.form.as_str()).or_default() += 1;
            }
        }
        let mut substitutes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for ((morphology @ [upos, ..], form), word) in kinds {
            let counts = &tags[form.as_str()];
            let unambiguous = counts[&upos] as f64 >= UNAMBIGUOUS * counts.values().sum::<usize>() as f64;
            if unambiguous && upos.is_some_and(|upos| CONTENT_TAGS.contains(&upos)) {
                substitutes.entry(morphology).or_default().push(word);
            }
        }
        Self { paradigms, substitutes }
    }

    /// The word's commonest form in the other number, if the treebank has one and it differs.
    pub fn other_number(&self, word: &'a Word) -> Option<&'a str> {
        let other = if Number::of(word)? == Number::Singular { Number::Plural } else { Number::Singular };
        let (form, _) =
            self.paradigms.get(&(paradigm(word)?, other))?.iter().max_by_key(|(_, count)| **count)?;
        Some(*form).filter(|form| is_plain(word) && *form != word.form)
    }

    /// A random content word with the same tags and features that `fits`, or else the word itself.
    pub fn substitute(
        &self,
        word: &'a Word,
        fits: impl Fn(&'a Word) -> bool,
        random: &mut impl Rng,
    ) -> &'a Word {
        /// Most verbs are seen in one number only.
        const DRAWS: usize = 200;
        let candidates = self.substitutes.get(&morphology(word)).map_or(&[][..], Vec::as_slice);
        let mut draws = std::iter::from_fn(|| candidates.choose(random).copied()).take(DRAWS);
        draws.find(|&candidate| fits(candidate)).unwrap_or(word)
    }
}
