//! Adds to the network's log-odds that a sentence ends what it cannot see or was never taught: the layout, the
//! rest of the paragraph, the pairing of quotes, and each language's abbreviations.

use std::ops::Range;

use super::stops::Stop;
use super::units::{Kind, Prior};
use super::{Boundary, Conventions, Cut, Gap, Units};
use crate::interrupt;
use crate::markup::is_final_mark;

/// Log-odds that outweigh the network's. They are finite, so endless text is still divided at its likeliest places.
pub(super) const CERTAIN: f32 = 100.0;
/// Against an end with no mark, where the writer does use marks or markup.
const UNLIKELY: f32 = 7.0;
const DOUBTFUL: f32 = 0.5;
/// For an end after a rule of dashes or stars.
const LIKELY: f32 = 2.5;
const RULE_BYTES: usize = 8;
/// A label such as `Dear all:` has no more units than this.
const LABEL: usize = 4;

/// Where a sentence may end.
#[derive(Clone, Copy, PartialEq)]
pub enum Ends {
    Anywhere,
    /// The markup has given the headings and items, so few sentences are left that lack a mark.
    MostlyPunctuated,
    Punctuated,
}

/// Changes the boundaries of the units in `range`, which must end at a [`Gap::Break`].
pub fn adjust_ends(
    units: &Units,
    boundaries: &mut [Boundary],
    range: Range<usize>,
    ends: Ends,
    conventions: &Conventions,
) {
    let mut start = range.start;
    for block in units.list[range].split_inclusive(|unit| unit.gap == Gap::Break) {
        let range = start..start + block.len();
        start = range.end;
        let is_final = |index: usize| units.is_stop(index) || units.form(index) == ":";
        let is_punctuated = range.clone().rev().take(3).any(is_final);
        Block { units, boundaries, range, ends, conventions, is_punctuated }.adjust();
    }
}

impl Units {
    pub(super) fn is_stop(&self, index: usize) -> bool {
        let is_mark = |mark| is_final_mark(mark) || mark == '．';
        self.list[index].kind != Kind::Code && self.form(index).ends_with(is_mark)
    }
}

/// The units between two breaks.
pub(super) struct Block<'a> {
    pub units: &'a Units,
    pub boundaries: &'a mut [Boundary],
    pub range: Range<usize>,
    ends: Ends,
    pub conventions: &'a Conventions,
    /// Whether it ends with a mark.
    is_punctuated: bool,
}

impl Block<'_> {
    fn adjust(&mut self) {
        let mut sentence_start = self.range.start;
        let mut open_titles = 0usize;
        let mut index = self.range.start;
        while index + 1 < self.range.end {
            interrupt::check();
            match self.units.form(index) {
                "《" | "〈" => open_titles += 1,
                "》" | "〉" => open_titles = open_titles.saturating_sub(1),
                _ => {}
            }
            let unit = self.units.list[index];
            let mut odds = self.boundaries[index].sentence_end;
            if self.units.is_stop(index) && unit.given_cut != Some(Cut::Nothing) && unit.prior != Prior::Never
            {
                let stop = Stop::at(self, index);
                index = stop.last;
                odds = if open_titles > 0 && stop.is_in_title(self) { -CERTAIN } else { stop.odds(self) };
                stop.settle(self, odds > 0.0);
            } else if self.ends == Ends::Punctuated {
                odds -= CERTAIN;
            } else if odds > -LIKELY && unit.prior == Prior::None {
                odds += self.unmarked(index, index - sentence_start);
            }
            let last = self.units.list[index];
            match last.prior {
                Prior::None => {}
                Prior::Never => odds = -2.0 * CERTAIN,
                Prior::LineEnd(layout) if self.conventions.unfinished.contains(self.units.form(index)) => {
                    odds += f32::from(layout).min(UNLIKELY);
                }
                Prior::LineEnd(layout) => odds += f32::from(layout),
            }
            self.boundaries[index].sentence_end = odds;
            index += 1;
            if odds > 0.0 {
                sentence_start = index;
            }
        }
    }

    /// The first character of the next word, past an opening quote or bracket.
    pub fn next_initial(&self, index: usize) -> Option<char> {
        let initial = |next: usize| match self.units.list[next].kind {
            Kind::Code => Some('C'),
            _ => self.units.form(next).chars().next().filter(|first| first.is_alphanumeric()),
        };
        (index + 1..self.range.end).take(3).find_map(initial)
    }

    /// Whether rules made a token, such as an address, that ends with this unit.
    pub fn ends_given_token(&self, index: usize) -> bool {
        self.units.list[index].given_cut.is_some()
    }

    /// What the context adds to the log-odds of an end that has neither a mark nor a line break, after `length` units.
    fn unmarked(&self, index: usize, length: usize) -> f32 {
        let form = self.units.form(index);
        let next = self.units.form(index + 1);
        let is_inside = matches!(form, "(" | "[" | "«" | "“" | "「" | "（" | "《" | "》")
            || matches!(next, "," | "，" | "、");
        if self.ends == Ends::MostlyPunctuated || is_inside {
            return -CERTAIN;
        } else if !self.conventions.marks_its_ends {
            return 0.0;
        }
        let has_capital = |form: &str| form.starts_with(char::is_uppercase);
        let is_starter = self.conventions.starters.contains(next);
        let goes_on =
            self.next_initial(index).is_none_or(char::is_lowercase) && !self.ends_given_token(index + 1);
        if form.len() >= RULE_BYTES && form.starts_with(['-', '_', '*', '=']) {
            LIKELY
        } else if self.ends_given_token(index) {
            0.0
        } else if goes_on && matches!(form, ">" | "=" | "|") {
            -UNLIKELY
        } else if !self.is_punctuated {
            0.0
        } else if form.starts_with(char::is_lowercase) || goes_on || (form == ":" && length > LABEL) {
            -UNLIKELY
        } else if has_capital(form) && has_capital(next) && !is_starter {
            -UNLIKELY / 2.0
        } else {
            -DOUBTFUL
        }
    }
}
