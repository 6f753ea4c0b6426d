//! Gathers the text of nested elements into paragraphs. Markdown and HTML share it, since one may hold the other.

use std::ops::Range;

use super::prose::wraps_anywhere;
use super::{Cue, LineEnd, MAX_DEPTH, Paragraph, Prose, TooDeep};
use crate::doc::Block;

/// People break a line on purpose between the lines of an address, but also in the middle of a sentence.
const FORCED_BREAK: Cue = Cue::Odds(13);
const BEFORE_LOWER_CASE: Cue = Cue::Odds(3);

/// What an element does to the text inside it.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Starts and ends paragraphs, and names them if it can.
    Block(Option<Block>),
    HiddenBlock,
    HiddenInline,
    Code,
}

#[derive(Clone)]
struct Open {
    /// Markdown's own elements have the empty name.
    name: &'static str,
    role: Role,
    /// These three hold for the text inside, with what encloses the element counted in.
    block: Block,
    hidden: bool,
    code: bool,
}

#[derive(Clone, Default)]
pub struct Blocks {
    prose: Prose,
    open: Vec<Open>,
    paragraph_start: usize,
    code_start: usize,
    /// A line break in the source, which waits for the character after it.
    soft_break: Option<Range<usize>>,
}

impl Blocks {
    pub fn is_hidden(&self) -> bool {
        self.open.last().is_some_and(|open| open.hidden)
    }

    fn in_code(&self) -> bool {
        self.open.last().is_some_and(|open| open.code)
    }

    pub fn open(&mut self, name: &'static str, role: Role) -> Result<(), TooDeep> {
        if self.open.len() == MAX_DEPTH {
            return Err(TooDeep);
        }
        let outer = self.open.last().map_or(Block::Paragraph, |open| open.block);
        let block = if let Role::Block(Some(block)) = role { block } else { outer };
        let hidden = self.is_hidden() || matches!(role, Role::HiddenBlock | Role::HiddenInline);
        match role {
            Role::Block(_) | Role::HiddenBlock => self.end_paragraph(),
            Role::Code if !self.in_code() => self.code_start = self.prose.text.len(),
            Role::Code | Role::HiddenInline => {}
        }
        let code = role == Role::Code || (role == Role::HiddenInline && self.in_code());
        self.open.push(Open { name, role, block, hidden, code });
        Ok(())
    }

    /// Closes the innermost element with one of `names`, unless one of `scope` is further in.
    pub fn close(&mut self, names: &[&str], scope: &[&str]) -> bool {
        let stops = |open: &Open| names.contains(&open.name) || scope.contains(&open.name);
        let found = self.open.iter().rposition(stops).filter(|&depth| names.contains(&self.open[depth].name));
        while found.is_some_and(|depth| depth < self.open.len()) {
            match self.open[self.open.len() - 1].role {
                Role::Block(_) | Role::HiddenBlock => self.end_paragraph(),
                Role::Code if !self.open.iter().nth_back(1).is_some_and(|outer| outer.code) => {
                    self.end_code()
                }
                Role::Code | Role::HiddenInline => {}
            }
            self.open.pop();
        }
        found.is_some()
    }

    fn end_code(&mut self) {
        self.prose.code.extend(self.prose.trimmed_since(self.code_start));
        self.code_start = self.prose.text.len();
    }

    /// Does nothing inside a hidden element, which may be in the middle of a sentence.
    pub fn end_paragraph(&mut self) {
        if !self.is_hidden() {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if self.in_code() {
            self.end_code();
        }
        if let Some(span) = self.prose.trimmed_since(self.paragraph_start) {
            let block = Some(self.open.last().map_or(Block::Paragraph, |open| open.block));
            self.prose.paragraphs.push(Paragraph { span, block });
            self.prose.replace("\n\n", 0..0);
        }
        self.soft_break = None;
        self.paragraph_start = self.prose.text.len();
        self.code_start = self.prose.text.len();
    }

    /// Adds text that the source has at `start`.
    pub fn copy(&mut self, text: &str, start: usize) {
        if self.admits(text) {
            self.prose.copy(text, start);
        }
    }

    /// Adds the text that an entity or an escape stands for.
    pub fn replace(&mut self, text: &str, source: Range<usize>) {
        if self.admits(text) {
            self.prose.replace(text, source);
        }
    }

    fn admits(&mut self, text: &str) -> bool {
        if text.is_empty() || self.is_hidden() {
            return false;
        }
        if let Some(last) = self.prose.line_ends.last_mut()
            && last.at + 1 == self.prose.text.len()
            && text.trim_start().starts_with(char::is_lowercase)
        {
            last.cue = BEFORE_LOWER_CASE;
        }
        if let Some(source) = self.soft_break.take()
            && !(self.prose.text.ends_with(wraps_anywhere) && text.starts_with(wraps_anywhere))
        {
            self.prose.replace("\n", source);
        }
        true
    }

    pub fn soft_break(&mut self, source: Range<usize>) {
        self.soft_break = Some(source);
    }

    pub fn forced_break(&mut self, source: Range<usize>) {
        if self.is_hidden() {
            return;
        }
        let at = self.prose.text.len();
        // Two in a row leave a blank line.
        let repeated = self.prose.line_ends.last().is_some_and(|last| {
            last.at >= self.paragraph_start && self.prose.trimmed_since(last.at).is_none()
        });
        if repeated {
            self.end_paragraph();
        } else {
            self.prose.line_ends.push(LineEnd { at, cue: FORCED_BREAK });
            self.replace("\n", source);
        }
    }

    /// The prose so far. Elements stay open for the next stretch.
    pub fn take(&mut self, source: String) -> Prose {
        self.flush();
        self.paragraph_start = 0;
        self.code_start = 0;
        self.prose.map.source = source;
        std::mem::take(&mut self.prose)
    }
}
