//! The text that is left of a source once its markup is gone, and the way back.

use std::ops::Range;

use crate::doc::{Block, Sentence};

/// Every offset is a byte of `text`, and every list is in order.
#[derive(Clone, Default)]
pub struct Prose {
    pub text: String,
    /// None is blank, and only white space lies outside them.
    pub paragraphs: Vec<Paragraph>,
    pub line_ends: Vec<LineEnd>,
    /// Inline code, each of which is one word.
    pub code: Vec<Range<usize>>,
    /// The `1.` or `-` that starts an item of plain text, and ends no sentence.
    pub list_markers: Vec<Range<usize>>,
    pub map: SourceMap,
}

#[derive(Clone)]
pub struct Paragraph {
    pub span: Range<usize>,
    pub block: Option<Block>,
}

/// A line break inside a paragraph.
#[derive(Clone)]
pub struct LineEnd {
    /// Between the words on either side.
    pub at: usize,
    pub cue: Cue,
}

/// What the layout says of a sentence's end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    Certain,
    /// Log-odds, to be added to those that the words give.
    Odds(i8),
}

/// A stretch of prose that was copied from the source, or that stands for a stretch of it.
#[derive(Clone)]
struct Piece {
    start: usize,
    source: Range<usize>,
    copied: bool,
}

#[derive(Clone, Default)]
pub struct SourceMap {
    pub source: String,
    pieces: Vec<Piece>,
}

const LIGATURES: [&str; 7] = ["ff", "fi", "fl", "ffi", "ffl", "st", "st"];

impl Prose {
    /// Appends `text`, which the source has at `start`. Ligatures become their letters.
    pub(super) fn copy(&mut self, text: &str, start: usize) {
        let mut done = 0;
        // U+FB00 to U+FB06.
        for at in memchr::memchr_iter(0xef, text.as_bytes()) {
            if let [0xac, last @ 0x80..=0x86] = text.as_bytes()[at + 1..at + 3] {
                self.copy_exactly(&text[done..at], start + done);
                self.replace(LIGATURES[usize::from(last - 0x80)], start + at..start + at + 3);
                done = at + 3;
            }
        }
        self.copy_exactly(&text[done..], start + done);
    }

    fn copy_exactly(&mut self, text: &str, start: usize) {
        match self.map.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.copied && last.source.end == start => last.source.end += text.len(),
            _ => {
                let source = start..start + text.len();
                self.map.pieces.push(Piece { start: self.text.len(), source, copied: true });
            }
        }
        self.text.push_str(text);
    }

    /// Appends `text` in place of a stretch of the source.
    pub(super) fn replace(&mut self, text: &str, source: Range<usize>) {
        self.map.pieces.push(Piece { start: self.text.len(), source, copied: false });
        self.text.push_str(text);
    }

    /// What was appended since `start`, without the white space around it.
    pub(super) fn trimmed_since(&self, start: usize) -> Option<Range<usize>> {
        let text = self.text[start..].trim_start();
        let start = self.text.len() - text.len();
        (!text.is_empty()).then(|| start..start + text.trim_end().len())
    }
}

impl SourceMap {
    pub fn memory(&self) -> usize {
        self.source.capacity() + self.pieces.capacity() * size_of::<Piece>()
    }

    fn piece(&self, byte: usize) -> &Piece {
        &self.pieces[self.pieces.partition_point(|piece| piece.start <= byte) - 1]
    }

    /// Where the character at this byte of the prose starts in the source.
    pub fn start(&self, byte: usize) -> usize {
        let piece = self.piece(byte);
        piece.source.start + if piece.copied { byte - piece.start } else { 0 }
    }

    /// The source of a stretch of prose, which must not be empty.
    pub fn span(&self, prose: Range<usize>) -> Range<usize> {
        let last = self.piece(prose.end - 1);
        let end = if last.copied { last.source.start + prose.end - last.start } else { last.source.end };
        self.start(prose.start)..end
    }

    /// Gives a sentence that was found at byte `start` of the prose the text and spans that it has in the source.
    pub fn restore(&self, sentence: &mut Sentence, start: usize) {
        let whole = self.span(start..start + sentence.text.len());
        if self.source[whole.clone()] == sentence.text {
            return;
        }
        let words = sentence.words.iter_mut().map(|word| &mut word.span);
        for span in words.chain(sentence.multiword_tokens.iter_mut().map(|token| &mut token.span)) {
            let source = self.span(start + span.start..start + span.end);
            *span = source.start - whole.start..source.end - whole.start;
        }
        sentence.text = self.source[whole].into();
        sentence.has_markup = true;
    }
}

/// Chinese and Japanese, in which a line may be wrapped anywhere, and the break is no space.
pub(super) fn wraps_anywhere(character: char) -> bool {
    matches!(character, '\u{2e80}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
        || matches!(character, '\u{ff01}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}
