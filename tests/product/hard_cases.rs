//! Text as people really write it, in kinds that parsers often get wrong. No model is trained or tuned on it.
//!
//! `--nocapture` shows each case that fails, and the share of each kind that holds.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Server, column, fixture, list, shipped_models};

/// How many cases of each kind must hold. Raise a number when more do.
const FLOORS: [(&str, usize); 23] = [
    ("en-abbreviation-end", 11),
    ("en-coordinated-entities", 8),
    ("en-emoji", 6),
    ("en-imperative", 5),
    ("en-lemma-clitic", 11),
    ("en-lemma-plural", 12),
    ("en-lemma-verb", 13),
    ("en-lines", 11),
    ("en-speech-tag", 8),
    ("en-stacked-contraction", 7),
    ("en-technical-token", 10),
    ("en-title-case", 4),
    ("fr-clitic", 6),
    ("fr-lemma", 6),
    ("fr-sentence", 8),
    ("ja-sentence", 8),
    ("multilingual-address", 9),
    ("multilingual-lines", 5),
    ("multilingual-quotes", 2),
    ("pt-abbreviation", 7),
    ("pt-clitic", 8),
    ("pt-lemma", 6),
    ("zh-sentence", 8),
];

/// Without its list marker, and with each run of white space as one space.
fn plain(sentence: &str) -> String {
    let is_marker = |word: &str| {
        let label = word.trim_start_matches('(').strip_suffix(['.', ')']);
        word.chars().all(|sign| "-*#".contains(sign))
            || label.is_some_and(|label| label.len() == 1 && !label.starts_with(char::is_uppercase))
    };
    let words =
        sentence.split_whitespace().enumerate().filter(|&(index, word)| index > 0 || !is_marker(word));
    Vec::from_iter(words.map(|(_, word)| word)).join(" ")
}

/// What the analysis has in place of the case's expectation, and that expectation.
fn found_and_expected<'a>(case: &'a Value, sentences: &Value) -> (Value, &'a Value) {
    let all = |items: &str| {
        let each =
            list(sentences).iter().flat_map(|sentence| sentence[items].as_array().into_iter().flatten());
        Value::from_iter(each.cloned())
    };
    let words = all("words");
    let (field, expected) = ["sentences", "words", "token", "entities", "lemma", "upos"]
        .into_iter()
        .find_map(|field| Some((field, case.get(field)?)))
        .unwrap();
    let word = |form: &Value| list(&words).iter().find(|word| word["text"] == *form);
    let found = match field {
        "sentences" => {
            column(sentences, "text").iter().map(|text| plain(text)).filter(|text| !text.is_empty()).collect()
        }
        "words" => column(&words, "text").into(),
        "token" => word(expected).map_or_else(|| column(&words, "text").into(), |_| expected.clone()),
        "entities" => list(&all("entities"))
            .iter()
            .filter(|entity| ["PER", "LOC", "ORG"].iter().any(|label| entity["label"] == *label))
            .map(|entity| json!([entity["text"], entity["label"]]))
            .collect(),
        _ => json!([expected[0], word(&expected[0]).map(|word| &word[field])]),
    };
    (found, expected)
}

#[test]
fn each_kind_of_hard_case_holds_as_often_as_it_did() {
    let server = Server::start(&["--models", &shipped_models()]);
    let mut held = BTreeMap::<String, usize>::new();
    for file in ["reported", "more"] {
        let mut counts = BTreeMap::<String, [usize; 2]>::new();
        for line in std::fs::read_to_string(fixture(&format!("hard-cases/{file}.jsonl"))).unwrap().lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            let sentences = server.analyze(json!({"model": case["model"], "text": case["text"]}));
            let (found, expected) = found_and_expected(&case, &sentences);
            let kind = case["kind"].as_str().unwrap();
            counts.entry(kind.into()).or_default()[usize::from(found == *expected)] += 1;
            if found != *expected {
                println!("{kind}: {} gives {found}", case["text"]);
            }
        }
        for (kind, [failing, holding]) in counts {
            println!("{file} {kind}: {holding} of {}", failing + holding);
            *held.entry(kind).or_default() += holding;
        }
    }
    assert!(held.keys().eq(FLOORS.iter().map(|floor| floor.0)), "{held:?}");
    let fallen: Vec<_> = FLOORS.iter().filter(|&&(kind, floor)| held[kind] < floor).collect();
    assert!(fallen.is_empty(), "{fallen:?} are not reached: {held:?}");
}
