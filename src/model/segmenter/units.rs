//! Cuts text into units: runs of letters or digits, and single characters of other kinds.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{Abbreviations, Cut};
use crate::interrupt;
use crate::model::vocabulary::{Passage, Position, is_invisible};

/// What follows a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gap {
    None,
    Space,
    /// An end that no sentence crosses.
    Break,
}

/// Which white space is a [`Gap::Break`].
#[derive(Clone, Copy, PartialEq)]
pub enum Breaks {
    BlankLines,
    Lines,
    Never,
}

/// What is known, before the network is asked, of a sentence's end after a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Prior {
    None,
    Never,
    /// With the log-odds that the layout gives.
    LineEnd(i8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Ordinary,
    /// One that the caller listed, with its full stop.
    Abbreviation,
    Code,
}

#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub(super) start: u32,
    end: u32,
    pub gap: Gap,
    /// Set where the caller has decided, and the network is not asked.
    pub given_cut: Option<Cut>,
    /// A web or mail address can be longer than the network sees, so its units are told.
    in_address: bool,
    pub(super) kind: Kind,
    pub(super) prior: Prior,
}

impl Unit {
    pub(super) fn new(span: Range<usize>) -> Self {
        Self {
            start: span.start as u32,
            end: span.end as u32,
            gap: Gap::None,
            given_cut: None,
            in_address: false,
            kind: Kind::Ordinary,
            prior: Prior::None,
        }
    }

    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Any number of texts end to end, with their units. Holds up to 4 GiB.
#[derive(Default)]
pub struct Units {
    pub text: String,
    pub list: Vec<Unit>,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letters,
    Digits,
    /// A mark that people repeat to make one longer mark.
    Repeated(char),
    Single,
    Invisible,
}

fn class(character: char) -> Class {
    match character {
        'a'..='z' | 'A'..='Z' => Class::Letters,
        '0'..='9' => Class::Digits,
        '.' | '-' | '_' | '=' | '*' | '!' | '?' | '~' | '#' | '+' => Class::Repeated(character),
        '\0'..='\u{7f}' => Class::Single,
        // Thai, Lao, Myanmar, Khmer, Chinese and Japanese put no spaces between words.
        '\u{e00}'..='\u{eff}'
        | '\u{1000}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{2e80}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{3ffff}' => Class::Single,
        _ if character.is_alphabetic() => Class::Letters,
        _ if character.is_numeric() => Class::Digits,
        _ if is_invisible(character) => Class::Invisible,
        _ => Class::Single,
    }
}

/// A digit or a letter is an emoji too, with a keycap or this variation selector.
pub(super) fn has_emoji_form(grapheme: &str) -> bool {
    grapheme.len() > 3 && grapheme.ends_with(['\u{fe0f}', '\u{20e3}'])
}

fn line_ends(space: &str) -> usize {
    let weight = |(at, character): (usize, char)| match character {
        '\r' => usize::from(!space[at + 1..].starts_with('\n')),
        '\n' | '\u{85}' | '\u{2028}' => 1,
        '\u{2029}' => 2,
        _ => 0,
    };
    space.char_indices().map(weight).sum()
}

impl Units {
    /// Adds text as training does, with every decision left to the network.
    pub fn push_text(&mut self, text: &str, breaks: Breaks, abbreviations: &Abbreviations) {
        let bytes = self.append(text);
        self.push_units(text, bytes.start, breaks, abbreviations);
        self.set_last_gap(Gap::Break);
    }

    pub(super) fn append(&mut self, text: &str) -> Range<usize> {
        self.text.push_str(text);
        assert!(u32::try_from(self.text.len()).is_ok(), "callers limit the size of their texts");
        self.text.len() - text.len()..self.text.len()
    }

    /// A break stays one.
    pub(super) fn set_last_gap(&mut self, gap: Gap) {
        if let Some(last) = self.list.last_mut().filter(|last| last.gap != Gap::Break) {
            last.gap = gap;
        }
    }

    /// Adds the units of `text`, which was appended at `origin`.
    pub(super) fn push_units(
        &mut self,
        text: &str,
        origin: usize,
        breaks: Breaks,
        abbreviations: &Abbreviations,
    ) {
        let mut rest = text;
        while !rest.is_empty() {
            interrupt::check();
            let (run, after) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
            self.push_run(run, origin + text.len() - rest.len(), abbreviations);
            rest = after.trim_start();
            let space = &after[..after.len() - rest.len()];
            self.set_last_gap(match breaks {
                _ if space.is_empty() => Gap::None,
                Breaks::BlankLines if line_ends(space) > 1 => Gap::Break,
                Breaks::Lines if line_ends(space) > 0 => Gap::Break,
                _ => Gap::Space,
            });
        }
    }

    /// Adds a word that must stay as it is, and a space. The word must not be blank.
    pub fn push_word(&mut self, word: &str, gap: Gap, abbreviations: &Abbreviations) {
        let first = self.list.len();
        let start = self.text.len() as u32;
        self.push_text(word, Breaks::Never, abbreviations);
        self.list[first..].iter_mut().for_each(|unit| unit.given_cut = Some(Cut::Nothing));
        self.list[first].start = start;
        let last = self.list.len() - 1;
        self.list[last] =
            Unit { end: self.text.len() as u32, gap, given_cut: Some(Cut::Word), ..self.list[last] };
        self.text.push(' ');
    }

    /// Adds the units of some text without white space.
    fn push_run(&mut self, run: &str, origin: usize, abbreviations: &Abbreviations) {
        let first = self.list.len();
        let mut current = None;
        let mut add = |at: usize, length: usize, next: Class| {
            let span = origin + at..origin + at + length;
            let joins = |current| match (current, next) {
                (Class::Invisible, _) | (_, Class::Invisible) => true,
                _ => current == next && next != Class::Single,
            };
            match self.list.last_mut().filter(|_| current.is_some_and(joins)) {
                Some(unit) => unit.end = span.end as u32,
                None => self.list.push(Unit::new(span)),
            }
            current = if next == Class::Invisible { current.or(Some(next)) } else { Some(next) };
        };
        if run.is_ascii() {
            run.char_indices().for_each(|(at, character)| add(at, 1, class(character)));
        } else {
            for (at, grapheme) in run.grapheme_indices(true) {
                let first = grapheme.chars().next().filter(|_| !has_emoji_form(grapheme));
                add(at, grapheme.len(), first.map_or(Class::Single, class));
            }
        }
        if self.list.len() > first + 2 && (run.contains("://") || run.contains("www.") || run.contains('@')) {
            self.list[first..].iter_mut().for_each(|unit| unit.in_address = true);
        }
        abbreviations.join(self, first);
    }

    pub(super) fn form(&self, index: usize) -> &str {
        &self.text[self.list[index].span()]
    }

    /// Whether the unit after this one touches it.
    pub(super) fn touches_next(&self, index: usize) -> bool {
        self.list[index].gap == Gap::None
    }

    /// Whether the unit after this one touches it, and is the same.
    pub(super) fn is_doubled(&self, index: usize) -> bool {
        self.touches_next(index) && self.form(index) == self.form(index + 1)
    }

    /// Leaves it to nobody else whether a token ends with this unit.
    pub(super) fn cut_after(&mut self, index: usize) {
        self.list[index].given_cut.get_or_insert(Cut::Word);
    }

    /// Makes these units one token, which `cut` ends.
    pub(super) fn join(&mut self, units: Range<usize>, cut: Cut) {
        if self.gap_before(units.start) == Gap::None {
            self.cut_after(units.start - 1);
        }
        self.list[units.clone()].iter_mut().for_each(|unit| unit.given_cut = Some(Cut::Nothing));
        self.list[units.end - 1].given_cut = Some(cut);
    }

    pub fn gap_before(&self, index: usize) -> Gap {
        index.checked_sub(1).map_or(Gap::Break, |before| self.list[before].gap)
    }

    /// Each paragraph is a sequence.
    pub fn passage(&self, range: Range<usize>) -> Passage<'_> {
        let paragraphs = self.list[range.clone()].split_inclusive(|unit| unit.gap == Gap::Break);
        Passage {
            sequences: paragraphs.map(<[_]>::len).collect(),
            positions: range.map(|index| self.position(index)).collect(),
        }
    }

    /// The unit as the network sees it, with its surroundings as one feature.
    pub fn position(&self, index: usize) -> Position<'_> {
        let unit = self.list[index];
        let before = self.gap_before(index);
        let form = self.text[unit.span()].trim();
        Position {
            form: match unit.kind {
                Kind::Ordinary => form,
                Kind::Abbreviation => form.trim_end_matches('.'),
                // Whatever it holds, code reads as a name does.
                Kind::Code => "Code",
            },
            context: before as u8 + 3 * unit.gap as u8 + 9 * u8::from(unit.in_address),
            attached: before == Gap::None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, abbreviations: &[String]) -> String {
        let mut units = Units::default();
        units.push_text(text, Breaks::BlankLines, &Abbreviations::new(abbreviations));
        units.list.iter().flat_map(|unit| [&text[unit.span()], ["|", " ", "¶"][unit.gap as usize]]).collect()
    }

    #[test]
    fn cuts_between_unlike_characters_but_never_inside_a_grapheme() {
        assert_eq!(shown(" It's 3pm...\r\nok\r\n \r\n))", &[]), "It|'|s 3|pm|... ok¶)|)¶");
        assert_eq!(shown("\u{feff}cafe\u{301}s 東京 👩‍🚀👍🏽", &[]), "\u{feff}cafe\u{301}s 東|京 👩‍🚀|👍🏽¶");
    }

    #[test]
    fn joins_listed_abbreviations() {
        assert_eq!(shown("(Whse., e.g. g.x", &["whse".into(), "e.g.".into()]), "(|Whse.|, e.g. g|.|x¶");
    }
}
