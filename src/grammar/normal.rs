//! The normal form: no rule has more than two children, and words stand alone.
//!
//! Unary and empty rules stay. Each derivation here is exactly one tree of the written grammar.

use std::collections::BTreeMap;

use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::{GrammarError, Rules, Symbol};
use crate::interrupt;

/// Closing a component takes the cube of its size.
const MAX_CLOSURE_WORK: f64 = 3e7;

#[derive(Clone, Copy)]
pub struct Production {
    pub parent: u32,
    pub children: [Option<u32>; 2],
    /// The written rule whose probability it carries.
    pub source: Option<usize>,
}

/// A symbol that is one word, with the written rule that says so. A word in a longer rule has none.
#[derive(Clone, Copy)]
pub struct WordRule {
    pub symbol: u32,
    pub source: Option<usize>,
}

/// The productions with the same two children.
pub struct Pair {
    pub children: [u32; 2],
    /// Each parent, with its production.
    pub parents: Vec<(u32, u32)>,
}

/// A way for a symbol to span just what its child spans: alone, or beside a sibling that is empty.
#[derive(Clone, Copy)]
pub struct Unit {
    pub parent: u32,
    pub child: u32,
    pub production: usize,
    pub empty_sibling: Option<u32>,
}

/// A strongly connected component: symbols that all reach each other by units. Most components have one member and no inner unit.
#[derive(Default)]
pub struct Component {
    pub members: Vec<u32>,
    pub entering: Vec<Unit>,
    pub inner: Vec<Unit>,
}

#[derive(Default)]
pub struct NormalForm {
    /// The written nonterminals keep their numbers, and the added symbols follow.
    pub symbols: usize,
    pub productions: Vec<Production>,
    pub by_parent: Vec<Vec<usize>>,
    /// By terminal.
    pub words: Vec<Vec<WordRule>>,
    pub pairs: Vec<Pair>,
    /// Children come before their parents.
    pub components: Vec<Component>,
}

impl NormalForm {
    pub fn new(rules: &Rules) -> Result<Self, GrammarError> {
        let mut normal = Self {
            symbols: rules.nonterminals.list.len(),
            words: vec![Vec::new(); rules.terminals.list.len()],
            ..Self::default()
        };
        normal.binarise(rules);
        // A rule that can never finish would otherwise make a cycle look as if it mattered.
        let productive = normal.derivable(normal.words.iter().flatten().map(|rule| rule.symbol).collect());
        normal.productions.retain(|production| {
            production.children.iter().flatten().all(|&child| productive[child as usize])
        });

        let mut pairs: BTreeMap<[u32; 2], Vec<(u32, u32)>> = BTreeMap::new();
        normal.by_parent = vec![Vec::new(); normal.symbols];
        for (number, production) in normal.productions.iter().enumerate() {
            interrupt::check();
            normal.by_parent[production.parent as usize].push(number);
            if let [Some(left), Some(right)] = production.children {
                pairs.entry([left, right]).or_default().push((production.parent, number as u32));
            }
        }
        normal.pairs = pairs.into_iter().map(|(children, parents)| Pair { children, parents }).collect();
        normal.find_components();
        match normal
            .components
            .iter()
            .max_by_key(|component| component.members.len())
            .filter(|_| normal.cubes() > MAX_CLOSURE_WORK)
        {
            Some(component) => Err(normal.fault(
                rules,
                component,
                &format!(
                    "is in a cycle of unary or empty rules among {} symbols, which is too many",
                    component.members.len()
                ),
            )),
            None => Ok(normal),
        }
    }

    /// Rules that start alike share their added symbols.
    fn binarise(&mut self, rules: &Rules) {
        let mut prefixes = FxHashMap::default();
        let mut wrapped = FxHashMap::default();
        for (number, rule) in rules.list.iter().enumerate().filter(|(_, rule)| rule.probability > 0.0) {
            if let [Symbol::Terminal(word)] = rule.right[..] {
                self.words[word as usize].push(WordRule { symbol: rule.left, source: Some(number) });
                continue;
            }
            let mut children = [None; 2];
            for &symbol in &rule.right {
                interrupt::check();
                let symbol = match symbol {
                    Symbol::Nonterminal(symbol) => symbol,
                    Symbol::Terminal(word) => *wrapped.entry(word).or_insert_with(|| {
                        let symbol = self.add_symbol();
                        self.words[word as usize].push(WordRule { symbol, source: None });
                        symbol
                    }),
                };
                children = match children {
                    [None, _] => [Some(symbol), None],
                    [first, None] => [first, Some(symbol)],
                    _ => [
                        Some(*prefixes.entry(children).or_insert_with(|| {
                            let parent = self.add_symbol();
                            self.productions.push(Production { parent, children, source: None });
                            parent
                        })),
                        Some(symbol),
                    ],
                };
            }
            self.productions.push(Production { parent: rule.left, children, source: Some(number) });
        }
    }

    fn add_symbol(&mut self) -> u32 {
        self.symbols += 1;
        self.symbols as u32 - 1
    }

    /// Which symbols can be rewritten as nothing but those `given`.
    fn derivable(&self, mut given: Vec<u32>) -> Vec<bool> {
        let mut uses = vec![Vec::new(); self.symbols];
        let mut missing = Vec::new();
        for (number, production) in self.productions.iter().enumerate() {
            production.children.iter().flatten().for_each(|&child| uses[child as usize].push(number));
            interrupt::check();
            missing.push(production.children.iter().flatten().count());
            given.extend(production.children[0].is_none().then_some(production.parent));
        }
        let mut found = vec![false; self.symbols];
        while let Some(symbol) = given.pop() {
            found[symbol as usize] = true;
            for number in std::mem::take(&mut uses[symbol as usize]) {
                missing[number] -= 1;
                given.extend((missing[number] == 0).then_some(self.productions[number].parent));
            }
        }
        found
    }

    fn find_components(&mut self) {
        let nullable = self.derivable(Vec::new());
        let mut units = Vec::new();
        for (production, &Production { parent, children: [left, right], .. }) in
            self.productions.iter().enumerate()
        {
            for (child, empty_sibling) in [(left, right), (right, left)] {
                let spans_alone = empty_sibling.is_none_or(|sibling| nullable[sibling as usize]);
                units.extend(child.filter(|_| spans_alone).map(|child| Unit {
                    parent,
                    child,
                    production,
                    empty_sibling,
                }));
            }
        }
        let graph = DiGraph::<(), ()>::from_edges(units.iter().map(|unit| (unit.parent, unit.child)));
        let mut component_of = vec![0; self.symbols];
        for members in petgraph::algo::kosaraju_scc(&graph) {
            members.iter().for_each(|member| component_of[member.index()] = self.components.len());
            self.components.push(Component {
                members: members.iter().map(|member| member.index() as u32).collect(),
                ..Component::default()
            });
        }
        for unit in units {
            interrupt::check();
            let number = component_of[unit.parent as usize];
            let inner = component_of[unit.parent as usize] == component_of[unit.child as usize];
            if inner { &mut self.components[number].inner } else { &mut self.components[number].entering }
                .push(unit);
        }
        self.components.retain(|component| !component.entering.is_empty() || !component.inner.is_empty());
    }

    /// An error about one of the component's written rules.
    pub fn fault(&self, rules: &Rules, component: &Component, cause: &str) -> GrammarError {
        let source = component
            .inner
            .iter()
            .chain(&component.entering)
            .find_map(|unit| self.productions[unit.production].source);
        let rule = &rules.list[source.unwrap_or(0)];
        GrammarError { line: rule.line, cause: format!("`{}` {cause}", rules.name(rule.left)) }
    }

    pub fn cyclic_sizes(&self) -> impl Iterator<Item = usize> {
        self.components
            .iter()
            .filter(|component| !component.inner.is_empty())
            .map(|component| component.members.len())
    }

    /// The steps that closing every cycle once takes.
    pub fn cubes(&self) -> f64 {
        self.cyclic_sizes().map(|size| (size as f64).powi(3)).sum()
    }

    pub fn has_empty_rules(&self) -> bool {
        self.productions.iter().any(|production| production.children[0].is_none())
    }

    pub fn size(&self) -> usize {
        self.productions.len() + self.cyclic_sizes().map(|size| size * size).sum::<usize>()
    }
}
