//! The neural parser's confidence, alternatives and constraints, and the probabilities of given trees.

use serde_json::{Value, json};

use crate::support::{Server, column, list, number, output};

const TEXT: &str = "The man saw the dog with the telescope.";

#[test]
fn confidence_adds_probabilities_and_changes_no_answer() {
    let server = Server::start(&[]);
    for projective in [false, true] {
        let mut sure = server.analyze(json!({"text": TEXT, "confidence": true, "projective": projective}));
        let heads: Vec<_> = list(&sure[0]["words"]).iter().map(|word| number(&word["head_prob"])).collect();
        assert!(heads[0] > 0.95 && heads[7] < heads[0], "{heads:?}");
        for (items, fields) in
            [("words", &["upos_prob", "head_prob", "deprel_prob"][..]), ("constituents", &["prob"])]
        {
            for item in sure[0][items].as_array_mut().unwrap() {
                let mut take = |field: &&str| number(&item.as_object_mut().unwrap().remove(*field).unwrap());
                assert!(fields.iter().all(|field| (0.05..=1.0).contains(&take(field))));
            }
        }
        assert_eq!(sure, server.analyze(json!({"text": TEXT, "projective": projective})));
    }
    assert!(
        output(&["parse", "--confidence", "--format", "conllu"], TEXT).contains("\tSpaceAfter=No|UposProb=")
    );
}

fn as_conllu(words: &[String], reading: &Value) -> String {
    let row = |(index, word)| {
        format!(
            "{}\t{word}\t_\t_\t_\t_\t{}\t{}\t_\t_\n",
            index + 1,
            reading["heads"][index],
            reading["deprels"][index].as_str().unwrap()
        )
    };
    words.iter().enumerate().map(row).collect()
}

#[test]
fn alternatives_start_with_the_answer_and_agree_with_their_scores() {
    let server = Server::start(&[]);
    let sentence = &server.analyze(json!({"text": TEXT, "k": 6}))[0];
    let words = column(&sentence["words"], "text");
    let alternatives = &sentence["alternatives"];
    assert_eq!(alternatives["constituency"][0]["brackets"], sentence["brackets"]);
    assert!(
        list(&alternatives["dependency"][0]["heads"])
            .iter()
            .eq(list(&sentence["words"]).iter().map(|word| &word["head"]))
    );
    for (kind, structure) in [("dependency", "heads"), ("constituency", "brackets")] {
        let log_probs: Vec<f64> =
            list(&alternatives[kind]).iter().map(|reading| number(&reading["log_prob"])).collect();
        assert!(
            log_probs.is_sorted_by(|a, b| a >= b)
                && (0.5..=1.0).contains(&log_probs.iter().map(|log| log.exp()).sum::<f64>())
        );
        assert_eq!(std::collections::BTreeSet::from_iter(column(&alternatives[kind], structure)).len(), 6);
        for (reading, log_prob) in list(&alternatives[kind]).iter().zip(log_probs) {
            let request = if kind == "dependency" {
                json!({"model": "en", "conllu": as_conllu(&words, reading)})
            } else {
                json!({"model": "en", "brackets": reading["brackets"]})
            };
            assert!(
                (number(&server.post("/v1/score", request).sentences()[0]["log_prob"]) - log_prob).abs()
                    < 1e-6
            );
        }
    }
}

#[test]
fn the_probabilities_of_all_trees_add_up_to_one() {
    let server = Server::start(&[]);
    let tree = |heads: [usize; 2]| {
        format!("1\tTime\t_\t_\t_\t_\t{}\t_\t_\t_\n2\tflies\t_\t_\t_\t_\t{}\t_\t_\t_\n\n", heads[0], heads[1])
    };
    let scored = server
        .post("/v1/score", json!({"model": "en", "conllu": tree([0, 1]) + &tree([2, 0]) + &tree([0, 0])}))
        .sentences();
    assert!((number(&scored[0]["log_prob"]).exp() + number(&scored[1]["log_prob"]).exp() - 1.0).abs() < 1e-6);
    assert!(scored[2].get("log_prob").is_none() && scored[2]["reason"].as_str().unwrap().contains("head 0"));
    let unknown = server.post("/v1/score", json!({"model": "en", "brackets": "(ODD (VB Go))"})).sentences();
    assert!(unknown[0]["reason"].as_str().unwrap().contains("`ODD`"));
}

#[test]
fn constraints_hold() {
    let server = Server::start(&[]);
    let with = |constraints: Value| {
        server.analyze(json!({"text": format!("Look. {TEXT}"), "constraints": constraints}))[1].clone()
    };
    let has_phrase = |sentence: &Value, wanted: Value| {
        list(&sentence["constituents"])
            .iter()
            .any(|phrase| json!([phrase["first"], phrase["last"], phrase["label"]]) == wanted)
    };
    for (head, deprel) in [(5, "nmod"), (3, "obl"), (2, "conj")] {
        let word = &with(json!([{"sentence": 1, "word": 8, "head": head, "deprel": deprel}]))["words"][7];
        assert_eq!(json!([word["head"], word["deprel"]]), json!([head, deprel]));
        assert_ne!(
            with(json!([{"sentence": 1, "word": 8, "head": head, "forbid": true}]))["words"][7]["head"],
            head
        );
    }
    let tagged = &with(
        json!([{"sentence": 1, "word": 3, "upos": "NOUN"}, {"sentence": 1, "word": 2, "upos": "NOUN", "forbid": true}]),
    )["words"];
    assert_eq!([&tagged[2]["upos"], &tagged[2]["lemma"]], ["NOUN", "saw"]);
    assert!(tagged[2]["xpos"].as_str().unwrap().starts_with("NN") && tagged[1]["upos"] != "NOUN");
    assert!(has_phrase(
        &with(json!([{"sentence": 1, "first": 2, "last": 4, "label": "PP"}])),
        json!([2, 4, "PP"])
    ));
    assert!(!has_phrase(
        &with(json!([{"sentence": 1, "first": 1, "last": 2, "label": "NP", "forbid": true}])),
        json!([1, 2, "NP"])
    ));
    let subjects = &with(
        json!([{"sentence": 1, "word": 2, "deprel": "nsubj"}, {"sentence": 1, "word": 5, "deprel": "nsubj"}]),
    )["words"];
    assert!(
        subjects[1]["deprel"] == "nsubj"
            && subjects[4]["deprel"] == "nsubj"
            && subjects[1]["head"] != subjects[4]["head"]
    );
}

#[test]
fn constraints_that_cannot_hold_are_an_error() {
    let server = Server::start(&[]);
    for constraints in [
        json!([{"word": 1, "head": 2}, {"word": 2, "head": 1}]),
        json!([{"word": 1, "head": 0}, {"word": 2, "deprel": "root"}]),
        json!([{"word": 2, "head": 3, "deprel": "nsubj"}, {"word": 5, "head": 3, "deprel": "nsubj"}]),
        json!([{"first": 1, "last": 3}, {"first": 2, "last": 5}]),
        json!([{"word": 2, "upos": "NOUN"}, {"word": 2, "upos": "VERB"}]),
        json!([{"word": 20, "upos": "NOUN"}]),
    ] {
        assert_eq!(
            server.analyze(json!({"text": TEXT, "constraints": constraints}))[0]["error"]["code"],
            "unsatisfiable_constraints",
            "{constraints}"
        );
    }
    for (constraint, named) in [
        (json!({"word": 1, "upos": "NOM"}), "`NOM`"),
        (json!({"word": 0, "head": 1}), "count from 1"),
        (json!({"sentence": 1, "word": 1, "head": 2}), "no sentence 1"),
        (json!({"first": 1, "last": 2}), "`constituency`"),
    ] {
        server
            .post("/v1/parse/dependency", json!({"text": TEXT, "constraints": [constraint]}))
            .assert_problem(422, "invalid_input", named);
    }
}

/// The rows of a CoNLL-U reply to words that are written `form/UPOS/features`.
fn reparsed(words: &str, keep: &str) -> Vec<Vec<String>> {
    let row = |(index, word): (usize, &str)| {
        let cells: Vec<_> = word.split('/').chain(["_"; 2]).collect();
        format!("{}\t{}\t_\t{}\t_\t{}\t_\t_\t_\t_\n", index + 1, cells[0], cells[1], cells[2])
    };
    let conllu: String = words.split(' ').enumerate().map(row).collect();
    let reply = output(
        &["parse", "--model", "en", "--input", "conllu", "--format", "conllu", "--keep", keep],
        conllu,
    );
    let rows = reply.lines().filter(|line| line.starts_with(|first: char| first.is_ascii_digit()));
    rows.map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}

#[test]
fn the_empty_cells_of_kept_columns_are_filled() {
    let cells =
        |rows: &[Vec<String>], column: usize| Vec::from_iter(rows.iter().map(|row| row[column].clone()));
    let rows = reparsed("Dogs/PROPN chased cats .", "lemma,upos,xpos");
    assert_eq!(cells(&rows, 3), ["PROPN", "VERB", "NOUN", "PUNCT"]);
    assert_eq!(cells(&rows, 4)[1..], ["VBD", "NNS", "."]);
    assert_eq!(cells(&rows, 2)[1..], ["chase", "cat", "."]);
    // Beside a word that has features, a tagged word's `_` means that it has none.
    let rows = reparsed("Dogs/NOUN/Own=Yes chased/VERB cats .", "upos,feats");
    assert_eq!(cells(&rows, 5), ["Own=Yes", "_", "Number=Plur", "_"]);
}

#[test]
fn the_tree_and_its_alternatives_agree_with_the_tags() {
    let server = Server::start(&[]);
    let constraints = json!([{"word": 1, "upos": "NOUN"}]);
    let sentence = &server.analyze(json!({"text": TEXT, "constraints": constraints, "k": 30}))[0];
    let trees = list(&sentence["alternatives"]["dependency"]);
    assert_eq!(trees.len(), 30);
    for tree in trees {
        let relations: Vec<_> = list(&tree["deprels"]).iter().map(|label| label.as_str().unwrap()).collect();
        assert!(
            relations[0] != "det" && !relations[..8].contains(&"punct") && relations[8] == "punct",
            "{tree}"
        );
        for (head, relation) in list(&tree["heads"]).iter().zip(&relations) {
            let above = (number(head) as usize).checked_sub(1).map_or("", |index| relations[index]);
            assert!(
                above != "punct" && (above != "case" || !["det", "nsubj", "obj"].contains(relation)),
                "{tree}"
            );
        }
    }
}

#[test]
fn a_callers_arc_holds_even_where_it_makes_the_tree_invalid() {
    let server = Server::start(&[]);
    let constraints =
        json!([{"word": 2, "head": 3, "deprel": "det"}, {"word": 5, "head": 9}, {"word": 9, "head": 3}]);
    let words = &server.analyze(json!({"text": TEXT, "constraints": constraints}))[0]["words"];
    assert_eq!(json!([words[1]["deprel"], words[4]["head"], words[8]["deprel"]]), json!(["det", 9, "punct"]));
}

#[test]
fn the_layers_that_are_asked_for_do_not_change_the_tree() {
    let server = Server::start(&[]);
    let text = "of of the , is and ( to have , the of is not , very the . ".repeat(12);
    let tree = |layers: Value| {
        let words = &server
            .analyze(json!({"model": "en", "text": text, "sentences": "single", "layers": layers}))[0]["words"];
        (column(words, "head"), column(words, "deprel"))
    };
    assert_eq!(tree(json!(["dependency"])), tree(json!(["upos", "feats", "lemma", "dependency"])));
}
