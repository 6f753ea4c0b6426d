//! Plain text: its paragraphs, the marks of quoted mail, and words that a line break divides.

use super::layout::LineBreak;
use super::lines::{Kind, Line, lines};
use super::{Cue, LineEnd, Newlines, Paragraph, Prose};
use crate::interrupt;

/// After these, a hyphen stands for a part that was left out, as in "pre- and post-war".
const CONJUNCTIONS: &[&str] =
    &["and", "or", "und", "oder", "bzw.", "sowie", "och", "og", "eller", "tai", "ou", "oraz"];

/// `is_word` says whether the language has a word, which decides if a hyphen at a line's end stays.
pub fn read_plain(source: String, newlines: Newlines, is_word: &dyn Fn(&str) -> bool) -> Prose {
    let prose = Prose { text: String::with_capacity(source.len()), ..Prose::default() };
    let mut reader = Reader { source: &source, newlines, is_word, prose, done: 0 };
    let mut block = Vec::new();
    for line in lines(&source) {
        interrupt::check();
        if line.text.is_empty() {
            reader.push_block(&mut block);
        } else {
            block.push(line);
        }
    }
    reader.push_block(&mut block);
    reader.push_space(source.len());
    let mut prose = reader.prose;
    prose.map.source = source;
    prose
}

struct Reader<'a> {
    source: &'a str,
    newlines: Newlines,
    is_word: &'a dyn Fn(&str) -> bool,
    prose: Prose,
    /// The source is copied or skipped up to here.
    done: usize,
}

impl Reader<'_> {
    /// Takes the lines between two blank ones.
    fn push_block(&mut self, lines: &mut Vec<Line>) {
        if self.newlines != Newlines::Space {
            // A `>` on a lone line may mean "more than".
            let is_quoted = |line: &Line| line.text.starts_with('>');
            let starts_quote =
                |[line, next]: &[Line; 2]| is_quoted(next) && (is_quoted(line) || line.text.ends_with(':'));
            if lines.array_windows().any(starts_quote) {
                lines.iter_mut().for_each(Line::unquote);
            }
            lines.iter_mut().for_each(Line::find_marker);
        }
        if self.newlines == Newlines::Auto && lines.len() > 1 {
            lines.iter_mut().for_each(Line::measure);
        }
        for paragraph in lines.split(|line| line.text.is_empty()).filter(|lines| !lines.is_empty()) {
            self.push_paragraph(paragraph);
        }
        lines.clear();
    }

    fn push_paragraph(&mut self, lines: &[Line]) {
        let start = self.prose.text.len();
        let mut starts_item = true;
        for (index, line) in lines.iter().enumerate() {
            interrupt::check();
            self.push_space(line.start);
            if let (Kind::Item(length), true) = (line.kind, starts_item) {
                let at = self.prose.text.len();
                self.prose.list_markers.push(at..at + usize::from(length));
            }
            let mut text = line.text;
            let mut cue = None;
            self.done = line.end();
            match (lines.get(index + 1), self.newlines) {
                (None, _) | (_, Newlines::Space) => {}
                (_, Newlines::Break) => cue = Some(Cue::Certain),
                (Some(next), Newlines::Auto) => {
                    let line_break = LineBreak::new(lines, index);
                    starts_item = line_break.starts_item();
                    cue = Some(line_break.cue());
                    if cue != Some(Cue::Certain)
                        && let Some(kept) = self.joined(line, next, &line_break)
                    {
                        text = kept;
                        cue = None;
                        self.done = next.start;
                    }
                }
            }
            self.prose.copy(text, line.start);
            self.prose.line_ends.extend(cue.map(|cue| LineEnd { at: self.prose.text.len(), cue }));
        }
        self.prose
            .paragraphs
            .extend(self.prose.trimmed_since(start).map(|span| Paragraph { span, block: None }));
    }

    /// Copies the white space up to `end`, without the marks of quoted mail.
    fn push_space(&mut self, end: usize) {
        for space in self.source[self.done..end].split('>') {
            self.prose.copy(space, self.done);
            self.done += space.len() + 1;
        }
    }

    /// If the next line goes on with no space between, what is kept of this one.
    fn joined<'a>(&self, line: &Line<'a>, next: &Line, line_break: &LineBreak) -> Option<&'a str> {
        let Some(stem) = line.text.strip_suffix(['-', '\u{2010}', '\u{ad}']) else {
            return line_break.is_unspaced_wrap().then_some(line.text);
        };
        let goes_on = next.text.starts_with(char::is_lowercase)
            || (next.text.starts_with(char::is_alphanumeric) && line_break.is_full());
        if !stem.ends_with(char::is_alphanumeric) || !goes_on || CONJUNCTIONS.contains(&next.first_word()) {
            return None;
        }
        let before = stem.trim_end_matches(char::is_alphabetic);
        let after = next.text.trim_start_matches(char::is_alphabetic);
        let left = &stem[before.len()..];
        let right = &next.text[..next.text.len() - after.len()];
        let is_capitals = |part: &str| part.chars().all(char::is_uppercase);
        let word = stem.rsplit(char::is_whitespace).next().unwrap_or(stem);
        let is_compound = left.chars().nth(1).is_none()
            || right.is_empty()
            || is_capitals(left) != is_capitals(right)
            || (right.starts_with(char::is_uppercase) && !is_capitals(right))
            || word.contains(['/', '@'])
            || (!(self.is_word)(&[left, right].concat())
                && (before.ends_with('-') || after.starts_with('-') || self.are_words(left, right)));
        Some(if is_compound && !line.text.ends_with('\u{ad}') { line.text } else { stem })
    }

    /// Many a syllable of two letters is also a word.
    fn are_words(&self, left: &str, right: &str) -> bool {
        [left, right].iter().all(|part| part.chars().nth(2).is_some() && (self.is_word)(part))
    }
}
