//! Judges a line break by the shape of the lines around it. A line that was wrapped is full: the next word would
//! not have fitted. One that stops short was ended on purpose.

use std::ops::RangeInclusive;

use super::Cue;
use super::lines::{Kind, Line, columns};
use super::prose::wraps_anywhere;

/// The lines on either side that are looked at.
const REACH: usize = 5;
/// The widths at which people and programs wrap text.
const USUAL_WIDTHS: RangeInclusive<u32> = 30..=125;
/// Lines shorter than this are no evidence of wrapping.
const NARROWEST: u32 = 20;
/// In percent of the widest line. Text set in a proportional font is this ragged.
const FULL: u32 = 85;

const WRAPPED: Cue = Cue::Odds(-6);
const UNKNOWN: Cue = Cue::Odds(0);
const POSSIBLE: Cue = Cue::Odds(3);
const LIKELY: Cue = Cue::Odds(9);
const VERY_LIKELY: Cue = Cue::Odds(14);
const ALL_BUT_CERTAIN: Cue = Cue::Odds(20);

/// The break after the line `index`, among its neighbours.
pub struct LineBreak<'a> {
    lines: &'a [Line<'a>],
    index: usize,
    widest: u32,
}

impl<'a> LineBreak<'a> {
    pub fn new(paragraph: &'a [Line<'a>], index: usize) -> Self {
        let first = index.saturating_sub(REACH);
        let lines = &paragraph[first..paragraph.len().min(index + 2 + REACH)];
        // A long address cannot be wrapped.
        let wrappable = lines.iter().filter(|line| !line.has_at_most(1) || !line.text.is_ascii());
        Self { lines, index: index - first, widest: wrappable.map(|line| line.width).max().unwrap_or(0) }
    }

    pub fn is_full(&self) -> bool {
        self.is_full_at(self.index)
    }

    fn is_full_at(&self, index: usize) -> bool {
        let next = &self.lines[index + 1];
        let word = if next.text.starts_with(wraps_anywhere) { 2 } else { columns(next.first_word()) };
        u64::from(self.lines[index].width + 1 + word) * 100 > u64::from(self.widest) * u64::from(FULL)
    }

    /// How many more of the other breaks look wrapped than look meant.
    fn wrapped_neighbours(&self) -> i32 {
        let vote = |index: usize| {
            let next = &self.lines[index + 1];
            match (self.is_full_at(index), next.initial().is_some_and(char::is_uppercase)) {
                _ if next.kind != Kind::Text => 0,
                (true, false) => 1,
                _ if next.starts_in_lower_case() && !self.lines[index].is_punctuated() => 1,
                (false, _) if !next.starts_in_lower_case() => -1,
                _ => 0,
            }
        };
        (0..self.lines.len() - 1).filter(|&index| index != self.index).map(vote).sum()
    }

    /// Whether the next line's marker starts an item, and did not just come to stand there.
    pub fn starts_item(&self) -> bool {
        let line = &self.lines[self.index];
        let is_item = |line: &&Line| matches!(line.kind, Kind::Item(_));
        is_item(&&self.lines[self.index + 1])
            && (self.lines.iter().filter(is_item).count() > 1
                || line.is_punctuated()
                || line.text.ends_with([':', ';', '：'])
                || !self.is_full()
                || !USUAL_WIDTHS.contains(&self.widest))
    }

    /// Whether it divides Chinese or Japanese only because the line was full.
    pub fn is_unspaced_wrap(&self) -> bool {
        self.unspaced_sides() == 2 && self.is_exactly_wrapped()
    }

    fn unspaced_sides(&self) -> usize {
        usize::from(self.lines[self.index].text.ends_with(wraps_anywhere))
            + usize::from(self.lines[self.index + 1].text.starts_with(wraps_anywhere))
    }

    fn is_exactly_wrapped(&self) -> bool {
        let line = &self.lines[self.index];
        let is_full = line.width + 4 >= self.widest && self.widest >= NARROWEST;
        let is_prose = self.lines.iter().any(|line| line.text.contains(['。', '！', '？']));
        line.text.ends_with(['，', '、']) || (is_full && is_prose && self.wrapped_neighbours() >= 0)
    }

    pub fn cue(&self) -> Cue {
        let (line, next) = (&self.lines[self.index], &self.lines[self.index + 1]);
        let rows = self.lines.iter().filter(|line| line.kind == Kind::Columns).count();
        let is_table = match (line.kind, next.kind) {
            (Kind::Columns, Kind::Columns) => true,
            (Kind::Columns, _) | (_, Kind::Columns) => rows > 1 && !next.starts_in_lower_case(),
            _ => false,
        };
        let goes_on = next.starts_in_lower_case() && !line.is_punctuated();
        if is_table
            || self.starts_item()
            || line.kind == Kind::Alone
            || next.kind == Kind::Alone
            || (line.quote_depth != next.quote_depth
                && !(goes_on && self.is_full() && !line.text.ends_with(':')))
        {
            Cue::Certain
        } else if line.is_punctuated() {
            if self.is_full() && self.wrapped_neighbours() >= 0 { UNKNOWN } else { POSSIBLE }
        } else if matches!(line.kind, Kind::Item(_)) && next.indent > line.indent {
            if goes_on || self.is_full() { WRAPPED } else { POSSIBLE }
        } else if self.unspaced_sides() > 0 && line.has_at_most(4) {
            match self.unspaced_sides() {
                _ if self.is_exactly_wrapped() => WRAPPED,
                1 if self.is_full() && self.wrapped_neighbours() > 0 => UNKNOWN,
                _ => Cue::Certain,
            }
        } else if goes_on {
            self.cue_before_lower_case()
        } else {
            self.cue_before_capital()
        }
    }

    /// Such a line goes on with the sentence, but in a list of things or in a chat.
    fn cue_before_lower_case(&self) -> Cue {
        let is_bare = |line: &Line| !line.is_punctuated() && !line.text.ends_with([',', ';']);
        let line = &self.lines[self.index];
        let short = || (0..self.lines.len() - 1).filter(|&index| !self.is_full_at(index)).count();
        if line.text.ends_with(',') && line.has_at_most(3) && !self.is_full() {
            POSSIBLE
        } else if self.lines.len() < 3 || !self.lines.iter().all(is_bare) {
            WRAPPED
        } else if self.lines.iter().all(|line| line.has_at_most(3)) {
            VERY_LIKELY
        } else if 2 * short() >= self.lines.len() - 1 {
            LIKELY
        } else {
            WRAPPED
        }
    }

    /// Also before a digit, a mark, or a script without case.
    fn cue_before_capital(&self) -> Cue {
        let line = &self.lines[self.index];
        let wrapped = self.wrapped_neighbours();
        if line.text.ends_with([',', ';']) && !line.has_at_most(4) {
            return if self.is_full() { WRAPPED } else { UNKNOWN };
        }
        // A heading starts afresh, and so does a line of a signature.
        let is_continuation = line.starts_in_lower_case()
            || self
                .index
                .checked_sub(1)
                .is_some_and(|before| self.is_full_at(before) && !self.lines[before].is_punctuated());
        match (self.is_full(), wrapped) {
            (false, ..0) => ALL_BUT_CERTAIN,
            (false, 1..) if is_continuation => POSSIBLE,
            (false, _) if line.width * 3 < self.widest * 2 => VERY_LIKELY,
            (false, 0) => LIKELY,
            (false, _) => POSSIBLE,
            (true, ..-1) => VERY_LIKELY,
            (true, 1..) if self.widest >= NARROWEST => WRAPPED,
            (true, _) if line.has_at_most(4) && self.widest < *USUAL_WIDTHS.start() => LIKELY,
            (true, _) if self.widest > *USUAL_WIDTHS.end() => LIKELY,
            (true, -1) => LIKELY,
            (true, _) => UNKNOWN,
        }
    }
}
