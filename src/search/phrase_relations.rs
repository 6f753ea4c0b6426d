//! Tregex's relations.

use std::collections::BTreeSet;
use std::iter::successors;

use super::Node;
use super::attribute::{Attribute, basic_category};
use super::budget::Budget;
use super::matcher::{Neighbour, Structure};
use super::phrase_tree::{PhraseTree, Side};
use super::value::ValueTest;
use crate::grammar::heads::{End, listed_head};

/// Which of a node's children a step up or down goes through.
#[derive(Clone, Copy, Debug)]
pub enum Child {
    Any,
    /// From 1 at the left, or from -1 at the right.
    Nth(isize),
    Only,
    Head,
}

/// What the nodes along a path must be, as in `<+(VP)`.
#[derive(Debug)]
pub struct Path {
    pub attribute: Attribute,
    pub value: ValueTest,
    pub negated: bool,
}

/// Where the second node of a relation is, seen from the first.
#[derive(Debug)]
pub enum PhraseRelation {
    Child(Child),
    Parent(Child),
    Descendant(Child),
    Ancestor(Child),
    /// Any leaf, or one that is counted like [`Child::Nth`].
    Leaf(Option<isize>),
    Sibling(Option<Side>),
    NextSibling(Side),
    Adjacent(Side),
    Beyond(Side),
    DescendantVia(Path),
    AncestorVia(Path),
    BeyondVia(Side, Path),
    Same,
    SameOrChild,
    Anywhere,
}

impl PhraseTree<'_> {
    /// The one child that `which` picks. `Any` picks the first.
    fn child(&self, node: usize, which: Child, budget: &mut Budget) -> Option<usize> {
        let first = self.outer_child(node, Side::Left)?;
        match which {
            Child::Any => Some(first),
            Child::Nth(place) => {
                let children = self.children(node, if place > 0 { Side::Left } else { Side::Right });
                children.take_while(|_| budget.spend(1)).nth(place.unsigned_abs() - 1)
            }
            Child::Only => (self.end(first) == self.end(node)).then_some(first),
            Child::Head => Some(self.head_child(node, || self.find_head(node))),
        }
    }

    fn parent_through(&self, node: usize, which: Child, budget: &mut Budget) -> Option<usize> {
        let parent = self.parent(node)?;
        (matches!(which, Child::Any) || self.child(parent, which, budget) == Some(node)).then_some(parent)
    }

    /// By Collins's rules as CoreNLP applies them: the first of two conjuncts is the head, and the rule for `NP`
    /// does not know `NML`.
    fn find_head(&self, node: usize) -> usize {
        let children: Vec<_> = self.children(node, Side::Left).collect();
        let category = |node: usize| basic_category(self.label(node));
        let labels =
            children.iter().map(|&child| if category(child) == "NML" { "" } else { category(child) });
        let labels: Vec<_> = labels.collect();
        let head = match (category(node), listed_head(category(node), &labels)) {
            ("X", _) => labels.len() - 1,
            ("NX", _) | (_, Err(End::Left)) => 0,
            (_, Err(End::Right)) => labels.len() - 1,
            (_, Ok(head)) => return children[first_conjunct(&labels, head)],
        };
        children[head]
    }

    /// The highest node that touches this one on that side.
    fn adjacent(&self, node: usize, side: Side, budget: &mut Budget) -> Option<usize> {
        let upwards = successors(Some(node), |&node| self.parent(node));
        upwards.take_while(|_| budget.spend(1)).find_map(|node| self.sibling(node, side))
    }

    fn is_on(&self, path: &Path, node: usize, budget: &mut Budget) -> bool {
        path.value.accepts(self.value(node, path.attribute).unwrap_or_default(), budget) != path.negated
    }

    /// To the left too, CoreNLP enters each adjacent phrase by its first children, and patterns rely on its counts.
    fn beyond_via(
        &self,
        node: usize,
        side: Side,
        path: &Path,
        out: &mut Vec<Neighbour>,
        budget: &mut Budget,
    ) {
        let mut pending = BTreeSet::new();
        let mut next = self.adjacent(node, side, budget);
        while next.is_some() {
            for node in successors(next, |&node| self.outer_child(node, Side::Left)) {
                out.push(node.into());
                if self.is_on(path, node, budget) {
                    pending.extend(self.adjacent(node, side, budget));
                }
            }
            next = pending.pop_first();
        }
    }
}

/// Where the child at `head` follows a conjunction, the one before that.
fn first_conjunct(labels: &[&str], head: usize) -> usize {
    const PUNCTUATION: [&str; 7] = ["''", "``", "-LRB-", "-RRB-", ".", ":", ","];
    match labels[..head] {
        [.., before, "CC" | "CONJP"] if !PUNCTUATION.contains(&before) => head - 2,
        _ => head,
    }
}

impl Structure for PhraseTree<'_> {
    type Relation = PhraseRelation;

    fn size(&self) -> usize {
        self.len()
    }

    fn is_root(&self, node: usize) -> bool {
        node == 0
    }

    #[inline(always)]
    fn signature(&self, node: usize, _: Attribute) -> u8 {
        self.label_signature(node)
    }

    #[inline]
    fn value(&self, node: usize, attribute: Attribute) -> Option<&str> {
        let label = self.label(node);
        Some(if attribute == Attribute::Category { basic_category(label) } else { label })
    }

    fn neighbours(
        &self,
        node: usize,
        relation: &PhraseRelation,
        out: &mut Vec<Neighbour>,
        budget: &mut Budget,
    ) {
        use PhraseRelation as To;
        fn add(out: &mut Vec<Neighbour>, nodes: impl IntoIterator<Item = usize>) {
            out.extend(nodes.into_iter().map(Neighbour::from));
        }
        let descendants = node + 1..self.end(node);
        match *relation {
            To::Child(Child::Any) => add(out, self.children(node, Side::Left)),
            To::Child(which) => add(out, self.child(node, which, budget)),
            To::Parent(which) => add(out, self.parent_through(node, which, budget)),
            To::Descendant(Child::Any) => add(out, descendants),
            To::Descendant(which) => {
                add(out, successors(Some(node), |&at| self.child(at, which, budget)).skip(1))
            }
            To::Ancestor(which) => {
                add(out, successors(Some(node), |&at| self.parent_through(at, which, budget)).skip(1));
            }
            To::Leaf(place) => {
                budget.spend(descendants.len());
                let mut leaves = (node..descendants.end).filter(|&node| self.is_leaf(node));
                match place {
                    None => add(out, leaves.filter(|&leaf| leaf != node)),
                    Some(place @ 1..) => add(out, leaves.nth(place.unsigned_abs() - 1)),
                    Some(place) => add(out, leaves.nth_back(place.unsigned_abs() - 1)),
                }
            }
            To::Sibling(side) => {
                let all = self
                    .parent(node)
                    .into_iter()
                    .flat_map(|up| self.children(up, side.unwrap_or(Side::Left)));
                add(
                    out,
                    all.take_while(|&other| side.is_none() || other != node).filter(|&other| other != node),
                );
            }
            To::NextSibling(side) => add(out, self.sibling(node, side)),
            To::Adjacent(side) => {
                add(
                    out,
                    successors(self.adjacent(node, side, budget), |&at| {
                        self.outer_child(at, side.opposite())
                    }),
                );
            }
            To::Beyond(Side::Right) => add(out, descendants.end..self.size()),
            To::Beyond(Side::Left) => {
                budget.spend(node / 4);
                add(out, (0..node).filter(|&other| self.end(other) <= node));
            }
            To::DescendantVia(ref path) => {
                let step = |&at: &usize| {
                    let next = if at == node || self.is_on(path, at, budget) { at + 1 } else { self.end(at) };
                    descendants.contains(&next).then_some(next)
                };
                add(out, successors(Some(node), step).skip(1));
            }
            To::AncestorVia(ref path) => {
                add(
                    out,
                    successors(self.parent(node), |&at| {
                        self.parent(at).filter(|_| self.is_on(path, at, budget))
                    }),
                );
            }
            To::BeyondVia(side, ref path) => self.beyond_via(node, side, path, out, budget),
            To::Same => add(out, [node]),
            To::SameOrChild => add(out, std::iter::once(node).chain(self.children(node, Side::Left))),
            To::Anywhere => add(out, 0..self.size()),
        }
    }

    fn locate(&self, node: usize) -> Node {
        self.node(node)
    }
}
