//! Subject-verb agreement tests, drawn from a treebank.

use serde_json::{Value, json};

use crate::support::{failure, output};

/// Each word is its form, lemma, UPOS, number, head and relation.
const TREEBANK: [&str; 5] = [
    "the/the/DET//2/det key/key/NOUN/Sing/7/nsubj to/to/ADP//5/case the/the/DET//5/det doors/door/NOUN/Plur/2/nmod is/be/AUX/Sing/7/cop lost/lost/ADJ//0/root",
    "the/the/DET//2/det dogs/dog/NOUN/Plur/4/nsubj are/be/AUX/Plur/4/cop happy/happy/ADJ//0/root",
    "tea/tea/NOUN/Sing/5/nsubj and/and/CCONJ//3/cc cake/cake/NOUN/Sing/1/conj is/be/AUX/Sing/5/cop good/good/ADJ//0/root",
    "is/be/AUX/Sing/3/cop tea/tea/NOUN/Sing/3/nsubj good/good/ADJ//0/root",
    "snow/snow/NOUN/Sing/2/nsubj falls/fall/VERB/Sing/0/root",
];

fn conllu() -> String {
    let row = |(id, word): (usize, &str)| {
        let [form, lemma, upos, number, head, relation] = word.split('/').collect::<Vec<_>>()[..] else {
            panic!()
        };
        let feats = if number.is_empty() { "_".into() } else { format!("Number={number}") };
        format!("{id}\t{form}\t{lemma}\t{upos}\t_\t{feats}\t{head}\t{relation}\t_\t_\n")
    };
    TREEBANK.map(|words| (1..).zip(words.split(' ')).map(row).collect::<String>() + "\n").concat()
}

fn pairs(flags: &[&str]) -> Vec<[String; 2]> {
    let printed = output(&[&["agreement", "-", "--print-pairs"], flags].concat(), conllu());
    let pair = |line| {
        let pair: Value = serde_json::from_str(line).unwrap();
        ["sentence_good", "sentence_bad"].map(|field| pair[field].as_str().unwrap().to_owned())
    };
    printed.lines().map(pair).collect()
}

#[test]
fn tests_are_drawn_and_grouped_by_attractors() {
    let expected = [
        ["the key to the doors is lost", "the key to the doors are lost"],
        ["the dogs are happy", "the dogs is happy"],
    ];
    assert_eq!(pairs(&[]), expected);
    let report: Value = serde_json::from_str(&output(&["agreement", "-", "--json"], conllu())).unwrap();
    assert_eq!(report["by_attractors"]["0"], json!({"tests": 1, "correct": 1}));
    assert_eq!((&report["tests"], &report["by_attractors"]["1"]["tests"]), (&json!(2), &json!(1)));
    assert!(failure(&["agreement", "-"], "1\tGo\t_\t_\t_\t_\t0\troot\t_\t_\n").contains("needs lemmas"));
}

#[test]
fn nonce_words_keep_their_tags_and_features() {
    let drawn: Vec<_> =
        (1..6).map(|seed| pairs(&["--nonce", "--seed", &seed.to_string()]).remove(0)).collect();
    for [good, bad] in &drawn {
        let ["the", one, "to", "the", many, "is", adjective] = good.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{good}")
        };
        assert!(["key", "tea", "cake", "snow"].contains(&one) && ["doors", "dogs"].contains(&many));
        assert!(["lost", "happy", "good"].contains(&adjective) && *bad == good.replace(" is ", " are "));
    }
    assert!(drawn.iter().any(|pair| *pair != drawn[0]));
}
