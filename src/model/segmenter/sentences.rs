//! From the boundaries on units to sentences.

use std::ops::Range;

use super::{Boundary, Cut, Gap, Unit};

/// Text that runs on for more words than this is no sentence, and is divided.
pub const LONGEST_FOUND: usize = 1000;
/// The lengths, in tokens, of the pieces that it is divided into.
pub const PIECE: Range<usize> = 10..100;

/// The sentences among the units in `range`. Without `search`, only a [`Gap::Break`] ends one.
pub fn find_sentences(
    units: &[Unit],
    boundaries: &[Boundary],
    range: Range<usize>,
    search: bool,
) -> Vec<Range<usize>> {
    let mut sentences = Vec::new();
    let mut start = range.start;
    let mut end_at = |last: usize| sentences.push(std::mem::replace(&mut start, last + 1)..last + 1);
    // The last unit of each token in the sentence so far.
    let mut tokens = Vec::new();
    let mut words = 0;
    for index in range.filter(|&index| boundaries[index].cut != Cut::Nothing) {
        tokens.push(index);
        words += if boundaries[index].cut == Cut::MultiwordToken { 2 } else { 1 };
        if units[index].gap == Gap::Break || (search && boundaries[index].sentence_end > 0.0) {
            let mut rest = &tokens[..];
            while search && words > LONGEST_FOUND && rest.len() > PIECE.end {
                let odds = |&token: &usize| boundaries[rest[token]].sentence_end;
                let candidates = PIECE.start..PIECE.end.min(rest.len() - PIECE.start);
                let best = candidates.max_by(|a, b| odds(a).total_cmp(&odds(b))).unwrap_or(PIECE.start);
                end_at(rest[best]);
                rest = &rest[best + 1..];
            }
            end_at(index);
            tokens.clear();
            words = 0;
        }
    }
    sentences
}
