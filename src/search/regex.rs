//! Regular expressions in Java's syntax, which is that of both pattern languages.

use std::sync::OnceLock;

use fancy_regex::{CompileError, Error, Regex, RegexBuilder};

use super::budget::Budget;

/// How often an expression may backtrack on one value: at no charge, and at most.
const FREE_BACKTRACKS: usize = 128;
const MAX_BACKTRACKS: usize = 8192;

/// The compiled sizes to try, in bytes beyond the share of the expression's length, each with its weight.
const SIZES: [(usize, usize); 2] = [(16 << 10, 1), (512 << 10, 12)];

/// The classes that mean ASCII in Java, and what they mean there after `(?U)`.
const CLASSES: [(&str, &str, &str); 12] = [
    ("Lower", "[:lower:]", r"\p{Lowercase}"),
    ("Upper", "[:upper:]", r"\p{Uppercase}"),
    ("Alpha", "[:alpha:]", r"\p{Alphabetic}"),
    ("Digit", "[:digit:]", r"\d"),
    ("Alnum", "[:alnum:]", r"\p{Alphabetic}\d"),
    ("Punct", "[:punct:]", r"\p{P}"),
    ("Space", "[:space:]", r"\s"),
    ("Blank", "[:blank:]", r"\t\p{Zs}"),
    ("XDigit", "[:xdigit:]", r"\d\p{Hex_Digit}"),
    ("Graph", "[:graph:]", r"[^\s\p{Cc}\p{Cn}]"),
    ("Print", "[:print:]", r"[^\p{Cc}\p{Cn}]"),
    ("Word", "[:word:]", r"\w"),
];

#[derive(Clone, Debug)]
pub struct JavaRegex {
    quick: Regex,
    /// The library does not say how much it backtracked. So a value that needs more than is free is charged the
    /// most, and tried again with this.
    patient: OnceLock<Option<Regex>>,
    size_limit: usize,
    /// What it counts for among the parts of a pattern.
    pub weight: usize,
}

impl JavaRegex {
    /// With `whole`, it must match all of a value. An error comes with its byte offset in `source`.
    pub fn new(source: &str, whole: bool, ignore_case: bool) -> Result<Self, (usize, String)> {
        let (translated, origins) = translate(source);
        let explain = |error| match error {
            Error::ParseError(at, cause) => (*origins.get(at).unwrap_or(&source.len()), cause.to_string()),
            Error::CompileError(cause) => (0, explain_compile_error(&cause)),
            other => (0, other.to_string()),
        };
        // By itself first, so that a stray `)` cannot close the group around it.
        fancy_regex::Expr::parse_tree(&translated).map_err(explain)?;
        let flags = if ignore_case { "(?i)" } else { "" };
        let text = if whole { format!("{flags}^(?:{translated})$") } else { format!("{flags}{translated}") };
        let look_arounds: usize =
            ["(?=", "(?!", "(?<", "(?>"].iter().map(|open| text.matches(open).count()).sum();
        let compile = |(bytes, weight): (usize, usize)| {
            crate::interrupt::check();
            let size_limit = bytes + 256 * source.len();
            let quick = build(&text, size_limit, FREE_BACKTRACKS)?;
            Ok(Self { quick, patient: OnceLock::new(), size_limit, weight: weight * (1 + look_arounds) })
        };
        compile(SIZES[0]).or_else(|_: Error| compile(SIZES[1])).map_err(explain)
    }

    pub fn groups(&self) -> usize {
        self.quick.captures_len() - 1
    }

    pub fn is_match(&self, value: &str, budget: &mut Budget) -> bool {
        self.run(value, budget, |regex| regex.is_match(value).ok()).unwrap_or(false)
    }

    pub fn group<'v>(&self, value: &'v str, number: usize, budget: &mut Budget) -> Option<&'v str> {
        Some(self.run(value, budget, |regex| regex.captures(value).ok())??.get(number)?.as_str())
    }

    fn run<T>(&self, value: &str, budget: &mut Budget, run: impl Fn(&Regex) -> Option<T>) -> Option<T> {
        budget.spend(self.weight * (4 + value.len())).then_some(())?;
        let result = run(&self.quick).or_else(|| {
            budget.spend(MAX_BACKTRACKS * (1 + value.len() / 256)).then_some(())?;
            let compile = || build(self.quick.as_str(), self.size_limit, MAX_BACKTRACKS).ok();
            run(self.patient.get_or_init(compile).as_ref()?)
        });
        if result.is_none() {
            budget.exhaust();
        }
        result
    }
}

fn build(text: &str, size_limit: usize, backtracks: usize) -> Result<Regex, Error> {
    RegexBuilder::new(text)
        .delegate_size_limit(size_limit)
        .delegate_dfa_size_limit(size_limit)
        .max_prog_size(256)
        .backtrack_limit(backtracks)
        .build()
}

fn explain_compile_error(error: &CompileError) -> String {
    match error {
        CompileError::InnerError(inner) => match inner.syntax_error() {
            // The lines before the last quote the translated expression.
            Some(syntax) => syntax.to_string().lines().last().unwrap_or_default().replace("error: ", ""),
            None => "it is too large; repeat less, or divide it".into(),
        },
        other => other.to_string(),
    }
}

/// The expression in the library's syntax, and for each of its bytes the offset in `source` that it came from.
fn translate(source: &str) -> (String, Vec<usize>) {
    let mut translated = String::new();
    let mut origins = Vec::new();
    let mut unicode = false;
    let mut rest = source;
    while let Some(character) = rest.chars().next() {
        let (length, text) = match character {
            '\\' => escape(rest, unicode),
            '(' if let Some(flags) = flags(rest) => {
                unicode |= flags.contains('U');
                // Case is always folded by Unicode's rules, which Java's `u` asks for.
                let kept = flags.replace(['U', 'u', 'd'], "");
                let all_gone = kept.is_empty() && rest[2 + flags.len()..].starts_with(')');
                if all_gone {
                    (3 + flags.len(), String::new())
                } else {
                    (2 + flags.len(), format!("(?{kept}"))
                }
            }
            _ => (character.len_utf8(), character.to_string()),
        };
        translated.push_str(&text);
        origins.resize(translated.len(), source.len() - rest.len());
        rest = &rest[length..];
    }
    (translated, origins)
}

/// The letters of `(?iU)` or `(?iU:`.
fn flags(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("(?")?;
    let end = rest.find(|character: char| !character.is_ascii_alphabetic())?;
    (end > 0 && rest[end..].starts_with([')', ':'])).then(|| &rest[..end])
}

/// The length of the escape that `text` starts with, and its translation.
fn escape(text: &str, unicode: bool) -> (usize, String) {
    let Some(letter) = text[1..].chars().next() else { return (1, text.into()) };
    let length = 1 + letter.len_utf8();
    let rest = &text[length..];
    let class = |name: &str| {
        let &(_, ascii, wide) = CLASSES.iter().find(|class| class.0 == name)?;
        Some(format!(
            "[{}{}]",
            if letter.is_uppercase() { "^" } else { "" },
            if unicode { wide } else { ascii }
        ))
    };
    let translated = match letter {
        'd' | 'D' => class("Digit"),
        's' | 'S' => class("Space"),
        'w' | 'W' => class("Word"),
        'h' => Some(r"[\t\p{Zs}]".into()),
        'H' => Some(r"[^\t\p{Zs}]".into()),
        // These are word boundaries to the library.
        '<' | '>' => Some(letter.into()),
        'Q' => {
            let (quoted, after) = rest.split_once(r"\E").unwrap_or((rest, ""));
            return (text.len() - after.len(), fancy_regex::escape(quoted).into());
        }
        'p' | 'P'
            if let Some((name, after)) = rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) =>
        {
            let property = || format!(r"\{letter}{{{}}}", name.strip_prefix("java").unwrap_or(name));
            return (text.len() - after.len(), class(name).unwrap_or_else(property));
        }
        _ => None,
    };
    (length, translated.unwrap_or_else(|| text[..length].into()))
}
