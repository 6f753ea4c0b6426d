//! What must hold on any tree, however odd its labels.

use proptest::prelude::*;

use super::tree::{Relation, Tree, Words};
use super::{clauses, enhanced, noun_chunks};
use crate::doc::{OffsetUnit, Sentence, Word};
use crate::stage::{Size, Stage, Task};

const DEPRELS: &str = "nsubj nsubj:pass nsubj:outer csubj obj iobj obl obl:agent xcomp ccomp conj conj conj cc \
    acl acl:relcl advcl advcl:relcl case mark cop aux aux:pass advmod amod det nmod compound:prt fixed flat punct punct";
const WORDS: [(&str, &str, &str); 10] = [
    ("boat", "NOUN", "Case=Dat"),
    ("sold", "VERB", "VerbForm=Part"),
    ("sells", "VERB", "VerbForm=Fin"),
    ("which", "PRON", "PronType=Rel"),
    ("not", "PART", "Polarity=Neg"),
    ("of", "ADP", ""),
    ("and", "CCONJ", ""),
    ("Öl", "ADJ", ""),
    ("(", "PUNCT", ""),
    ("\"", "PUNCT", ""),
];

fn word(head: usize, deprel: &str, kind: usize) -> Word {
    let (form, upos, feats) = WORDS[kind];
    let deprel = Some(if head == 0 { "root" } else { deprel }.into());
    Word { head: Some(head), deprel, upos: Some(upos.into()), feats: Some(feats.into()), ..Word::new(form) }
}

/// Words join the tree in a random order, each under one that has joined.
fn sentences() -> impl Strategy<Value = Sentence> {
    let deprels: Vec<_> = DEPRELS.split(' ').collect();
    prop::collection::vec((any::<u16>(), any::<usize>(), 0..deprels.len(), 0..WORDS.len()), 1..14).prop_map(
        move |draws| {
            let mut order: Vec<_> = (0..draws.len()).collect();
            order.sort_by_key(|&index| draws[index].0);
            let mut words = vec![Word::default(); draws.len()];
            for (joined, &index) in order.iter().enumerate() {
                let (_, choice, deprel, kind) = draws[index];
                let head = choice.checked_rem(joined).map_or(0, |earlier| order[earlier] + 1);
                words[index] = word(head, deprels[deprel], kind);
            }
            Sentence::from_words(words)
        },
    )
}

/// The longest run around `id` whose words all reach it by heads inside the run.
fn subtree_by_search(heads: &[usize], id: usize) -> Words {
    let path = |word| {
        std::iter::successors(Some(word), |&word: &usize| Some(heads[word - 1]).filter(|&head| head > 0))
    };
    let is_closed = |words: &Words| {
        (words.first..=words.last)
            .all(|word| path(word).take_while(|&above| words.contains(above)).any(|above| above == id))
    };
    let runs = (1..=id).flat_map(|first| (id..=heads.len()).map(move |last| Words { first, last }));
    runs.filter(is_closed).max_by_key(|words| words.last - words.first).unwrap()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_index_agrees_with_a_search(sentence in sentences()) {
        let heads = sentence.heads().unwrap();
        let tree = Tree::new(&sentence, "en").unwrap();
        for node in tree.nodes() {
            let below = || tree.nodes().filter(|word| heads[word.id - 1] == node.id);
            prop_assert!(node.dependents().eq(below()));
            for relation in [Relation::Acl, Relation::Conj, Relation::Xcomp] {
                prop_assert!(node.all(relation).eq(below().filter(|word| word.relation() == relation)));
            }
            let (found, longest) = (node.subtree(), subtree_by_search(&heads, node.id));
            prop_assert!(longest.contains(found.first) && longest.contains(found.last));
            prop_assert!(found == longest || !crate::doc::is_projective(&heads));
        }
    }

    #[test]
    fn every_word_of_the_graph_is_reached_from_the_root(sentence in sentences(), english in any::<bool>()) {
        let arcs = enhanced::RULES.apply(&sentence, if english { "en" } else { "cs" }, OffsetUnit::Utf8).unwrap().0;
        prop_assert!(arcs.is_sorted_by(|a, b| a < b));
        prop_assert!(arcs.iter().all(|arc| arc.head != arc.dependent && (arc.head == 0) == (arc.deprel == "root")));
        let mut reached = std::collections::BTreeSet::from([0]);
        for arc in arcs.iter().cycle().take(arcs.len() * sentence.words.len()) {
            if reached.contains(&arc.head) {
                reached.insert(arc.dependent);
            }
        }
        prop_assert_eq!(reached.len(), sentence.words.len() + 1);
    }

    #[test]
    fn chunks_do_not_overlap_and_spans_hold_their_heads(sentence in sentences(), english in any::<bool>()) {
        let language = if english { "en" } else { "fr" };
        let chunks = noun_chunks::RULES.apply(&sentence, language, OffsetUnit::Utf8).unwrap();
        prop_assert!(chunks.is_sorted_by(|a, b| a.last < b.first));
        let clauses = clauses::RULES.apply(&sentence, language, OffsetUnit::Utf8).unwrap();
        let parts = clauses.iter().flat_map(|clause| {
            let roles = [&clause.subject, &clause.object, &clause.indirect_object, &clause.complement];
            roles.into_iter().flat_map(Option::as_deref).chain(&clause.obliques).map(|part| &part.span)
        });
        for span in parts.chain(&chunks) {
            prop_assert!((span.first..=span.last).contains(&span.head.unwrap()));
            prop_assert_eq!(span.text.as_str(), &sentence.text[span.start..span.end]);
        }
    }
}

#[test]
fn quadratic_output_is_refused_and_the_rest_stays_within_its_plan() {
    let nested = (0..2000).map(|head| word(head, "ccomp", 2));
    let subjects =
        (0..1000).map(|index| if index == 0 { word(1001, "nsubj", 0) } else { word(1, "conj", 0) });
    let verbs = (0..1000).map(|index| word(if index == 0 { 0 } else { 1001 }, "conj", 2));
    let wide = (0..2000).map(|index| word(index.min(1), "obl", if index == 0 { 2 } else { 0 }));
    let cases: [(Vec<_>, &dyn Stage, bool); 5] = [
        (nested.clone().collect(), &clauses::RULES, false),
        (nested.collect(), &enhanced::RULES, true),
        (subjects.clone().chain(verbs.clone()).collect(), &enhanced::RULES, false),
        (subjects.chain(verbs).collect(), &clauses::RULES, false),
        (wide.collect(), &clauses::RULES, true),
    ];
    for (words, stage, fits) in cases {
        let mut sentence = Sentence::from_words(words);
        let planned = stage.plan(Size::of(&sentence), &Task::default()).unwrap();
        stage.run(&mut [&mut sentence], &Task::default());
        assert_eq!(sentence.error.map(|error| error.code), (!fits).then_some("result_too_large"));
        assert!(serde_json::to_vec(&sentence.derived).unwrap().len() <= planned.output);
    }
}
