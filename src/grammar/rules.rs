//! A grammar's rules, as they were written.

use rustc_hash::FxHashMap;

use crate::doc::{Child, Text, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Nonterminal(u32),
    Terminal(u32),
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub left: u32,
    pub right: Vec<Symbol>,
    /// 1 in a grammar without probabilities.
    pub probability: f64,
    pub line: usize,
}

/// Names, and the number of each.
#[derive(Clone, Default)]
pub struct Names {
    pub list: Vec<Text>,
    numbers: std::collections::HashMap<Text, u32>,
}

impl Names {
    pub fn get(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).copied()
    }

    pub fn add(&mut self, name: &str) -> u32 {
        self.get(name).unwrap_or_else(|| {
            self.numbers.insert(name.into(), self.list.len() as u32);
            self.list.push(name.into());
            self.list.len() as u32 - 1
        })
    }
}

/// No rule stands twice.
#[derive(Clone, Default)]
pub struct Rules {
    pub nonterminals: Names,
    pub terminals: Names,
    pub list: Vec<Rule>,
    pub start: u32,
    pub probabilistic: bool,
    numbers: FxHashMap<(u32, Vec<Symbol>), usize>,
}

impl Rules {
    /// A rule that is there already gains the probability. Returns the rule's number.
    pub fn add(&mut self, rule: Rule) -> usize {
        let number = *self.numbers.entry((rule.left, rule.right.clone())).or_insert(self.list.len());
        match self.list.get_mut(number) {
            Some(known) => known.probability += rule.probability,
            None => self.list.push(rule),
        }
        number
    }

    pub fn name(&self, nonterminal: u32) -> &str {
        &self.nonterminals.list[nonterminal as usize]
    }

    /// The sum of the probabilities for each left side.
    pub fn totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.nonterminals.list.len()];
        self.list.iter().for_each(|rule| totals[rule.left as usize] += rule.probability);
        totals
    }

    /// Turns counts into probabilities.
    pub fn normalise(&mut self) {
        let totals = self.totals();
        self.list
            .iter_mut()
            .for_each(|rule| rule.probability /= totals[rule.left as usize].max(f64::MIN_POSITIVE));
        self.probabilistic = true;
    }

    /// The number of the rule at one node of a tree.
    pub fn find(&self, tree: &Tree, node: usize) -> Option<usize> {
        let symbol = |child: &Child| match child {
            Child::Word(word) => self.terminals.get(word).map(Symbol::Terminal),
            Child::Node(child) => self.nonterminals.get(&tree.nodes[*child].label).map(Symbol::Nonterminal),
        };
        let node = &tree.nodes[node];
        self.numbers
            .get(&(
                self.nonterminals.get(&node.label)?,
                node.children.iter().map(symbol).collect::<Option<_>>()?,
            ))
            .copied()
    }
}
