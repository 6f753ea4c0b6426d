//! A mistake in a pattern, shown where it stands.

use unicode_width::UnicodeWidthStr;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("column {column}: {cause}")]
pub struct PatternError {
    /// In characters from the start of the pattern, counted from 1.
    pub column: usize,
    pub cause: String,
    /// Two lines: the pattern around that column, and a caret under it.
    pub excerpt: String,
}

impl PatternError {
    /// `at` is a byte offset.
    pub(super) fn new(source: &str, at: usize, cause: &str) -> Self {
        const CONTEXT: usize = 60;
        let printable = |character: char| if character.is_control() { ' ' } else { character };
        let (before, after) = source.split_at(at);
        let column = before.chars().count() + 1;
        let before: String = before.chars().skip(column.saturating_sub(CONTEXT + 1)).map(printable).collect();
        let after: String = after.chars().take(CONTEXT).map(printable).collect();
        let excerpt = format!("{before}{after}\n{}^", " ".repeat(before.width()));
        Self { column, cause: cause.chars().map(printable).collect(), excerpt }
    }
}
