use super::*;
use crate::doc::Word;

/// Each word is written `UPOS/head/relation`.
fn sentence(written: &str) -> Sentence {
    let word = |word: &str| {
        let [upos, head, deprel] = word.split('/').collect::<Vec<_>>()[..] else { panic!("{word}") };
        Word {
            upos: Some(upos.into()),
            head: head.parse().ok(),
            deprel: Some(deprel.into()),
            ..Word::new("x")
        }
    };
    Sentence::from_words(written.split(' ').map(word).collect())
}

fn learned(written: &str) -> TreeRules {
    let sentence = sentence(written);
    let upos = sentence.words.iter().filter_map(|word| word.upos.clone()).collect();
    let labels = Labels {
        tags: [upos, Vec::new(), vec!["_".into()]],
        relations: sentence.relations(),
        ..Labels::default()
    };
    TreeRules::learn(&[&sentence; 10], &labels)
}

/// The sentence after `rules` have marked it, and how often it breaks them.
fn checked(rules: &TreeRules, written: &str) -> (Sentence, usize) {
    let mut sentence = sentence(written);
    let heads = sentence.tree().unwrap();
    let count = rules.violations_of(&sentence, &heads).len();
    let relations: Vec<_> = sentence.relations().iter().map(|label| Relations::of_label(label)).collect();
    rules.mark(&mut sentence.words, &heads, &relations, Written { lemma: true, features: true });
    (sentence, count)
}

const PLAIN: &str = "NOUN/2/nsubj VERB/0/root NOUN/2/obj PUNCT/2/punct";

#[test]
fn each_rule_is_checked() {
    let rules = learned(PLAIN);
    for (written, violations) in [
        (PLAIN, 0),
        ("NOUN/3/nsubj NOUN/3/csubj VERB/0/root", 1),
        ("NOUN/3/nsubj:outer NOUN/3/nsubj VERB/0/root", 0),
        ("VERB/0/root NOUN/1/obj NOUN/1/obj", 1),
        ("VERB/0/root SYM/1/punct", 1),
        ("VERB/0/root PUNCT/1/dep", 1),
        ("NOUN/2/det NOUN/0/root", 1),
        ("NOUN/2/conj NOUN/0/root", 1),
        ("NOUN/2/nsubj AUX/3/aux VERB/0/root", 1),
        ("ADP/3/advmod NOUN/1/fixed VERB/0/root", 0),
        ("PROPN/0/root NOUN/1/fixed", 1),
        ("VERB/0/root NOUN/1/obj NOUN/2/obl", 1),
        ("NOUN/0/root ADJ/1/amod X/1/goeswith", 1),
        ("NOUN/2/nsubj VERB/0/root PUNCT/1/punct", 1),
    ] {
        assert_eq!(checked(&rules, written).1, violations, "{written}");
    }
}

#[test]
fn a_treebank_with_two_subjects_keeps_them_and_marks_the_outer() {
    let written = "NOUN/3/nsubj NOUN/3/nsubj ADJ/0/root";
    let rules = learned(written);
    assert!(!rules.one_subject && rules.one_object && rules.universal);
    let (sentence, violations) = checked(&rules, written);
    assert_eq!(violations, 0);
    assert_eq!([0, 1].map(|index| sentence.words[index].misc.as_deref()), [Some("Subject=Outer"), None]);
}

#[test]
fn a_treebanks_own_pairing_of_tag_and_relation_stays_and_is_marked() {
    let written = "ADJ/2/det NOUN/0/root";
    let (sentence, violations) = checked(&learned(written), written);
    assert_eq!((violations, sentence.words[0].feats.as_deref()), (0, Some("ExtPos=DET")));
}

#[test]
fn other_schemes_do_not_get_the_universal_rules() {
    for written in
        ["NOUN/2/nsubj VERB/0/root NOUN/2/dobj", "NN/2/nsubj VB/0/root", "VERB/0/root ADP/1/case NOUN/2/nmod"]
    {
        assert!(!learned(written).universal, "{written}");
    }
}
