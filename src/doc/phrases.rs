//! Phrase-structure trees, held as flat lists so that no depth of nesting can overflow the stack.

use std::collections::BTreeMap;

use super::{Sentence, Text};

/// A phrase.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Constituent {
    /// Such as `NP`.
    pub label: Text,
    /// The id of its first word.
    pub first: usize,
    /// The id of its last word.
    pub last: usize,
    /// The id of the phrase's highest word in the dependency tree.
    pub head: Option<usize>,
    /// An index into the same list.
    pub parent: Option<usize>,
    /// With `confidence`: the probability that these words are a phrase with this label.
    pub prob: Option<f32>,
}

/// Sets `parent` throughout a list that is in pre-order.
pub fn link_parents(constituents: &mut [Constituent]) {
    for index in 0..constituents.len() {
        let mut parent = index.checked_sub(1);
        while let Some(closed) = parent.filter(|&parent| constituents[parent].last < constituents[index].last)
        {
            parent = constituents[closed].parent;
        }
        constituents[index].parent = parent;
    }
}

/// A label without its function tags and indices: `NP-SBJ-1` and `NP=2` give `NP`, and `-LRB-` stays.
pub fn base_label(label: &str) -> &str {
    match label.find(['-', '=']) {
        Some(cut) if cut > 0 => &label[..cut],
        _ => label,
    }
}

impl Sentence {
    /// The labels over each span between gaps, outermost first.
    pub(crate) fn chains(&self) -> Option<BTreeMap<[usize; 2], Vec<Text>>> {
        let mut chains: BTreeMap<_, Vec<Text>> = BTreeMap::new();
        for phrase in self.constituents.as_ref()? {
            chains.entry([phrase.first - 1, phrase.last]).or_default().push(phrase.label.clone());
        }
        Some(chains)
    }

    /// Removes what a treebank adds to the text: traces, `CODE` markup, the phrases that these leave
    /// empty, and function tags.
    pub(crate) fn strip_treebank_markup(&mut self) {
        for word in &mut self.words {
            // MASC files most of its real round brackets under CODE.
            word.xpos = word.xpos.as_deref().map(|tag| match (tag, word.form.as_str()) {
                ("CODE", "(") => "-LRB-".into(),
                ("CODE", ")") => "-RRB-".into(),
                _ => base_label(tag).into(),
            });
        }
        let keep: Vec<bool> =
            self.words.iter().map(|word| !matches!(word.tree_tag(), "-NONE-" | "CODE")).collect();
        self.retain_words(&keep);
        for constituent in self.constituents.iter_mut().flatten() {
            constituent.label = base_label(&constituent.label).into();
        }
    }

    /// Drops the words not marked in `keep` from a phrase tree, with the phrases left empty.
    pub(crate) fn retain_words(&mut self, keep: &[bool]) {
        let mut kept_up_to = vec![0];
        for &keep in keep {
            kept_up_to.push(kept_up_to[kept_up_to.len() - 1] + usize::from(keep));
        }
        let mut marks = keep.iter();
        self.words.retain(|_| marks.next() == Some(&true));
        if let Some(constituents) = &mut self.constituents {
            constituents.retain_mut(|phrase| {
                (phrase.first, phrase.last) = (kept_up_to[phrase.first - 1] + 1, kept_up_to[phrase.last]);
                phrase.first <= phrase.last
            });
            link_parents(constituents);
        }
        self.rebuild_text();
    }
}
