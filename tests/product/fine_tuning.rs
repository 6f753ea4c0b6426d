//! `treeline train --from`, and partial annotation.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Finished, column, failure, fixture, list, output, run};
use crate::training::{f1, train_tiny};

const ALL_LAYERS: &str = "{ conllu = 'tiny.conllu', trees = 'tiny.ptb', entities = 'tiny.iob', repeat = 10 }";

/// Writes `data` to the file `name` in `folder`, and fine-tunes `model` on it to `folder/tiny.model`.
fn fine_tune(model: &Path, folder: &Path, name: &str, data: &str, epochs: &str) -> Finished {
    let path = |name: &str| folder.join(name).display().to_string();
    std::fs::write(path(name), data).unwrap();
    let places =
        [path(name), "--output".into(), path("tiny.model"), "--checkpoints".into(), path("checkpoints")];
    let settings = ["train", "--from", model.to_str().unwrap(), "--threads", "1", "--epochs", epochs];
    let rate = ["--learning-rate", "0.003"];
    run(&settings.into_iter().chain(rate).chain(places.iter().map(String::as_str)).collect::<Vec<_>>(), "")
}

fn analysis(folder: &Path, text: &str) -> Value {
    let arguments = ["parse", "--models", folder.to_str().unwrap(), "--model", "tiny", "--format", "json"];
    serde_json::from_str::<Value>(&output(&arguments, text)).unwrap()["documents"][0]["sentences"][0].clone()
}

fn entities(folder: &Path, text: &str) -> Vec<String> {
    let found = analysis(folder, text)["entities"].clone();
    list(&found)
        .iter()
        .map(|entity| format!("{} {}", entity["label"], entity["text"]).replace('"', ""))
        .collect()
}

#[test]
fn spans_teach_a_new_type_and_the_rest_is_kept() {
    let parent = train_tiny("", ALL_LAYERS);
    let folder = tempfile::tempdir().unwrap();
    // As Prodigy and doccano export them, with a space that a selection took in.
    let records = [
        json!({"text": "The dog barks.", "spans": [{"start": 7, "end": 13, "label": "SOUND"}], "answer": "accept"}),
        json!({"text": "Birds don't swim. The dog barks.", "label": [[26, 31, "SOUND"]]}),
        json!({"text": "A cat sees the birds.", "spans": []}),
        json!({"text": "Feed the dog in the yard!"}),
        json!({"text": "The dog barks.", "spans": [{"start": 0, "end": 3, "label": "WRONG"}], "answer": "reject"}),
    ];
    let misfit = json!({"text": "é dog barks.", "spans": [{"start": 7, "end": 11, "label": "SOUND"}]});
    let lines = records.iter().cycle().take(75).chain([&misfit]).map(|record| format!("{record}\r\n"));
    let data = format!("\u{feff}{}", lines.collect::<String>());
    let log = fine_tune(&parent.path().join("tiny.model"), folder.path(), "notes.jsonl", &data, "60").errors;

    assert!(log.contains("line 76: the SOUND at 7 to 11") && log.contains("arks"), "{log}");
    assert!(log.contains("starts inside a word"), "{log}");
    let scores = log.lines().find(|line| line.starts_with("  Entities")).expect(&log);
    assert_eq!(scores.split_whitespace().collect::<Vec<_>>(), ["Entities", "0.00", "100.00"]);
    assert_eq!(entities(folder.path(), "The dog barks."), ["PET dog", "SOUND barks"]);
    for (gold, metric) in [("tiny.conllu", "LAS"), ("tiny.conllu", "Lemmas"), ("tiny.ptb", "Brackets")] {
        assert_eq!(f1(folder.path(), gold, metric), 1.0, "{metric}");
    }
}

#[test]
fn a_few_cells_of_conllu_teach_a_relation_and_a_lemma() {
    let parent = train_tiny("", ALL_LAYERS);
    let folder = tempfile::tempdir().unwrap();
    let sentence = "1\tThe\t_\t_\t_\t_\t_\t_\t_\t_\n2\tdog\tcanis\t_\t_\t_\t3\tnsubj:agent\t_\t_\n\
                    3\tbarks\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No\n4\t.\t_\t_\t_\t_\t_\t_\t_\t_\n\n";
    let log =
        fine_tune(&parent.path().join("tiny.model"), folder.path(), "cells", &sentence.repeat(20), "40")
            .errors;
    assert!(log.contains("too few sentences"), "{log}");
    let words = analysis(folder.path(), "The dog barks.")["words"].clone();
    assert_eq!(column(&words, "deprel"), ["det", "nsubj:agent", "root", "punct"]);
    assert_eq!(column(&words, "lemma"), ["the", "canis", "bark", "."]);
    assert_eq!(column(&words, "upos"), ["DET", "NOUN", "VERB", "PUNCT"]);
}

#[test]
fn a_corpus_that_lacks_a_type_does_not_teach_that_it_is_absent() {
    let partial = "{ entities = 'tiny.iob', entity_types = ['PLACE'], repeat = 20 }";
    let folder = train_tiny(
        "",
        &format!("{{ conllu = 'tiny.conllu', entities = 'tiny.iob', repeat = 4 }}, {partial}"),
    );
    assert_eq!(f1(folder.path(), "tiny.iob", "Entities"), 1.0);
}

#[test]
fn mistakes_are_named_and_no_input_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let error =
        |model: &str, data: &str| fine_tune(model.as_ref(), folder.path(), "a.jsonl", data, "1").errors;
    let beyond = r#"{"text": "Rex", "spans": [{"start": 0, "end": 4, "label": "PET"}]}"#;
    assert!(
        error("en", beyond).contains("line 1: the span from 0 to 4 is not within the text's 3 characters")
    );
    assert!(error("en", r#"{"text": "Rex"}"#).contains("has no `spans`"));
    assert!(error("klingon", beyond).contains("nor the name of a built-in model"));
    assert!(error("en-lm", beyond).contains("has no neural parser"));

    let data = folder.path().join("tiny.conllu").display().to_string();
    let original = std::fs::read(fixture("tiny.conllu")).unwrap();
    std::fs::write(&data, &original).unwrap();
    let recipe = folder.path().join("tiny.toml").display().to_string();
    std::fs::write(&recipe, "language = 'en'\ntrain = [{ conllu = 'tiny.conllu' }]").unwrap();
    for arguments in [&["train", "--from", "en", &data][..], &["train", &recipe], &["induce", &data]] {
        assert!(
            failure(&[arguments, &["--output", &data]].concat(), "").contains("would be lost"),
            "{arguments:?}"
        );
        assert_eq!(std::fs::read(&data).unwrap(), original);
    }
}
