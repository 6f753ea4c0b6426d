//! The runs of words that a word heads.

use super::{Node, Relation, Tree};
use crate::doc::plain_quote;

/// The ids of a run's first and last word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Words {
    pub first: usize,
    pub last: usize,
}

impl Words {
    pub fn only(id: usize) -> Self {
        Self { first: id, last: id }
    }

    pub fn contains(self, id: usize) -> bool {
        (self.first..=self.last).contains(&id)
    }
}

impl Tree<'_> {
    pub(super) fn find_subtrees(&mut self) {
        for index in (0..self.len()).rev() {
            let node = self.node(self.breadth_first()[index]);
            if node.degree() > 0 {
                let id = node.id;
                self.entries[id].subtree = node.grow(|_| true);
            }
        }
    }

    /// For each bracket or quotation mark the id of its partner, and 0 for other words.
    fn find_partners(&self) -> Vec<usize> {
        let mut partners = self.table(0);
        let mut open: [Vec<usize>; 3] = Default::default();
        for node in self.nodes().filter(|node| node.relation() == Relation::Punct) {
            let (kind, opens, closes) = match node.form().chars().next().map_or(' ', plain_quote) {
                '(' | '[' | '{' | '（' | '「' | '『' | '《' | '【' => (0, true, false),
                ')' | ']' | '}' | '）' | '」' | '』' | '》' | '】' => (0, false, true),
                '"' | '«' | '»' => (1, true, true),
                '\'' => (2, true, true),
                _ => continue,
            };
            match open[kind].pop_if(|_| closes) {
                Some(opener) => (partners[opener], partners[node.id]) = (node.id, opener),
                None => open[kind].extend(opens.then_some(node.id)),
            }
        }
        partners
    }

    /// Drops the punctuation at both ends, but for brackets and quotes whose partners stay.
    fn trim(&self, words: Words, head: usize) -> Words {
        let is_word = |&id: &usize| self.entries[id].relation != Relation::Punct;
        let first = (words.first..head).find(is_word).unwrap_or(head);
        let last = (head + 1..=words.last).rfind(is_word).unwrap_or(head);
        let inner = Words { first, last };
        if inner == words {
            return words;
        }
        let partners = self.partners.get_or_init(|| self.find_partners());
        let is_paired = |&id: &usize| inner.contains(partners[id]);
        Words {
            first: (words.first..first).find(is_paired).unwrap_or(first),
            last: (last + 1..=words.last).rfind(is_paired).unwrap_or(last),
        }
    }
}

impl Node<'_> {
    /// The word and those below it, as far each way as no other word comes between.
    pub fn subtree(self) -> Words {
        self.entry().subtree
    }

    fn grow(self, belongs: impl Fn(Self) -> bool) -> Words {
        let mut words = Words::only(self.id);
        for dependent in self.dependents().rev().skip_while(|dependent| dependent.id > self.id) {
            if dependent.subtree().last + 1 != words.first || !belongs(dependent) {
                break;
            }
            words.first = dependent.subtree().first;
        }
        for dependent in self.dependents().skip_while(|dependent| dependent.id < self.id) {
            if dependent.subtree().first != words.last + 1 || !belongs(dependent) {
                break;
            }
            words.last = dependent.subtree().last;
        }
        words
    }

    /// The word with its dependents' subtrees, up to the first on each side that does not belong, and without
    /// punctuation at the ends.
    pub fn phrase(self, belongs: impl Fn(Self) -> bool) -> Words {
        let words = self.grow(|dependent| dependent.relation() == Relation::Punct || belongs(dependent));
        self.tree.trim(words, self.id)
    }
}
