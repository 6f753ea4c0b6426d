//! The default model's entities, in every format.

use serde_json::json;

use crate::support::{PLAIN, Server, column, list, number, output};

const TEXT: &str = "😀 Angela Merkel flew to Paris for talks with Microsoft.";

#[test]
fn entities_have_their_words_offsets_and_probabilities() {
    let server = Server::start(&[]);
    let entities = &server
        .post("/v1/tag", json!({"text": TEXT, "offsets": "utf16", "confidence": true}))
        .sentences()[0]["entities"];
    assert_eq!(
        [column(entities, "label"), column(entities, "text")],
        [["PER", "LOC", "ORG"], ["Angela Merkel", "Paris", "Microsoft"]]
    );
    assert_eq!(
        ["first", "last", "start", "end"].map(|field| number(&entities[0][field])),
        [2.0, 3.0, 3.0, 16.0]
    );
    assert!(list(entities).iter().all(|entity| (0.5..=1.0).contains(&number(&entity["prob"]))));
    assert_eq!(server.analyze(json!({"text": "It rains."}))[0]["entities"], json!([]));
    assert!(
        server.post("/v1/parse/dependency", json!({"text": TEXT})).sentences()[0].get("entities").is_none()
    );
}

#[test]
fn every_format_with_a_place_for_them_has_them() {
    let server = Server::start(&[]);
    let ask = |path: &str| server.send("POST", path, &[PLAIN], TEXT);
    let conllu = ask("/v1/tag?format=conllu");
    assert!(
        ["\tNER=B-PER\n", "\tNER=I-PER\n", "\tSpaceAfter=No|NER=B-ORG\n"]
            .iter()
            .all(|item| conllu.text().contains(item)),
        "{}",
        conllu.text()
    );
    assert_eq!(
        ask("/v1/tag?format=spacy").ok()["ents"][1],
        json!({"start": 24, "end": 29, "label": "LOC", "kb_id": ""})
    );
    for layers in ["entities", "entities,constituency"] {
        assert_eq!(
            ask(&format!("/v1/analyze?format=svg&layers={layers}"))
                .text()
                .matches(r#"class="entity""#)
                .count(),
            3
        );
    }
    let corenlp = ask("/corenlp/?annotators=tokenize,ssplit,pos,lemma,ner").ok()["sentences"][0].take();
    assert_eq!(column(&corenlp["tokens"], "ner")[1..6], ["PERSON", "PERSON", "O", "O", "LOCATION"]);
    let mention = json!({"docTokenBegin": 1, "docTokenEnd": 3, "tokenBegin": 1, "tokenEnd": 3, "text": "Angela Merkel",
        "characterOffsetBegin": 3, "characterOffsetEnd": 16, "ner": "PERSON"});
    assert_eq!(corenlp["entitymentions"][0], mention);
}

#[test]
fn a_given_misc_column_changes_only_when_entities_are_asked_for() {
    let given = "1\tWe\t_\t_\t_\t_\t_\t_\t_\tNER=B-OLD|Own=1\n2\tlove\t_\t_\t_\t_\t_\t_\t_\t_\n3\tParis\t_\t_\t_\t_\t_\t_\t_\t_\n";
    let misc = |layers: &[&str]| {
        let parsed = output(&[&["parse", "--input", "conllu", "--format", "conllu"], layers].concat(), given);
        parsed.lines().filter_map(|line| line.split('\t').nth(9)).map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(misc(&[]), ["NER=B-OLD|Own=1", "_", "_"]);
    assert_eq!(misc(&["--layers", "entities"]), ["Own=1", "_", "NER=B-LOC"]);
}
