//! A place in a pattern's text, with the tokens that both languages have and what has been learnt so far.

use super::PatternError;
use crate::doc::Layer;
use crate::search::condition::{Name, NameKind, Slot};
use crate::search::regex::JavaRegex;
use crate::search::value::ValueTest;

/// These bound the stack that parsing and matching use, and the time that compiling takes.
const MAX_BYTES: usize = 16 << 10;
const MAX_DEPTH: usize = 32;
const MAX_PARTS: usize = 256;

pub struct Scanner<'a> {
    source: &'a str,
    /// It never starts with white space.
    rest: &'a str,
    depth: usize,
    pub(super) negated: bool,
    pub(super) ignore_case: bool,
    /// The names of nodes that can be referred to here.
    pub(super) declared: Vec<Slot>,
    pub names: Vec<Name>,
    /// The relations, tests and names so far.
    pub parts: usize,
    /// Whether a relation can lead from each node to many others.
    pub far_reaching: bool,
    /// The layers that the pattern looks at.
    pub layers: Vec<Layer>,
}

/// The numbers of groups, each with the variable that it is bound to.
pub type Groups = Vec<(usize, Slot)>;

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str) -> Result<Self, PatternError> {
        if source.len() > MAX_BYTES {
            let cause = format!("the pattern is longer than {MAX_BYTES} bytes; divide it");
            return Err(PatternError::new(source, source.floor_char_boundary(MAX_BYTES), &cause));
        }
        Ok(Self {
            source,
            rest: crate::format::without_bom(source).trim_start(),
            depth: 0,
            negated: false,
            ignore_case: false,
            declared: Vec::new(),
            names: Vec::new(),
            parts: 0,
            far_reaching: false,
            layers: Vec::new(),
        })
    }

    pub(super) fn rest(&self) -> &'a str {
        self.rest
    }

    pub(super) fn position(&self) -> usize {
        self.source.len() - self.rest.len()
    }

    pub(super) fn advance(&mut self, bytes: usize) -> &'a str {
        let (token, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start();
        token
    }

    pub(super) fn take(&mut self, symbol: &str) -> bool {
        self.rest.starts_with(symbol) && !self.advance(symbol.len()).is_empty()
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.advance(self.rest.find(|next| !wanted(next)).unwrap_or(self.rest.len()))
    }

    /// The `=` before a name, which `==` is not.
    pub(super) fn take_naming(&mut self) -> bool {
        !self.rest.starts_with("==") && self.take("=")
    }

    pub(super) fn error_at(&self, position: usize, cause: impl AsRef<str>) -> PatternError {
        PatternError::new(self.source, position, cause.as_ref())
    }

    pub(super) fn expected(&self, what: &str) -> PatternError {
        let found = self.rest.chars().next().map_or("the end".into(), |next| format!("`{next}`"));
        self.error_at(self.position(), format!("expected {what}, found {found}"))
    }

    pub(super) fn expect(&mut self, symbol: &str) -> Result<(), PatternError> {
        if self.take(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub(super) fn expect_end(&self) -> Result<(), PatternError> {
        match self.rest.chars().next() {
            None => Ok(()),
            Some(bracket @ (')' | ']' | '}')) => {
                Err(self.error_at(self.position(), format!("this `{bracket}` closes nothing")))
            }
            Some(_) => Err(self.expected("a relation")),
        }
    }

    pub(super) fn nested<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T, PatternError>,
    ) -> Result<T, PatternError> {
        if self.depth == MAX_DEPTH {
            return Err(
                self.error_at(self.position(), format!("the pattern is nested over {MAX_DEPTH} deep"))
            );
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub(super) fn bracketed<T>(
        &mut self,
        open: &str,
        close: &str,
        parse: impl FnOnce(&mut Self) -> Result<T, PatternError>,
    ) -> Result<T, PatternError> {
        let column = self.source[..self.position()].chars().count() + 1;
        self.expect(open)?;
        let inside = self.nested(parse)?;
        match self.take(close) {
            true => Ok(inside),
            false => Err(self.expected(&format!("`{close}` to close the `{open}` of column {column}"))),
        }
    }

    pub(super) fn add_parts(&mut self, count: usize) -> Result<(), PatternError> {
        self.parts += count;
        if self.parts > MAX_PARTS {
            let cause = format!("the pattern has over {MAX_PARTS} relations, tests and names; divide it");
            return Err(self.error_at(self.position(), cause));
        }
        Ok(())
    }

    pub(super) fn number(&mut self) -> Result<usize, PatternError> {
        let start = self.position();
        match self.take_while(|next| next.is_ascii_digit()) {
            "" => Err(self.expected("a number")),
            digits => digits
                .parse::<u16>()
                .map(usize::from)
                .map_err(|_| self.error_at(start, "the number is too large")),
        }
    }

    /// Takes a name, and gives its slot.
    pub(super) fn name(&mut self, kind: NameKind) -> Result<Slot, PatternError> {
        let before = self.rest;
        // Tregex's names may have hyphens, but in Semgrex a hyphen before a node is a relation.
        let hyphen_joins = |at: usize| before[at + 1..].starts_with(char::is_alphanumeric);
        let ends = |&(at, next): &(usize, char)| {
            !(next.is_alphanumeric() || matches!(next, '_' | '\'') || next == '-' && hyphen_joins(at))
        };
        match self.advance(before.char_indices().find(ends).map_or(before.len(), |(at, _)| at)) {
            "" => Err(self.expected("a name")),
            text => self.mention(text, kind),
        }
    }

    pub(super) fn mention(&mut self, text: &str, kind: NameKind) -> Result<Slot, PatternError> {
        let slot =
            self.names.iter().position(|name| name.text == text && name.kind == kind).unwrap_or_else(|| {
                self.names.push(Name { text: text.into(), kind, mentions: 0 });
                self.names.len() - 1
            });
        self.names[slot].mentions += 1;
        self.add_parts(1).map(|()| slot)
    }

    /// Notes a node's name, which stood at `position`.
    pub(super) fn declare(&mut self, slot: Slot, position: usize) -> Result<(), PatternError> {
        if self.negated {
            return Err(self.error_at(position, "a node under `!` is never matched, so it cannot be named"));
        }
        self.declared.push(slot);
        Ok(())
    }

    /// Takes `/regex/`, `__`, or literal alternatives of the characters that `is_literal` accepts. With `whole`, a
    /// regular expression must match all of a value.
    pub(super) fn value(
        &mut self,
        is_literal: fn(char) -> bool,
        whole: bool,
    ) -> Result<ValueTest, PatternError> {
        let start = self.position();
        self.add_parts(1)?;
        if !self.rest.starts_with('/') {
            return match self.take_while(is_literal) {
                "" => Err(self.expected("a value, or a /regular expression/")),
                "__" => Ok(ValueTest::anything()),
                text if text.split('|').any(str::is_empty) => {
                    Err(self.error_at(start + text.len(), "expected a plain label on each side of `|`"))
                }
                text if self.ignore_case => {
                    let escaped: Vec<_> = text.split('|').map(fancy_regex::escape).collect();
                    self.regex(&escaped.join("|"), true, |_| start)
                }
                text => Ok(ValueTest::one_of(text)),
            };
        }
        let mut escaped = false;
        let length = self.rest[1..].find(|next| {
            let closes = next == '/' && !escaped;
            escaped = next == '\\' && !escaped;
            closes
        });
        let length =
            length.ok_or_else(|| self.error_at(start, "this regular expression has no closing `/`"))?;
        let source = &self.advance(length + 2)[1..=length];
        let plain = !self.ignore_case && !self.rest.starts_with('#');
        match ValueTest::without_regex(source, whole).filter(|_| plain) {
            Some(test) => Ok(test),
            None => self.regex(source, whole, |offset| start + 1 + offset),
        }
    }

    fn regex(
        &mut self,
        source: &str,
        whole: bool,
        place: impl Fn(usize) -> usize,
    ) -> Result<ValueTest, PatternError> {
        let regex = JavaRegex::new(source, whole, self.ignore_case).map_err(|(offset, cause)| {
            self.error_at(place(offset), format!("in the regular expression: {cause}"))
        })?;
        self.add_parts(regex.weight).map(|()| ValueTest::matching(regex))
    }

    /// Takes each `#1%name` that follows a value.
    pub(super) fn groups(&mut self, value: &ValueTest) -> Result<Groups, PatternError> {
        let mut groups = Vec::new();
        while self.take("#") {
            let start = self.position();
            let number = self.number()?;
            if value.regex().is_some_and(|regex| number > regex.groups()) {
                return Err(self.error_at(start, format!("the regular expression has no group {number}")));
            }
            self.expect("%")?;
            groups.push((number, self.name(NameKind::Variable)?));
        }
        Ok(groups)
    }
}
