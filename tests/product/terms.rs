//! The caller's terms, in a request and in a file.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::{Server, column, failure, list, output, shipped_models};

/// The entities that have an id, as `text/label/id`.
fn named(sentences: &Value) -> Vec<String> {
    let entities = list(sentences).iter().flat_map(|sentence| list(&sentence["entities"]));
    let show =
        |entity: &Value| ["text", "label", "id"].map(|field| entity[field].as_str().unwrap()).join("/");
    entities.filter(|entity| entity.get("id").is_some()).map(show).collect()
}

#[test]
fn a_labelled_term_is_an_entity_whichever_model_runs() {
    let server = Server::start(&["--models", &shipped_models()]);
    let terms = json!([
        {"text": "Rust", "label": "PRODUCT", "id": "r"},
        {"text": "Go. Now", "label": "WORK", "id": "g"},
        {"regex": "OPS-[0-9]|OPS-[0-9]+", "label": "TICKET", "id": "t"},
    ]);
    let text =
        "Rust's fix for OPS-142 is in Go.\nNow and not in Rusty, my_Rust or https://example.org/Rust today.";
    for model in ["en", "en-crf", "fr"] {
        let sentences =
            server.analyze(json!({"text": text, "terms": terms, "model": model, "layers": ["entities"]}));
        assert_eq!(named(&sentences), ["Rust/PRODUCT/r", "OPS-142/TICKET/t", "Go.\nNow/WORK/g"], "{model}");
    }
    let given = server.analyze(json!({"tokens": [["Rust", "OPS-7", "Rust-like"]], "terms": terms}));
    assert_eq!(named(&given), ["Rust/PRODUCT/r", "OPS-7/TICKET/t"]);
    let unspaced = json!({"text": "我用Rust写了红山系统。", "model": "zh", "terms": [terms[0], {"text": "红山", "label": "X", "id": "h"}]});
    assert_eq!(named(&server.analyze(unspaced)), ["Rust/PRODUCT/r", "红山/X/h"]);
}

#[test]
fn a_term_sets_its_tokens_lemma_and_tag() {
    let server = Server::start(&["--models", &shipped_models()]);
    let terms = json!([{"text": "ad hoc", "one_token": true, "upos": "ADJ"}, {"text": "pull-ups", "lemma": "pull-up"}]);
    for model in ["en", "en-hmm"] {
        let request = json!({"text": "We did *ad*\nhoc pull-ups.", "markup": "markdown", "terms": terms, "model": model});
        let words = &server.analyze(request)[0]["words"];
        assert_eq!(column(words, "text"), ["We", "did", "ad*\nhoc", "pull-ups", "."]);
        assert_eq!([&words[2]["norm"], &words[2]["upos"]], ["ad hoc", "ADJ"]);
        assert!(model != "en" || words[3]["lemma"] == "pull-up");
    }
}

#[test]
fn the_longest_wins_as_by_brute_force() {
    let server = Server::start(&[]);
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..40 {
        let mut phrase = |most: usize| {
            let length = random.random_range(most.div_ceil(4)..=most);
            (0..length).map(|_| *["a", "b"].choose(&mut random).unwrap()).collect::<Vec<_>>().join(" ")
        };
        let text = phrase(30);
        let phrases: Vec<_> = (0..5).map(|_| phrase(4)).collect();
        let at = |start: usize| {
            phrases
                .iter()
                .filter(|phrase| text[start..].starts_with(*phrase))
                .map(|phrase| start..start + phrase.len())
                .collect::<Vec<_>>()
        };
        let mut all: Vec<_> = (0..text.len()).flat_map(at).collect();
        all.sort_by_key(|found| (std::cmp::Reverse(found.len()), found.start));
        let mut chosen = std::collections::BTreeMap::new();
        for found in all {
            if chosen.iter().all(|(&start, &end)| end <= found.start || found.end <= start) {
                chosen.insert(found.start, found.end);
            }
        }
        let terms: Vec<_> = phrases.iter().map(|text| json!({"text": text, "label": "T"})).collect();
        let sentences = server.analyze(json!({"text": text, "terms": terms, "model": "en"}));
        let entities = list(&sentences).iter().flat_map(|sentence| list(&sentence["entities"]));
        let span =
            |entity: &Value| ["start", "end"].map(|field| entity[field].as_u64().unwrap() as usize).into();
        let found: Vec<(usize, usize)> = entities.filter(|entity| entity["label"] == "T").map(span).collect();
        assert_eq!(found, Vec::from_iter(chosen), "{text} {phrases:?}");
    }
}

#[test]
fn an_expression_matches_at_any_offset_of_a_long_paragraph() {
    let text = "é ID-12345 and ".repeat(200);
    let terms = json!([{"regex": "ID-\\d+", "label": "T", "id": "t"}]);
    let sentences = Server::start(&[]).analyze(json!({"text": text, "terms": terms, "model": "en"}));
    assert_eq!(named(&sentences), ["ID-12345/T/t"; 200]);
}

#[test]
fn a_file_of_terms_serves_the_command_and_the_service() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    std::fs::write(path, "\u{feff}{\"text\": \"Rust\", \"label\": \"A\", \"id\": \"file\"}\r\n\r\n").unwrap();
    assert!(output(&["parse", "--terms", path, "--format", "conllu"], "We like Rust.").contains("B-A"));
    let server = Server::start(&["--terms", path]);
    assert_eq!(named(&server.analyze(json!({"text": "We like Rust."}))), ["Rust/A/file"]);
    let own = json!({"text": "We like Rust.", "terms": [{"text": "Rust", "label": "B", "id": "own"}]});
    assert_eq!(named(&server.analyze(own)), ["Rust/B/own"]);

    std::fs::write(path, "{\"text\": \"a\"}\n\n{\"regex\": \"(\"}\n").unwrap();
    assert!(failure(&["parse", "--terms", path], "").contains("line 3: `regex` is not valid"));
}

#[test]
fn a_bad_term_is_named() {
    let server = Server::start(&[]);
    for (term, named) in [
        (json!({"label": "X"}), "terms[1]"),
        (json!({"text": " "}), "blank"),
        (json!({"text": "a", "upos": "NN"}), "PROPN"),
        (json!({"text": "a", "label": "A B"}), "white space"),
        (json!({"regex": "a)(b"}), "not valid"),
        (json!({"regex": "(\\w{100}){100}"}), "MiB"),
    ] {
        let request = json!({"text": "a", "terms": [{"text": "b"}, term]});
        server.post("/v1/analyze", request).assert_problem(422, "invalid_input", named);
    }
    let many = json!({"text": "a", "terms": vec![json!({"text": "a"}); 10_001]});
    server.post("/v1/analyze", many).assert_problem(400, "invalid_request", "--terms");
}
