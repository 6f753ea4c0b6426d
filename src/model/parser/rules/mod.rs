//! What makes a dependency tree valid: one subject and one object, and level 3 of UD's validator.
//! Each model learns from its treebank which of these apply.

mod marks;
mod punctuation;
mod relations;
#[cfg(test)]
mod tests;
mod violations;

use std::collections::BTreeMap;

pub use marks::Written;
pub use relations::Relations;
use serde::{Deserialize, Serialize};
pub use violations::{Part, Violation};

use super::{Labels, english};
use crate::doc::{Sentence, Text};
use crate::nn::{TensorError, Tensors};

const TENSOR: &str = "parser.tree_rules";

/// In a treebank, fewer sentences than one in this many have two subjects only by mistake.
const SLIPS_OF_SUBJECTS: usize = 100;
/// UD has no valid way to write two objects, so they must be commoner to count as meant.
const SLIPS_OF_OBJECTS: usize = 25;
/// Likewise for the uses of a relation on a UPOS that does not fit it.
const SLIPS_OF_TAGS: usize = 100;
/// A treebank that breaks the rules for one word in this many has UD's labels but not its trees.
const WORDS_FOR_A_VIOLATION: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeRules {
    pub one_subject: bool,
    pub one_object: bool,
    /// Whether UD's other rules apply.
    pub universal: bool,
    /// Whether the model has features, and so can say with `ExtPos` that a word acts as another UPOS.
    has_features: bool,
    /// Each UPOS and relation that do not fit, but that the treebank often pairs. `ExtPos` then marks the word.
    customary: Vec<[Text; 2]>,
}

/// What the rules need to know of one word.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    /// The relations that it may have, unless it heads a fixed expression.
    pub permitted: Relations,
    pub punctuation: bool,
    pub proper: bool,
    pub nominal: bool,
    pub particle_or_adverb: bool,
    pub negative: bool,
    pub possessive: bool,
    /// No space parts it from the word before.
    pub joined: bool,
}

impl Traits {
    /// Of a word that no rule asks anything of.
    pub const FREE: Self = Self {
        permitted: Relations::ALL,
        punctuation: false,
        proper: false,
        nominal: false,
        particle_or_adverb: false,
        negative: false,
        possessive: false,
        joined: false,
    };

    pub fn of_features(features: &str) -> Self {
        let has = |feature| features.split('|').any(|own| own == feature);
        let external = marks::external_pos(features).and_then(Relations::fitting);
        Self {
            permitted: external.unwrap_or(Relations::NONE),
            negative: has("Polarity=Neg"),
            possessive: has("Poss=Yes"),
            ..Self::FREE
        }
    }

    /// Joins those of a UPOS with those of features.
    pub fn with(self, features: Self) -> Self {
        let external = if self.punctuation { Relations::NONE } else { features.permitted };
        Self {
            permitted: self.permitted | (external & !(Relations::PUNCT | Relations::GOESWITH)),
            negative: features.negative,
            possessive: features.possessive,
            ..self
        }
    }

    /// The most that it may have in any tree.
    pub fn possible(&self) -> Relations {
        match self.punctuation {
            true => self.permitted,
            false => self.permitted | !(Relations::PUNCT | Relations::GOESWITH),
        }
    }
}

fn are_universal(labels: &Labels) -> bool {
    let [upos, ..] = &labels.tags;
    let relations = labels.relations.iter().all(|label| Relations::of_label(label).is_universal());
    relations && !upos.is_empty() && upos.iter().all(|tag| Relations::fitting(tag).is_some())
}

impl TreeRules {
    fn strictest(labels: &Labels) -> Self {
        Self {
            one_subject: true,
            one_object: true,
            universal: are_universal(labels),
            has_features: !labels.tags[2].is_empty(),
            customary: Vec::new(),
        }
    }

    pub fn learn(treebank: &[&Sentence], labels: &Labels) -> Self {
        let trees: Vec<_> =
            treebank.iter().filter_map(|&sentence| Some((sentence, sentence.tree().ok()?))).collect();
        let mut rules = Self::strictest(labels);
        rules.customary = customary_pairs(&trees).into_iter().filter(|_| rules.has_features).collect();
        let mut doubled = [0; 2];
        let mut others = 0;
        for (sentence, heads) in &trees {
            let found = rules.violations_of(sentence, heads);
            others += found.iter().filter(|violation| !violation.binding).count();
            for (count, role) in doubled.iter_mut().zip([Relations::SUBJECT, Relations::OBJECT]) {
                let doubles =
                    |violation: &Violation| violation.binding && violation.parts[0].relations.meets(role);
                *count += usize::from(found.iter().any(doubles));
            }
        }
        let words: usize = trees.iter().map(|(_, heads)| heads.len()).sum();
        rules.universal &= others * WORDS_FOR_A_VIOLATION <= words;
        rules.one_subject = doubled[0] * SLIPS_OF_SUBJECTS <= trees.len();
        let slips = if rules.universal { SLIPS_OF_OBJECTS } else { SLIPS_OF_SUBJECTS };
        rules.one_object = doubled[1] * slips <= trees.len();
        rules
    }

    fn violations_of(&self, sentence: &Sentence, heads: &[usize]) -> Vec<Violation> {
        let relations: Vec<_> = sentence.relations().iter().map(|label| Relations::of_label(label)).collect();
        let traits = sentence.words.iter().map(|word| {
            let [upos, _, features] = super::tags_of(word);
            self.traits_of_upos(upos).with(Traits::of_features(features))
        });
        self.violations(&traits.collect::<Vec<_>>(), heads, &relations)
    }

    pub fn store(&self, tensors: &mut Tensors) {
        tensors.insert_json(TENSOR, self);
    }

    /// Without its treebank's word for it, only an English model is trusted to follow UD's other rules.
    pub fn load(tensors: &Tensors, labels: &Labels) -> Result<Self, TensorError> {
        if tensors.shape(TENSOR).is_some() {
            return tensors.json(TENSOR);
        }
        let rules = Self::strictest(labels);
        Ok(Self { universal: rules.universal && english::are_penn_tags(&labels.tags[1]), ..rules })
    }

    pub fn traits_of_upos(&self, upos: &str) -> Traits {
        let customary = self.customary.iter().filter(|pair| pair[0] == upos);
        let fitting = Relations::fitting(upos).unwrap_or(Relations::ALL);
        Traits {
            permitted: customary.fold(fitting, |set, [_, relation]| set | Relations::of_label(relation)),
            punctuation: upos == "PUNCT",
            proper: upos == "PROPN",
            nominal: matches!(upos, "NOUN" | "PROPN" | "PRON"),
            particle_or_adverb: matches!(upos, "PART" | "ADV"),
            ..Traits::FREE
        }
    }

    /// Only the rules that a caller's constraints cannot overrule.
    pub fn binding(&self) -> Self {
        Self { universal: false, customary: Vec::new(), ..*self }
    }
}

fn customary_pairs(trees: &[(&Sentence, Vec<usize>)]) -> Vec<[Text; 2]> {
    let mut uses = BTreeMap::<&str, usize>::new();
    let mut misfits = BTreeMap::<[&str; 2], usize>::new();
    for (sentence, _) in trees {
        let heads_of_fixed: Vec<_> = sentence
            .words
            .iter()
            .filter(|word| word.deprel.as_deref() == Some("fixed"))
            .map(|word| word.head)
            .collect();
        for (id, word) in (1..).zip(&sentence.words) {
            let label = word.deprel.as_deref().and_then(|label| label.split(':').next()).unwrap_or("dep");
            let [upos, _, features] = super::tags_of(word);
            let relation = Relations::of_label(label);
            let fitting = Relations::fitting(marks::external_pos(features).unwrap_or(upos));
            *uses.entry(label).or_default() += 1;
            let markable = upos != "PUNCT" && marks::pos_for(relation).is_some();
            if markable
                && fitting.is_some_and(|set| !set.meets(relation))
                && !heads_of_fixed.contains(&Some(id))
            {
                *misfits.entry([upos, label]).or_default() += 1;
            }
        }
    }
    let often = |(pair, count): &([&str; 2], usize)| *count >= 5 && count * SLIPS_OF_TAGS > uses[pair[1]];
    misfits.into_iter().filter(often).map(|(pair, _)| pair.map(Text::from)).collect()
}
