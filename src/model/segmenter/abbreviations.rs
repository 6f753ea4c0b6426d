//! The caller's own abbreviations.

use std::collections::HashSet;

use super::units::Kind;
use super::{Cut, Units};

/// Words whose full stop the network is not shown, so that only the context can end a sentence there.
#[derive(Default)]
pub struct Abbreviations {
    words: HashSet<String>,
}

impl Abbreviations {
    pub const MAX_BYTES: usize = 64;

    pub fn new(words: &[String]) -> Self {
        Self { words: words.iter().map(|word| word.trim().trim_end_matches('.').to_lowercase()).collect() }
    }

    /// Makes one unit of each listed word and its full stop, among the units from `first` on.
    pub(super) fn join(&self, Units { text, list }: &mut Units, first: usize) {
        if self.words.is_empty() {
            return;
        }
        let run = list.split_off(first);
        for (index, mut unit) in run.iter().copied().enumerate() {
            let word_follows =
                run.get(index + 1).is_some_and(|next| text[next.span()].starts_with(char::is_alphabetic));
            let word = |from: usize| &text[list[from].span().start..unit.span().start];
            let listed = (&text[unit.span()] == "." && !word_follows).then(|| {
                let near = (first..list.len()).rev().take_while(|&from| word(from).len() <= Self::MAX_BYTES);
                near.filter(|&from| self.words.contains(&word(from).to_lowercase())).last()
            });
            if let Some(from) = listed.flatten() {
                unit.start = list[from].start;
                unit.given_cut = Some(Cut::Word);
                unit.kind = Kind::Abbreviation;
                list.truncate(from);
            }
            list.push(unit);
        }
    }
}
