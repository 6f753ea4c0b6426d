//! What a caller rules in or out.

use super::Text;

#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    pub target: Target,
    /// Otherwise the target is required.
    pub forbid: bool,
}

/// A field that is `None` matches anything.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Tag {
        word: usize,
        upos: Text,
    },
    Arc {
        word: usize,
        head: Option<usize>,
        deprel: Option<Text>,
    },
    Phrase {
        first: usize,
        last: usize,
        label: Option<Text>,
    },
    /// A term's. The model need not know the label. Of two that overlap, the one that starts first holds.
    Entity {
        first: usize,
        last: usize,
        label: Text,
        id: Option<Text>,
    },
    /// A term's.
    Lemma {
        word: usize,
        lemma: Text,
    },
}

impl Constraint {
    /// The highest word id that it names.
    pub fn last_word(&self) -> usize {
        match self.target {
            Target::Tag { word, .. } | Target::Lemma { word, .. } => word,
            Target::Phrase { last, .. } | Target::Entity { last, .. } => last,
            Target::Arc { word, head, .. } => word.max(head.unwrap_or(0)),
        }
    }

    /// Only these make decoding dearer, and shorten the longest sentence.
    pub fn is_on_a_tree(&self) -> bool {
        matches!(self.target, Target::Arc { .. } | Target::Phrase { .. })
    }

    pub fn allows_tag(&self, id: usize, tag: &str) -> bool {
        !matches!(&self.target, Target::Tag { word, upos } if *word == id && (upos == tag) == self.forbid)
    }

    pub fn allows_arc(&self, [id, its_head]: [usize; 2], relation: &str) -> bool {
        let Target::Arc { word, head, deprel } = &self.target else { return true };
        let matches = head.is_none_or(|head| head == its_head)
            && deprel.as_ref().is_none_or(|deprel| deprel == relation);
        *word != id || matches != self.forbid
    }

    /// Whether the span between these gaps may have this chain of labels.
    pub fn allows_phrase(&self, gaps: [usize; 2], chain: &[Text]) -> bool {
        let Target::Phrase { first, last, label } = &self.target else { return true };
        gaps != [first - 1, *last] || label.as_ref().is_none_or(|label| chain.contains(label)) != self.forbid
    }
}
