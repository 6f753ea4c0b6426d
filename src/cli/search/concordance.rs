//! A match in the middle of a line, with its context on each side.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use crate::doc::Sentence;
use crate::search::{Bound, Hit, Node};

/// Bold red for the match, and cyan for its named nodes.
const MATCH: &str = "\x1b[1;31m";
const NAMED: &str = "\x1b[36m";
const NAMED_IN_MATCH: &str = "\x1b[1;4;31m";
const PLAIN: &str = "\x1b[0m";

#[derive(Clone, Copy)]
pub struct Style {
    /// Of the context on each side, in a terminal's columns.
    pub width: usize,
    pub coloured: bool,
}

/// Text may hold line ends, escape sequences, and marks that reorder the rest of a line.
pub fn printable(character: char) -> char {
    let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if character.is_control() || character.is_whitespace() || reorders { ' ' } else { character }
}

/// How many bytes of these characters fit in `width` columns, and the columns that they leave.
fn fit(characters: impl Iterator<Item = char>, width: usize) -> (usize, usize) {
    let mut bytes = 0;
    let mut left = width;
    // Marks take no room, and there may be any number of them.
    for character in characters.take(4 * width) {
        let Some(less) = left.checked_sub(printable(character).width().unwrap_or(1)) else { break };
        left = less;
        bytes += character.len_utf8();
    }
    (bytes, left)
}

impl Style {
    pub fn line(self, hit: &Hit, sentence: &Sentence) -> String {
        let text = &sentence.text;
        let bytes = |node: Node| sentence.span_of(node.first, node.last);
        let matched = bytes(hit.node);
        let (before, padding) = fit(text[..matched.start].chars().rev(), self.width);
        let (after, _) = fit(text[matched.end..].chars(), self.width);
        let named: Vec<Range<usize>> = (hit.bound.iter().flatten())
            .filter_map(|bound| if let Bound::Node(node) = *bound { Some(node) } else { None })
            .filter(|&node| node != hit.node)
            .map(bytes)
            .collect();
        let colour_at = |at: usize| match (matched.contains(&at), named.iter().any(|span| span.contains(&at)))
        {
            (true, true) => NAMED_IN_MATCH,
            (true, false) => MATCH,
            (false, true) => NAMED,
            (false, false) => "",
        };
        let mut line = " ".repeat(padding);
        if !self.coloured {
            let shown = |bytes: Range<usize>| text[bytes].chars().map(printable);
            line.extend(shown(matched.start - before..matched.start).chain(['[']));
            line.extend(shown(matched.clone()).chain([']']));
            line.extend(shown(matched.end..matched.end + after));
            return line;
        }
        let start = matched.start - before;
        let mut current = "";
        for (offset, character) in text[start..matched.end + after].char_indices() {
            let colour = colour_at(start + offset);
            if colour != current {
                line.extend([if current.is_empty() { "" } else { PLAIN }, colour]);
                current = colour;
            }
            line.push(printable(character));
        }
        line + if current.is_empty() { "" } else { PLAIN }
    }
}
