//! The caller's terms: phrases and regular expressions that no sentence's end may cut, and what is known of them.

mod matching;

use std::io::Read;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::doc::{Constraint, Sentence, Target};
use crate::format::{Lines, ReadError, is_separator, read_line};

const UPOS: &str = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X";
/// What each regular expression may keep of the states that it has met, on each thread.
const CACHE_BYTES: usize = 1 << 18;

/// Words that no sentence's end may cut. Give `text` or `regex`. Where terms overlap, the longest wins.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Term {
    /// Matches whole words, in this letter case, with any white space between them.
    pub text: Option<String>,
    /// Matches whole words, with one space between them. There is no look-around or back-reference.
    pub regex: Option<String>,
    /// Makes it an entity of this type, in place of any that the model finds there.
    pub label: Option<String>,
    /// Comes back with that entity.
    pub id: Option<String>,
    /// Also makes it one token.
    pub lemma: Option<String>,
    /// The universal part of speech of each of its words.
    pub upos: Option<String>,
    #[serde(default)]
    pub one_token: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct TermError {
    /// The index of the term at fault, if it is one.
    pub index: Option<usize>,
    pub cause: String,
}

/// A term, and the bytes of a text that it covers.
pub struct TermMatch {
    pub bytes: Range<usize>,
    /// Which of the lists that were searched, and which term of it.
    list: usize,
    term: usize,
}

/// A list of terms, compiled.
pub struct Terms {
    terms: Vec<Term>,
    phrases: AhoCorasick,
    /// The term of each phrase.
    phrase_terms: Vec<usize>,
    /// Says which expressions are worth running on a stretch.
    any_regex: RegexSet,
    regexes: Vec<(Regex, usize)>,
}

impl Term {
    fn check(&self) -> Result<(), String> {
        let is_blank = |field: &Option<String>| field.as_ref().is_some_and(|text| text.trim().is_empty());
        let fields =
            [("text", &self.text), ("regex", &self.regex), ("label", &self.label), ("lemma", &self.lemma)];
        let breaks_column =
            |character: char| is_separator(character) || character.is_control() || character == '|';
        if self.text.is_some() == self.regex.is_some() {
            Err("a term needs either `text` or `regex`".into())
        } else if let Some((name, _)) = fields.iter().find(|(_, field)| is_blank(field)) {
            Err(format!("`{name}` is blank"))
        } else if self.text.as_ref().is_some_and(|text| text.len() > Terms::MAX_MATCH_BYTES) {
            Err(format!("`text` is longer than {} bytes", Terms::MAX_MATCH_BYTES))
        } else if [&self.regex, &self.label, &self.id, &self.lemma]
            .into_iter()
            .flatten()
            .any(|text| text.len() > Terms::MAX_FIELD_BYTES)
        {
            Err(format!("a field is longer than {} bytes", Terms::MAX_FIELD_BYTES))
        } else if self.label.as_ref().is_some_and(|label| label.contains(breaks_column)) {
            Err("`label` cannot hold white space or `|`".into())
        } else if self.upos.as_ref().is_some_and(|upos| !UPOS.split(' ').any(|tag| tag == upos)) {
            Err(format!("`upos` must be one of {UPOS}"))
        } else if let Some(Err(regex::Error::Syntax(cause))) =
            self.regex.as_ref().map(|regex| RegexBuilder::new(regex).size_limit(0).build())
        {
            Err(format!("`regex` is not valid: {}", cause.rsplit("error: ").next().unwrap_or(&cause)))
        } else {
            Ok(())
        }
    }

    fn is_one_token(&self) -> bool {
        self.one_token || self.lemma.is_some()
    }

    /// Its text, as each kind of keyboard and program writes it.
    fn spellings(&self) -> Vec<String> {
        let mut spellings: Vec<_> =
            self.text.iter().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        if let Some(text) = spellings.pop_if(|text| !text.is_ascii() || text.contains('\'')) {
            let quoted = [text.replace('’', "'"), text.replace('\'', "’"), text];
            spellings.extend(
                quoted.iter().flat_map(|text| [text.nfc().collect(), text.nfd().collect(), text.clone()]),
            );
            spellings.sort();
            spellings.dedup();
        }
        spellings
    }
}

impl Terms {
    /// A search looks no further ahead, which keeps it linear whatever the expression.
    pub const MAX_MATCH_BYTES: usize = 256;
    const MAX_FIELD_BYTES: usize = 4096;
    /// Limits for a request. A file, which the operator chose, has more room.
    const MAX_REGEXES: usize = 100;
    const MAX_REGEX_BYTES: usize = 1 << 20;
    const FILE_FACTOR: usize = 20;

    pub fn new(terms: Vec<Term>) -> Result<Self, TermError> {
        Self::compile(terms, 1)
    }

    /// Reads a term from each line of JSON.
    pub fn read(reader: impl Read) -> Result<Self, ReadError> {
        let mut lines = Lines::new(reader);
        let mut terms = Vec::new();
        let mut numbers = Vec::new();
        while lines.advance()? {
            if !lines.record().is_empty() {
                terms.push(
                    read_line(lines.record(), "`text` or `regex`").map_err(|cause| lines.error(cause))?,
                );
                numbers.push(lines.number());
            }
        }
        Self::compile(terms, Self::FILE_FACTOR).map_err(|TermError { index, cause }| ReadError {
            line: numbers[index.unwrap_or(numbers.len() - 1)],
            cause,
        })
    }

    fn compile(terms: Vec<Term>, factor: usize) -> Result<Self, TermError> {
        let mut phrases = Vec::new();
        let mut phrase_terms = Vec::new();
        let mut patterns = Vec::new();
        for (index, term) in terms.iter().enumerate() {
            let at_fault = |cause| TermError { index: Some(index), cause };
            term.check().map_err(at_fault)?;
            phrases.extend(term.spellings());
            phrase_terms.resize(phrases.len(), index);
            // So that `a|ab` finds `ab`, neither end may be between two letters or digits.
            let whole = |regex| format!(r"(?-u:\b{{start-half}}|\b)(?:{regex})(?-u:\b{{end-half}}|\b)");
            patterns.extend(term.regex.as_ref().map(|regex| (whole(regex), index)));
            if patterns.len() > Self::MAX_REGEXES * factor {
                return Err(at_fault(format!(
                    "there are more than {} regular expressions",
                    Self::MAX_REGEXES * factor
                )));
            }
        }
        let limit = Self::MAX_REGEX_BYTES * factor;
        let refused = |error| TermError {
            index: patterns.last().map(|&(_, index)| index).filter(|_| patterns.len() == 1),
            cause: match error {
                regex::Error::CompiledTooBig(_) => format!(
                    "the regular expressions take more than {} MiB when compiled; `[0-9a-z]` takes less than `\\w`",
                    limit >> 20
                ),
                _ => "a `regex` cannot end in a comment".into(),
            },
        };
        let any_regex = RegexSetBuilder::new(patterns.iter().map(|(pattern, _)| pattern))
            .size_limit(limit)
            .build()
            .map_err(refused)?;
        let compile = |(pattern, index): &(String, usize)| {
            crate::interrupt::check();
            Ok((
                RegexBuilder::new(pattern).size_limit(4 * limit).dfa_size_limit(CACHE_BYTES).build()?,
                *index,
            ))
        };
        let regexes = patterns.iter().map(compile).collect::<Result<_, _>>().map_err(refused)?;
        let phrases = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(phrases)
            .map_err(|error| TermError { index: None, cause: error.to_string() })?;
        Ok(Self { terms, phrases, phrase_terms, any_regex, regexes })
    }

    pub fn has_labels(&self) -> bool {
        self.terms.iter().any(|term| term.label.is_some())
    }

    /// An upper estimate of the bytes that it holds, with what its searches keep.
    pub fn memory(&self) -> usize {
        let regexes = self.regexes.len() * CACHE_BYTES + self.regexes.len().min(4) * Self::MAX_REGEX_BYTES;
        self.phrases.memory_usage() + 2 * self.terms.len() * size_of::<Term>() + regexes
    }
}

impl TermMatch {
    /// Adds what the term says of its words, to a sentence whose text starts at `origin`.
    pub fn constrain(&self, lists: &[impl AsRef<Terms>], sentence: &mut Sentence, origin: usize) {
        let term = &lists[self.list].as_ref().terms[self.term];
        let first = 1 + sentence.words.partition_point(|word| origin + word.span.start < self.bytes.start);
        let last = sentence.words.partition_point(|word| origin + word.span.end <= self.bytes.end);
        let bytes = self.bytes.start - origin..self.bytes.end - origin;
        if first > last || sentence.span_of(first, last) != bytes {
            return;
        }
        let id = term.id.as_deref().map(Into::into);
        let entity =
            term.label.as_deref().map(|label| Target::Entity { first, last, label: label.into(), id });
        let lemma = term.lemma.as_deref().filter(|_| first == last);
        let lemma = lemma.map(|lemma| Target::Lemma { word: first, lemma: lemma.trim().into() });
        let tags = term
            .upos
            .iter()
            .flat_map(|upos| (first..=last).map(|word| Target::Tag { word, upos: upos.as_str().into() }));
        let targets = entity.into_iter().chain(lemma).chain(tags);
        sentence.constraints.extend(targets.map(|target| Constraint { target, forbid: false }));
    }
}
