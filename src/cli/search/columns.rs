//! What `--count-by` counts: `NAME.ATTRIBUTE`.

use anyhow::{Result, anyhow, bail};

use crate::doc::{Layer, Sentence};
use crate::search::{Attribute, Bound, Hit, Language, Pattern, subtree_extents};

/// The name of a pattern's first node.
pub const MATCH: &str = "match";

pub struct Column {
    /// An index into a hit's names, or none for its first node.
    name: Option<usize>,
    attribute: Attribute,
    /// Whether a word stands for its subtree.
    phrase: bool,
}

impl Column {
    pub fn parse(text: &str, pattern: &Pattern) -> Result<Self> {
        let (name, attribute) = text.trim().split_once('.').unwrap_or((text.trim(), "word"));
        let name = match pattern.names().find(|&(_, own, _)| own == name) {
            Some((_, _, false)) if text.contains('.') => {
                bail!("`--count-by`: `{name}` is no node; give it without an attribute")
            }
            Some((index, ..)) => Some(index),
            None if name == MATCH => None,
            None => {
                let names: Vec<_> = pattern.names().map(|(_, name, _)| name).chain([MATCH]).collect();
                bail!("`--count-by`: nothing is named `{name}`; the names are {}", names.join(", "))
            }
        };
        let phrase = attribute == "phrase" && pattern.language() == Language::Semgrex;
        let (more, attribute) = match (pattern.language(), attribute) {
            (_, "phrase") => ("", Ok(Attribute::Word)),
            (Language::Tregex, "label") => ("", Ok(Attribute::Label)),
            (Language::Tregex, "category") => ("", Ok(Attribute::Category)),
            (Language::Tregex, name) => ("label and category", Attribute::named(name)),
            (Language::Semgrex, name) => ("phrase", Attribute::named(name)),
        };
        let attribute = attribute.map_err(|cause| anyhow!("`--count-by`: {cause}; and a node has {more}"))?;
        Ok(Self { name, attribute, phrase })
    }

    pub fn layers(&self) -> &'static [Layer] {
        self.attribute.layers()
    }

    /// `_` where the match has nothing of that name.
    pub fn value(&self, hit: &Hit, sentence: &Sentence) -> String {
        let mut node = match self.name.map(|name| &hit.bound[name]) {
            None => hit.node,
            Some(Some(Bound::Node(node))) => *node,
            Some(Some(Bound::Text(text))) => return text.to_string(),
            Some(None) => return "_".into(),
        };
        if self.phrase {
            [node.first, node.last] = subtree_extents(sentence)[node.first - 1];
        }
        // A leaf's label is its word.
        let value = self.attribute.of_node(sentence, node);
        value.unwrap_or_else(|| sentence.words[node.first - 1].form.to_string())
    }
}
