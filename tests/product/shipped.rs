//! The committed models: their sizes, their answers for a few plain sentences, and their accuracy on the corpora.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{fixture, number, output};

/// Processors round differently, which moves a score by less than this.
const NOISE: f64 = 0.15;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn evaluate(model: &str, gold: &str, flag: Option<&str>) -> Value {
    let [models, grammars] = ["models", "grammars"].map(|folder| root().join(folder).display().to_string());
    let arguments = ["eval", "--json", gold, "--models", &models, "--grammars", &grammars, "--model", model];
    serde_json::from_str(&output(&arguments.into_iter().chain(flag).collect::<Vec<_>>(), "")).unwrap()
}

/// In percent.
fn score(report: &Value, metric: &str) -> f64 {
    match metric {
        "Unlabelled" => 100.0 * number(&report["rows"][0]["sentence_f1"][4]),
        _ => 100.0 * number(&report["metrics"][metric]["f1"]),
    }
}

fn model_names() -> Vec<String> {
    let names = std::fs::read_dir(root().join("models")).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter_map(|name| Some(name.to_str()?.strip_suffix(".model")?.to_owned())).collect()
}

#[test]
fn each_is_within_its_size_and_has_a_card() {
    assert!(model_names().len() >= 10);
    for name in model_names() {
        let megabytes = match name.as_str() {
            "en" => 16,
            "en-large" => 45,
            "en-transition" => 9,
            _ => 8,
        };
        let path = root().join("models").join(&name);
        assert!(path.with_extension("model").metadata().unwrap().len() <= megabytes * 1_000_000, "{name}");
        let card = std::fs::read_to_string(path.with_extension("md")).unwrap();
        assert!(card.contains("## Licence and credits"), "{name}");
    }
}

#[track_caller]
fn assert_reaches(model: &str, file: &str, flag: Option<&str>, floors: &[(&str, f64)]) {
    let report = evaluate(model, &fixture(&format!("shipped/{file}")), flag);
    for &(metric, floor) in floors {
        let reached = score(&report, metric);
        assert!(reached >= floor, "{model} has {metric} {reached:.1} on {file}");
    }
}

#[test]
fn the_english_models_get_plain_sentences_right() {
    let words = [
        ("Words", 100.0),
        ("Sentences", 100.0),
        ("UPOS", 95.0),
        ("XPOS", 95.0),
        ("Lemmas", 95.0),
        ("LAS", 90.0),
    ];
    for model in ["en", "en-large"] {
        assert_reaches(model, "en.conllu", None, &words);
        assert_reaches(model, "en.ptb", None, &[("Brackets", 90.0)]);
        assert_reaches(model, "en.iob", None, &[("Entities", 80.0)]);
    }
    assert_reaches("en-transition", "en.conllu", Some("--gold-words"), &[("LAS", 90.0)]);
    assert_reaches("en-hmm", "en.conllu", Some("--gold-words"), &[("UPOS", 90.0)]);
    assert_reaches("en-crf", "en.conllu", Some("--gold-words"), &[("UPOS", 90.0)]);
    assert_reaches("en-masc", "en.ptb", None, &[("Brackets", 85.0)]);
    assert_reaches("en-induced", "en.ptb", Some("--unlabelled"), &[("Unlabelled", 60.0)]);
    let report = evaluate("en-lm", &fixture("shipped/en.conllu"), Some("--perplexity"));
    assert!((2.0..400.0).contains(&number(&report["perplexity"])), "{report}");
}

/// A language's fixture is named after its model.
#[test]
fn the_other_languages_models_get_plain_sentences_right() {
    let has_fixture = |name: &String| Path::new(&fixture(&format!("shipped/{name}.conllu"))).is_file();
    let names: Vec<_> = model_names().into_iter().filter(|name| name != "en" && has_fixture(name)).collect();
    assert!(names.len() >= 4);
    for name in names {
        assert_reaches(
            &name,
            &format!("{name}.conllu"),
            None,
            &[("Words", 85.0), ("UPOS", 80.0), ("UAS", 75.0)],
        );
    }
}

/// `floors.json` lists, for a model and the arguments of `treeline eval`, the scores that it has reached.
#[test]
#[ignore = "needs the corpora, in the folder that TREELINE_DATA names"]
fn none_has_regressed_on_dev_data() {
    let data = PathBuf::from(std::env::var_os("TREELINE_DATA").expect("TREELINE_DATA names the corpora"));
    let floors: Vec<Value> =
        serde_json::from_slice(&std::fs::read(root().join("models/floors.json")).unwrap()).unwrap();
    for floor in floors {
        let model = floor["model"].as_str().unwrap();
        let gold = data.join(floor["gold"].as_str().unwrap());
        let report = evaluate(model, gold.to_str().unwrap(), floor["flag"].as_str());
        for (metric, reached) in floor["reached"].as_object().unwrap() {
            let loss = match metric.as_str() {
                "Perplexity" => 100.0 * (number(&report["perplexity"]) / number(reached) - 1.0),
                _ => number(reached) - score(&report, metric),
            };
            assert!(loss < NOISE, "{model} has lost {loss:.2} points of {metric} on {}", gold.display());
        }
    }
}
