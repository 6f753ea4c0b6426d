//! The careless ways in which people type, which treebanks and edited prose seldom show.

use rand::RngExt;

use super::fit::Random;
use crate::doc::{Sentence, Text};

/// The sentence in lower case, in capitals or without its final stop, with the same analysis. Curly quotes
/// need no teaching, since every model sees them as straight ones.
pub fn retype(sentence: &Sentence, random: &mut Random) -> Sentence {
    let (mut sentence, chance) = (sentence.clone(), random.random::<f32>());
    let recase = |sentence: &mut Sentence, change: fn(&Text) -> Text| {
        sentence.words.iter_mut().for_each(|word| word.form = change(&word.form))
    };
    match chance {
        ..0.5 => recase(&mut sentence, Text::to_lowercase),
        ..0.65 => recase(&mut sentence, Text::to_uppercase),
        _ => {}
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
