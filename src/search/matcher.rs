//! The one matcher under both languages.
//!
//! A condition that shares no name with the rest of its pattern is decided once for each node, so a pattern without
//! back-references takes at most quadratic time. Only the others are searched by backtracking.

use super::attribute::{Attribute, corenlp_entity_label};
use super::bindings::{Seen, Value};
use super::budget::Budget;
use super::condition::{Condition, Formula, Name, NameKind, Slot, Test};
use super::value::signature;
use super::{Node, Ways};

/// A phrase tree or a dependency graph. Its nodes are numbered from 0.
pub trait Structure {
    type Relation;

    fn size(&self) -> usize;

    fn is_root(&self, node: usize) -> bool;

    fn value(&self, node: usize, attribute: Attribute) -> Option<&str>;

    /// That of the value.
    #[inline(always)]
    fn signature(&self, node: usize, attribute: Attribute) -> u8 {
        self.value(node, attribute).map_or(0, signature)
    }

    /// Appends the nodes in that relation to `node`. It pays only for work beyond a step for each.
    fn neighbours(
        &self,
        node: usize,
        relation: &Self::Relation,
        out: &mut Vec<Neighbour>,
        budget: &mut Budget,
    );

    fn arc_label(&self, _arc: usize) -> &str {
        ""
    }

    fn locate(&self, node: usize) -> Node;
}

#[derive(Clone, Copy)]
pub struct Neighbour {
    pub node: usize,
    /// The last arc on the way to it, in a relation that follows arcs.
    pub arc: usize,
}

impl From<usize> for Neighbour {
    fn from(node: usize) -> Self {
        Self { node, arc: 0 }
    }
}

/// The rest of the search, given the bindings so far. True ends the search.
type Next<'n, M> = &'n mut dyn FnMut(&mut M) -> bool;

pub struct Matcher<'s, S> {
    structure: &'s S,
    names: &'s [Name],
    ways: Ways,
    pub budget: Budget,
    bindings: Vec<Option<Value<'s>>>,
    /// The neighbours of each relation that is being tried, end to end.
    stack: Vec<Neighbour>,
    memo: Vec<Option<bool>>,
}

impl<'s, S: Structure> Matcher<'s, S> {
    pub fn new(structure: &'s S, names: &'s [Name], ways: Ways, budget: Budget) -> Self {
        let bindings = vec![None; names.len()];
        Self { structure, names, ways, budget, bindings, stack: Vec::with_capacity(64), memo: Vec::new() }
    }

    /// Calls `found` with each match's node and bindings, while it returns true and the budget lasts.
    pub fn find(
        &mut self,
        pattern: &Condition<S::Relation>,
        mut found: impl FnMut(usize, &[Option<Value<'s>>]) -> bool,
    ) {
        let structure = self.structure;
        let single = self.ways == Ways::First || self.ways == Ways::Distinct && self.names.is_empty();
        let mut seen = Seen::default();
        for node in candidates(structure, pattern) {
            self.solve(pattern, node, &mut |matcher| {
                let repeated = !single
                    && matcher.ways == Ways::Distinct
                    && matcher.budget.spend(matcher.bindings.len())
                    && !seen.insert(node, &matcher.bindings);
                if !repeated && !found(node, &matcher.bindings) {
                    matcher.budget.exhaust();
                }
                single
            });
        }
    }

    /// The value that passes the test, if the node has one.
    #[inline]
    fn accepted(&mut self, test: &Test, node: usize) -> Option<&'s str> {
        let value = self.structure.value(node, test.attribute)?;
        if !test.is_plain() {
            return self.accepted_among(test, value);
        }
        test.value.accepts(value, &mut self.budget).then_some(value)
    }

    fn accepted_among(&mut self, test: &Test, value: &'s str) -> Option<&'s str> {
        let budget = &mut self.budget;
        let Some(key) = &test.key else {
            return [value]
                .into_iter()
                .chain(corenlp_entity_label(value))
                .find(|v| test.value.accepts(v, budget));
        };
        budget.spend(value.len() / 8);
        let mut pairs = value.split('|').filter_map(|pair| pair.split_once('='));
        Some(pairs.find(|(own, value)| key.accepts(own, budget) && test.value.accepts(value, budget))?.1)
    }

    /// Whether the node meets the condition in some way. It leaves the bindings as they were.
    #[inline(always)]
    fn holds(&mut self, condition: &Condition<S::Relation>, node: usize) -> bool {
        if condition.backtracks || condition.memo.is_some() {
            return self.search_or_recall(condition, node);
        }
        self.decide(condition, node)
    }

    fn search_or_recall(&mut self, condition: &Condition<S::Relation>, node: usize) -> bool {
        let Some(row) = condition.memo else { return self.solve(condition, node, &mut |_| true) };
        let cell = row * self.structure.size() + node;
        if self.memo.len() <= cell {
            self.memo.resize((row + 1) * self.structure.size(), None);
        }
        let answer = self.memo[cell].unwrap_or_else(|| self.decide(condition, node));
        self.memo[cell] = Some(answer);
        self.budget.spend(1) && answer
    }

    /// For a condition whose truth depends on the node alone.
    fn decide(&mut self, condition: &Condition<S::Relation>, node: usize) -> bool {
        match &condition.formula {
            Formula::All(parts) => parts.iter().all(|part| self.holds(part, node)),
            Formula::Any(parts) => parts.iter().any(|part| self.holds(part, node)),
            Formula::Not(part) => !self.holds(part, node),
            Formula::Related { relation, target, .. } => {
                self.any_neighbour(node, relation, target, |matcher, next| matcher.holds(target, next.node))
            }
            Formula::Test(test) | Formula::Capture(test, _) => {
                self.budget.spend(1) && self.accepted(test, node).is_some()
            }
            Formula::Root => self.structure.is_root(node),
            Formula::Optional(_) | Formula::Bind(_) => true,
            Formula::Same(_) | Formula::SameValue(..) => false,
        }
    }

    fn any_neighbour(
        &mut self,
        node: usize,
        relation: &S::Relation,
        target: &Condition<S::Relation>,
        mut visit: impl FnMut(&mut Self, Neighbour) -> bool,
    ) -> bool {
        if !self.budget.spend(1) {
            return false;
        }
        let start = self.stack.len();
        self.structure.neighbours(node, relation, &mut self.stack, &mut self.budget);
        let end = self.stack.len();
        let filter = target.filter();
        let found = self.budget.spend(end - start)
            && (start..end)
                .any(|at| passes(self.structure, filter, self.stack[at].node) && visit(self, self.stack[at]));
        self.stack.truncate(start);
        found
    }

    /// Whether the ways of meeting a condition must be tried one by one.
    fn branches(&self, condition: &Condition<S::Relation>) -> bool {
        condition.backtracks || self.ways == Ways::Every || self.ways == Ways::Distinct && condition.binds
    }

    /// Calls `next` for each way in which the node meets the condition, until it returns true.
    fn solve(&mut self, condition: &Condition<S::Relation>, node: usize, next: Next<Self>) -> bool {
        if !self.branches(condition) {
            return self.holds(condition, node) && next(self);
        }
        if !self.budget.spend(2) {
            return false;
        }
        let bound = |slot: &Slot| self.bindings[*slot];
        match &condition.formula {
            Formula::All(parts) => {
                parts.iter().all(|part| part.backtracks || self.holds(part, node))
                    && self.solve_each(parts, node, next)
            }
            Formula::Any(parts) => parts.iter().any(|part| self.solve(part, node, next)),
            Formula::Not(part) => !self.holds(part, node) && next(self),
            Formula::Optional(part) => {
                let only_first = matches!(part.formula, Formula::Related { .. });
                let mut outcome = None;
                self.solve(part, node, &mut |matcher| *outcome.insert(next(matcher)) || only_first);
                outcome.unwrap_or_else(|| next(self))
            }
            Formula::Related { relation, names, target } => {
                self.any_neighbour(node, relation, target, |matcher, to| {
                    let (structure, kinds) = (matcher.structure, matcher.names);
                    let values = names.iter().map(|&slot| match kinds[slot].kind {
                        NameKind::Arc => (slot, Some(Value::Arc(to.arc))),
                        _ => (slot, Some(Value::Text(structure.arc_label(to.arc)))),
                    });
                    matcher.bind(values, &mut |matcher| matcher.solve(target, to.node, next))
                })
            }
            Formula::Capture(test, groups) => {
                let Some(value) = self.accepted(test, node) else { return false };
                let capture = |&(number, slot): &(usize, Slot)| {
                    (slot, test.value.group(value, number, &mut self.budget).map(Value::Text))
                };
                let values: Vec<_> = groups.iter().map(capture).collect();
                self.bind(values.into_iter(), next)
            }
            Formula::Bind(slot) => self.bind([(*slot, Some(Value::Node(node)))].into_iter(), next),
            Formula::Same(slot) => bound(slot) == Some(Value::Node(node)) && next(self),
            Formula::SameValue(slot, attribute) => {
                let value = |node| self.structure.value(node, *attribute);
                matches!(bound(slot), Some(Value::Node(other)) if value(other) == value(node)) && next(self)
            }
            Formula::Test(_) | Formula::Root => self.decide(condition, node) && next(self),
        }
    }

    /// The parts that do not branch are known to hold.
    fn solve_each(&mut self, parts: &[Condition<S::Relation>], node: usize, next: Next<Self>) -> bool {
        match parts.iter().position(|part| self.branches(part)) {
            Some(at) => {
                self.solve(&parts[at], node, &mut |matcher| matcher.solve_each(&parts[at + 1..], node, next))
            }
            None => next(self),
        }
    }

    /// Goes on with these values, unless a name has another already.
    fn bind(
        &mut self,
        mut values: impl Iterator<Item = (Slot, Option<Value<'s>>)>,
        next: Next<Self>,
    ) -> bool {
        let Some((slot, value)) = values.next() else { return next(self) };
        let before = self.bindings[slot];
        if before.is_some() && before != value {
            return false;
        }
        self.bindings[slot] = value;
        let stop = self.bind(values, next);
        self.bindings[slot] = before;
        stop
    }
}

#[inline(always)]
fn passes(structure: &impl Structure, filter: Option<&Test>, node: usize) -> bool {
    filter.is_none_or(|test| test.value.may_accept(structure.signature(node, test.attribute)))
}

/// The nodes that pass the pattern's filter, found 64 at a time without a branch for each.
fn candidates<S: Structure>(structure: &S, pattern: &Condition<S::Relation>) -> impl Iterator<Item = usize> {
    let filter = pattern.filter();
    (0..structure.size()).step_by(64).flat_map(move |start| {
        let block = start..structure.size().min(start + 64);
        let bits = block.rev().fold(0, |bits, node| bits << 1 | u64::from(passes(structure, filter, node)));
        let remaining = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
        remaining.take_while(|&bits| bits != 0).map(move |bits| start + bits.trailing_zeros() as usize)
    })
}
