//! Figures of a grammar that bound the work on any sentence. They take time in proportion to its rules.

use super::Rules;
use super::normal::{Component, NormalForm, Unit};
use super::trees::written_bytes;

pub struct Bounds {
    /// As [`NormalForm::size`], and the same for the cycles' cubes.
    pub size: f64,
    pub cubes: f64,
    pub symbols: f64,
    /// The symbols that can span more than one word.
    pub phrases: f64,
    /// The pairs of children, and those of them that can split a span anywhere.
    pub pairs: f64,
    pub phrase_pairs: f64,
    /// The most productions of one symbol, and the most symbols of one word.
    pub productions: f64,
    pub emissions: f64,
    pub has_empty_rules: bool,
    /// The most nodes that unary and empty rules put over one span, going round no cycle.
    pub chain_nodes: f64,
    /// The logarithm to base 2 of the most ways to make one span from two others, or from a word.
    pub choice_bits: f64,
    pub longest_name: f64,
    /// As it is written out.
    pub longest_word: f64,
}

fn most(counts: impl Iterator<Item = usize>) -> f64 {
    counts.max().unwrap_or(0) as f64
}

fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}

impl Bounds {
    pub fn new(rules: &Rules, normal: &NormalForm) -> Self {
        let is_phrase = |symbol: &u32| !normal.by_parent[*symbol as usize].is_empty();
        let productions = most(normal.by_parent.iter().map(Vec::len));
        let has_empty_rules = normal.has_empty_rules();
        let chains = if has_empty_rules { f64::INFINITY } else { count_chains(normal) };
        Self {
            size: normal.size() as f64,
            cubes: normal.cubes(),
            symbols: normal.symbols as f64,
            phrases: (0..normal.symbols as u32).filter(is_phrase).count() as f64,
            pairs: normal.pairs.len() as f64,
            phrase_pairs: normal.pairs.iter().filter(|pair| pair.children.iter().all(is_phrase)).count()
                as f64,
            productions,
            emissions: most(normal.words.iter().map(Vec::len)),
            has_empty_rules,
            chain_nodes: chain_nodes(normal),
            choice_bits: (chains * productions.max(1.0)).log2(),
            longest_name: most(rules.nonterminals.list.iter().map(|name| name.len())),
            longest_word: most(rules.terminals.list.iter().map(|word| written_bytes(word))),
        }
    }
}

/// Gives the members of each component one value, from those of the components below. Returns the symbols' values.
fn upwards(normal: &NormalForm, mut values: Vec<f64>, value: impl Fn(&Component, &[f64]) -> f64) -> Vec<f64> {
    for component in &normal.components {
        let shared = value(component, &values);
        component.members.iter().for_each(|&member| values[member as usize] = shared);
    }
    values
}

/// The most chains of unary rules from one symbol. A count that meets a cycle is infinite, which takes no digits.
fn count_chains(normal: &NormalForm) -> f64 {
    let chains = upwards(normal, vec![1.0; normal.symbols], |component, chains| {
        1.0 + component.entering.iter().map(|unit| chains[unit.child as usize]).sum::<f64>()
    });
    largest(chains).max(1.0)
}

fn chain_nodes(normal: &NormalForm) -> f64 {
    let sibling =
        |unit: &Unit, empty: &[f64]| unit.empty_sibling.map_or(0.0, |symbol| empty[symbol as usize]);
    // The nodes of each symbol's largest tree over no words, or 0 if it has none.
    let mut empty = vec![0.0; normal.symbols];
    for production in normal.productions.iter().filter(|production| production.children[0].is_none()) {
        empty[production.parent as usize] = 1.0;
    }
    let empty = upwards(normal, empty, |component, empty| {
        let entering = component.entering.iter().filter(|unit| empty[unit.child as usize] > 0.0);
        let entering = entering.map(|unit| 1.0 + empty[unit.child as usize] + sibling(unit, empty));
        let base = largest(component.members.iter().map(|&member| empty[member as usize]).chain(entering));
        if base == 0.0 || component.inner.is_empty() {
            return base;
        }
        // Each member may double the tree.
        let beside = largest(component.inner.iter().map(|unit| sibling(unit, empty)));
        (base + beside + 1.0) * (component.members.len() as f64).exp2()
    });
    let nodes = upwards(normal, vec![0.0; normal.symbols], |component, nodes| {
        let step = |unit: &Unit| 1.0 + sibling(unit, &empty);
        let entering = largest(component.entering.iter().map(|unit| step(unit) + nodes[unit.child as usize]));
        entering + component.members.len() as f64 * largest(component.inner.iter().map(step))
    });
    largest(nodes.into_iter().chain(empty))
}
