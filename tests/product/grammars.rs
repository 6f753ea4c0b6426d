//! Callers' grammars, decoders and evaluation, through the service.

use serde_json::json;

use crate::support::{Server, column, failure, fixture, list, number, output};

const AMBIGUOUS: &str = "the man saw the dog with the telescope";

#[test]
fn a_grammar_gives_its_trees_probabilities_and_count() {
    let server = Server::start(&[]);
    let request = json!({"grammar": "telescope", "text": "The man, saw the dog with the telescope!", "k": 5, "lowercase": true, "ignore_punctuation": true, "marginals": true});
    let sentence = &server.post("/v1/parse/grammar", request).sentences()[0];
    assert_eq!((list(&sentence["parses"]).len(), &sentence["count"]), (2, &json!("2")));
    assert!(
        sentence["parses"][0]["brackets"].as_str().unwrap().starts_with("(S (NP (Det The) (N man)) (VP (VP")
    );
    assert!((number(&sentence["log_prob"]).exp() - 4.10e-4).abs() < 1e-6);
    let object =
        list(&sentence["spans"]).iter().find(|span| span["first"] == 5 && span["last"] == 9).unwrap();
    assert!(object["label"] == "NP" && (number(&object["prob"]) - 1.0 / 3.0).abs() < 1e-9);

    let sums = server
        .post(
            "/v1/parse/grammar",
            json!({"grammar": "arithmetic", "tokens": [["1", "*", "2"], ["1", "*"], ["x"]]}),
        )
        .sentences();
    assert_eq!(
        sums[0]["parses"],
        json!([{"brackets": "(Sum (Product (Product (Factor (Digit 1))) * (Factor (Digit 2))))"}])
    );
    assert_eq!(column(&sums, "count"), ["1", "0", "0"]);
    assert!(column(&sums, "reason")[1].contains("`Sum`") && column(&sums, "reason")[2].contains("`x`"));
}

#[test]
fn a_grammar_with_a_mistake_or_past_the_budget_is_refused() {
    let server = Server::start(&[]);
    let parse = |rules: &str, words: usize| {
        server.post("/v1/parse/grammar", json!({"rules": rules, "tokens": [vec!["a"; words], ["a"]]}))
    };
    parse("S -> 'a'\nS 'b'", 1).assert_problem(422, "invalid_grammar", "line 2");
    parse("S -> S [1] | 'a' [0.001]", 1).assert_problem(422, "invalid_grammar", "cycle");
    let sentences = parse("S -> S S | 'a'", 5000).sentences();
    assert_eq!([&sentences[0]["error"]["code"], &sentences[1]["count"]], ["over_budget", "1"]);
    server.post("/v1/parse/grammar", json!({"grammar": "en", "text": ""})).assert_problem(
        404,
        "unknown_grammar",
        "`telescope`",
    );

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.cfg"), "S -> 'a'\nS -> 'b").unwrap();
    assert!(
        failure(&["serve", "--port", "0", "--grammars", folder.path().to_str().unwrap()], "")
            .contains("mine.cfg: line 2")
    );
}

#[test]
fn a_loaded_grammar_is_a_model() {
    let server = Server::start(&["--grammars", concat!(env!("CARGO_MANIFEST_DIR"), "/grammars")]);
    let parsed = server
        .post(
            "/v1/parse/constituency",
            json!({"model": "telescope", "texts": [AMBIGUOUS, "the saw"], "k": 2, "confidence": true}),
        )
        .ok();
    let sentence = &parsed["documents"][0]["sentences"][0];
    assert_eq!(parsed["documents"][1]["sentences"][0]["error"]["code"], "no_parse");
    assert!((number(&sentence["constituents"][3]["prob"]) - 2.0 / 3.0).abs() < 1e-6);
    let runner_up = &sentence["alternatives"]["constituency"][1];
    let tree = &server
        .post("/v1/score", json!({"model": "telescope", "brackets": runner_up["brackets"]}))
        .sentences()[0];
    assert!((number(&tree["log_prob"]) - number(&runner_up["log_prob"])).abs() < 1e-9);
    let whole = &server.post("/v1/score", json!({"model": "telescope", "text": AMBIGUOUS})).sentences()[0];
    assert!((number(&whole["perplexity"]).powi(-8) - 4.10e-4).abs() < 1e-6);

    let learned = &server
        .post(
            "/v1/parse/constituency",
            json!({"model": "en-masc", "text": "The zorbles have been glimping a boat."}),
        )
        .sentences()[0];
    let expected = "(ROOT (S (NP (DT The) (NNS zorbles)) (VP (VBP have) (VP (VBN been) (VP (VBG glimping) (NP (DT a) (NN boat))))) (. .)))";
    assert_eq!(learned["brackets"], expected);
}

#[test]
fn sampled_sentences_parse_and_repeat_with_their_seed() {
    let server = Server::start(&[]);
    let first = server.post("/v1/generate", json!({"grammar": "orders", "n": 30, "max_words": 9})).ok();
    assert_eq!(
        first,
        server
            .post(
                "/v1/generate",
                json!({"grammar": "orders", "n": 30, "max_words": 9, "seed": first["seed"]})
            )
            .ok()
    );
    for sample in list(&first["documents"][0]["sentences"]) {
        let parsed = server
            .post("/v1/parse/grammar", json!({"grammar": "orders", "tokens": [sample["tokens"]], "k": 100}))
            .sentences();
        assert!(
            list(&sample["tokens"]).len() <= 9
                && list(&parsed[0]["parses"]).iter().any(|parse| parse["brackets"] == sample["brackets"])
        );
    }
    server.post("/v1/generate", json!({"rules": "S -> S 'a'"})).assert_problem(
        422,
        "invalid_input",
        "max_words",
    );
}

#[test]
fn decoders_read_scores_as_documented() {
    let server = Server::start(&[]);
    let decode = |kind: &str, request| server.post(&format!("/v1/decode/{kind}"), request);
    for scale in [1.0, 1e290] {
        let scores = json!([[null, 3.0 * scale, 4.0 * scale], [null, null, 2.0 * scale], [null, null, null]]);
        let one = decode("dependency", json!({"scores": scores, "marginals": true})).ok();
        assert_eq!(json!([one["heads"], one["marginals"][1][2]]), json!([[0, 1], 1.0]));
        assert!((number(&one["log_partition"]) / scale - 5.0).abs() < 1e-9);
        assert_eq!(
            decode("dependency", json!({"scores": scores, "single_root": false})).ok()["heads"],
            json!([0, 0])
        );
    }
    let spans = decode(
        "spans",
        json!({"scores": [[[], [1, 1], [0, 2]], [[], [], [null, -3]], [[], [], []]], "marginals": true}),
    )
    .ok();
    assert_eq!(
        spans["spans"],
        json!([{"start": 0, "end": 2, "label": 1}, {"start": 0, "end": 1, "label": 0}, {"start": 1, "end": 2, "label": 1}])
    );
    assert_eq!(json!([spans["score"], spans["marginals"][0][1]]), json!([0.0, [0.5, 0.5]]));
    let tags =
        decode("tags", json!({"emissions": [[2, 1], [0, 2]], "transitions": [[0, null], [0, 0]]})).ok();
    assert_eq!(tags, json!({"tags": [1, 1], "score": 3.0}));
    decode("dependency", json!({"scores": [[0, null], [0, 0]]})).assert_problem(
        422,
        "no_structure",
        "every tree",
    );
    decode("dependency", json!({"scores": [[0, 0], [0]]})).assert_problem(
        422,
        "invalid_input",
        "`scores[1]`",
    );
}

#[test]
fn evaluation_and_conversion() {
    let server = Server::start(&[]);
    let gold = std::fs::read_to_string(fixture("tiny.conllu")).unwrap();
    let scores = server
        .post(
            "/v1/evaluate",
            json!({"format": "conllu", "gold": gold, "system": gold.replacen("NOUN", "VERB", 1)}),
        )
        .ok();
    assert_eq!(
        json!([scores["metrics"]["UPOS"]["correct"], scores["metrics"]["UPOSExact"]["f1"]]),
        json!([21, 0.75])
    );
    assert_eq!(
        json!([scores["by_label"]["UPOS"]["VERB"]["precision"], scores["by_length"]["LAS"]["01-10"]["gold"]]),
        json!([0.8, 22])
    );
    let entities = server.post("/v1/evaluate", json!({"format": "iob", "gold": "New B-LOC\nYork I-LOC\nJo B-PER", "system": "New O\nYork B-LOC\nJo B-PER"})).ok();
    assert_eq!(
        json!([entities["metrics"]["Entities"]["f1"], entities["by_label"]["Entities"]["PER"]["f1"]]),
        json!([0.5, 1.0])
    );
    server
        .post("/v1/evaluate", json!({"format": "brackets", "gold": "(A b)", "system": "\n(A b"}))
        .assert_problem(422, "invalid_input", "`system`, line 2");

    let converted =
        &server.post("/v1/convert", json!({"brackets": "(S (NP (PRP We)) (VP (VBD left)))"})).sentences()[0];
    assert_eq!(
        (column(&converted["words"], "head"), &converted["projective"]),
        (vec!["2".into(), "0".into()], &json!(true))
    );
    let crossing: String = (1..)
        .zip([2, 4, 4, 0, 7, 7, 2, 4])
        .map(|(id, head)| format!("{id}\tw\t_\t_\t_\t_\t{head}\t_\t_\t_\n"))
        .collect();
    assert!(output(&["convert"], crossing).starts_with("# projective = false\n"));
}
