//! Judges a final mark: a full stop that may be an abbreviation's, a question in a quotation, and the like.

use super::conventions::Abbreviation;
use super::ends::{Block, CERTAIN};
use super::tokens::is_emoji;
use super::units::{Kind, Prior};
use super::{Cut, Gap};

/// Log-odds for an end.
const LIKELY: f32 = 6.0;
const SLIGHT: f32 = 1.5;
/// The units that `Lily's little brother asked` or a title may have.
const SPEAKER: usize = 7;
const TITLE: usize = 40;
/// In units. `c.-à-d` is among the longest.
const ABBREVIATION: usize = 6;

/// Final marks in a row, and the quotes and brackets that close after them. A sentence ends after all or none.
pub(super) struct Stop {
    first: usize,
    pub last: usize,
    last_mark: usize,
}

/// A word that touches a full stop.
struct Word<'a> {
    first: usize,
    text: &'a str,
}

impl Stop {
    pub fn at(block: &Block, first: usize) -> Self {
        let units = block.units;
        let touches_word = |index: usize| {
            units.touches_next(index) && units.form(index + 1).starts_with(char::is_alphanumeric)
        };
        let mut stop = Self { first, last: first, last_mark: first };
        for next in first + 1..block.range.end {
            let touches = units.touches_next(next - 1);
            let word_touches = touches_word(next);
            let closes = match units.form(next) {
                _ if units.list[next].kind == Kind::Code
                    || units.list[next].given_cut == Some(Cut::Nothing) =>
                {
                    false
                }
                ")" | "]" | "”" | "）" | "」" | "』" | "】" => touches,
                // Two apostrophes close a quotation even after a space.
                "'" if !touches && units.is_doubled(next) => !touches_word(next + 1),
                "\"" | "'" | "’" | "“" | "«" => touches && !word_touches,
                // French puts a space before it, and German opens with it.
                "»" => !word_touches && units.list[next - 1].prior == Prior::None,
                _ if touches && units.is_stop(next) => {
                    stop.last_mark = next;
                    true
                }
                form => touches && is_emoji(form) && !word_touches,
            };
            if !closes {
                break;
            }
            stop.last = next;
        }
        stop
    }

    pub fn is_in_title(&self, block: &Block) -> bool {
        (self.last + 1..block.range.end)
            .take(TITLE)
            .any(|index| matches!(block.units.form(index), "》" | "〉"))
    }

    pub fn odds(&self, block: &Block) -> f32 {
        let units = block.units;
        let ends = block.boundaries[self.first..=self.last].iter().map(|boundary| boundary.sentence_end);
        let odds = ends.fold(f32::MIN, f32::max);
        if self.last + 1 == block.range.end {
            return odds;
        }
        let mark = units.form(self.last_mark);
        let is_closed = self.last > self.last_mark;
        let is_spaced = !units.touches_next(self.last);
        let initial = block.next_initial(self.last);
        match units.form(self.last + 1) {
            // Two commas open a quotation in Dutch, German and Czech.
            "," if is_spaced && units.is_doubled(self.last + 1) => odds,
            "," | ";" | "，" | "、" | "；" | "》" | "〉" => -CERTAIN,
            // These particles follow a Japanese quotation.
            "と" | "っ" | "の" | "を" | "が" if is_closed => -CERTAIN,
            "“" | "「" | "«" if is_closed && !self.is_listed_quotation(block) => CERTAIN,
            _ if mark.ends_with(['。', '！', '？', '।', '؟']) => {
                if is_closed || self.is_quoted(block) {
                    odds
                } else {
                    CERTAIN
                }
            }
            _ if !is_spaced && block.boundaries[self.last].cut == Cut::Nothing => -CERTAIN,
            _ if !is_spaced || units.list[self.first].kind == Kind::Abbreviation => odds,
            _ if is_closed && mark != "." && matches!(units.form(self.last), "\"" | "”" | "’" | "'") => {
                match initial {
                    Some(initial) if initial.is_lowercase() => odds - LIKELY,
                    _ if block.conventions.speech_verbs.is_empty() => odds,
                    _ if self.has_speech_tag(block) => -CERTAIN,
                    _ => odds + LIKELY,
                }
            }
            _ if mark == "." && self.first == self.last => odds + self.full_stop(block, initial),
            _ if mark.ends_with('?') && self.word(block).is_some() => odds + SLIGHT,
            _ => odds,
        }
    }

    /// Japanese lists titles and sayings as `「…！」「…？」などの`.
    fn is_listed_quotation(&self, block: &Block) -> bool {
        block.units.form(self.last) == "」" && block.units.form(self.last_mark) != "。"
    }

    /// Whether a quotation or a bracket closes soon after, before another opens.
    fn is_quoted(&self, block: &Block) -> bool {
        let mut forms = (self.last + 1..block.range.end).take(3 * TITLE).map(|index| block.units.form(index));
        let is_bracket =
            |form: &&str| matches!(*form, "「" | "『" | "（" | "“" | "(" | "」" | "』" | "）" | "”" | ")");
        forms.find(is_bracket).is_some_and(|form| matches!(form, "」" | "』" | "）" | "”" | ")"))
    }

    /// Whether a speaker and a verb of saying follow, as in `"Why?" Dr. Amin asked.`
    fn has_speech_tag(&self, block: &Block) -> bool {
        let conventions = block.conventions;
        let form = |index: usize| if index < block.range.end { block.units.form(index) } else { "." };
        // In a tag, `he` and `the` keep their lower case.
        if conventions.starters.contains(form(self.last + 1)) && form(self.last + 1) != "I" {
            return false;
        }
        let in_speaker = |&index: &usize| match form(index) {
            "." => conventions.abbreviation(form(index - 1)).is_some() || form(index - 1).len() == 1,
            "'" | "’" | "-" => true,
            word => {
                word.starts_with(char::is_alphabetic)
                    && word != "and"
                    && !(word.ends_with("ed") && word.starts_with(char::is_lowercase))
            }
        };
        let is_verb = |index: usize| match form(index) {
            "wanted" => form(index + 2) == "know",
            "said" | "called" | "thought" => {
                !matches!(form(index + 1), "nothing" | "the" | "a" | "that" | "about")
            }
            word => conventions.speech_verbs.contains(word),
        };
        (self.last + 1..block.range.end).take(SPEAKER).take_while(in_speaker).any(|index| is_verb(index + 1))
    }

    /// The letters before the stop, with any stops and hyphens between them.
    fn word<'a>(&self, block: &Block<'a>) -> Option<Word<'a>> {
        let units = block.units;
        let is_letters = |index: usize| units.form(index).starts_with(char::is_alphabetic);
        let in_word = |&index: &usize| {
            let is_inner_hyphen = || {
                units.form(index) == "-"
                    && (block.range.start..index).rev().take(3).any(|at| units.form(at) == ".")
            };
            units.touches_next(index) && (is_letters(index) || units.form(index) == "." || is_inner_hyphen())
        };
        let near = (block.range.start..self.first).rev().take(ABBREVIATION);
        let first = near.take_while(in_word).filter(|&index| is_letters(index)).last()?;
        let text = &units.text[units.list[first].span().start..units.list[self.first].span().start];
        Some(Word { first, text })
    }

    /// What the words on either side add to the log-odds of an end.
    fn full_stop(&self, block: &Block, initial: Option<char>) -> f32 {
        let (units, conventions) = (block.units, block.conventions);
        let form = |index: usize| if block.range.contains(&index) { units.form(index) } else { "" };
        let next = form(self.last + 1);
        let is_capital = initial.is_some_and(char::is_uppercase);
        // The `A` of `J. A. Smith` is no article.
        let is_starter =
            conventions.starters.contains(next) && !matches!(form(self.last + 2), "." | "-" | "&");
        if units.gap_before(self.first) != Gap::None
            || matches!(next, ")" | "'" | "\"") && !units.touches_next(self.last + 1)
        {
            return 0.0;
        } else if block.ends_given_token(self.first - 1) {
            return if is_capital { 2.0 * LIKELY } else { 0.0 };
        }
        let Some(word) = self.word(block) else { return if is_starter { LIKELY } else { SLIGHT } };
        let is_common = || {
            next.chars().nth(1).is_some_and(char::is_lowercase)
                && is_capital
                && !conventions.followers.contains(next)
                && form(self.last + 2).starts_with(char::is_lowercase)
        };
        let is_initial = word.text.chars().nth(1).is_none();
        let before = form(word.first.wrapping_sub(1));
        match conventions.abbreviation(word.text) {
            Some(Abbreviation::Numbering) if next.starts_with(char::is_numeric) => -CERTAIN,
            Some(Abbreviation::TitleOrStreet) if before.starts_with(char::is_uppercase) => {
                let place = form(word.first.wrapping_sub(2));
                let is_street = (matches!(place, "on" | "at" | "down" | "along")
                    || place.starts_with(char::is_numeric))
                    && !conventions.followers.contains(before);
                if is_starter || (is_street && is_common()) { CERTAIN } else { -SLIGHT }
            }
            Some(Abbreviation::Leading | Abbreviation::TitleOrStreet) => {
                if is_starter && word.text.starts_with(char::is_uppercase) { 0.0 } else { -CERTAIN }
            }
            Some(_) if initial.is_some_and(char::is_lowercase) => -LIKELY,
            _ if is_starter => CERTAIN,
            Some(Abbreviation::Trailing) if is_common() => CERTAIN,
            Some(_) => 0.0,
            None if word.text.contains('.') => {
                let is_object = [1, 2]
                    .iter()
                    .any(|back| conventions.prepositions.contains(form(word.first.wrapping_sub(*back))));
                if is_object && is_common() { CERTAIN } else { 0.0 }
            }
            None if is_initial && initial.is_some_and(char::is_lowercase) => -SLIGHT,
            None if is_initial || !is_capital || !conventions.has_abbreviations() => 0.0,
            None if word.text.starts_with(char::is_lowercase) && word.text.chars().nth(2).is_some() => {
                2.0 * LIKELY
            }
            None => SLIGHT,
        }
    }

    /// Leaves the end to the last unit, and makes the tokens agree with it.
    pub fn settle(&self, block: &mut Block, ends: bool) {
        let network_ended =
            block.boundaries[self.first..=self.last].iter().any(|boundary| boundary.sentence_end > 0.0);
        block.boundaries[self.first..self.last]
            .iter_mut()
            .for_each(|boundary| boundary.sentence_end = -CERTAIN);
        if ends == network_ended && !ends {
            return;
        }
        if ends && !block.ends_given_token(self.last) && block.boundaries[self.last].cut == Cut::Nothing {
            block.boundaries[self.last].cut = Cut::Word;
        }
        if ends != network_ended
            && block.units.form(self.first) == "."
            && let Some(word) = self.word(block).filter(|_| !block.ends_given_token(self.first - 1))
        {
            let is_listed = block.conventions.abbreviation(word.text).is_some();
            let cut = &mut block.boundaries[self.first - 1].cut;
            if !ends && is_listed && self.first == self.last {
                *cut = Cut::Nothing;
            } else if ends && !is_listed && !word.text.contains('.') && *cut == Cut::Nothing {
                *cut = Cut::Word;
            }
        }
    }
}
