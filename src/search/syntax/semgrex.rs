//! Semgrex, after Chambers and others (2007).

use super::{Parsed, PatternError, Scanner, Syntax, alternatives, disjunction, longest_symbol, node};
use crate::doc::Layer;
use crate::search::arrangement::Arrangement;
use crate::search::attribute::Attribute;
use crate::search::condition::{Condition, Formula, NameKind, Slot, Test};
use crate::search::graph::Direction::{self, Down, Up};
use crate::search::graph::WordRelation;
use crate::search::phrase_tree::Side::{self, Left, Right};
use crate::search::value::ValueTest;

#[derive(Clone, Copy)]
enum Symbol {
    Arc(&'static [Direction], Option<Side>),
    Path(Direction),
    Order { side: Side, adjacent: bool, sibling: bool },
    Same,
}

const SYMBOLS: &[(&str, Symbol)] = &[
    (">", Symbol::Arc(&[Down], None)),
    (">++", Symbol::Arc(&[Down], Some(Right))),
    (">--", Symbol::Arc(&[Down], Some(Left))),
    ("<", Symbol::Arc(&[Up], None)),
    ("<++", Symbol::Arc(&[Up], Some(Right))),
    ("<--", Symbol::Arc(&[Up], Some(Left))),
    ("<>", Symbol::Arc(&[Down, Up], None)),
    (">>", Symbol::Path(Down)),
    ("<<", Symbol::Path(Up)),
    (".", Symbol::Order { side: Right, adjacent: true, sibling: false }),
    ("-", Symbol::Order { side: Left, adjacent: true, sibling: false }),
    ("..", Symbol::Order { side: Right, adjacent: false, sibling: false }),
    ("--", Symbol::Order { side: Left, adjacent: false, sibling: false }),
    ("$+", Symbol::Order { side: Right, adjacent: true, sibling: true }),
    ("$-", Symbol::Order { side: Left, adjacent: true, sibling: true }),
    ("$++", Symbol::Order { side: Right, adjacent: false, sibling: true }),
    ("$--", Symbol::Order { side: Left, adjacent: false, sibling: true }),
    ("==", Symbol::Same),
];

type Arranged = Option<(Arrangement, Vec<Slot>)>;

pub fn semgrex(scanner: &mut Scanner) -> Result<(Condition<WordRelation>, Arranged), PatternError> {
    let mut parts = vec![alternatives(scanner)?];
    while !scanner.rest().starts_with("::") && scanner.take(":") {
        scanner.far_reaching = true;
        parts.push(Condition::related(WordRelation::Anywhere, alternatives(scanner)?));
    }
    let arranged = scanner.take("::").then(|| arrangement(scanner)).transpose()?;
    scanner.expect_end().map(|()| (Condition::all(parts), arranged))
}

fn arrangement(scanner: &mut Scanner) -> Result<(Arrangement, Vec<Slot>), PatternError> {
    let start = scanner.position();
    let arrangement = match scanner.take_while(char::is_alphabetic) {
        "uniq" => Arrangement::Unique,
        "sort" => Arrangement::Ascending,
        "rsort" => Arrangement::Descending,
        _ => return Err(scanner.error_at(start, "expected `uniq`, `sort` or `rsort`")),
    };
    let mut keys = Vec::new();
    while !scanner.rest().is_empty() {
        let start = scanner.position();
        let key = scanner.take_while(|next| !next.is_whitespace());
        let slot = scanner.names.iter().position(|name| name.text == key && name.kind != NameKind::Arc);
        keys.push(
            slot.ok_or_else(|| scanner.error_at(start, format!("nothing in the pattern is named `{key}`")))?,
        );
        scanner.add_parts(1)?;
    }
    Ok((arrangement, keys))
}

fn is_identifier(character: char) -> bool {
    !character.is_whitespace() && !"()/|@!#%&=?[]><~.,$:;{}+-".contains(character)
}

/// CoreNLP needs slashes around `aux:pass` and `obj|iobj`.
fn is_in_label(character: char) -> bool {
    is_identifier(character) || matches!(character, ':' | '|')
}

/// And around `PRP$` and `e-mail`.
fn is_in_value(character: char) -> bool {
    is_in_label(character) || matches!(character, '$' | '-')
}

impl Syntax for WordRelation {
    fn starts_relation(text: &str) -> bool {
        text.starts_with(|next: char| next.is_ascii_digit() || next == '@')
            || longest_symbol(text, SYMBOLS).is_some()
    }

    fn relation(scanner: &mut Scanner) -> Parsed<Self> {
        let start = scanner.position();
        if scanner.take("@") {
            return Err(scanner.error_at(start, "`@` relates two aligned graphs, and a search has one"));
        }
        let depths = depths(scanner)?;
        let (text, symbol) =
            longest_symbol(scanner.rest(), SYMBOLS).ok_or_else(|| scanner.expected("`>>` or `<<`"))?;
        if depths.is_some() && !matches!(symbol, Symbol::Path(_)) {
            return Err(scanner.error_at(start, "only `>>` and `<<` take a distance"));
        }
        scanner.advance(text.len());
        let [min, max] = depths.unwrap_or([1, usize::MAX]);
        let relation = match symbol {
            Symbol::Arc(directions, side) => Self::Arc { directions, side, label: label(scanner)? },
            Symbol::Path(direction) => Self::Path { direction, min: min.max(1), max, label: label(scanner)? },
            Symbol::Order { side, adjacent, sibling } => Self::Order { side, adjacent, sibling },
            Symbol::Same => Self::Same,
        };
        if !matches!(symbol, Symbol::Same | Symbol::Order { sibling: false, .. }) {
            scanner.layers.push(Layer::Dependency);
        }
        scanner.far_reaching |= matches!(symbol, Symbol::Path(_) | Symbol::Order { adjacent: false, .. });
        let names = arc_names(scanner, symbol)?;
        Ok(Formula::Related { relation, names, target: Box::new(node(scanner)?) }.into())
    }

    fn description(scanner: &mut Scanner) -> Parsed<Self> {
        let negated = scanner.take("!");
        let test = match scanner.rest().chars().next() {
            Some('[') => {
                scanner.bracketed("[", "]", |scanner| disjunction(scanner, descriptions, |_| true))?
            }
            Some('{') => scanner.bracketed("{", "}", |scanner| list(scanner, attribute))?,
            _ => return Err(scanner.expected("a node such as {} or {lemma:go}")),
        };
        scanner.add_parts(1)?;
        if !scanner.take_naming() {
            return Ok(test.negated_if(negated));
        }
        let start = scanner.position();
        let slot = scanner.name(NameKind::Node)?;
        let name = Condition::from(Formula::Bind(slot));
        if !scanner.declared.contains(&slot) {
            scanner.declare(slot, start)?;
        } else if negated && matches!(&test.formula, Formula::All(tests) if tests.is_empty()) {
            // `!{}=a` is any word but `a`.
            return Ok(name.negated_if(true));
        }
        Ok(Condition::all([test.negated_if(negated), name]))
    }
}

/// The `2` or `1,3` before `>>`.
fn depths(scanner: &mut Scanner) -> Result<Option<[usize; 2]>, PatternError> {
    let start = scanner.position();
    if !scanner.rest().starts_with(|next: char| next.is_ascii_digit()) {
        return Ok(None);
    }
    let min = scanner.number()?;
    let max = if scanner.take(",") { scanner.number()? } else { min };
    if max < min.max(1) {
        return Err(scanner.error_at(start, "no distance is in this range; the least is 1, and comes first"));
    }
    Ok(Some([min, max]))
}

fn label(scanner: &mut Scanner) -> Result<ValueTest, PatternError> {
    match !scanner.take("%") && scanner.rest().starts_with(|next| next == '/' || is_identifier(next)) {
        true => scanner.value(is_in_label, true),
        false => Ok(ValueTest::anything()),
    }
}

/// `~name` names an arc's label. `=name` names that and the arc itself.
fn arc_names(scanner: &mut Scanner, symbol: Symbol) -> Result<Vec<Slot>, PatternError> {
    let mut names = Vec::new();
    if matches!(symbol, Symbol::Arc(..) | Symbol::Path(_)) && scanner.take("~") {
        names.push(scanner.name(NameKind::Relation)?);
    }
    let start = scanner.position();
    if scanner.take_naming() {
        if !matches!(symbol, Symbol::Arc(..)) {
            return Err(scanner.error_at(start, "only a single arc can be named with `=`"));
        }
        let arc = scanner.name(NameKind::Arc)?;
        let text = scanner.names[arc].text.clone();
        names.extend([arc, scanner.mention(&text, NameKind::Relation)?]);
    }
    Ok(names)
}

/// Descriptions of one word, side by side within square brackets.
fn descriptions(scanner: &mut Scanner) -> Parsed<WordRelation> {
    let mut parts = vec![node(scanner)?];
    while scanner.take("&") || scanner.rest().starts_with(['{', '[', '!']) {
        parts.push(node(scanner)?);
    }
    Ok(Condition::all(parts))
}

/// Items parted by `;`, up to a `}`.
fn list(scanner: &mut Scanner, item: impl Fn(&mut Scanner) -> Parsed<WordRelation>) -> Parsed<WordRelation> {
    let mut items = Vec::new();
    while !scanner.rest().starts_with('}') && !scanner.rest().is_empty() {
        items.push(item(scanner)?);
        if !scanner.take(";") && !scanner.rest().starts_with('}') && !scanner.rest().is_empty() {
            let mut error = scanner.expected("`;` or `}`");
            error.cause.push_str("; a value with symbols goes in slashes, as in {pos:/NN.*/}");
            return Err(error);
        }
    }
    Ok(Condition::all(items))
}

fn attribute(scanner: &mut Scanner) -> Parsed<WordRelation> {
    let start = scanner.position();
    scanner.add_parts(1)?;
    if scanner.take("$") {
        scanner.layers.push(Layer::Dependency);
        return Ok(Formula::Root.into());
    }
    if scanner.take("#") {
        // The node that an alignment gives to a word without a partner. No sentence has it.
        return Ok(Condition::any(Vec::new()));
    }
    let attribute = match scanner.take_while(is_identifier) {
        "" => return Err(scanner.expected("an attribute such as `lemma`")),
        name => Attribute::named(name).map_err(|cause| scanner.error_at(start, cause))?,
    };
    scanner.layers.extend(attribute.layers());
    if !scanner.rest().strip_prefix(':').is_some_and(|rest| rest.trim_start().starts_with('{')) {
        return comparison(scanner, attribute, None);
    }
    if !matches!(attribute, Attribute::Features | Attribute::Misc) {
        return Err(scanner.error_at(start, "only `morphofeatures` and `misc` have keys and values"));
    }
    scanner.take(":");
    let pair = |scanner: &mut Scanner| {
        let key = scanner.value(is_identifier, true)?;
        comparison(scanner, attribute, Some(key))
    };
    scanner.bracketed("{", "}", |scanner| list(scanner, pair))
}

/// `:value`, `!:value`, or `?:value`, which a word without the attribute also passes.
fn comparison(scanner: &mut Scanner, attribute: Attribute, key: Option<ValueTest>) -> Parsed<WordRelation> {
    let negated = scanner.take("!");
    let optional = !negated && scanner.take("?");
    scanner.expect(":")?;
    let value = scanner.value(is_in_value, true)?;
    let groups = scanner.groups(&value)?;
    let absent = optional.then(|| {
        let present = Test { attribute, key: key.clone(), value: ValueTest::anything() };
        Condition::test(present, Vec::new()).negated_if(true)
    });
    let test = Condition::test(Test { attribute, key, value }, groups).negated_if(negated);
    Ok(Condition::any([test].into_iter().chain(absent).collect()))
}
