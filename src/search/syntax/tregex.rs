//! Tregex, after Levy and Andrew (2006).

use super::{Parsed, PatternError, Scanner, Syntax, alternatives, longest_symbol, node};
use crate::doc::Layer;
use crate::search::attribute::Attribute;
use crate::search::condition::{Condition, Formula, NameKind, Slot, Test};
use crate::search::phrase_relations::Child::{Any, Head, Nth, Only};
use crate::search::phrase_relations::{Path, PhraseRelation as To};
use crate::search::phrase_tree::Side::{Left, Right};
use crate::search::value::ValueTest;

#[derive(Clone, Copy)]
enum Symbol {
    Plain(fn() -> To),
    /// It may be followed by a place, as in `<2` and `<-2`.
    Counted(fn(Option<isize>) -> To),
    Via(fn(Path) -> To),
    Children,
}
use Symbol::{Children, Counted, Plain, Via};

const SYMBOLS: &[(&str, Symbol)] = &[
    ("<", Counted(|place| To::Child(place.map_or(Any, Nth)))),
    (">", Counted(|place| To::Parent(place.map_or(Any, Nth)))),
    ("<<<", Counted(To::Leaf)),
    ("<,", Plain(|| To::Child(Nth(1)))),
    (">,", Plain(|| To::Parent(Nth(1)))),
    ("<-", Counted(|place| To::Child(Nth(-place.unwrap_or(1).abs())))),
    (">-", Counted(|place| To::Parent(Nth(-place.unwrap_or(1).abs())))),
    ("<`", Plain(|| To::Child(Nth(-1)))),
    (">`", Plain(|| To::Parent(Nth(-1)))),
    ("<:", Plain(|| To::Child(Only))),
    (">:", Plain(|| To::Parent(Only))),
    ("<#", Plain(|| To::Child(Head))),
    (">#", Plain(|| To::Parent(Head))),
    ("<<", Plain(|| To::Descendant(Any))),
    (">>", Plain(|| To::Ancestor(Any))),
    ("<<,", Plain(|| To::Descendant(Nth(1)))),
    (">>,", Plain(|| To::Ancestor(Nth(1)))),
    ("<<-", Plain(|| To::Descendant(Nth(-1)))),
    (">>-", Plain(|| To::Ancestor(Nth(-1)))),
    ("<<`", Plain(|| To::Descendant(Nth(-1)))),
    (">>`", Plain(|| To::Ancestor(Nth(-1)))),
    ("<<:", Plain(|| To::Descendant(Only))),
    (">>:", Plain(|| To::Ancestor(Only))),
    ("<<#", Plain(|| To::Descendant(Head))),
    (">>#", Plain(|| To::Ancestor(Head))),
    ("$", Plain(|| To::Sibling(None))),
    ("$++", Plain(|| To::Sibling(Some(Right)))),
    ("$..", Plain(|| To::Sibling(Some(Right)))),
    ("$--", Plain(|| To::Sibling(Some(Left)))),
    ("$,,", Plain(|| To::Sibling(Some(Left)))),
    ("$+", Plain(|| To::NextSibling(Right))),
    ("$.", Plain(|| To::NextSibling(Right))),
    ("$-", Plain(|| To::NextSibling(Left))),
    ("$,", Plain(|| To::NextSibling(Left))),
    (".", Plain(|| To::Adjacent(Right))),
    (",", Plain(|| To::Adjacent(Left))),
    ("..", Plain(|| To::Beyond(Right))),
    (",,", Plain(|| To::Beyond(Left))),
    ("<+", Via(To::DescendantVia)),
    (">+", Via(To::AncestorVia)),
    (".+", Via(|path| To::BeyondVia(Right, path))),
    (",+", Via(|path| To::BeyondVia(Left, path))),
    ("==", Plain(|| To::Same)),
    ("<=", Plain(|| To::SameOrChild)),
    (":", Plain(|| To::Anywhere)),
    ("<...", Children),
];

pub fn tregex(scanner: &mut Scanner) -> Parsed<To> {
    scanner.layers.push(Layer::Constituency);
    let pattern = alternatives(scanner)?;
    scanner.expect_end().map(|()| pattern)
}

fn is_literal(character: char) -> bool {
    !character.is_whitespace() && !"()/@!#%&=?[]><~.,$:{};".contains(character)
}

impl Syntax for To {
    fn starts_relation(text: &str) -> bool {
        longest_symbol(text, SYMBOLS).is_some()
    }

    fn relation(scanner: &mut Scanner) -> Parsed<Self> {
        let (text, symbol) =
            longest_symbol(scanner.rest(), SYMBOLS).ok_or_else(|| scanner.expected("a relation"))?;
        scanner.advance(text.len());
        let relation = match symbol {
            Plain(relation) => relation(),
            Counted(relation) => relation(place(scanner)?),
            Via(relation) => relation(path(scanner)?),
            Children => return scanner.bracketed("{", "}", children),
        };
        scanner.far_reaching |= !matches!(
            relation,
            To::Child(_) | To::Parent(_) | To::NextSibling(_) | To::Same | To::SameOrChild
        );
        Ok(Condition::related(relation, node(scanner)?))
    }

    fn description(scanner: &mut Scanner) -> Parsed<Self> {
        let (negated, attribute) = modifiers(scanner);
        if scanner.take_naming() {
            return Ok(Condition::from(Formula::Same(reference(scanner)?)).negated_if(negated));
        }
        let test = if scanner.take("~") {
            Formula::SameValue(reference(scanner)?, attribute).into()
        } else if scanner.take("_ROOT_") {
            scanner.add_parts(1)?;
            Formula::Root.into()
        } else {
            let value = label(scanner)?;
            let groups = scanner.groups(&value)?;
            Condition::test(Test { attribute, key: None, value }, groups)
        };
        let name = scanner.take_naming().then(|| declaration(scanner)).transpose()?;
        Ok(Condition::all([test.negated_if(negated)].into_iter().chain(name)))
    }
}

/// Takes `!` and `@`.
fn modifiers(scanner: &mut Scanner) -> (bool, Attribute) {
    (scanner.take("!"), if scanner.take("@") { Attribute::Category } else { Attribute::Label })
}

fn label(scanner: &mut Scanner) -> Result<ValueTest, PatternError> {
    match scanner.rest().chars().next() {
        Some(next) if next == '/' || is_literal(next) && next != '|' && !next.is_ascii_digit() => {
            scanner.value(is_literal, false)
        }
        _ => {
            let mut error = scanner.expected("a node");
            error
                .cause
                .push_str(r"; a label with a symbol or a leading digit goes in slashes, as in /^PRP\$$/");
            Err(error)
        }
    }
}

fn reference(scanner: &mut Scanner) -> Result<Slot, PatternError> {
    let start = scanner.position();
    let slot = scanner.name(NameKind::Node)?;
    match scanner.declared.contains(&slot) {
        true => Ok(slot),
        false => {
            Err(scanner.error_at(start, format!("no earlier node is named `{}`", scanner.names[slot].text)))
        }
    }
}

fn declaration(scanner: &mut Scanner) -> Parsed<To> {
    let start = scanner.position();
    let slot = scanner.name(NameKind::Node)?;
    if scanner.declared.contains(&slot) {
        let name = &scanner.names[slot].text;
        return Err(scanner
            .error_at(start, format!("`{name}` names a node already; write `={name}` alone for that node")));
    }
    scanner.declare(slot, start).map(|()| Formula::Bind(slot).into())
}

fn place(scanner: &mut Scanner) -> Result<Option<isize>, PatternError> {
    let start = scanner.position();
    if !scanner
        .rest()
        .strip_prefix('-')
        .unwrap_or(scanner.rest())
        .starts_with(|next: char| next.is_ascii_digit())
    {
        return Ok(None);
    }
    let sign = if scanner.take("-") { -1 } else { 1 };
    match scanner.number()? {
        0 => Err(scanner.error_at(start, "children are counted from 1, or from -1 at the right")),
        place => Ok(Some(sign * place as isize)),
    }
}

fn path(scanner: &mut Scanner) -> Result<Path, PatternError> {
    let inside = |scanner: &mut Scanner| {
        let (negated, attribute) = modifiers(scanner);
        Ok(Path { attribute, value: label(scanner)?, negated })
    };
    match scanner.rest().chars().next() {
        Some('[') => scanner.bracketed("[", "]", inside),
        Some('!' | '/') => inside(scanner),
        _ => scanner.bracketed("(", ")", inside),
    }
}

/// `A <... { B ; C }` means `A <1 B <2 C !<3 __`.
fn children(scanner: &mut Scanner) -> Parsed<To> {
    let nth = |index: usize, child| Condition::related(To::Child(Nth(index as isize + 1)), child);
    let mut parts = Vec::new();
    while !scanner.rest().starts_with('}') && (parts.is_empty() || scanner.take(";")) {
        scanner.add_parts(1)?;
        parts.push(nth(parts.len(), node(scanner)?));
    }
    parts.push(nth(parts.len(), Condition::all([])).negated_if(true));
    Ok(Condition::all(parts))
}
