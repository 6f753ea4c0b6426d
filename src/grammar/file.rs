//! The file of a grammar from a treebank, whose symbols and subcategories NLTK's text cannot hold.

use serde::{Deserialize, Serialize};

use super::annotation::shown_label;
use super::latent::{Entry, Level, MAX_SUBCATEGORIES, ZEROS};
use super::{Grammar, Rule, Rules, Symbol, Treebank};
use crate::doc::{Card, Text};
use crate::nn::{TensorError, Tensors};

const HEADER: &str = "grammar";
/// For each rule: its left side, the length of its right side, and that side with the terminals numbered
/// after the nonterminals.
const RULES: &str = "grammar.rules";
const PROBABILITIES: &str = "grammar.probabilities";

#[derive(Serialize, Deserialize)]
struct Header {
    nonterminals: Vec<Text>,
    terminals: Vec<Text>,
    start: u32,
    treebank: Treebank,
    /// For each level, each symbol's number of subcategories.
    levels: Vec<Vec<u8>>,
}

/// Each rule's number of entries, each entry's children, and each entry's weights.
fn level_names(level: usize) -> [String; 3] {
    ["entries", "children", "weights"].map(|part| format!("grammar.{level}.{part}"))
}

impl Grammar {
    /// `None` for a grammar that came from text, and can go back to it.
    pub fn to_file(&self) -> Option<Vec<u8>> {
        let rules = &self.rules;
        let mut tensors = Tensors::default();
        let header = Header {
            nonterminals: rules.nonterminals.list.clone(),
            terminals: rules.terminals.list.clone(),
            start: rules.start,
            treebank: self.treebank.clone()?,
            levels: self.levels.iter().map(|level| level.sizes.clone()).collect(),
        };
        tensors.insert_json(HEADER, &header);
        let number = |symbol: &Symbol| match *symbol {
            Symbol::Nonterminal(symbol) => symbol,
            Symbol::Terminal(word) => word + header.nonterminals.len() as u32,
        };
        let numbers = rules.list.iter().flat_map(|rule| {
            [rule.left, rule.right.len() as u32].into_iter().chain(rule.right.iter().map(number))
        });
        tensors.insert_list(RULES, &numbers.collect::<Vec<_>>());
        tensors.insert_list(
            PROBABILITIES,
            &rules.list.iter().map(|rule| rule.probability as f32).collect::<Vec<_>>(),
        );
        for (index, level) in self.levels.iter().enumerate() {
            let [entries, children, weights] = level_names(index);
            let mut values = Vec::new();
            for (rule, entries) in rules.list.iter().zip(&level.entries) {
                entries.iter().for_each(|entry| {
                    values.extend_from_slice(&entry.weights[..level.sizes[rule.left as usize].into()])
                });
            }
            tensors.insert_list(
                &entries,
                &level.entries.iter().map(|entries| entries.len() as u32).collect::<Vec<_>>(),
            );
            tensors.insert_list(
                &children,
                &level.entries.iter().flatten().flat_map(|entry| entry.children).collect::<Vec<_>>(),
            );
            tensors.insert_list(&weights, &values);
        }
        Some(tensors.into_stored(&self.card))
    }

    pub fn from_tensors(tensors: &Tensors, card: Card) -> Result<Self, TensorError> {
        let header: Header = tensors.json(HEADER)?;
        let rules = read_rules(&header, &tensors.list(RULES)?, &tensors.list(PROBABILITIES)?);
        let rules = rules.ok_or_else(|| TensorError::invalid(RULES, "they do not fit the symbols"))?;
        let mut grammar = Self::new(rules, Some(header.treebank))
            .map_err(|error| TensorError::invalid(RULES, error.cause))?;
        for (index, sizes) in header.levels.into_iter().enumerate() {
            let [entries, children, weights] = level_names(index);
            let level = grammar.read_level(
                sizes,
                &tensors.list(&entries)?,
                &tensors.list(&children)?,
                &tensors.list(&weights)?,
            );
            grammar
                .levels
                .push(level.ok_or_else(|| TensorError::invalid(&entries, "they do not fit the rules"))?);
        }
        Ok(Self { card, ..grammar })
    }

    fn read_level(
        &self,
        sizes: Vec<u8>,
        counts: &[u32],
        mut children: &[u8],
        mut weights: &[f32],
    ) -> Option<Level> {
        let sized = sizes.len() == self.normal.symbols
            && sizes.iter().all(|&size| (1..=MAX_SUBCATEGORIES).contains(&size.into()));
        let acyclic = self.normal.components.iter().all(|component| component.inner.is_empty())
            && !self.normal.has_empty_rules();
        let in_range = weights.iter().all(|weight| (0.0..=2.0).contains(weight))
            && children.iter().all(|&child| usize::from(child) < MAX_SUBCATEGORIES);
        (sized && acyclic && in_range && counts.len() == self.rules.list.len()).then_some(())?;
        let mut entry = |rule: &Rule| {
            let size = sizes[rule.left as usize].into();
            let mut entry = Entry { children: children.split_off(..2)?.try_into().ok()?, weights: ZEROS };
            entry.weights[..size].copy_from_slice(weights.split_off(..size)?);
            Some(entry)
        };
        let entries = self
            .rules
            .list
            .iter()
            .zip(counts)
            .map(|(rule, &count)| (0..count).map(|_| entry(rule)).collect())
            .collect::<Option<_>>()?;
        Some(Level { sizes, entries })
    }
}

fn read_rules(header: &Header, mut numbers: &[u32], probabilities: &[f32]) -> Option<Rules> {
    let mut rules = Rules::default();
    header.nonterminals.iter().for_each(|name| _ = rules.nonterminals.add(name));
    header.terminals.iter().for_each(|word| _ = rules.terminals.add(word));
    let [nonterminals, terminals] =
        [&rules.nonterminals, &rules.terminals].map(|names| names.list.len() as u32);
    let symbol = |&number: &u32| match number.checked_sub(nonterminals) {
        None => Some(Symbol::Nonterminal(number)),
        Some(word) => (word < terminals).then_some(Symbol::Terminal(word)),
    };
    for (index, &probability) in probabilities.iter().enumerate() {
        let &[left, length] = numbers.split_off(..2)? else { return None };
        let right = numbers.split_off(..length as usize)?.iter().map(symbol).collect::<Option<_>>()?;
        let fits = left < nonterminals && (0.0..=1.0).contains(&probability);
        (fits && rules.add(Rule { left, right, probability: probability.into(), line: index + 1 }) == index)
            .then_some(())?;
    }
    (rules.start, rules.probabilistic) = (header.start, true);
    shown_label(rules.nonterminals.list.get(header.start as usize)?)?;
    Some(rules)
}
