//! The grammar that Tregex and Semgrex share: nodes with chains of relations, joined by `&`, `|`, `!` and `?`.

mod error;
mod scanner;
mod semgrex;
mod tregex;

pub use error::PatternError;
pub use scanner::Scanner;
pub use semgrex::semgrex;
pub use tregex::tregex;

use super::condition::{Condition, Formula};

type Parsed<R> = Result<Condition<R>, PatternError>;

/// What each language spells in its own way. It is implemented by the language's relations.
trait Syntax: Sized {
    /// Whether the text starts with a relation's symbol.
    fn starts_relation(text: &str) -> bool;

    /// A relation and the node that it leads to.
    fn relation(scanner: &mut Scanner) -> Parsed<Self>;

    /// A node without relations.
    fn description(scanner: &mut Scanner) -> Parsed<Self>;
}

/// Nodes with their relations, parted by `|`.
fn alternatives<R: Syntax>(scanner: &mut Scanner) -> Parsed<R> {
    disjunction(scanner, node_with_relations, |_| true)
}

fn node_with_relations<R: Syntax>(scanner: &mut Scanner) -> Parsed<R> {
    let node = node(scanner)?;
    let relations = starts_relations::<R>(scanner.rest()).then(|| relations(scanner)).transpose()?;
    Ok(Condition::all([node].into_iter().chain(relations)))
}

/// What can follow a relation's symbol.
fn node<R: Syntax>(scanner: &mut Scanner) -> Parsed<R> {
    if scanner.rest().starts_with("(?i:") {
        let outer = std::mem::replace(&mut scanner.ignore_case, true);
        let node = scanner.bracketed("(?i:", ")", alternatives);
        scanner.ignore_case = outer;
        return node;
    }
    match scanner.rest().starts_with('(') {
        true => scanner.bracketed("(", ")", alternatives),
        false => R::description(scanner),
    }
}

fn starts_relations<R: Syntax>(text: &str) -> bool {
    R::starts_relation(text.trim_start_matches(|next: char| next.is_whitespace() || "!?([".contains(next)))
}

fn relations<R: Syntax>(scanner: &mut Scanner) -> Parsed<R> {
    disjunction(scanner, conjunction, starts_relations::<R>)
}

/// `continues` says whether what follows a `|` belongs here. Each alternative may declare the same names.
fn disjunction<R>(
    scanner: &mut Scanner,
    part: fn(&mut Scanner) -> Parsed<R>,
    continues: fn(&str) -> bool,
) -> Parsed<R> {
    let outer = scanner.declared.len();
    let mut declared = Vec::new();
    let mut parts = vec![part(scanner)?];
    while scanner.rest().strip_prefix('|').is_some_and(continues) {
        scanner.take("|");
        declared.extend(scanner.declared.drain(outer..));
        parts.push(part(scanner)?);
    }
    scanner.declared.extend(declared);
    Ok(Condition::any(parts))
}

fn conjunction<R: Syntax>(scanner: &mut Scanner) -> Parsed<R> {
    let mut parts = vec![modified_relation(scanner)?];
    while scanner.take("&") || starts_relations::<R>(scanner.rest()) {
        parts.push(modified_relation(scanner)?);
    }
    Ok(Condition::all(parts))
}

fn modified_relation<R: Syntax>(scanner: &mut Scanner) -> Parsed<R> {
    if scanner.rest().starts_with(['!', '?']) {
        let start = scanner.position();
        let optional = scanner.take("?");
        let negated = !optional && scanner.take("!");
        if scanner.rest().starts_with(if optional { '!' } else { '?' }) {
            return Err(scanner.error_at(start, "a relation cannot be both negated and optional"));
        }
        let outer = scanner.negated;
        scanner.negated |= negated;
        let part = Box::new(scanner.nested(modified_relation)?);
        scanner.negated = outer;
        return Ok(if negated { Formula::Not(part) } else { Formula::Optional(part) }.into());
    }
    match scanner.rest().chars().next() {
        Some('[') => scanner.bracketed("[", "]", relations),
        Some('(') => scanner.bracketed("(", ")", relations),
        _ if R::starts_relation(scanner.rest()) => scanner.add_parts(1).and_then(|()| R::relation(scanner)),
        _ => Err(scanner.expected("a relation")),
    }
}

/// The longest of the symbols that the text starts with, and its meaning.
fn longest_symbol<T: Copy>(text: &str, table: &[(&'static str, T)]) -> Option<(&'static str, T)> {
    table
        .iter()
        .filter(|(symbol, _)| text.starts_with(symbol))
        .max_by_key(|(symbol, _)| symbol.len())
        .copied()
}
