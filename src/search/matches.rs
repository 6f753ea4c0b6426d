//! What a search finds.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::condition::NameKind;
use super::pattern::SPAN_BYTES;
use super::{Pattern, subtree_extents};
use crate::doc::{Layer, OffsetUnit, Sentence, Text, WordSpan};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeKind {
    /// Of a dependency graph.
    Word,
    /// The others are of a phrase tree.
    Root,
    /// With its index in [`Sentence::constituents`].
    Phrase(usize),
    Tag,
    Leaf,
}

/// A node over the words with the ids `first..=last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: NodeKind,
    pub first: usize,
    pub last: usize,
}

impl Node {
    /// That of a phrase or a tag.
    pub fn label(self, sentence: &Sentence) -> Option<&str> {
        match self.kind {
            NodeKind::Root => Some("ROOT"),
            NodeKind::Phrase(index) => Some(&sentence.constituents.as_ref()?[index].label),
            NodeKind::Tag => Some(sentence.words[self.first - 1].tree_tag()),
            NodeKind::Word | NodeKind::Leaf => None,
        }
    }

    fn head(self, sentence: &Sentence) -> Option<usize> {
        match self.kind {
            NodeKind::Root => {
                sentence.words.iter().position(|word| word.head == Some(0)).map(|index| index + 1)
            }
            NodeKind::Phrase(index) => sentence.constituents.as_ref()?[index].head,
            NodeKind::Word | NodeKind::Tag | NodeKind::Leaf => Some(self.first),
        }
    }
}

/// What a name stands for in a match.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    Node(Node),
    Text(Text),
}

/// A match without its text.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// An index into the search's patterns.
    pub pattern: usize,
    pub node: Node,
    /// In the order of [`Pattern::names`].
    pub bound: Vec<Option<Bound>>,
}

/// One way in which a pattern matches.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Match {
    /// Its index in `patterns`.
    pub pattern: usize,
    /// The pattern's first node.
    #[serde(rename = "match")]
    pub matched: MatchedSpan,
    /// The named nodes. One in an optional part or in another alternative may be missing.
    pub nodes: BTreeMap<String, MatchedSpan>,
    /// The labels of named relations.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schema(required = false)]
    pub relations: BTreeMap<String, String>,
    /// What variable groups captured.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schema(required = false)]
    pub variables: BTreeMap<String, String>,
}

/// A word, or a node of a phrase tree.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct MatchedSpan {
    #[serde(flatten)]
    #[schema(inline)]
    pub span: WordSpan,
    /// That of a phrase or a tag.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, nullable = false)]
    pub label: Option<Text>,
    /// For a word: from the first to the last word of its subtree in the dependency tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub phrase: Option<WordSpan>,
    #[serde(skip)]
    pub node: Node,
}

impl Match {
    /// A function that gives a sentence's hits their text and offsets.
    pub fn describer(sentence: &Sentence, unit: OffsetUnit) -> impl Fn(&Pattern, &Hit) -> Self {
        let words = sentence.word_spans(unit);
        let extents =
            LazyCell::new(|| sentence.has_layer(Layer::Dependency).then(|| subtree_extents(sentence)));
        let span = move |node: Node| MatchedSpan {
            span: words(node.first, node.last, node.head(sentence)),
            label: node.label(sentence).map(Text::from),
            phrase: (node.kind == NodeKind::Word).then(|| extents.as_ref()).flatten().map(|extents| {
                let [first, last] = extents[node.first - 1];
                words(first, last, Some(node.first))
            }),
            node,
        };
        move |pattern, hit| {
            let mut described = Self {
                pattern: hit.pattern,
                matched: span(hit.node),
                nodes: BTreeMap::new(),
                relations: BTreeMap::new(),
                variables: BTreeMap::new(),
            };
            for (name, bound) in pattern.names.iter().zip(&hit.bound) {
                let texts = match name.kind {
                    NameKind::Relation => &mut described.relations,
                    _ => &mut described.variables,
                };
                match bound {
                    Some(Bound::Node(node)) => drop(described.nodes.insert(name.text.clone(), span(*node))),
                    Some(Bound::Text(text)) => drop(texts.insert(name.text.clone(), text.to_string())),
                    None => {}
                }
            }
            described
        }
    }

    /// About its size as JSON.
    pub(super) fn bytes(&self) -> usize {
        let nodes = self.nodes.values().chain([&self.matched]);
        let spans = nodes.flat_map(|node| node.phrase.iter().chain([&node.span]));
        let names = self.nodes.keys().chain(self.relations.keys()).chain(self.variables.keys());
        spans.map(|span| SPAN_BYTES + span.text.len()).chain(names.map(String::len)).sum()
    }
}
