//! NLTK's grammar text. Beyond NLTK, it takes exponents, comments after a rule, and an arrow with no space before it.

use super::{GrammarError, Rule, Rules, Symbol};
use crate::format::without_bom;
use crate::interrupt;

pub const MAX_SYMBOL_BYTES: usize = 256;

struct Reader {
    rules: Rules,
    start: Option<(String, usize)>,
    /// The first line with an alternative that has a probability, and the first with one that has none.
    first_lines: [Option<usize>; 2],
}

pub fn read(text: &str) -> Result<Rules, GrammarError> {
    let mut reader = Reader { rules: Rules::default(), start: None, first_lines: [None; 2] };
    let mut joined = String::new();
    let mut first = 1;
    let mut last = 1;
    for (number, line) in
        (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(|line| without_bom(line).trim()))
    {
        last = number;
        if line.starts_with('#') {
            continue;
        } else if joined.is_empty() {
            first = number;
        }
        joined.push_str(line.strip_suffix('\\').unwrap_or(line));
        if line.ends_with('\\') {
            joined.push(' ');
        } else {
            reader.line(&std::mem::take(&mut joined), first)?;
        }
    }
    reader.line(&joined, first)?;
    reader.finish(last)
}

/// The nonterminal that `text` starts with, and the rest.
fn nonterminal(text: &str) -> Option<(&str, &str)> {
    let fits = |&(at, c): &(usize, char)| {
        c.is_alphanumeric()
            || matches!(c, '_' | '/')
            || (at > 0 && matches!(c, '^' | '<' | '>' | '-') && !text[at..].starts_with("->"))
    };
    let end = text.char_indices().find(|found| !fits(found)).map_or(text.len(), |(at, _)| at);
    (end > 0).then(|| (&text[..end], text[end..].trim_start()))
}

fn excerpt(text: &str) -> String {
    text.chars().take(20).collect()
}

fn short(name: &str) -> Result<&str, String> {
    if name.len() <= MAX_SYMBOL_BYTES {
        Ok(name)
    } else {
        Err(format!("a symbol is longer than {MAX_SYMBOL_BYTES} bytes"))
    }
}

impl Reader {
    fn line(&mut self, text: &str, line: usize) -> Result<(), GrammarError> {
        let read = match text.trim() {
            "" => Ok(()),
            text if text.starts_with('%') => self.directive(&text[1..], line),
            text => self.rule(text, line),
        };
        read.map_err(|cause| GrammarError { line, cause })
    }

    fn directive(&mut self, text: &str, line: usize) -> Result<(), String> {
        match text.split('#').next().unwrap_or(text).split_whitespace().collect::<Vec<_>>()[..] {
            [word, symbol] if word.eq_ignore_ascii_case("start") => {
                self.start = Some((symbol.to_owned(), line))
            }
            _ => return Err("the only directive is `%start SYMBOL`".into()),
        }
        Ok(())
    }

    fn rule(&mut self, text: &str, line: usize) -> Result<(), String> {
        let (left, rest) =
            nonterminal(text).ok_or_else(|| format!("expected a nonterminal, found `{}`", excerpt(text)))?;
        let mut rest = rest.strip_prefix("->").ok_or_else(|| format!("expected `->` after `{left}`"))?;
        let left = self.rules.nonterminals.add(short(left)?);
        let mut right = Vec::new();
        let mut probability = None;
        loop {
            interrupt::check();
            rest = rest.trim_start();
            match rest.chars().next() {
                end @ (None | Some('|' | '#')) => {
                    self.first_lines[usize::from(probability.is_none())].get_or_insert(line);
                    self.rules.add(Rule {
                        left,
                        right: std::mem::take(&mut right),
                        probability: probability.take().unwrap_or(1.0),
                        line,
                    });
                    if end != Some('|') {
                        return Ok(());
                    }
                    rest = &rest[1..];
                }
                Some(quote @ ('\'' | '"')) => {
                    let (word, after) = rest[1..]
                        .split_once(quote)
                        .ok_or_else(|| format!("the quote in `{}` is never closed", excerpt(rest)))?;
                    right.push(Symbol::Terminal(self.rules.terminals.add(short(word)?)));
                    rest = after;
                }
                Some('[') => {
                    let read = rest[1..]
                        .split_once(']')
                        .and_then(|(number, after)| Some((number.trim().parse().ok()?, after)));
                    let (number, after) =
                        read.filter(|(number, _)| (0.0..=1.0).contains(number)).ok_or_else(|| {
                            format!(
                                "expected a probability from 0 to 1, such as [0.25], found `{}`",
                                excerpt(rest)
                            )
                        })?;
                    (probability, rest) = (Some(number), after);
                }
                Some(_) => {
                    let (name, after) = nonterminal(rest).ok_or_else(|| {
                        format!(
                            "expected a nonterminal, or a word in straight quotes, found `{}`",
                            excerpt(rest)
                        )
                    })?;
                    right.push(Symbol::Nonterminal(self.rules.nonterminals.add(short(name)?)));
                    rest = after;
                }
            }
        }
    }

    fn finish(self, last_line: usize) -> Result<Rules, GrammarError> {
        let (mut rules, error) = (self.rules, |line, cause| Err(GrammarError { line, cause }));
        match self.first_lines {
            [None, None] => return error(last_line, "the grammar has no rule".into()),
            [Some(with), Some(without)] => {
                return error(
                    without,
                    format!("an alternative has no probability, though one on line {with} has"),
                );
            }
            [with, _] => rules.probabilistic = with.is_some(),
        }
        let totals = rules.totals();
        if let Some(rule) = rules
            .list
            .iter()
            .find(|rule| rules.probabilistic && (totals[rule.left as usize] - 1.0).abs() >= 0.01)
        {
            let name = rules.name(rule.left);
            let total = totals[rule.left as usize] as f32;
            return error(rule.line, format!("the probabilities for `{name}` add up to {total}, not 1"));
        }
        if let Some((name, line)) = self.start {
            match rules.nonterminals.get(&name).filter(|&start| totals[start as usize] > 0.0) {
                Some(start) => rules.start = start,
                None => return error(line, format!("the start symbol `{name}` has no rule")),
            }
        }
        Ok(rules)
    }
}

/// For rules that were read from text, whose names NLTK can read back.
pub fn write(rules: &Rules) -> String {
    let mut text = format!("%start {}\n", rules.name(rules.start));
    for rule in &rules.list {
        text += &format!("{} ->", rules.name(rule.left));
        for &symbol in &rule.right {
            text += &match symbol {
                Symbol::Nonterminal(symbol) => format!(" {}", rules.name(symbol)),
                Symbol::Terminal(word) => match &rules.terminals.list[word as usize] {
                    word if word.contains('\'') => format!(" \"{word}\""),
                    word => format!(" '{word}'"),
                },
            };
        }
        text +=
            &if rules.probabilistic { format!(" [{}]\n", rule.probability.min(1.0)) } else { "\n".into() };
    }
    text
}
