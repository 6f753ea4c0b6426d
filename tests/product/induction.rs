//! Induced grammars: serving the shipped one, and inducing small ones.

use serde_json::{Value, json};

use crate::support::{Server, column, fixture, list, number, output};

const GRAMMARS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/grammars");

fn spans(sentence: &Value) -> Vec<[f64; 2]> {
    list(&sentence["constituents"])
        .iter()
        .map(|phrase| ["first", "last"].map(|end| number(&phrase[end])))
        .collect()
}

#[test]
fn any_sentence_gets_a_tree_and_a_probability() {
    let server = Server::start(&["--grammars", GRAMMARS]);
    let tokens = json!([
        ["\"", "The", "dog", ",", "we", "hear", ",", "GLORPED", ".", "\""],
        ["Yes", "!"],
        ["?", "!"],
        vec!["a"; 251]
    ]);
    for decoder in ["minimum_risk", "viterbi"] {
        let parsed = server
            .post(
                "/v1/parse/constituency",
                json!({"model": "en-induced", "tokens": tokens, "decoder": decoder, "confidence": true}),
            )
            .sentences();
        // Five words make four phrases, and the top one has the outer punctuation.
        let found = spans(&parsed[0]);
        assert!(
            found.len() == 4 && found[0] == [1.0, 10.0] && found.contains(&[2.0, 3.0]),
            "{}",
            parsed[0]["brackets"]
        );
        assert!(
            list(&parsed[0]["constituents"])
                .iter()
                .all(|phrase| (0.0..=1.0).contains(&number(&phrase["prob"])))
        );
        assert_eq!(column(&parsed[0]["words"], "xpos").iter().filter(|tag| *tag == "PUNCT").count(), 5);
        assert_eq!([spans(&parsed[1]), spans(&parsed[2])], [[[1.0, 2.0]]; 2]);
        assert_eq!(parsed[3]["error"]["code"], "sentence_too_long");
    }
    let score = |body: Value| server.post("/v1/score", body).sentences();
    let scores = score(json!({"model": "en-induced", "tokens": tokens}));
    assert!(
        number(&scores[0]["log_prob"]) < number(&scores[1]["log_prob"]) && scores[2]["reason"].is_string()
    );

    // The two trees over three words share the sentence's probability.
    let trees = score(
        json!({"model": "en-induced", "brackets": "(X (X (T We) (T saw)) (T it)) (X (T we) (X (T saw) (T it)) (T .))"}),
    );
    let whole = number(&score(json!({"model": "en-induced", "text": "We saw it."}))[0]["log_prob"]);
    assert!(
        (list(&trees).iter().map(|tree| (number(&tree["log_prob"]) - whole).exp()).sum::<f64>() - 1.0).abs()
            < 1e-3
    );

    server.post("/v1/analyze", json!({"model": "en-induced", "text": "Hi.", "latent": true})).assert_problem(
        422,
        "invalid_input",
        "no latent vector",
    );
    server.post("/v1/parse/grammar", json!({"grammar": "en-induced", "text": "Hi."})).assert_problem(
        422,
        "invalid_input",
        "/v1/parse/constituency",
    );
}

#[test]
fn the_report_has_its_plots_and_keeps_text_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.html");
    let gold = std::fs::read_to_string(fixture("tiny.ptb")).unwrap().replace("dog", "<script>");
    let table = output(
        &[
            "eval",
            "-",
            "--unlabelled",
            "--grammars",
            GRAMMARS,
            "--model",
            "en-induced",
            "--perplexity",
            "--report",
            report.to_str().unwrap(),
        ],
        gold,
    );
    assert!(
        ["Right-branching", "Oracle", "Recall of NP", "Perplexity"].iter().all(|row| table.contains(row)),
        "{table}"
    );
    let page = std::fs::read_to_string(report).unwrap();
    assert!(page.contains("<polyline") && page.contains("&lt;script&gt;") && !page.contains("<script>"));
}

#[test]
fn several_runs_files_are_scored_against_the_gold_and_each_other() {
    let gold = fixture("tiny.ptb");
    let report: Value =
        serde_json::from_str(&output(&["eval", "--unlabelled", "--json", &gold, &gold, &gold], "")).unwrap();
    assert_eq!([&report["rows"][0]["corpus_f1"], &report["self_f1"], &report["many_to_one"]], [1.0; 3]);
}

#[cfg(feature = "train")]
#[test]
fn every_form_learns_a_small_language_and_resumes() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    let nouns = ["owls", "mice", "cats"];
    let lines: Vec<_> = (0..180)
        .map(|n| format!("the {} {} a {}", nouns[n % 3], ["see", "hear"][n / 3 % 2], nouns[n / 6 % 3]))
        .collect();
    std::fs::write(path("text.txt"), lines.join("\r\n")).unwrap();
    let settings = "[induction]\nshape = { nonterminals = 4, preterminals = 8, width = 32, latent = 4, lstm = 8 }\nsamples = 200\nfocused_seeds = 2\n";
    for (form, rate) in [("scalar", 0.2), ("neural", 0.01), ("compound", 0.01)] {
        std::fs::write(
            path("small.toml"),
            format!("{settings}schedule = {{ learning_rate = {rate}, batch_words = 8 }}"),
        )
        .unwrap();
        let text = path("text.txt");
        let recipe = path("small.toml");
        let file = path(&format!("{form}.grammar"));
        let checkpoints = path("checkpoints");
        let induce = [
            "induce",
            &text,
            "--input",
            "lines",
            "--recipe",
            &recipe,
            "--form",
            form,
            "--seeds",
            "2",
            "-o",
            &file,
            "--checkpoints",
            &checkpoints,
        ];
        output(&induce, "");
        let first = std::fs::read(&file).unwrap();
        let again = crate::support::run(&induce, "");
        assert!(again.errors.contains("focused seed 2: resuming") && std::fs::read(&file).unwrap() == first);
    }
    let server = Server::start(&["--grammars", &path("")]);
    for model in ["scalar", "neural", "compound"] {
        let scores = server
            .post(
                "/v1/score",
                json!({"model": model, "text": "The owls see a mice.\n\nOwls the a see mice."}),
            )
            .sentences();
        // The language has 18 sentences, and a model that knew no order would give each under 1 in 20,000.
        let [good, bad] = [0, 1].map(|index| number(&scores[index]["log_prob"]));
        assert!((-6.0..-2.0).contains(&good) && bad < good - 5.0, "{model}: {good} {bad}");
    }
    let latent = server
        .analyze(json!({"model": "compound", "text": "The owls see a mice.\n\nOwls!\n\n?", "latent": true}));
    assert!(
        list(&latent).iter().all(|sentence| list(&sentence["latent"]).len() == 4)
            && latent[0]["latent"] != latent[1]["latent"]
    );
    let report = output(
        &[
            "eval",
            &fixture("tiny.ptb"),
            "--unlabelled",
            "--json",
            "--grammars",
            &path(""),
            "--model",
            "compound",
        ],
        "",
    );
    let report: Value = serde_json::from_str(&report).unwrap();
    assert!(
        column(&report["rows"], "name")[..3] == ["System", "Seed 1", "Seed 2"]
            && report["self_f1"].is_number()
    );
}
