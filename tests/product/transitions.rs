//! Transition parsers, their traces, and the oracle.

use serde_json::{Value, json};

use crate::support::{Server, column, fixture, list, number, output, shipped_models};

const HEARING: [usize; 8] = [2, 4, 4, 0, 7, 7, 2, 4];

#[cfg(feature = "train")]
#[test]
fn each_system_learns_trees_whose_arcs_cross() {
    use crate::training::{f1, train_tiny};

    for settings in [
        "system = 'arc_standard'",
        "system = 'swap'",
        "system = 'arc_eager'",
        "system = 'arc_hybrid', oracle = 'dynamic'",
    ] {
        let folder = train_tiny(
            &format!(
                "kind = 'transition'\nown_segmenter = false\ntransition = {{ hidden = 32, {settings} }}"
            ),
            "{ conllu = 'crossing.conllu', repeat = 10 }, { conllu = 'crossing.conllu', repeat = 10 }",
        );
        assert_eq!(f1(folder.path(), "crossing.conllu", "LAS"), 1.0, "{settings}");
        let parse = |flags: &[&str]| {
            let model = [
                "parse",
                "--models",
                folder.path().to_str().unwrap(),
                "--model",
                "tiny",
                "--format",
                "conllu",
            ];
            output(&[&model, flags, &["--input", "conllu", &fixture("crossing.conllu")]].concat(), "")
        };
        assert_eq!(parse(&["--keep", "head"]), parse(&["--beam", "4"]));
        assert!(!output(&["convert"], parse(&["--projective"])).contains("projective = false"));
    }
}

#[test]
fn a_trace_builds_the_answer_and_a_beam_offers_others() {
    let server = Server::start(&["--models", &shipped_models()]);
    let ask = |mut request: Value| {
        request["text"] = "The man saw the dog with the telescope.".into();
        server.post("/v1/parse/dependency", request)
    };
    let sentence = &ask(json!({"model": "en-transition", "trace": true, "k": 3})).sentences()[0];
    let steps = list(&sentence["trace"]["steps"]);
    let readings = list(&sentence["alternatives"]["dependency"]);
    assert_eq!(
        (steps.len(), &steps[0]["stack"], &sentence["trace"]["stack"]),
        (18, &json!([0]), &json!([0]))
    );
    for step in steps.iter().filter(|step| step["action"] != "shift") {
        let word = &sentence["words"][number(&step["dependent"]) as usize - 1];
        assert_eq!([&word["head"], &word["deprel"]], [&step["head"], &step["deprel"]]);
    }
    let total: f64 = steps.iter().map(|step| number(&step["prob"]).ln()).sum();
    assert!((total - number(&readings[0]["log_prob"])).abs() < 1e-3);
    assert!(readings[0]["heads"] != readings[1]["heads"] && number(&readings[1]["log_prob"]) < total);

    ask(json!({"trace": true})).assert_problem(422, "invalid_input", "`trace`");
    ask(json!({"model": "en-transition", "beam": 65})).assert_problem(422, "invalid_input", "from 1 to 64");
}

#[test]
fn a_long_sentence_gets_a_tree_but_no_trace() {
    let server = Server::start(&["--models", &shipped_models()]);
    let ask = |trace| {
        server.analyze(json!({"model": "en-transition", "tokens": [vec!["so"; 2000]], "trace": trace}))
    };
    assert_eq!(column(&ask(false)[0]["words"], "head").iter().filter(|&head| head == "0").count(), 1);
    assert_eq!(ask(true)[0]["error"]["code"], "sentence_too_long");
}

#[test]
fn the_oracle_gives_its_actions_or_says_where_it_sticks() {
    let server = Server::start(&[]);
    let derive = |request| server.post("/v1/oracle", request).sentences()[0]["derivation"].take();
    let plain = derive(json!({"heads": [2, 3, 0, 5, 3, 8, 8, 3]}));
    let letters: String =
        column(&plain["trace"]["steps"], "action").iter().map(|action| &action[..1]).collect();
    assert_eq!((letters.as_str(), &plain["complete"]), ("sslslsslrsssllrr", &json!(true)));

    let stuck = derive(json!({"heads": HEARING}));
    assert_eq!(
        json!([stuck["complete"], stuck["trace"]["stack"], stuck["crossing"]]),
        json!([false, [0, 4, 7, 8], [[4, 7], [7, 8]]])
    );
    assert_eq!(derive(json!({"heads": HEARING, "system": "swap"}))["complete"], true);
    let conllu = std::fs::read_to_string(fixture("crossing.conllu")).unwrap();
    assert_eq!(
        derive(json!({"conllu": conllu, "pseudo_projective": true}))["restored_heads"],
        json!(HEARING)
    );

    assert_eq!(
        server.post("/v1/oracle", json!({"heads": [2, 1]})).sentences()[0]["error"]["code"],
        "invalid_tree"
    );
    server.post("/v1/oracle", json!({"heads": [0], "words": []})).assert_problem(
        422,
        "invalid_input",
        "`words`",
    );
}

#[test]
fn the_command_counts_what_each_system_rebuilds() {
    for (flag, trees, arcs) in [
        ("--system=arc_hybrid", 1, 0),
        ("--system=arc_eager", 1, 0),
        ("--system=swap", 2, 1),
        ("--pseudo-projective", 2, 1),
    ] {
        let counts: Value =
            serde_json::from_str(&output(&["oracle", "--summary", flag, &fixture("crossing.conllu")], ""))
                .unwrap();
        assert_eq!([&counts["rebuilt_trees"], &counts["rebuilt_unprojective_arcs"]], [trees, arcs], "{flag}");
    }
}
