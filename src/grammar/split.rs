//! Splits a sentence into a grammar's own words.
//!
//! The split leaves as little of the text as it can outside the terminals, and then has the fewest words. What
//! is left outside is whole words by Unicode's rules, so an unknown word is never cut into known pieces and a rest.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::Grammar;
use super::plan::over_budget;
use crate::decode::cost::estimate;
use crate::doc::SentenceError;
use crate::interrupt;
use crate::stage::Cost;

/// No longer text has few enough words for the budget, unless they are nearly all of the greatest length.
const MAX_TEXT_BYTES: usize = 1_000_000;

/// The best split of the text from some byte on. The least is best.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rest {
    uncovered: u32,
    words: u32,
}

/// The text as it is matched, with each run of spaces as one, and where each of its characters starts in the original.
fn normalised(text: &str, lowercase: bool) -> (String, Vec<Option<u32>>) {
    // The whole text is lowered at once, since a sigma depends on its place.
    let cased = if lowercase { text.to_lowercase() } else { text.to_owned() };
    let mut cased = cased.chars();
    let mut matched = String::new();
    let mut origins = Vec::new();
    for (at, original) in text.char_indices() {
        let count = if lowercase { original.to_lowercase().len() } else { 1 };
        let characters = cased.by_ref().take(count).map(|c| if c.is_whitespace() { ' ' } else { c });
        for (index, character) in characters.enumerate() {
            if character != ' ' || !matched.ends_with(' ') {
                matched.push(character);
                origins.push((index == 0).then_some(at as u32));
                origins.resize(matched.len(), None);
            }
        }
    }
    origins.push(Some(text.len() as u32));
    (matched, origins)
}

impl Grammar {
    /// A grammar from a treebank knows the words of the treebank's tokeniser, and classes for the rest.
    pub fn splits_text(&self) -> bool {
        self.treebank.is_none()
    }

    /// The cost of [`Self::split`], or why a text of this many bytes is refused.
    pub fn plan_split(&self, bytes: usize) -> Result<Cost, SentenceError> {
        if bytes > MAX_TEXT_BYTES {
            let detail =
                format!("the sentence has {bytes} bytes and the limit is {MAX_TEXT_BYTES}; divide it");
            return Err(over_budget(detail));
        }
        let unsorted =
            if self.sorted_terminals.get().is_some() { 0 } else { self.rules.terminals.list.len() };
        let bytes = bytes as f64;
        let time = bytes * (100.0 + 30.0 * self.bounds.longest_word.min(bytes)) + 500.0 * unsorted as f64;
        Ok(estimate(time, 90.0 * bytes, 0.0))
    }

    /// The bytes of each word. A space in a terminal matches any run of spaces.
    pub fn split(&self, text: &str, lowercase: bool) -> Result<Vec<Range<usize>>, SentenceError> {
        self.plan_split(text.len())?;
        let (matched, origins) = normalised(text, lowercase);
        let bytes = matched.as_bytes();
        // For each byte: where the next word or space ends, and the split from the byte on.
        let mut best: Vec<Option<(usize, Rest)>> = vec![None; bytes.len() + 1];
        best[bytes.len()] = Some((bytes.len(), Rest { uncovered: 0, words: 0 }));
        let mut unknown_ends = vec![0; bytes.len()];
        let mut offset = 0;
        for part in matched.split(' ') {
            for (start, word) in part.split_word_bound_indices() {
                unknown_ends[offset + start] = offset + start + word.len();
            }
            offset += part.len() + 1;
        }
        for start in (0..bytes.len()).rev().filter(|&start| origins[start].is_some()) {
            interrupt::check();
            let mut chosen: Option<(usize, Rest)> = None;
            // Between equals the later offer wins, which is the longer terminal.
            let mut offer = |end: usize, uncovered: usize, words: u32| {
                let Some((_, rest)) = best[end] else { return };
                let rest = Rest { uncovered: rest.uncovered + uncovered as u32, words: rest.words + words };
                chosen = chosen.filter(|chosen| chosen.1 < rest).or(Some((end, rest)));
            };
            if bytes[start] == b' ' {
                offer(start + 1, 0, 0);
            } else {
                if let Some(length) = unknown_ends[start].checked_sub(start).filter(|&length| length > 0) {
                    offer(start + length, length, 1);
                }
                self.each_terminal_at(&bytes[start..], |length| offer(start + length, 0, 1));
            }
            best[start] = chosen;
        }
        let origin = |at: usize| origins[at].map_or(text.len(), |origin| origin as usize);
        let mut words = Vec::new();
        let mut start = 0;
        while start < bytes.len() {
            let end = best[start].map_or(bytes.len(), |(end, _)| end);
            words.extend((bytes[start] != b' ').then(|| origin(start)..origin(end)));
            start = end;
        }
        Ok(words)
    }

    /// Visits the length of each terminal that `text` starts with, from the shortest.
    fn each_terminal_at(&self, text: &[u8], mut visit: impl FnMut(usize)) {
        let word = |terminal: &u32| self.rules.terminals.list[*terminal as usize].as_bytes();
        let mut fitting = &self.sorted_terminals.get_or_init(|| {
            let mut terminals: Vec<u32> = (0..self.rules.terminals.list.len() as u32).collect();
            terminals.sort_unstable_by_key(word);
            terminals
        })[..];
        for (depth, byte) in text.iter().enumerate() {
            fitting = &fitting[fitting.partition_point(|terminal| word(terminal).get(depth) < Some(byte))..];
            fitting = &fitting[..fitting.partition_point(|terminal| word(terminal).get(depth) == Some(byte))];
            match fitting.first() {
                Some(terminal) if word(terminal).len() == depth + 1 => visit(depth + 1),
                Some(_) => {}
                None => return,
            }
        }
    }
}
