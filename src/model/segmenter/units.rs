//! Cuts text into units: runs of letters or digits, and single characters of other kinds.

use std::collections::HashSet;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::Cut;
use crate::model::Size;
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

#[derive(Clone, Copy, Debug)]
pub struct Unit {
    start: u32,
    end: u32,
    pub gap: Gap,
    /// Set where the caller has decided, and the network is not asked.
    pub given_cut: Option<Cut>,
    /// A web or mail address can be longer than the network sees, so its units are told.
    in_address: bool,
    is_abbreviation: bool,
}

impl Unit {
    /// About what some units make as a sentence. Most of an address's units belong together.
    pub fn size_of(units: &[Self]) -> Size {
        let words = units.len() - units.iter().filter(|unit| unit.in_address).count() * 3 / 4;
        Size { words, bytes: units.iter().map(|unit| unit.span().len()).sum(), ..Size::default() }
    }

    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Words whose full stop the network is not shown, so that only the context can end a sentence there.
#[derive(Default)]
pub struct Abbreviations {
    words: HashSet<String>,
}

impl Abbreviations {
    pub const MAX_BYTES: usize = 64;

    pub fn new(words: &[String]) -> Self {
        Self { words: words.iter().map(|word| word.trim().trim_end_matches('.').to_lowercase()).collect() }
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
    pub fn push_text(&mut self, text: &str, breaks: Breaks, abbreviations: &Abbreviations) {
        let origin = self.text.len();
        self.text.push_str(text);
        assert!(u32::try_from(self.text.len()).is_ok(), "callers limit the size of their texts");
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let (run, after) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
            let start = origin + text.len() - rest.len();
            rest = after.trim_start();
            let gap = match (breaks, line_ends(&after[..after.len() - rest.len()])) {
                _ if rest.is_empty() => Gap::Break,
                (Breaks::BlankLines, 2..) | (Breaks::Lines, 1..) => Gap::Break,
                _ => Gap::Space,
            };
            self.push_run(run, start, gap, abbreviations);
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
    fn push_run(&mut self, run: &str, origin: usize, gap: Gap, abbreviations: &Abbreviations) {
        let first = self.list.len();
        let mut current = None;
        let mut add = |at: usize, length: usize, next: Class| {
            let start = (origin + at) as u32;
            let end = (origin + at + length) as u32;
            let joins = |current| match (current, next) {
                (Class::Invisible, _) | (_, Class::Invisible) => true,
                _ => current == next && next != Class::Single,
            };
            match self.list.last_mut().filter(|_| current.is_some_and(joins)) {
                Some(unit) => unit.end = end,
                None => {
                    let in_address = false;
                    let is_abbreviation = false;
                    self.list.push(Unit {
                        start,
                        end,
                        gap: Gap::None,
                        given_cut: None,
                        in_address,
                        is_abbreviation,
                    });
                }
            }
            current = if next == Class::Invisible { current.or(Some(next)) } else { Some(next) };
        };
        if run.is_ascii() {
            run.char_indices().for_each(|(at, character)| add(at, 1, class(character)));
        } else {
            for (at, grapheme) in run.grapheme_indices(true) {
                add(at, grapheme.len(), grapheme.chars().next().map_or(Class::Single, class));
            }
        }
        if self.list.len() > first + 2 && (run.contains("://") || run.contains("www.") || run.contains('@')) {
            self.list[first..].iter_mut().for_each(|unit| unit.in_address = true);
        }
        if !abbreviations.words.is_empty() {
            self.join_abbreviations(first, abbreviations);
        }
        let last = self.list.len() - 1;
        self.list[last].gap = gap;
    }

    /// Makes one unit of each listed word and its full stop, among the units from `first` on.
    fn join_abbreviations(&mut self, first: usize, abbreviations: &Abbreviations) {
        let run = self.list.split_off(first);
        for (index, &unit) in run.iter().enumerate() {
            let word_follows = run
                .get(index + 1)
                .is_some_and(|next| self.text[next.span()].starts_with(char::is_alphabetic));
            let word = |from: usize| &self.text[self.list[from].span().start..unit.span().start];
            let listed = (&self.text[unit.span()] == "." && !word_follows).then(|| {
                let near = (first..self.list.len())
                    .rev()
                    .take_while(|&from| word(from).len() <= Abbreviations::MAX_BYTES);
                near.filter(|&from| abbreviations.words.contains(&word(from).to_lowercase())).last()
            });
            match listed.flatten() {
                None => self.list.push(unit),
                Some(from) => {
                    let start = self.list[from].start;
                    self.list.truncate(from);
                    self.list.push(Unit { start, given_cut: Some(Cut::Word), is_abbreviation: true, ..unit });
                }
            }
        }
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
            form: if unit.is_abbreviation { form.trim_end_matches('.') } else { form },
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
