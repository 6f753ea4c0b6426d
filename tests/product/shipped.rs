//! The committed models: their sizes, and their accuracy where the corpora are at hand.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{number, output};

/// Processors round differently, which moves a score by less than this.
const NOISE: f64 = 0.15;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn each_is_within_its_size_and_has_a_card() {
    for (name, megabytes) in [("en", 16), ("en-large", 45), ("en-transition", 9)]
        .into_iter()
        .chain(["en-lm", "en-hmm", "en-crf", "fr", "ja", "pt", "zh"].map(|name| (name, 8)))
    {
        let path = root().join("models").join(name);
        assert!(path.with_extension("model").metadata().unwrap().len() <= megabytes * 1_000_000, "{name}");
        assert!(
            std::fs::read_to_string(path.with_extension("md")).unwrap().contains("## Licence and credits"),
            "{name}"
        );
    }
}

/// `floors.json` lists, for a model and the arguments of `treeline eval`, the scores that it has reached.
#[test]
fn none_has_regressed_on_dev_data() {
    let data = std::env::var_os("TREELINE_DATA").map_or(root().join("../shared/data"), PathBuf::from);
    if !data.is_dir() {
        return eprintln!("no corpora in {}, so no model was scored; set TREELINE_DATA", data.display());
    }
    let floors: Vec<Value> =
        serde_json::from_slice(&std::fs::read(root().join("models/floors.json")).unwrap()).unwrap();
    let [models, grammars] = ["models", "grammars"].map(|folder| root().join(folder).display().to_string());
    for floor in floors {
        let model = floor["model"].as_str().unwrap();
        let gold = data.join(floor["gold"].as_str().unwrap());
        let flags = floor["flag"].as_str().into_iter();
        let arguments = [
            "eval",
            "--json",
            gold.to_str().unwrap(),
            "--models",
            &models,
            "--grammars",
            &grammars,
            "--model",
            model,
        ];
        let report: Value =
            serde_json::from_str(&output(&arguments.into_iter().chain(flags).collect::<Vec<_>>(), ""))
                .unwrap();
        for (metric, reached) in floor["reached"].as_object().unwrap() {
            let loss = match metric.as_str() {
                "Perplexity" => 100.0 * (number(&report["perplexity"]) / number(reached) - 1.0),
                "Unlabelled" => number(reached) - 100.0 * number(&report["rows"][0]["sentence_f1"][4]),
                _ => number(reached) - 100.0 * number(&report["metrics"][metric]["f1"]),
            };
            assert!(loss < NOISE, "{model} has lost {loss:.2} points of {metric} on {}", gold.display());
        }
    }
}
