//! What each word of a sentence can be. A grammar from a treebank also knows words by their class.

use rustc_hash::FxHashMap;

use super::normal::{NormalForm, WordRule};
use super::semirings::Semiring;
use super::{Rules, Treebank};
use crate::doc::{Text, plain_quote};
use crate::interrupt;

/// No longer word is a terminal with its spaces changed.
const MAX_SPACED_BYTES: usize = 1 << 16;

/// Written rules with a factor for each: one for the word itself, and one for its class.
pub type Parts = [Option<(usize, f64)>; 2];

#[derive(Clone, Copy)]
pub struct Emission {
    pub symbol: u32,
    pub parts: Parts,
    probability: Option<f64>,
}

/// One emission for each symbol that can be the word.
pub type Token = Vec<Emission>;

impl Emission {
    pub fn weight<W: Semiring>(&self) -> W {
        if self.parts[0].is_none() { W::one() } else { W::rule(self.probability) }
    }
}

/// The word as a treebank grammar lists it.
pub fn listed_form(word: &str) -> Text {
    word.chars().map(plain_quote).collect()
}

/// The classes of a word, from the narrowest to the one that all words have. No word starts with their space.
pub fn classes(word: &str, starts_sentence: bool) -> [Text; 5] {
    let marks = [
        (word.starts_with(char::is_uppercase), if starts_sentence { 'I' } else { 'C' }),
        (word.contains(char::is_lowercase), 'l'),
        (word.contains(char::is_numeric), '9'),
        (word.contains('-'), '-'),
        (!word.contains(char::is_alphanumeric), '.'),
    ];
    let shape: Text =
        std::iter::once(' ').chain(marks.into_iter().filter(|mark| mark.0).map(|mark| mark.1)).collect();
    let ending = |letters: usize| {
        let start = word
            .char_indices()
            .rev()
            .take_while(|(_, c)| c.is_alphabetic())
            .take(letters)
            .last()
            .map_or(word.len(), |(at, _)| at);
        shape.clone() + " " + &word[start..].to_lowercase()
    };
    [ending(3), ending(2), ending(1), shape.clone(), " any".into()]
}

pub struct Lexicon {
    words: Vec<Vec<WordRule>>,
    /// By terminal, in a grammar that has classes.
    class_weights: FxHashMap<u32, f64>,
}

impl Lexicon {
    pub fn new(rules: &Rules, normal: &NormalForm, treebank: Option<&Treebank>) -> Self {
        let classes = treebank.iter().flat_map(|treebank| &treebank.classes);
        let class_weights =
            classes.filter_map(|(class, weight)| Some((rules.terminals.get(class)?, *weight))).collect();
        Self { words: normal.words.clone(), class_weights }
    }

    pub fn is_class(&self, terminal: u32) -> bool {
        self.class_weights.contains_key(&terminal)
    }

    pub fn tokens(&self, rules: &Rules, words: &[&str]) -> Vec<Token> {
        words.iter().enumerate().map(|(position, word)| self.token(rules, word, position == 0)).collect()
    }

    /// A known word borrows a little from its class, so that it can take a tag that it never had in the treebank.
    pub fn token(&self, rules: &Rules, word: &str, starts_sentence: bool) -> Token {
        interrupt::check();
        // A line may break inside a terminal such as 'New York'.
        let respaced = || word.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut own = rules.terminals.get(word).or_else(|| {
            let spaced = word.len() < MAX_SPACED_BYTES && word.trim().contains(char::is_whitespace);
            rules.terminals.get(&spaced.then(respaced)?)
        });
        let mut class = None;
        if !self.class_weights.is_empty() {
            let word = listed_form(word);
            let lowered = || {
                rules
                    .terminals
                    .get(&word.to_lowercase())
                    .filter(|_| starts_sentence || !word.contains(char::is_lowercase))
            };
            own = rules.terminals.get(&word).or_else(lowered);
            class = classes(&word, starts_sentence)
                .iter()
                .find_map(|class| rules.terminals.get(class).filter(|&class| self.is_class(class)));
        }
        let class = class.map(|class| (class, if own.is_some() { self.class_weights[&class] } else { 1.0 }));
        let mut token = Token::new();
        for (terminal, factor) in own.map(|own| (own, 1.0)).into_iter().chain(class) {
            let earlier = token.len();
            for &WordRule { symbol, source } in &self.words[terminal as usize] {
                let part = source.map(|rule| (rule, factor));
                let probability =
                    source.filter(|_| rules.probabilistic).map(|rule| factor * rules.list[rule].probability);
                match token[..earlier].iter_mut().find(|emission| emission.symbol == symbol) {
                    Some(emission) => {
                        (emission.parts[1], emission.probability) =
                            (part, emission.probability.zip(probability).map(|(a, b)| a + b))
                    }
                    None => token.push(Emission { symbol, parts: [part, None], probability }),
                }
            }
        }
        token
    }
}
