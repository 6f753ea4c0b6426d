//! The ways in which people might have typed a sentence, which show the segmenter more than the corpus has.

use std::collections::BTreeMap;

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::doc::{Sentence, Text, Token};
use crate::model::segmenter::Cut;
use crate::train::fit::Random;

/// How often a sentence starts in lower case, lacks its final mark, or gains an abbreviation.
const UNCAPITALISED: f64 = 0.02;
const UNPUNCTUATED: f64 = 0.02;
const ABBREVIATED: f64 = 0.1;

/// A token as it is typed.
#[derive(Clone)]
pub struct Piece {
    pub form: Text,
    pub space_after: bool,
    pub cut: Cut,
}

impl Piece {
    fn word(form: &str) -> Self {
        Self { form: form.into(), space_after: true, cut: Cut::Word }
    }

    pub fn is_word(&self) -> bool {
        self.form.contains(char::is_alphanumeric)
    }
}

pub fn as_written(sentence: &Sentence) -> Vec<Piece> {
    let cut = |words: usize| if words > 1 { Cut::MultiwordToken } else { Cut::Word };
    let piece = |token: Token| Piece {
        form: token.form.into(),
        space_after: token.space_after,
        cut: cut(token.words.len()),
    };
    sentence.tokens().map(piece).collect()
}

/// With a space between all its words, as given tokens have.
pub fn spaced(sentence: &Sentence) -> Vec<Piece> {
    sentence.words.iter().map(|word| Piece::word(&word.form)).collect()
}

/// Each of the corpora's abbreviations, with the words that have followed it inside a sentence.
pub struct Typist<'a>(Vec<(&'a str, Vec<&'a str>)>);

impl<'a> Typist<'a> {
    pub fn new(sentences: impl Iterator<Item = &'a Sentence>) -> Self {
        let mut followers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for [word, next] in sentences.flat_map(|sentence| sentence.words.array_windows()) {
            if word.form.ends_with('.')
                && word.form.starts_with(char::is_alphabetic)
                && next.form.starts_with(char::is_alphanumeric)
            {
                followers.entry(&word.form).or_default().push(&next.form);
            }
        }
        // The common ones get more turns, but not as many more as they have in the text.
        let turns =
            |entry: (&'a str, Vec<&'a str>)| std::iter::repeat_n(entry.clone(), entry.1.len().isqrt());
        Self(followers.into_iter().filter(|(_, words)| words.len() > 1).flat_map(turns).collect())
    }

    pub fn vary(&self, pieces: &mut Vec<Piece>, random: &mut Random) {
        if let ([.., before, last], true) = (&mut pieces[..], random.random_bool(UNPUNCTUATED))
            && !last.is_word()
        {
            before.space_after = last.space_after;
            pieces.pop();
        }
        // A script without spaces between its words may or may not have one between its sentences.
        if let [inner @ .., last] = &mut pieces[..]
            && inner.len()
                > 4 * inner.iter().filter(|piece| piece.space_after || piece.form.is_ascii()).count()
        {
            last.space_after = random.random_bool(0.5);
        }
        if random.random_bool(UNCAPITALISED) {
            pieces[0].form = pieces[0].form.to_lowercase();
        }
        // Abbreviations are rare, and without this a network learns their few sentences and not them.
        let at = random.random_range(0..pieces.len());
        if let (Some((abbreviation, followers)), true) =
            (self.0.choose(random), random.random_bool(ABBREVIATED))
            && pieces[at].is_word()
            && (at == 0 || pieces[at - 1].space_after)
        {
            let follower = followers.choose(random).copied().unwrap_or_default();
            let number = follower
                .bytes()
                .all(|byte| byte.is_ascii_digit())
                .then(|| "1".repeat(random.random_range(1..=4)));
            pieces[at] = Piece {
                space_after: pieces[at].space_after,
                ..Piece::word(number.as_deref().unwrap_or(follower))
            };
            pieces.insert(at, Piece::word(abbreviation));
        }
    }
}
