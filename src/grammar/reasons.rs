//! Says why a sentence has no parse, and where the grammar may be at fault.

use std::collections::BTreeSet;

use super::chart::Item;
use super::forest::Inside;
use super::lexicon::Token;
use super::semirings::Semiring;
use super::text::MAX_SYMBOL_BYTES;
use super::{Grammar, GrammarError, Rules, Symbol};
use crate::interrupt;

/// How many unknown words, constituents or hints are named.
const NAMED: usize = 10;
const HINTS_IN_A_REASON: usize = 3;
/// No reason is longer, even as JSON, unless its words are all control characters.
pub const REASON_BYTES: usize = 8000;

fn listed(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<_> = items.take(NAMED + 1).collect();
    if let Some(last) = items.get_mut(NAMED) {
        *last = "and more".into();
    }
    items.join(", ")
}

/// The nonterminals that have no rule, each with the line that first uses it.
pub fn undefined(rules: &Rules) -> Vec<(u32, usize)> {
    let mut known = vec![false; rules.nonterminals.list.len()];
    rules.list.iter().for_each(|rule| known[rule.left as usize] = true);
    let used = rules.list.iter().flat_map(|rule| rule.right.iter().map(|&symbol| (symbol, rule.line)));
    used.filter_map(|(symbol, line)| match symbol {
        Symbol::Nonterminal(symbol) if !std::mem::replace(&mut known[symbol as usize], true) => {
            Some((symbol, line))
        }
        _ => None,
    })
    .collect()
}

impl Grammar {
    /// The first few nonterminals that have no rule. The grammar is valid, but the rules that use them never apply.
    pub fn hints(&self) -> Vec<GrammarError> {
        self.undefined.iter().take(NAMED).map(|&(symbol, line)| self.hint(symbol, line, false)).collect()
    }

    fn hint(&self, symbol: u32, line: usize, in_sentence: bool) -> GrammarError {
        let name = self.rules.name(symbol);
        let cause = if in_sentence || !name.starts_with(char::is_uppercase) {
            format!(
                "`{name}` has no quotes, so it is a nonterminal, and no rule defines it; for the word, write '{name}'"
            )
        } else {
            format!(
                "the nonterminal `{name}` is never defined; give it a rule, or put it in quotes if it is a word"
            )
        };
        GrammarError { line, cause }
    }

    /// Adds hints, first for the symbols that are spelt as one of the `unknown` words.
    pub(super) fn with_hints(&self, mut reason: String, unknown: &BTreeSet<&str>) -> String {
        for in_sentence in [true, false] {
            let fitting = self
                .undefined
                .iter()
                .filter(|&&(symbol, _)| unknown.contains(self.rules.name(symbol)) == in_sentence);
            for &(symbol, line) in fitting.take(HINTS_IN_A_REASON) {
                reason += &format!(". Hint, {}", self.hint(symbol, line, in_sentence));
            }
        }
        reason
    }

    /// `None` if the grammar has every word.
    pub(super) fn unknown_words(&self, words: &[&str], tokens: &[Token]) -> Option<String> {
        let unknown = words.iter().zip(tokens).filter(|(_, token)| token.is_empty());
        let unknown: BTreeSet<&str> = unknown.map(|(&word, _)| word).collect();
        let named = unknown.iter().map(|word| match word.floor_char_boundary(MAX_SYMBOL_BYTES) {
            end if end < word.len() => format!("`{}…`", &word[..end]),
            _ => format!("`{word}`"),
        });
        (!unknown.is_empty())
            .then(|| self.with_hints(format!("the grammar has no rule for {}", listed(named)), &unknown))
    }

    /// `None` if there is a parse.
    pub(super) fn why_not<W: Semiring>(&self, inside: &Inside<W>) -> Option<String> {
        if !inside.weight(inside.whole(self.rules.start)).is_zero() {
            return None;
        }
        let words = inside.tokens.len();
        let found = |length: usize| {
            let symbols = 0..self.rules.nonterminals.list.len() as u32;
            let present: Vec<_> =
                symbols.filter(|&symbol| inside.chart.row(symbol, length).is_some()).collect();
            let named = (0..=words - length).flat_map(|start| {
                interrupt::check();
                let spans = |&&symbol: &&u32| !inside.weight(Item { symbol, start, length }).is_zero();
                let labels: BTreeSet<_> =
                    present.iter().filter(spans).filter_map(|&symbol| self.label(symbol)).collect();
                let (first, last) = (start + 1, start + length);
                labels.into_iter().map(move |label| format!("`{label}` over words {first} to {last}"))
            });
            Some(listed(named)).filter(|named| !named.is_empty())
        };
        let longest = (1..=words).rev().find_map(found).map_or("no constituent was found".into(), |named| {
            format!("the longest constituents are {named}")
        });
        let start = self.rules.name(self.rules.start);
        let reason = format!("the start symbol `{start}` does not span the sentence; {longest}");
        Some(self.with_hints(reason, &BTreeSet::new()))
    }
}
