//! Rewrites a treebank's trees so that a context-free rule sees more of its context.
//!
//! A symbol is its label, then its marks after a `^`. One that starts with `@` is part of a longer phrase.

use compact_str::format_compact;
use serde::{Deserialize, Serialize};

use crate::doc::{Child, Node, Sentence, Text, Tree};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Annotation {
    /// Marks each phrase with its parent's label.
    pub parent: bool,
    /// Takes long rules a child at a time, remembering only this many children.
    pub horizontal: Option<usize>,
    /// Klein and Manning's (2003) kind of splits, for Penn Treebank labels.
    pub splits: bool,
    /// Marks a phrase with how many lie below it over the same words, so that unary rules form no cycle.
    pub unary_height: bool,
}

/// The treebank's label for a symbol, or `None` for part of a phrase.
pub fn shown_label(symbol: &str) -> Option<&str> {
    // A label of one character can itself be `@` or `^`.
    let end = symbol.char_indices().skip(1).find(|&(_, c)| c == '^').map_or(symbol.len(), |(at, _)| at);
    Some(&symbol[..end]).filter(|label| label.len() == 1 || !label.starts_with('@'))
}

/// What a node's marks depend on, gathered from below.
#[derive(Clone, Copy, Default)]
struct Below {
    has_verb: bool,
    unary_height: usize,
    verb_form: Option<&'static str>,
}

fn verb_form(tag: &str) -> Option<&'static str> {
    match tag {
        "VBD" | "VBP" | "VBZ" | "MD" => Some("finite"),
        _ => ["VB", "VBG", "VBN", "TO"].into_iter().find(|form| *form == tag),
    }
}

impl Annotation {
    pub fn apply(&self, sentence: &Sentence) -> Tree {
        let tree = sentence.to_tree();
        let mut parents = vec![None; tree.nodes.len()];
        let mut below = Vec::<Below>::new();
        for (index, node) in tree.nodes.iter().enumerate() {
            node.child_nodes().for_each(|child| parents[child] = Some(index));
            let only_phrase = node
                .child_nodes()
                .find(|&child| node.children.len() == 1 && tree.nodes[child].word().is_none());
            let own_form = verb_form(&node.label);
            below.push(Below {
                has_verb: own_form.is_some_and(|form| form != "TO")
                    || node.child_nodes().any(|child| below[child].has_verb),
                unary_height: only_phrase.map_or(0, |child| below[child].unary_height + 1),
                verb_form: own_form.or_else(|| {
                    node.child_nodes().find_map(|child| below[child].verb_form).filter(|_| node.label == "VP")
                }),
            });
        }
        let mut annotated = Tree::default();
        let mut moved = Vec::new();
        for (index, node) in tree.nodes.iter().enumerate() {
            let mut label = node.label.clone();
            if let Some(parent) = parents[index].map(|parent| &tree.nodes[parent]) {
                label.extend(
                    self.marks(&tree, node, parent, below[index]).iter().flat_map(|mark| ["^", mark]),
                );
            }
            let child = |child: &Child| {
                if let &Child::Node(child) = child { Child::Node(moved[child]) } else { child.clone() }
            };
            let mut children: Vec<Child> = node.children.iter().map(child).collect();
            let labels: Vec<&str> =
                node.child_nodes().map(|child| tree.nodes[child].label.as_str()).collect();
            // The last two children join first, and each partial phrase remembers those just before it.
            while let (Some(memory), taken @ 1..) = (self.horizontal, children.len().saturating_sub(2)) {
                let label =
                    format_compact!("@{label}<{}", labels[taken.saturating_sub(memory)..taken].join(" "));
                annotated.nodes.push(Node { label, children: children.split_off(taken) });
                children.push(Child::Node(annotated.nodes.len() - 1));
            }
            moved.push(annotated.nodes.len());
            annotated.nodes.push(Node { label, children });
        }
        annotated
    }

    fn marks(&self, tree: &Tree, node: &Node, parent: &Node, below: Below) -> Vec<Text> {
        let mut marks = Vec::new();
        marks.extend((self.parent && node.word().is_none()).then(|| parent.label.clone()));
        marks.extend(
            (self.unary_height && node.word().is_none()).then(|| format_compact!("{}", below.unary_height)),
        );
        if self.splits {
            match node.word() {
                Some(word) => marks.extend(tag_split(&node.label, &word.to_lowercase(), parent)),
                None => marks.extend(phrase_splits(tree, node, below).into_iter().flatten().map(Text::from)),
            }
        }
        marks
    }
}

/// Small classes of words that behave unlike the others with their tag.
fn tag_split(tag: &str, word: &str, parent: &Node) -> Option<Text> {
    const BE: [&str; 11] = ["be", "is", "are", "was", "were", "am", "been", "being", "'s", "'re", "'m"];
    const HAVE: [&str; 6] = ["have", "has", "had", "having", "'ve", "'d"];
    const DO: [&str; 3] = ["do", "does", "did"];
    let auxiliary =
        [&BE[..], &HAVE, &DO].into_iter().find(|forms| tag.starts_with("VB") && forms.contains(&word));
    match (tag, word) {
        ("IN", "of" | "that") | ("CC", "but" | "&") | ("NN", "%") | ("RB", "not" | "n't") => {
            Some(word.into())
        }
        ("IN" | "TO" | "RB", _) => Some(parent.label.clone()),
        ("DT", _) if parent.children.len() == 1 => Some("alone".into()),
        _ => auxiliary.map(|forms| forms[0].into()),
    }
}

fn phrase_splits(tree: &Tree, node: &Node, below: Below) -> [Option<&'static str>; 5] {
    let children = node.child_nodes().map(|child| &tree.nodes[child]);
    let label = node.label.as_str();
    [
        below.verb_form,
        (label == "NP" && children.clone().last().is_some_and(|last| last.label == "POS"))
            .then_some("possessive"),
        (label == "NP" && children.clone().all(|child| child.word().is_some())).then_some("base"),
        (label == "S" && children.clone().all(|child| child.label != "NP")).then_some("gapped"),
        (below.has_verb && matches!(label, "NP" | "PP" | "ADJP")).then_some("verbal"),
    ]
}
