//! The ways in which people might have typed a sentence, which show the segmenter more than the corpus has.

use std::collections::BTreeMap;

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::doc::{Sentence, Text, Token, Word};
use crate::model::segmenter::Cut;
use crate::train::config::Typography;
use crate::train::run::Random;

/// How often a sentence starts in lower case, lacks its final mark, or gains an abbreviation.
const UNCAPITALISED: f64 = 0.02;
const UNPUNCTUATED: f64 = 0.02;
const ABBREVIATED: f64 = 0.1;
/// How many words a listed abbreviation is shown before.
const FOLLOWERS: usize = 200;

/// A token as it is typed.
#[derive(Clone)]
pub struct SurfaceToken {
    pub form: Text,
    pub space_after: bool,
    pub cut: Cut,
}

impl SurfaceToken {
    pub fn word(form: &str) -> Self {
        Self { form: form.into(), space_after: true, cut: Cut::Word }
    }

    pub fn is_word(&self) -> bool {
        self.form.contains(char::is_alphanumeric)
    }
}

/// Whether the sentence is in a script without spaces between its words.
pub fn is_unspaced(tokens: &[SurfaceToken]) -> bool {
    let inner = &tokens[..tokens.len().saturating_sub(1)];
    inner.len() > 4 * inner.iter().filter(|token| token.space_after || token.form.is_ascii()).count()
}

pub fn as_written(sentence: &Sentence) -> Vec<SurfaceToken> {
    let cut = |words: usize| if words > 1 { Cut::MultiwordToken } else { Cut::Word };
    let token = |token: Token| SurfaceToken {
        form: token.form.into(),
        space_after: token.space_after,
        cut: cut(token.words.len()),
    };
    sentence.tokens().map(token).collect()
}

/// With a space between all its words, as given tokens have.
pub fn spaced(sentence: &Sentence) -> Vec<SurfaceToken> {
    sentence.words.iter().map(|word| SurfaceToken::word(&word.form)).collect()
}

pub struct Augmenter<'a> {
    /// Each abbreviation, with words that may follow it inside a sentence.
    abbreviations: Vec<(&'a str, Vec<&'a str>)>,
    /// Whether the corpora make a token of an abbreviation's full stop.
    splits_stops: bool,
    pub typography: &'a Typography,
}

impl<'a> Augmenter<'a> {
    pub fn new(sentences: impl Iterator<Item = &'a Sentence> + Clone, typography: &'a Typography) -> Self {
        let mut followers: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for [word, next] in sentences.clone().flat_map(|sentence| sentence.words.array_windows()) {
            if word.form.ends_with('.')
                && word.form.starts_with(char::is_alphabetic)
                && next.form.starts_with(char::is_alphanumeric)
            {
                followers.entry(&word.form).or_default().push(&next.form);
            }
        }
        let is_split = |[word, stop, next]: &&[Word; 3]| {
            stop.form == "."
                && word.form.starts_with(char::is_alphabetic)
                && next.form.starts_with(char::is_alphanumeric)
        };
        let split =
            sentences.clone().flat_map(|sentence| sentence.words.array_windows()).filter(is_split).count();
        let splits_stops = split > followers.values().map(Vec::len).sum();
        // The common ones get more turns, but not as many more as they have in the text.
        let turns =
            |entry: (&'a str, Vec<&'a str>)| std::iter::repeat_n(entry.clone(), entry.1.len().isqrt());
        let mut abbreviations: Vec<_> =
            followers.into_iter().filter(|(_, words)| words.len() > 1).flat_map(turns).collect();

        let words = sentences.flat_map(|sentence| sentence.words.iter().skip(1));
        let tagged = |tags: &[&str]| -> Vec<&'a str> {
            let fitting =
                words.clone().filter(|word| word.upos.as_deref().is_some_and(|tag| tags.contains(&tag)));
            let forms = fitting.map(|word| word.form.as_str());
            forms.filter(|form| form.chars().all(char::is_alphanumeric)).take(FOLLOWERS).collect()
        };
        for (listed, followers) in [
            (&typography.titles, tagged(&["PROPN"])),
            (
                &typography.abbreviations,
                [tagged(&["NUM"]), tagged(&["NOUN", "ADJ", "ADP", "PROPN"])].concat(),
            ),
        ] {
            let listed = listed.split_whitespace().filter(|_| !followers.is_empty());
            abbreviations.extend(listed.flat_map(|word| std::iter::repeat_n((word, followers.clone()), 2)));
        }
        Self { abbreviations, splits_stops, typography }
    }

    pub fn vary(&self, tokens: &mut Vec<SurfaceToken>, random: &mut Random) {
        if let ([.., before, last], true) = (&mut tokens[..], random.random_bool(UNPUNCTUATED))
            && !last.is_word()
        {
            before.space_after = last.space_after;
            tokens.pop();
        }
        // A script without spaces between its words may or may not have one between its sentences.
        if is_unspaced(tokens)
            && let Some(last) = tokens.last_mut()
        {
            last.space_after = random.random_bool(0.5);
        }
        if random.random_bool(UNCAPITALISED) {
            tokens[0].form = tokens[0].form.to_lowercase();
        }
        // Abbreviations are rare, and without this a network learns their few sentences and not them.
        let at = random.random_range(0..tokens.len());
        if let (Some((abbreviation, followers)), true) =
            (self.abbreviations.choose(random), random.random_bool(ABBREVIATED))
            && tokens[at].is_word()
            && (at == 0 || tokens[at - 1].space_after)
        {
            let follower = followers.choose(random).copied().unwrap_or_default();
            let number = follower
                .bytes()
                .all(|byte| byte.is_ascii_digit())
                .then(|| "1".repeat(random.random_range(1..=4)));
            tokens[at] = SurfaceToken {
                space_after: tokens[at].space_after,
                ..SurfaceToken::word(number.as_deref().unwrap_or(follower))
            };
            tokens.insert(at, SurfaceToken::word(abbreviation));
            if let Some(word) = abbreviation.strip_suffix('.').filter(|_| self.splits_stops) {
                tokens.splice(
                    at..=at,
                    [
                        SurfaceToken { space_after: false, ..SurfaceToken::word(word) },
                        SurfaceToken::word("."),
                    ],
                );
            }
        }
        self.typography.vary(tokens, random);
    }
}
