//! Tokens that are settled by rule before the network runs: addresses, emoji, decimals and clitics.

use std::ops::Range;

use unicode_properties::{EmojiStatus, UnicodeEmoji};

use super::conventions::Clitics;
use super::units::{Kind, Prior, has_emoji_form};
use super::{Conventions, Cut, Gap, Units, addresses};
use crate::interrupt;

pub(super) fn is_emoji(unit: &str) -> bool {
    let is_picture = |first: char| match first.emoji_status() {
        EmojiStatus::NonEmoji | EmojiStatus::NonEmojiButEmojiComponent => false,
        // Those before are marks of ordinary text, such as © and ‼.
        _ => first >= '\u{2190}',
    };
    !unit.is_ascii() && (has_emoji_form(unit) || unit.chars().next().is_some_and(is_picture))
}

fn is_apostrophe(unit: &str) -> bool {
    matches!(unit, "'" | "’")
}

impl Units {
    /// Looks at each run of touching units, from `first` on.
    pub(super) fn constrain_tokens(&mut self, first: usize, conventions: &Conventions) {
        let mut start = first;
        for last in first..self.list.len() {
            if self.list[last].kind != Kind::Ordinary {
                start = last + 1;
            } else if !self.touches_next(last) || self.list[last + 1].kind != Kind::Ordinary {
                if last > start {
                    interrupt::check();
                    self.constrain_run(start..last + 1, conventions);
                }
                start = last + 1;
            }
        }
    }

    fn constrain_run(&mut self, run: Range<usize>, conventions: &Conventions) {
        let origin = self.list[run.start].span().start;
        let mut found = Vec::new();
        addresses::find(&self.text[origin..self.list[run.end - 1].span().end], |bytes| found.push(bytes));
        for bytes in found {
            let units = &self.list[run.clone()];
            let start = units.partition_point(|unit| unit.span().end <= origin + bytes.start);
            let end = units.partition_point(|unit| unit.span().start < origin + bytes.end);
            if start < end {
                self.join(run.start + start..run.start + end, Cut::Word);
            }
        }
        for index in run.clone() {
            if self.list[index].given_cut.is_some() {
                continue;
            }
            let is_inner = index > run.start && index + 1 < run.end;
            match self.form(index) {
                "." | "．" if is_inner => self.constrain_decimal(index),
                "-" if is_inner => self.constrain_hyphen(index, run.clone(), conventions),
                "'" | "’" if is_inner => self.constrain_contraction(index, run.clone(), conventions),
                "“" | "„" | "«" if index == run.start => self.join(index..index + 1, Cut::Word),
                form if is_emoji(form) => self.join(index..index + 1, Cut::Word),
                _ => {}
            }
        }
    }

    fn constrain_decimal(&mut self, point: usize) {
        if [point - 1, point + 1].iter().all(|&index| self.form(index).starts_with(char::is_numeric)) {
            self.list[point].prior = Prior::Never;
        }
    }

    fn is_letters(&self, index: usize) -> bool {
        self.form(index).starts_with(char::is_alphabetic) && self.list[index].given_cut.is_none()
    }

    /// A pronoun after a verb and a hyphen.
    fn constrain_hyphen(&mut self, hyphen: usize, run: Range<usize>, conventions: &Conventions) {
        let is_clitic = |index: usize| conventions.is_clitic(self.form(index));
        let goes_on = hyphen + 3 < run.end && self.form(hyphen + 2) == "-";
        if !self.is_letters(hyphen - 1) || !self.is_letters(hyphen + 1) || !is_clitic(hyphen + 1) {
            return;
        }
        match conventions.clitics {
            // `rendez-vous` is a noun, and the `t` of `a-t-il` is left to the network.
            _ if ["rendez", "t"].iter().any(|host| self.form(hyphen - 1).eq_ignore_ascii_case(host)) => {}
            Clitics::Tokens if !goes_on || is_clitic(hyphen + 3) => self.join(hyphen..hyphen + 2, Cut::Word),
            Clitics::Words if !goes_on && (hyphen < run.start + 2 || self.form(hyphen - 2) != "-") => {
                self.join(hyphen - 1..hyphen + 2, Cut::MultiwordToken);
            }
            _ => {}
        }
    }

    /// Two contractions on one word, as in `I'd've`.
    fn constrain_contraction(&mut self, apostrophe: usize, run: Range<usize>, conventions: &Conventions) {
        let token = apostrophe - 1..apostrophe + 4;
        if conventions.clitics == Clitics::Contractions
            && token.end <= run.end
            && self.is_letters(token.start)
            && is_apostrophe(self.form(apostrophe + 2))
            && [apostrophe + 1, apostrophe + 3].iter().all(|&index| conventions.is_clitic(self.form(index)))
        {
            self.join(token, Cut::MultiwordToken);
        }
    }

    /// Whether a term may end with this unit, and another start after it.
    pub(super) fn is_word_boundary(&self, index: usize) -> bool {
        let unit = self.list[index];
        if unit.gap != Gap::None || unit.given_cut.is_some() {
            return unit.given_cut != Some(Cut::Nothing);
        }
        let in_word =
            |character: char| character == '_' || (character.is_alphanumeric() && character < '\u{e00}');
        let is_negation = is_apostrophe(self.form(index + 1))
            && self.touches_next(index + 1)
            && self.form(index + 2) == "t";
        let is_decimal = |point: usize| {
            self.list[point].prior == Prior::Never && self.touches_next(point) && self.form(point) == "."
        };
        !(is_negation
            || is_decimal(index)
            || is_decimal(index + 1)
            || (self.form(index).ends_with(in_word) && self.form(index + 1).starts_with(in_word)))
    }
}
