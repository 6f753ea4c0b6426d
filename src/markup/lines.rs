//! The lines of plain text, and what each looks like.

use unicode_width::UnicodeWidthStr;

/// What starts an item, with or without a space after it.
const BULLETS: &str = "•◦▪▫‣⁃●○■□◆◇►▸➤・☐☑✓✔①②③④⑤⑥⑦⑧⑨⑩\u{f0b7}";
/// These need the space.
const DASHES: &str = "-*+–—·→>";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    /// With the length of its marker.
    Item(u8),
    /// A heading marked with `#`, a rule, or a table's row between bars.
    Alone,
    /// Has gaps that may be those between columns.
    Columns,
}

pub struct Line<'a> {
    /// Without the white space around it.
    pub text: &'a str,
    /// Where `text` starts in the source.
    pub start: usize,
    pub indent: u32,
    /// In columns, with the indent. Zero until [`Self::measure`].
    pub width: u32,
    /// The number of `>` marks that were taken off.
    pub quote_depth: u8,
    pub kind: Kind,
}

/// Every line of `source`. A paragraph separator is followed by a blank one.
pub fn lines(source: &str) -> impl Iterator<Item = Line<'_>> {
    let mut start = 0;
    source.split_inclusive(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']).flat_map(move |raw| {
        let line = (raw != "\n" || !source[..start].ends_with('\r')).then(|| Line::new(raw, start));
        start += raw.len();
        line.into_iter().chain(raw.ends_with('\u{2029}').then(|| Line::new("", start)))
    })
}

pub fn columns(text: &str) -> u32 {
    (if text.is_ascii() { text.len() } else { text.width() }) as u32
}

pub fn is_final_mark(character: char) -> bool {
    ".!?…。！？।؟".contains(character)
}

impl<'a> Line<'a> {
    fn new(raw: &'a str, start: usize) -> Self {
        let text = raw.trim_start();
        let indent = raw.len() - text.len();
        Self {
            text: text.trim_end(),
            start: start + indent,
            indent: indent as u32,
            width: 0,
            quote_depth: 0,
            kind: Kind::Text,
        }
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn unquote(&mut self) {
        let mut rest = self.text;
        let mut depth = 0u8;
        while let Some(inner) = rest.trim_start().strip_prefix('>') {
            rest = inner;
            depth = depth.saturating_add(1);
        }
        if depth > 0 {
            *self = Self { quote_depth: depth, ..Self::new(rest, self.end() - rest.len()) };
        }
    }

    pub fn find_marker(&mut self) {
        self.kind = marker_length(self.text).map_or(Kind::Text, |length| Kind::Item(length as u8));
    }

    pub fn measure(&mut self) {
        let text = self.text;
        self.width = self.indent + columns(text);
        let is_heading = text.starts_with('#') && text.trim_start_matches('#').starts_with(' ');
        let is_rule = text.len() > 1 && text.chars().all(|mark| "-=_*~+|: ─━═".contains(mark));
        let has_gap = |(at, _)| !text[..at].ends_with(is_final_mark);
        if is_heading || is_rule || (text.starts_with('|') && text.ends_with('|')) {
            self.kind = Kind::Alone;
        } else if self.kind == Kind::Text
            && (text.contains('\t') || text.contains(" | ") || text.match_indices("   ").any(has_gap))
        {
            self.kind = Kind::Columns;
        }
    }

    /// Whether its last mark but for quotes and brackets can end a sentence.
    pub fn is_punctuated(&self) -> bool {
        self.text.trim_end_matches(|mark| "\"'”’»)]」』） ".contains(mark)).ends_with(is_final_mark)
    }

    /// Its first letter or digit, if that is in its first word.
    pub fn initial(&self) -> Option<char> {
        self.first_word().chars().find(|character| character.is_alphanumeric())
    }

    /// An address is in lower case wherever it stands.
    pub fn starts_in_lower_case(&self) -> bool {
        let word = self.first_word();
        self.initial().is_some_and(char::is_lowercase)
            && !(word.contains('@') || word.contains("://") || word.starts_with("www."))
    }

    pub fn first_word(&self) -> &'a str {
        self.text.split(char::is_whitespace).next().unwrap_or_default()
    }

    pub fn has_at_most(&self, words: usize) -> bool {
        self.text.split_whitespace().nth(words).is_none()
    }
}

/// The length of a bullet, or of a number such as `2.`, `(b)`, `iv)`, `3.1` or `一、`, if text follows it.
fn marker_length(line: &str) -> Option<usize> {
    let first = line.chars().next()?;
    let after = &line[first.len_utf8()..];
    if BULLETS.contains(first) || (DASHES.contains(first) && after.starts_with(char::is_whitespace)) {
        return (!after.is_empty()).then_some(first.len_utf8());
    }
    let inner = line.strip_prefix(['(', '（', '[']).unwrap_or(line);
    let in_label = |character: char| character.is_alphanumeric() || character == '.';
    let (end, _) = inner.char_indices().take(12).find(|&(_, character)| !in_label(character))?;
    let (label, rest) = inner.split_at(end);
    let closer = rest.chars().next().filter(|closer| ")]）、．".contains(*closer));
    let number = label.strip_suffix('.').unwrap_or(label);
    let rest = &rest[closer.map_or(0, char::len_utf8)..];
    let all_in = |set: &str| number.chars().all(|character| set.contains(character));
    let is_numeral =
        |part: &str| (1..=4).contains(&part.chars().count()) && part.chars().all(char::is_numeric);
    let is_number = number.split('.').all(is_numeral) || all_in("一二三四五六七八九十");
    let is_letter = (number.len() == 1 && first != 'p') || all_in("ivx") || all_in("IVX");
    let is_marked = match closer {
        Some(_) => true,
        None if inner.len() < line.len() => false,
        // `3.1 Terms`, but not `3.1 litres`.
        None if number == label => label.contains('.') && rest.trim_start().starts_with(char::is_uppercase),
        None => true,
    };
    let is_apart = rest.starts_with(char::is_whitespace) || closer.is_some_and(|closer| !closer.is_ascii());
    (!number.is_empty() && (is_number || is_letter) && is_marked && is_apart && !rest.is_empty())
        .then_some(line.len() - rest.len())
}
