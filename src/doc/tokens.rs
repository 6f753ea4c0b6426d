//! A sentence's tokens as they were written, and the spaces between them.

use std::ops::Range;

use super::{Sentence, Span, Word};

/// The MISC entry of a token that touches the next one.
pub const NO_SPACE_AFTER: &str = "SpaceAfter=No";

/// A token as written: one word, or a multiword token.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub form: &'a str,
    pub span: Span,
    /// Indices into the sentence's words.
    pub words: Range<usize>,
    pub misc: Option<&'a str>,
    pub space_after: bool,
}

impl Sentence {
    #[doc(hidden)]
    pub fn tokens(&self) -> impl Iterator<Item = Token<'_>> {
        self.tokens_from(1)
    }

    /// From the token that has the word with this id.
    pub(crate) fn tokens_from(&self, id: usize) -> impl Iterator<Item = Token<'_>> {
        let passed = self.multiword_tokens.partition_point(|token| token.last < id);
        let mut multiword = self.multiword_tokens[passed..].iter().peekable();
        let mut next = multiword.peek().map_or(id, |token| token.first.min(id)) - 1;
        std::iter::from_fn(move || {
            let word = self.words.get(next)?;
            let (form, span, misc, end) = match multiword.next_if(|token| token.first == next + 1) {
                Some(token) => (&token.form, &token.span, &token.misc, token.last),
                None => (&word.form, &word.span, &word.misc, next + 1),
            };
            let words = std::mem::replace(&mut next, end)..end;
            let joined = misc.as_ref().is_some_and(|misc| {
                misc.split('|').any(|item| item.trim_ascii().eq_ignore_ascii_case(NO_SPACE_AFTER))
            });
            Some(Token { form, span: span.clone(), words, misc: misc.as_deref(), space_after: !joined })
        })
    }

    /// Sets the text and every span from the tokens and their spacing.
    pub(crate) fn rebuild_text(&mut self) {
        let mut text = String::new();
        let mut placed = Vec::with_capacity(self.words.len());
        for token in self.tokens() {
            placed.push((text.len()..text.len() + token.form.len(), token.words.clone()));
            text.push_str(token.form);
            if token.space_after && token.words.end < self.words.len() {
                text.push(' ');
            }
        }
        let mut multiword = self.multiword_tokens.iter_mut().peekable();
        for (span, words) in placed {
            if let Some(token) = multiword.next_if(|token| token.first == words.start + 1) {
                token.span = span.clone();
            }
            Self::place_words(&mut self.words[words], &text[span.clone()], span.start);
        }
        self.text = text;
    }

    /// For a script without spaces: every token touches the next.
    pub(crate) fn remove_spaces(&mut self) {
        let spaced: Vec<_> =
            self.tokens().filter(|token| token.space_after).map(|token| token.words).collect();
        for words in spaced {
            let misc = match self.multiword_tokens.iter_mut().find(|token| token.first == words.start + 1) {
                Some(token) => &mut token.misc,
                None => &mut self.words[words.start].misc,
            };
            *misc = Some(misc.take().map_or(NO_SPACE_AFTER.into(), |misc| misc + "|" + NO_SPACE_AFTER));
        }
        self.rebuild_text();
    }

    /// Gives the words of one token their own spans if they spell it, and the token's span otherwise.
    pub(crate) fn place_words(words: &mut [Word], token: &str, start: usize) {
        let rest = words.iter().try_fold(token, |rest, word| rest.strip_prefix(word.form.as_str()));
        let mut at = start;
        for word in words {
            word.span = if rest == Some("") { at..at + word.form.len() } else { start..start + token.len() };
            at = word.span.end;
        }
    }
}
