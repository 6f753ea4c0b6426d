//! Tests of a string: literal alternatives, or a regular expression.

use super::attribute::ANNOTATION_MARKS;
use super::budget::Budget;
use super::regex::JavaRegex;

#[derive(Clone, Debug)]
enum Comparison {
    Anything,
    /// In sorted order.
    OneOf(Vec<String>),
    Prefix(String),
    Regex(Box<JavaRegex>),
}

#[derive(Clone, Debug)]
pub struct ValueTest {
    /// The signatures of the values that it may accept. Most values are turned away by this, without a branch
    /// that the processor could mispredict.
    signatures: Box<[bool; 256]>,
    comparison: Comparison,
}

/// A hash of a string's first two bytes.
#[inline(always)]
pub fn signature(text: &str) -> u8 {
    match text.as_bytes() {
        [] => 0,
        bytes => signature_of(bytes[0], bytes[usize::from(bytes.len() > 1)]),
    }
}

#[inline(always)]
fn signature_of(first: u8, second: u8) -> u8 {
    first.wrapping_mul(29).wrapping_add(second)
}

impl ValueTest {
    fn new(comparison: Comparison) -> Self {
        let mut signatures = Box::new([false; 256]);
        match &comparison {
            Comparison::OneOf(texts) => {
                for text in texts {
                    signatures[usize::from(signature(text))] = true;
                    // `@S` is tested by the signature of the whole label, which may be `S-TPC`.
                    if let &[only] = text.as_bytes() {
                        ANNOTATION_MARKS
                            .iter()
                            .for_each(|&mark| signatures[usize::from(signature_of(only, mark))] = true);
                    }
                }
            }
            Comparison::Prefix(prefix) if prefix.len() > 1 => {
                signatures[usize::from(signature(prefix))] = true
            }
            _ => signatures.fill(true),
        }
        Self { signatures, comparison }
    }

    pub fn anything() -> Self {
        Self::new(Comparison::Anything)
    }

    /// From `a|b|c`.
    pub fn one_of(alternatives: &str) -> Self {
        let mut texts: Vec<_> = alternatives.split('|').map(str::to_owned).collect();
        texts.sort_unstable();
        Self::new(Comparison::OneOf(texts))
    }

    pub fn matching(regex: JavaRegex) -> Self {
        Self::new(Comparison::Regex(Box::new(regex)))
    }

    /// The commonest regular expressions, such as `^NP` and `VB.*`, are plain comparisons. With `whole` an
    /// expression must match all of a value.
    pub fn without_regex(source: &str, whole: bool) -> Option<Self> {
        let rest = source.strip_prefix('^').or(whole.then_some(source))?;
        let is_literal =
            |character: char| character.is_alphanumeric() || matches!(character, '-' | ':' | '_');
        let (literal, end) =
            rest.split_at(rest.find(|character| !is_literal(character)).unwrap_or(rest.len()));
        match (end, whole) {
            ("$", _) | ("", true) => Some(Self::one_of(literal)),
            (".*" | ".*$", _) | ("", false) => Some(Self::new(Comparison::Prefix(literal.to_owned()))),
            _ => None,
        }
    }

    pub fn regex(&self) -> Option<&JavaRegex> {
        if let Comparison::Regex(regex) = &self.comparison { Some(regex) } else { None }
    }

    #[inline(always)]
    pub fn may_accept(&self, signature: u8) -> bool {
        self.signatures[usize::from(signature)]
    }

    #[inline(always)]
    pub fn accepts(&self, value: &str, budget: &mut Budget) -> bool {
        self.may_accept(signature(value)) && self.compare(value, budget)
    }

    fn compare(&self, value: &str, budget: &mut Budget) -> bool {
        // Labels are too short for a call to `memcmp` to pay.
        let starts_with = |prefix: &str| prefix.bytes().zip(value.bytes()).all(|(own, other)| own == other);
        match &self.comparison {
            Comparison::Anything => true,
            Comparison::OneOf(texts) if texts.len() > 8 => {
                texts.binary_search_by(|text| (**text).cmp(value)).is_ok()
            }
            Comparison::OneOf(texts) => {
                texts.iter().any(|text| text.len() == value.len() && starts_with(text))
            }
            Comparison::Prefix(prefix) => prefix.len() <= value.len() && starts_with(prefix),
            Comparison::Regex(regex) => regex.is_match(value, budget),
        }
    }

    /// What a group captures in a value that is accepted. Without a regular expression it is all of the value.
    pub fn group<'v>(&self, value: &'v str, number: usize, budget: &mut Budget) -> Option<&'v str> {
        self.regex().map_or(Some(value), |regex| regex.group(value, number, budget))
    }
}
