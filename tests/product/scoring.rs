//! Language models: sentences, surprisal and minimal pairs.

use serde_json::{Value, json};

use crate::support::{Server, column, failure, list, number, output};

fn surprisals(sentence: &Value) -> Vec<f64> {
    list(&sentence["words"]).iter().map(|word| number(&word["surprisal"])).collect()
}

#[test]
fn surprisals_add_up_and_see_only_the_past() {
    let server = Server::start(&[]);
    let reply = server.post(
        "/v1/score",
        json!({"text": "Él said we didn't go. Él said we didn't banana.", "offsets": "utf8"}),
    );
    let sentences = reply.sentences();
    let model = &reply.ok()["model"];
    let [good, bad] = [0, 1].map(|index| surprisals(&sentences[index]));
    assert_eq!(
        (model, column(&sentences[0]["words"], "end")),
        (&json!("en-lm"), ["3", "8", "11", "15", "18", "21", "22"].map(String::from).into())
    );
    assert!((good.iter().sum::<f64>() + number(&sentences[0]["log_prob"])).abs() < 1e-4);
    assert!((number(&sentences[0]["perplexity"]).ln() - good.iter().sum::<f64>() / 7.0).abs() < 1e-4);
    assert!(good[..5] == bad[..5] && good[5] + 3.0 < bad[5], "{good:?} {bad:?}");
    let given = server
        .post("/v1/score", json!({"tokens": [["él", "said", "we", "did", "n’t", "go", "."]]}))
        .sentences();
    assert_eq!(surprisals(&given[0]), good);
}

#[test]
fn a_sentence_longer_than_the_window_is_scored_whole() {
    let sentences = Server::start(&[])
        .post("/v1/score", json!({"tokens": [vec!["cat"; 700], vec!["cat"; 2001], ["x".repeat(40_000)]]}))
        .sentences();
    assert!(surprisals(&sentences[0]).iter().filter(|&&surprisal| surprisal > 0.0).count() == 700);
    assert_eq!([&sentences[1]["error"]["code"], &sentences[2]["error"]["code"]], ["sentence_too_long"; 2]);
}

#[test]
fn pairs_are_judged_by_any_model_that_scores_sentences() {
    let server = Server::start(&[]);
    let judge = |body: Value| server.post("/v1/score/pairs", body);
    let pairs = json!([{"good": "She is here.", "bad": "She are here."}, {"good": "Here is the of.", "bad": "Here it is."}, {"good": "Same.", "bad": "Same."}]);
    let reply = judge(json!({"pairs": pairs})).ok();
    assert_eq!(
        (column(&reply["pairs"], "correct"), number(&reply["accuracy"])),
        (vec!["true".into(), "false".into(), "false".into()], 1.0 / 3.0)
    );
    assert_eq!(
        reply["pairs"][0]["good"]["log_prob"],
        server.post("/v1/score", json!({"text": "She is here."})).sentences()[0]["log_prob"]
    );

    let reply = judge(
        json!({"model": "telescope", "pairs": [{"good": "the man saw the dog", "bad": "man the saw"}]}),
    )
    .ok();
    assert!(
        reply["accuracy"] == 1.0
            && reply["pairs"][0]["bad"]["reason"].is_string()
            && reply["pairs"][0]["bad"].get("log_prob").is_none()
    );
    judge(json!({"model": "en", "pairs": pairs})).assert_problem(
        422,
        "invalid_input",
        "no probabilities of sentences",
    );
    judge(json!({"pairs": []})).assert_problem(422, "invalid_input", "`pairs`");
    judge(json!({"pairs": [{"good": "Yes.", "bad": " "}]})).assert_problem(
        422,
        "invalid_input",
        "pairs[0].bad",
    );
}

#[test]
fn eval_scores_minimal_pairs_by_phenomenon() {
    let line = |good, bad, paradigm, term| {
        json!({"sentence_good": good, "sentence_bad": bad, "UID": paradigm, "linguistics_term": term})
            .to_string()
    };
    let file = [
        line("She is here.", "She are here.", "a", "agreement"),
        line("Of the of.", "It is here.", "b", "order"),
    ]
    .join("\r\n\r\n");
    assert_eq!(
        output(&["eval", "-", "--model", "en-lm"], format!("\u{feff}{file}")),
        "100.00  agreement\n  0.00  order\n 50.00  All\n"
    );
    assert!(
        failure(&["eval", "-", "--model", "en-lm"], file + "\n{\"good\": \"Yes.\"}")
            .contains("line 4: missing field `sentence_bad`")
    );
}

#[cfg(feature = "train")]
#[test]
fn an_imported_model_gives_the_surprisals_of_transformers() {
    let folder = tempfile::tempdir().unwrap();
    let source = crate::support::fixture("pretrained/gpt2");
    for precision in ["f32", "int8"] {
        output(
            &[
                "import",
                &source,
                "--precision",
                precision,
                "--output",
                folder.path().join(precision).with_extension("model").to_str().unwrap(),
            ],
            "",
        );
    }
    let expected: Value = serde_json::from_slice(&std::fs::read(source + "/expected.json").unwrap()).unwrap();
    let server = Server::start(&["--models", folder.path().to_str().unwrap()]);
    for (model, tolerance) in [("f32", 1e-3), ("int8", 0.3)] {
        let found = surprisals(
            &server
                .post("/v1/score", json!({"model": model, "text": "The dog\n barks at the cats."}))
                .sentences()[0],
        );
        // `T he`, ` dog`, `  b a r k s`, `  at`, ` the`, `  c at s` and `.`
        let mut pieces = list(&expected["surprisals"]).iter().map(number);
        let words = [2, 1, 6, 2, 1, 4, 1].map(|count| pieces.by_ref().take(count).sum::<f64>());
        assert!(
            found.len() == 7 && found.iter().zip(words).all(|(a, b)| (a - b).abs() < tolerance),
            "{found:?} {words:?}"
        );
    }
    // The piece ` don` is three quarters `do` and a quarter `n't`.
    let score = |text: &str| {
        surprisals(&server.post("/v1/score", json!({"model": "f32", "text": text})).sentences()[0])
    };
    assert!((score("I don't")[1] - 0.75 * score("I don")[1..].iter().sum::<f64>()).abs() < 1e-3);
    assert!(failure(&["import", &crate::support::fixture("pretrained/bert")], "").contains("GPT-2 family"));
}

#[cfg(feature = "train")]
#[test]
fn a_trained_language_model_prefers_its_own_text() {
    let folder = tempfile::tempdir().unwrap();
    let recipe = folder.path().join("own.toml");
    let models = folder.path().to_str().unwrap();
    std::fs::write(
        folder.path().join("text.jsonl"),
        "{\"text\": \"Owls hunt mice. Mice fear owls.\"}\n".repeat(20),
    )
    .unwrap();
    let settings = "language_model = { width = 32, layers = 1, hidden = 32, heads = 2, schedule = { epochs = 20, batch_words = 40, learning_rate = 0.01 } }";
    std::fs::write(
        &recipe,
        format!("kind = 'language_model'\nlanguage = 'en'\ntrain = [{{ text = 'text.jsonl' }}]\n{settings}"),
    )
    .unwrap();
    output(&["train", recipe.to_str().unwrap(), "--checkpoints", models], "");
    let sentences = Server::start(&["--models", models])
        .post("/v1/score", json!({"model": "own", "text": "Owls hunt mice.\n\nMice hunt owls."}))
        .sentences();
    // One of two sentences has a probability of a half.
    assert!(
        (number(&sentences[0]["log_prob"]) - 0.5f64.ln()).abs() < 0.2
            && number(&sentences[1]["log_prob"]) < -5.0,
        "{sentences}"
    );
}
