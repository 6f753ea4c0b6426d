//! What both languages compile to: a formula about one node, whose relations lead to others.

use super::attribute::Attribute;
use super::value::ValueTest;

/// An index into a pattern's [`Name`]s.
pub type Slot = usize;

/// Names of different kinds do not clash.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NameKind {
    Node,
    /// What a group of a regular expression captured.
    Variable,
    /// The label of an arc.
    Relation,
    Arc,
}

#[derive(Debug)]
pub struct Name {
    pub text: String,
    pub kind: NameKind,
    pub mentions: usize,
}

#[derive(Debug)]
pub struct Test {
    pub attribute: Attribute,
    /// For an attribute such as `Number=Sing|Person=3`: the keys whose values are tested.
    pub key: Option<ValueTest>,
    pub value: ValueTest,
}

impl Test {
    /// Whether a node has just one value to be tested. An entity's class has two names.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.key.is_none() && self.attribute != Attribute::Entity
    }
}

#[derive(Debug)]
pub enum Formula<R> {
    All(Vec<Condition<R>>),
    Any(Vec<Condition<R>>),
    Not(Box<Condition<R>>),
    /// Binds its names if it can. CoreNLP takes every match of a group, but only the first of a lone relation.
    Optional(Box<Condition<R>>),
    /// Some node in this relation meets `target`. `names` are for the arc that leads there.
    Related {
        relation: R,
        names: Vec<Slot>,
        target: Box<Condition<R>>,
    },
    Test(Test),
    /// A test that also binds groups, by their numbers, to variables.
    Capture(Test, Vec<(usize, Slot)>),
    Root,
    /// Names the node, unless another has the name.
    Bind(Slot),
    /// The node has been given this name.
    Same(Slot),
    /// The node agrees in this attribute with the one of that name.
    SameValue(Slot, Attribute),
}

#[derive(Debug)]
pub struct Condition<R> {
    pub formula: Formula<R>,
    /// Whether it mentions a name that stands twice in the pattern. If not, its truth depends on the node alone,
    /// and no backtracking into it can change the outcome.
    pub backtracks: bool,
    /// Whether it gives a value to a name.
    pub binds: bool,
    /// Its row in the table of remembered answers.
    pub memo: Option<usize>,
}

impl<R> From<Formula<R>> for Condition<R> {
    fn from(formula: Formula<R>) -> Self {
        Self { formula, backtracks: false, binds: false, memo: None }
    }
}

impl<R> Condition<R> {
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part.formula {
                Formula::All(inner) => flat.extend(inner),
                _ => flat.push(part),
            }
        }
        Self::join(flat, Formula::All)
    }

    pub fn any(parts: Vec<Self>) -> Self {
        Self::join(parts, Formula::Any)
    }

    fn join(parts: Vec<Self>, join: fn(Vec<Self>) -> Formula<R>) -> Self {
        <[Self; 1]>::try_from(parts).map_or_else(|parts| join(parts).into(), |[only]| only)
    }

    pub fn related(relation: R, target: Self) -> Self {
        Formula::Related { relation, names: Vec::new(), target: Box::new(target) }.into()
    }

    pub fn test(test: Test, groups: Vec<(usize, Slot)>) -> Self {
        if groups.is_empty() { Formula::Test(test) } else { Formula::Capture(test, groups) }.into()
    }

    pub fn negated_if(self, negated: bool) -> Self {
        if negated { Formula::Not(Box::new(self)).into() } else { self }
    }

    /// Sets `backtracks`, `binds` and `memo` throughout. `revisited` says that a node may be asked this many times.
    pub fn analyse(&mut self, names: &[Name], revisited: bool, memo_rows: &mut usize) {
        let related = matches!(self.formula, Formula::Related { .. });
        let (slots, parts): (Vec<Slot>, &mut [Self]) = match &mut self.formula {
            Formula::All(parts) | Formula::Any(parts) => (Vec::new(), parts),
            Formula::Not(part) | Formula::Optional(part) => (Vec::new(), std::slice::from_mut(part)),
            Formula::Related { names, target, .. } => (names.clone(), std::slice::from_mut(target)),
            Formula::Test(_) | Formula::Root => (Vec::new(), &mut []),
            Formula::Capture(_, groups) => (groups.iter().map(|&(_, slot)| slot).collect(), &mut []),
            Formula::Bind(slot) | Formula::Same(slot) | Formula::SameValue(slot, _) => (vec![*slot], &mut []),
        };
        parts.iter_mut().for_each(|part| part.analyse(names, revisited || related, memo_rows));
        self.backtracks =
            slots.iter().any(|&slot| names[slot].mentions > 1) || parts.iter().any(|part| part.backtracks);
        self.binds = !slots.is_empty() || parts.iter().any(|part| part.binds);
        self.binds &= !matches!(self.formula, Formula::Not(_));
        let costly = related || matches!(&self.formula, Formula::Test(test) if test.value.regex().is_some());
        if revisited && costly && !self.backtracks {
            self.memo = Some(*memo_rows);
            *memo_rows += 1;
        }
    }

    /// A test whose signatures tell of nodes that do not meet the condition.
    #[inline(always)]
    pub fn filter(&self) -> Option<&Test> {
        let first = if let Formula::All(parts) = &self.formula { parts.first()? } else { self };
        if let Formula::Test(test) = &first.formula { test.is_plain().then_some(test) } else { None }
    }
}
