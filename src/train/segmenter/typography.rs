//! Data augmentation with the marks that a language's writers type, whether or not its treebank has them.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::augmentation::{SurfaceToken, is_unspaced};
use crate::train::config::Typography;
use crate::train::run::Random;

/// How often a sentence's quotes, dashes or full stop are swapped for others.
const REQUOTED: f64 = 0.4;
const REDASHED: f64 = 0.4;
const RESTOPPED: f64 = 0.08;
/// How often a sentence without quotes gets a pair, around all of it or around a few words.
const QUOTED: f64 = 0.025;
const PARTLY_QUOTED: f64 = 0.035;
/// How often those few words then end in a mark that ends no sentence there.
const EXCLAIMED: f64 = 0.4;
/// How often a sentence is put in full-width characters, and how often in ASCII ones.
const RESIZED: f64 = 0.1;

const QUOTES: [&str; 11] = ["\"", "``", "''", "“", "”", "„", "«", "»", "「", "」", "＂"];
const DASHES: [&str; 3] = ["-", "–", "—"];
/// From an ASCII character to its full-width form.
const WIDENING: u32 = 0xfee0;

fn is_quote(token: &SurfaceToken) -> bool {
    QUOTES.contains(&token.form.as_str())
}

/// Puts a mark after the token at `at`. One that starts with a space stands apart.
fn append(tokens: &mut Vec<SurfaceToken>, at: usize, mark: &str) {
    let space_after = std::mem::replace(&mut tokens[at].space_after, mark.starts_with(' '));
    tokens.insert(at + 1, SurfaceToken { space_after, ..SurfaceToken::word(mark.trim()) });
}

fn opening(mark: &str) -> SurfaceToken {
    SurfaceToken { space_after: mark.ends_with(' '), ..SurfaceToken::word(mark.trim()) }
}

impl Typography {
    /// Everything that it can add to a text.
    pub(super) fn forms(&self) -> impl Iterator<Item = &str> {
        let marks = self.quotes.iter().flatten().chain(&self.stops).chain(&self.exclamations);
        let abbreviations = self.titles.split_whitespace().chain(self.abbreviations.split_whitespace());
        marks.map(|mark| mark.trim()).chain(abbreviations)
    }

    pub(super) fn vary(&self, tokens: &mut Vec<SurfaceToken>, random: &mut Random) {
        if let ([_, .., last], Some(stop)) = (&tokens[..], self.stops.choose(random))
            && matches!(last.form.as_str(), "." | "。")
            && random.random_bool(RESTOPPED)
        {
            let at = tokens.len() - 2;
            tokens[at].space_after = tokens.remove(at + 1).space_after;
            append(tokens, at, stop);
        }
        if let Some(pair) = self.quotes.choose(random) {
            self.vary_quotes(tokens, pair, random);
        }
        if self.dashes && random.random_bool(REDASHED) {
            let dash = DASHES[random.random_range(..DASHES.len())];
            for at in 0..tokens.len() {
                let apart = tokens[at].space_after && (at == 0 || tokens[at - 1].space_after);
                if apart && DASHES.contains(&tokens[at].form.as_str()) {
                    tokens[at].form = dash.into();
                }
            }
        }
        if self.full_width && random.random_bool(2.0 * RESIZED) {
            let (range, shift) = match random.random() {
                true => ('!'..='~', WIDENING),
                false => ('！'..='～', WIDENING.wrapping_neg()),
            };
            let resize = |character: char| {
                let resized = char::from_u32(u32::from(character).wrapping_add(shift));
                resized.filter(|_| range.contains(&character)).unwrap_or(character)
            };
            tokens.iter_mut().for_each(|token| token.form = token.form.chars().map(resize).collect());
        }
    }

    fn vary_quotes(&self, tokens: &mut Vec<SurfaceToken>, [open, close]: &[String; 2], random: &mut Random) {
        let quotes: Vec<usize> = (0..tokens.len()).filter(|&at| is_quote(&tokens[at])).collect();
        if let (pairs @ [_, ..], []) = quotes.as_chunks() {
            for &[first, last] in pairs.iter().filter(|_| random.random_bool(REQUOTED)) {
                tokens[first] = opening(open);
                tokens[last - 1].space_after = close.starts_with(' ');
                tokens[last].form = close.trim().into();
            }
        } else if quotes.is_empty() && random.random_bool(QUOTED) {
            append(tokens, tokens.len() - 1, close);
            tokens.insert(0, opening(open));
        } else if quotes.is_empty() && random.random_bool(PARTLY_QUOTED) {
            let first = random.random_range(..tokens.len());
            let last = first + random.random_range(..5usize);
            let ends = |at: usize| tokens[at].space_after || is_unspaced(tokens);
            let inside =
                tokens.get(first..last + 2).is_some_and(|words| words.iter().all(SurfaceToken::is_word));
            if inside && ends(last) && (first == 0 || ends(first - 1)) {
                append(tokens, last, close);
                if let Some(mark) = self.exclamations.choose(random).filter(|_| random.random_bool(EXCLAIMED))
                {
                    append(tokens, last, mark);
                }
                tokens.insert(first, opening(open));
            }
        }
    }
}
