//! Data augmentation with the marks that a language's writers type, whether or not its treebank has them.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::typing::{Piece, is_unspaced};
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

fn is_quote(piece: &Piece) -> bool {
    QUOTES.contains(&piece.form.as_str())
}

/// Puts a mark after the piece at `at`. One that starts with a space stands apart.
fn append(pieces: &mut Vec<Piece>, at: usize, mark: &str) {
    let space_after = std::mem::replace(&mut pieces[at].space_after, mark.starts_with(' '));
    pieces.insert(at + 1, Piece { space_after, ..Piece::word(mark.trim()) });
}

fn opening(mark: &str) -> Piece {
    Piece { space_after: mark.ends_with(' '), ..Piece::word(mark.trim()) }
}

impl Typography {
    /// Everything that it can add to a text.
    pub(super) fn forms(&self) -> impl Iterator<Item = &str> {
        let marks = self.quotes.iter().flatten().chain(&self.stops).chain(&self.exclamations);
        let abbreviations = self.titles.split_whitespace().chain(self.abbreviations.split_whitespace());
        marks.map(|mark| mark.trim()).chain(abbreviations)
    }

    pub(super) fn vary(&self, pieces: &mut Vec<Piece>, random: &mut Random) {
        if let ([_, .., last], Some(stop)) = (&pieces[..], self.stops.choose(random))
            && matches!(last.form.as_str(), "." | "。")
            && random.random_bool(RESTOPPED)
        {
            let at = pieces.len() - 2;
            pieces[at].space_after = pieces.remove(at + 1).space_after;
            append(pieces, at, stop);
        }
        if let Some(pair) = self.quotes.choose(random) {
            self.vary_quotes(pieces, pair, random);
        }
        if self.dashes && random.random_bool(REDASHED) {
            let dash = DASHES[random.random_range(..DASHES.len())];
            for at in 0..pieces.len() {
                let apart = pieces[at].space_after && (at == 0 || pieces[at - 1].space_after);
                if apart && DASHES.contains(&pieces[at].form.as_str()) {
                    pieces[at].form = dash.into();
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
            pieces.iter_mut().for_each(|piece| piece.form = piece.form.chars().map(resize).collect());
        }
    }

    fn vary_quotes(&self, pieces: &mut Vec<Piece>, [open, close]: &[String; 2], random: &mut Random) {
        let quotes: Vec<usize> = (0..pieces.len()).filter(|&at| is_quote(&pieces[at])).collect();
        if let (pairs @ [_, ..], []) = quotes.as_chunks() {
            for &[first, last] in pairs.iter().filter(|_| random.random_bool(REQUOTED)) {
                pieces[first] = opening(open);
                pieces[last - 1].space_after = close.starts_with(' ');
                pieces[last].form = close.trim().into();
            }
        } else if quotes.is_empty() && random.random_bool(QUOTED) {
            append(pieces, pieces.len() - 1, close);
            pieces.insert(0, opening(open));
        } else if quotes.is_empty() && random.random_bool(PARTLY_QUOTED) {
            let first = random.random_range(..pieces.len());
            let last = first + random.random_range(..5usize);
            let ends = |at: usize| pieces[at].space_after || is_unspaced(pieces);
            let inside = pieces.get(first..last + 2).is_some_and(|words| words.iter().all(Piece::is_word));
            if inside && ends(last) && (first == 0 || ends(first - 1)) {
                append(pieces, last, close);
                if let Some(mark) = self.exclamations.choose(random).filter(|_| random.random_bool(EXCLAIMED))
                {
                    append(pieces, last, mark);
                }
                pieces.insert(first, opening(open));
            }
        }
    }
}
