//! Maximum-likelihood estimates from trees. Words that occur once also stand for the unknown words of their class.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::doc::{Child, Text, Tree};
use crate::grammar::annotation::Annotation;
use crate::grammar::lexicon::{classes, listed_form};
use crate::grammar::{Grammar, Rule, Rules, Symbol, Treebank};
use crate::train::counts::Counts;

/// A class with fewer words than this gives way to a wider one.
const LEAST_CLASS: usize = 20;
/// How many occurrences' worth of its class's tags a known word gets.
const BORROWED: f64 = 0.5;
/// What each word adds to the class of all words, so that no word is left without a tag.
const LAST_RESORT: f64 = 0.001;

/// Returns the grammar, and each rule's count.
pub fn estimate(trees: &[Tree], annotation: Annotation) -> Result<(Grammar, Vec<f64>)> {
    let mut rules = Rules::default();
    let mut leaves = Vec::new();
    for tree in trees {
        for (index, node) in tree.nodes.iter().enumerate() {
            let left = rules.nonterminals.add(&node.label);
            let mut symbol = |child: &Child| match child {
                Child::Word(word) => Symbol::Terminal(rules.terminals.add(&listed_form(word))),
                Child::Node(child) => Symbol::Nonterminal(rules.nonterminals.add(&tree.nodes[*child].label)),
            };
            let right = node.children.iter().map(&mut symbol).collect();
            rules.add(Rule { left, right, probability: 1.0, line: 0 });
            leaves.extend(node.word().map(|word| (listed_form(word), left, index == 0)));
            rules.start = left;
        }
    }
    let seen: BTreeMap<&Text, usize> =
        leaves.iter().map(|leaf| &leaf.0).collect::<Counts<_>>().ranked().into_iter().collect();
    let once = || {
        leaves
            .iter()
            .filter(|leaf| seen[&leaf.0] == 1)
            .map(|(word, tag, first)| (classes(word, *first), *tag))
    };
    let sizes: BTreeMap<Text, usize> =
        once().flat_map(|(classes, _)| classes).collect::<Counts<_>>().ranked().into_iter().collect();

    let [.., all_words] = classes("", false);
    let in_class = once().map(|(classes, tag)| {
        (classes.into_iter().find(|class| sizes[class] >= LEAST_CLASS).unwrap_or(all_words.clone()), tag, 1.0)
    });
    let any_word =
        leaves.iter().map(|(word, tag, _)| (all_words.clone(), *tag, LAST_RESORT / seen[word] as f64));
    let mut totals: BTreeMap<Text, f64> = BTreeMap::new();
    for (class, left, count) in in_class.chain(any_word) {
        let right = vec![Symbol::Terminal(rules.terminals.add(&class))];
        rules.add(Rule { left, right, probability: count, line: 0 });
        *totals.entry(class).or_default() += count;
    }
    let counts = rules.list.iter().map(|rule| rule.probability).collect();
    rules.normalise();
    let classes = totals.into_iter().map(|(class, total)| (class, BORROWED / total.max(1.0))).collect();
    Ok((Grammar::new(rules, Some(Treebank { annotation, classes }))?, counts))
}
