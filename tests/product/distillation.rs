//! Pretrained encoders, teachers and entities, on corpora small enough to learn by heart.

use serde_json::{Value, json};

use crate::support::{Server, column, failure, fixture, list, output, run};
use crate::training::{arguments, borrowed, f1, with_settings};

const ALL_LAYERS: &str = "{ conllu = 'tiny.conllu', trees = 'tiny.ptb', entities = 'tiny.iob', repeat = 10 }";

#[test]
fn a_pretrained_encoder_learns_and_reads_past_its_window() {
    for (family, frozen) in [("bert", 0), ("roberta", 1)] {
        let folder = tempfile::tempdir().unwrap();
        let transformer = format!("transformer = {{ model = 'pretrained/{family}', frozen = {frozen} }}");
        output(
            &borrowed(&with_settings(
                folder.path(),
                ALL_LAYERS,
                &format!("parser.{transformer}\nsegmenter.{transformer}"),
            )),
            "",
        );
        for (gold, metric) in [
            ("tiny.conllu", "LAS"),
            ("tiny.conllu", "Sentences"),
            ("tiny.ptb", "Brackets"),
            ("tiny.iob", "Entities"),
        ] {
            assert_eq!(f1(folder.path(), gold, metric), 1.0, "{family}: {metric}");
        }
        let server = Server::start(&["--models", folder.path().to_str().unwrap()]);
        let words = [vec!["the"; 150], vec!["[SEP]", "</s>", "\u{200b}"]].concat();
        let long = server.analyze(json!({"model": "tiny", "tokens": [words]}));
        assert_eq!(
            column(&long[0]["words"], "head").iter().filter(|head| head.parse::<usize>().is_ok()).count(),
            153
        );

        // A paragraph far longer than the segmenter's window is divided alike wherever it falls in a request.
        let text = "The dog barks. Birds don't swim. ".repeat(300);
        let tokenize =
            |texts: Value| server.post("/v1/tokenize", json!({"model": "tiny", "texts": texts})).ok();
        assert_eq!(
            tokenize(json!([text]))["documents"][0],
            tokenize(json!(["A cat sees. ".repeat(700), text]))["documents"][1]
        );
    }
}

#[test]
fn a_model_of_another_kind_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let error = |settings: &str| failure(&borrowed(&with_settings(folder.path(), ALL_LAYERS, settings)), "");
    assert!(
        error("segmenter.transformer = { model = 'pretrained/gpt2' }")
            .contains("no encoder of the BERT or RoBERTa family")
    );
    assert!(
        error("segmenter.transformer = { model = 'pretrained/bert', layers = 3 }")
            .contains("`layers` must be from 1 to 2")
    );
}

#[test]
fn a_student_learns_every_layer_from_raw_text_and_the_labels_are_kept() {
    let [teacher, student] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    output(&borrowed(&arguments(teacher.path(), ALL_LAYERS)), "");
    let text = student.path().join("raw.txt");
    let teacher = teacher.path().join("tiny.model");
    std::fs::write(
        &text,
        "\u{feff}The dog barks. A cat sees the birds.\r\nBirds don't swim. Feed the dog in the yard!\r\n",
    )
    .unwrap();
    let from_text = arguments(student.path(), &format!("{{ text = '{}', repeat = 10 }}", text.display()));
    assert!(failure(&borrowed(&from_text), "").contains("needs a `--teacher`"));
    let taught = [borrowed(&from_text), vec!["--teacher", teacher.to_str().unwrap()]].concat();
    assert!(run(&taught, "").errors.contains("the teacher has labelled 22 words"));
    for (gold, metric) in [
        ("tiny.conllu", "LAS"),
        ("tiny.conllu", "Lemmas"),
        ("tiny.ptb", "Brackets"),
        ("tiny.iob", "Entities"),
    ] {
        assert_eq!(f1(student.path(), gold, metric), 1.0, "{metric}");
    }

    // A second run reads the labels that are on disk, so it learns a change made there.
    let files = student.path().join("checkpoints").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let labels = files.into_iter().find(|path| path.extension().unwrap() == "conllu").unwrap();
    std::fs::write(&labels, std::fs::read_to_string(&labels).unwrap().replace("PLACE", "SPOT")).unwrap();
    output(&taught, "");
    let parsed = output(
        &["parse", "--models", student.path().to_str().unwrap(), "--model", "tiny"],
        "Feed the dog in the yard!",
    );
    let parsed: Value = serde_json::from_str(&parsed).unwrap();
    assert_eq!(column(&parsed["documents"][0]["sentences"][0]["entities"], "label"), ["PET", "SPOT"]);

    // Trees alone gain the other layers.
    let from_trees = arguments(student.path(), "{ trees = 'tiny.ptb', repeat = 10 }");
    output(&[borrowed(&from_trees), vec!["--teacher", teacher.to_str().unwrap()]].concat(), "");
    let scores = output(
        &[
            "eval",
            "--json",
            "--gold-words",
            &fixture("tiny.conllu"),
            "--models",
            student.path().to_str().unwrap(),
            "--model",
            "tiny",
        ],
        "",
    );
    assert_eq!(serde_json::from_str::<Value>(&scores).unwrap()["metrics"]["LAS"]["f1"], 1.0);
}

#[test]
fn labels_can_be_renamed_and_layers_ignored() {
    let folder = tempfile::tempdir().unwrap();
    let corpus = "{ conllu = 'tiny.conllu', entities = 'tiny.iob', repeat = 10, ignore = ['xpos'], relabel = { PET = 'O', obj = 'theme' } }";
    output(&borrowed(&arguments(folder.path(), corpus)), "");
    let server = Server::start(&["--models", folder.path().to_str().unwrap()]);
    let sentence = &server.analyze(json!({"model": "tiny", "text": "Feed the dog in the yard!"}))[0];
    assert_eq!(
        (column(&sentence["entities"], "text"), &sentence["words"][2]["deprel"]),
        (vec!["yard".into()], &json!("theme"))
    );
    assert!(list(&sentence["words"]).iter().all(|word| word.get("xpos").is_none()));
}
