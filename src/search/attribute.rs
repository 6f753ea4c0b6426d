//! The properties of a node that a pattern can test.

use super::Node;
use crate::doc::{Layer, Sentence};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Attribute {
    /// Of a node of a phrase tree.
    Label,
    /// That label without function tags and indices.
    Category,
    Word,
    Lemma,
    Xpos,
    Upos,
    Features,
    Entity,
    Relation,
    Misc,
    Index,
    /// The white space on each side of a word.
    Before,
    After,
}

/// CoreNLP's names, and those of CoNLL-U's columns.
const NAMES: [(Attribute, &[&str]); 11] = [
    (Attribute::Word, &["word", "value", "form", "text", "current"]),
    (Attribute::Lemma, &["lemma"]),
    (Attribute::Xpos, &["pos", "tag", "xpos"]),
    (Attribute::Upos, &["upos", "cpos"]),
    (Attribute::Features, &["morphofeatures", "feats"]),
    (Attribute::Entity, &["ner"]),
    (Attribute::Relation, &["deprel"]),
    (Attribute::Misc, &["misc", "conllumisc"]),
    (Attribute::Index, &["idx", "index"]),
    (Attribute::Before, &["before"]),
    (Attribute::After, &["after"]),
];

impl Attribute {
    /// An attribute of words. The error lists them.
    pub fn named(name: &str) -> Result<Self, String> {
        let named = NAMES.iter().find(|(_, names)| names.iter().any(|own| own.eq_ignore_ascii_case(name)));
        named.map(|&(attribute, _)| attribute).ok_or_else(|| {
            format!("`{name}` is no attribute; a word has {}", NAMES.map(|(_, names)| names[0]).join(", "))
        })
    }

    /// What a model must predict for it.
    pub fn layers(self) -> &'static [Layer] {
        match self {
            Self::Label | Self::Category => &[Layer::Constituency],
            Self::Lemma => &[Layer::Lemma],
            Self::Xpos => &[Layer::Xpos, Layer::Upos],
            Self::Upos => &[Layer::Upos],
            Self::Features => &[Layer::Feats],
            Self::Entity => &[Layer::Entities],
            Self::Relation => &[Layer::Dependency],
            Self::Word | Self::Misc | Self::Index | Self::Before | Self::After => &[],
        }
    }

    /// Its value for a node. That of a phrase has the values of its words, with spaces between them.
    pub fn of_node(self, sentence: &Sentence, node: Node) -> Option<String> {
        let of_word = |index: usize| match self {
            Self::Index => (index + 1).to_string(),
            _ => self.of_word(sentence, index).unwrap_or("_").into(),
        };
        match self {
            Self::Label => node.label(sentence).map(String::from),
            Self::Category => node.label(sentence).map(|label| basic_category(label).into()),
            _ => Some((node.first - 1..node.last).map(of_word).collect::<Vec<_>>().join(" ")),
        }
    }

    /// Its value for the word at `index`. `Index` has no text in the sentence.
    #[inline(always)]
    pub(super) fn of_word(self, sentence: &Sentence, index: usize) -> Option<&str> {
        let words = &sentence.words;
        let word = &words[index];
        let between = |left: usize| {
            let gap = words.get(left + 1).map_or(0..0, |right| words[left].span.end..right.span.start);
            sentence.text.get(gap).unwrap_or_default()
        };
        match self {
            Self::Word => Some(&word.form),
            Self::Lemma => word.lemma.as_deref(),
            Self::Xpos => word.xpos.as_deref().or(word.upos.as_deref()),
            Self::Upos => word.upos.as_deref(),
            Self::Features => word.feats.as_deref(),
            Self::Relation => word.deprel.as_deref(),
            Self::Misc => word.misc.as_deref(),
            Self::Entity => {
                let entities = sentence.entities.as_ref()?;
                let next = entities.get(entities.partition_point(|entity| entity.last <= index));
                Some(next.filter(|entity| entity.first <= index + 1).map_or("O", |entity| &entity.label))
            }
            Self::Before => Some(index.checked_sub(1).map_or("", between)),
            Self::After => Some(between(index)),
            Self::Label | Self::Category | Self::Index => None,
        }
    }
}

/// CoreNLP's name for a class of entities, where it has another than ours.
pub fn corenlp_entity_label(label: &str) -> Option<&'static str> {
    match label {
        "PER" => Some("PERSON"),
        "LOC" => Some("LOCATION"),
        "ORG" => Some("ORGANIZATION"),
        "CARDINAL" | "QUANTITY" => Some("NUMBER"),
        "NORP" | "PRODUCT" | "EVENT" | "WORK_OF_ART" | "LAW" | "LANGUAGE" => Some("MISC"),
        _ => None,
    }
}

pub const ANNOTATION_MARKS: &[u8] = b"-=|#^~_[";

/// A label up to its first annotation, as Tregex's `@` has it. `NP-SBJ=2` gives `NP`, and `-NONE-` stays.
#[inline]
pub fn basic_category(label: &str) -> &str {
    let is_mark = |byte: u8| !byte.is_ascii_alphabetic() && ANNOTATION_MARKS.contains(&byte);
    let mut opening = label.bytes().next();
    for (index, byte) in label.bytes().enumerate().skip(1).filter(|&(_, byte)| is_mark(byte)) {
        if index == 1 || opening.take() != Some(byte) {
            return &label[..index];
        }
    }
    label
}
