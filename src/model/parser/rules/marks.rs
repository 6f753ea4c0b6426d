//! What UD wants the other columns to say of a tree: `ExtPos`, `Typo` and `Subject=Outer`.

use super::{Relations, TreeRules};
use crate::doc::{Text, Word};

const EXTERNAL: &str = "ExtPos=";
const OUTER: &str = "Subject=Outer";

/// The UPOS that a word acts as when it has the relation.
const ACTS_AS: [(Relations, &str); 8] = [
    (Relations::named("advmod"), "ADV"),
    (Relations::named("aux cop"), "AUX"),
    (Relations::named("case"), "ADP"),
    (Relations::named("cc"), "CCONJ"),
    (Relations::named("det"), "DET"),
    (Relations::named("expl"), "PRON"),
    (Relations::named("mark"), "SCONJ"),
    (Relations::named("nummod"), "NUM"),
];

/// Which columns are the model's to write, and not the caller's.
#[derive(Clone, Copy)]
pub struct Written {
    pub lemma: bool,
    pub features: bool,
}

pub(super) fn external_pos(features: &str) -> Option<&str> {
    features.split('|').find_map(|feature| feature.strip_prefix(EXTERNAL))
}

pub(super) fn pos_for(relation: Relations) -> Option<&'static str> {
    ACTS_AS.iter().find(|(relations, _)| relations.meets(relation)).map(|&(_, upos)| upos)
}

/// Replaces or removes the feature that starts with `name`. Features stand in alphabetical order.
fn set_feature(word: &mut Word, name: &str, value: Option<&str>) {
    let new = value.map(|value| [name, value].concat());
    let old = word.feats.iter().flat_map(|features| features.split('|'));
    let mut features: Vec<&str> =
        old.filter(|feature| !feature.starts_with(name)).chain(new.as_deref()).collect();
    features.sort_by_key(|feature| feature.to_ascii_lowercase());
    word.feats = (!features.is_empty()).then(|| features.join("|").into());
}

fn fit_external_pos(word: &mut Word, relation: Relations) {
    let fits = |upos: Option<&str>| upos.and_then(Relations::fitting).is_none_or(|set| set.meets(relation));
    if !fits(word.feats.as_deref().and_then(external_pos).or(word.upos.as_deref())) {
        set_feature(word, EXTERNAL, pos_for(relation).filter(|_| !fits(word.upos.as_deref())));
    }
}

impl TreeRules {
    pub fn mark(&self, words: &mut [Word], heads: &[usize], relations: &[Relations], written: Written) {
        const MARKED: Relations = Relations::named("advmod aux cop case cc det expl mark nummod fixed");
        if !self.universal {
            return;
        }
        for (index, &relation) in relations.iter().enumerate() {
            let word = &mut words[index];
            if relation == Relations::GOESWITH {
                word.lemma.iter_mut().filter(|_| written.lemma).for_each(|lemma| *lemma = "_".into());
                if written.features && self.has_features {
                    word.feats = None;
                    set_feature(&mut words[heads[index] - 1], "Typo=", Some("Yes"));
                }
            } else if written.features && self.has_features && relation.meets(MARKED) {
                fit_external_pos(word, relation);
            }
        }
        if !self.one_subject {
            mark_outer_subjects(words, heads, relations);
        }
    }
}

/// Of a head's subjects, all but the nearest.
fn mark_outer_subjects(words: &mut [Word], heads: &[usize], relations: &[Relations]) {
    let subjects = (1..=heads.len()).filter(|word| relations[word - 1].meets(Relations::SUBJECT));
    let mut subjects: Vec<_> =
        subjects.map(|word| [heads[word - 1], heads[word - 1].abs_diff(word), word]).collect();
    subjects.sort_unstable();
    for &[_, _, word] in subjects.chunk_by(|a, b| a[0] == b[0]).flat_map(|siblings| &siblings[1..]) {
        let misc = &mut words[word - 1].misc;
        if !misc.as_ref().is_some_and(|misc| misc.contains(OUTER)) {
            *misc = Some(misc.take().map_or(Text::from(OUTER), |misc| misc + "|" + OUTER));
        }
    }
}
