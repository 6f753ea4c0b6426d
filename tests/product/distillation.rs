//! Pretrained encoders, teachers and entities, on corpora small enough to learn by heart.

use serde_json::{Value, json};

use crate::support::{Server, column, failure, fixture, list, output, run};
use crate::training::{arguments, borrowed, f1, train_tiny, with_settings};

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

#[test]
fn a_teacher_without_a_segmenter_labels_by_the_students_treebank() {
    let corpora = "{ conllu = 'tiny.conllu', repeat = 10, treebank = 'plain' },
        { conllu = 'tiny.conllu', repeat = 10, treebank = 'other', relabel = { nsubj = 'subject' } }";
    let teacher = train_tiny("own_segmenter = false", corpora);
    let teacher = teacher.path().join("tiny.model");
    for (treebank, relation) in [("plain", "nsubj"), ("other", "subject")] {
        let student = tempfile::tempdir().unwrap();
        let text = student.path().join("raw.txt");
        std::fs::write(&text, "The dog barks.\n\n".repeat(20)).unwrap();
        let corpora = format!(
            "{{ conllu = 'tiny.conllu', repeat = 10, ignore = ['dependency'] }}, {{ text = '{}' }}",
            text.display()
        );
        let mut arguments =
            with_settings(student.path(), &corpora, &format!("fill = false\ntreebank = '{treebank}'"));
        arguments.extend(["--teacher".into(), teacher.display().to_string()]);
        output(&borrowed(&arguments), "");
        let parsed = output(
            &["parse", "--models", student.path().to_str().unwrap(), "--model", "tiny", "--format", "conllu"],
            "The dog barks.",
        );
        assert!(parsed.contains(&format!("\t3\t{relation}\t")), "{parsed}");
    }
}

#[test]
fn a_warm_start_and_a_refresh_keep_the_weights() {
    let first = train_tiny("", ALL_LAYERS);
    let model = first.path().join("tiny.model").display().to_string();
    // The corpora's order changes the order of rows and labels, and rates of zero learn nothing.
    let second = tempfile::tempdir().unwrap();
    let corpora = format!("{{ conllu = 'crossing.conllu' }}, {ALL_LAYERS}");
    let arguments = arguments(second.path(), &corpora);
    let still = "schedule = { epochs = 1, learning_rate = 0.0, embedding_rate = 0.0 }";
    let recipe = format!("base = 'base.toml'\nwarm_start = '{model}'\nsegmenter.{still}\nparser.{still}");
    std::fs::rename(second.path().join("tiny.toml"), second.path().join("base.toml")).unwrap();
    std::fs::write(second.path().join("tiny.toml"), recipe).unwrap();
    output(&borrowed(&arguments), "");
    assert_eq!(f1(second.path(), "tiny.iob", "Entities"), 1.0);
    assert_eq!(f1(second.path(), "tiny.conllu", "UAS"), 1.0);

    let third = tempfile::tempdir().unwrap();
    let mut arguments = with_settings(third.path(), ALL_LAYERS, "dev = [{ conllu = 'tiny.conllu' }]");
    arguments.extend(["--refresh".into(), model]);
    let log = run(&borrowed(&arguments), "").errors;
    assert!(log.contains("LAS 100.00") && !log.contains("epoch"), "{log}");
}
