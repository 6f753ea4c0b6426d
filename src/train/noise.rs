//! The careless ways in which people type, which treebanks and edited prose seldom show.

use rand::RngExt;

use super::run::Random;
use crate::doc::{Sentence, Text};

/// Of chances from 0 to 1, half give lower case, and some give capitals.
pub fn case(chance: f32) -> Option<fn(&Text) -> Text> {
    match chance {
        ..0.5 => Some(Text::to_lowercase),
        ..0.65 => Some(Text::to_uppercase),
        _ => None,
    }
}

/// The sentence in lower case, in capitals or without its final stop, with the same analysis. Curly quotes
/// need no teaching, since every model sees them as straight ones.
pub fn retype(sentence: &Sentence, random: &mut Random) -> Sentence {
    let mut sentence = sentence.clone();
    let chance = random.random::<f32>();
    if let Some(change) = case(chance) {
        sentence.words.iter_mut().for_each(|word| word.form = change(&word.form));
    }
    let count = sentence.words.len();
    let stopped = matches!(&sentence.words[..], [_, .., last] if matches!(last.form.as_str(), "." | "?" | "!") && last.head != Some(0));
    let needed = sentence.words.iter().any(|word| word.head == Some(count));
    if stopped && !needed && !(0.25..0.6).contains(&chance) {
        sentence.multiword_tokens.clear();
        sentence.retain_words(&(1..=count).map(|id| id < count).collect::<Vec<_>>());
        sentence.entities.iter_mut().for_each(|entities| entities.retain(|entity| entity.first < count));
        sentence.entities.iter_mut().flatten().for_each(|entity| entity.last = entity.last.min(count - 1));
    }
    sentence
}
