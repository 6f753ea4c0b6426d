//! The text endpoints: their fields, formats and errors.

use serde_json::{Value, json};

use crate::support::{JSON, PLAIN, Server, column, fixture, list};

const CONLLU: (&str, &str) = ("content-type", "text/x-conllu");

#[test]
fn analyze_gives_every_layer() {
    let sentence = &Server::start(&[]).analyze(json!({"text": "The children sold two boats."}))[0];
    let row = |field| column(&sentence["words"], field).join(" ");
    assert_eq!(row("lemma"), "the child sell two boat .");
    assert_eq!(row("upos"), "DET NOUN VERB NUM NOUN PUNCT");
    assert_eq!(row("head"), "2 3 0 5 3 3");
    assert_eq!(row("deprel"), "det nsubj root nummod obj punct");
    assert_eq!(sentence["words"][1]["feats"], "Number=Plur");
    assert_eq!(
        sentence["brackets"],
        "(ROOT (S (NP (DT The) (NNS children)) (VP (VBD sold) (NP (CD two) (NNS boats))) (. .)))"
    );
    let object =
        json!({"label": "NP", "first": 4, "last": 5, "start": 18, "end": 27, "head": 5, "parent": 2});
    assert_eq!(sentence["constituents"][3], object);
}

#[test]
fn each_endpoint_leaves_out_what_it_does_not_compute() {
    let server = Server::start(&[]);
    for (path, expected) in [
        ("tokenize", [false, false, false, false]),
        ("tag", [true, true, false, false]),
        ("parse/dependency", [true, true, true, false]),
        ("parse/constituency", [true, true, false, true]),
        ("analyze?layers=lemma,dependency", [true, false, true, false]),
    ] {
        let sentence = &server.post(&format!("/v1/{path}"), json!({"text": "Rex barks."})).sentences()[0];
        let [lemma, upos, head] =
            ["lemma", "upos", "head"].map(|field| sentence["words"][0].get(field).is_some());
        assert_eq!([lemma, upos, head, sentence.get("brackets").is_some()], expected, "{path}");
    }
}

#[test]
fn given_tokens_lines_and_ids_are_kept() {
    let server = Server::start(&[]);
    let sentences = server.analyze(json!({"tokens": [["New York", "can't", "."], ["Go.", "Stop."]]}));
    assert_eq!(column(&sentences[0]["words"], "text"), ["New York", "can't", "."]);
    assert_eq!(column(&sentences[1]["words"], "start"), ["17", "21"]);
    let lines =
        server.send("POST", "/v1/tokenize?sentences=lines", &[PLAIN], "Go. Stop.\r\n\r\nWait").sentences();
    assert_eq!(column(&lines, "text"), ["Go. Stop.", "Wait"]);
    let reply =
        server.post("/v1/tag", json!({"texts": ["Go. ".repeat(3000), "Stop."], "ids": ["a", "b"]})).ok();
    assert_eq!(column(&reply["documents"], "id"), ["a", "b"]);
}

#[test]
fn kept_columns_stay_and_the_others_follow_them() {
    let server = Server::start(&[]);
    let given = "# note\n1\tWatch\tT\tVERB\t_\t_\t0\t_\t_\tA=b\n2\tflies\tF\tNOUN\t_\t_\t1\t_\t_\t_\n";
    let reply = server.send("POST", "/v1/analyze?keep=upos,lemma,head&format=conllu", &[CONLLU], given);
    let rows: Vec<Vec<&str>> = reply.text().lines().map(|line| line.split('\t').collect()).collect();
    assert_eq!(rows[0], ["# note"]);
    assert_eq!(
        [rows[3][2], rows[3][3], rows[3][6], rows[3][7], rows[3][9]],
        ["T", "VERB", "0", "root", "A=b"]
    );
    assert!(rows[3][4].starts_with("VB") && rows[4][4].starts_with("NN"), "{rows:?}");
    let broken =
        server.send("POST", "/v1/analyze?keep=head", &[CONLLU], given.replace("\t0\t", "\t2\t")).sentences();
    assert_eq!(broken[0]["error"]["code"], "invalid_tree");
}

#[test]
fn replies_come_in_each_format() {
    let server = Server::start(&[]);
    let reply = |format: &str, text: &str| {
        server.post(&format!("/v1/analyze?format={format}"), json!({"text": text}))
    };
    assert!(reply("conllu", "It isn't.").text().contains("# text = It isn't.\n1\tIt\tit\tPRON"));
    assert_eq!(
        reply("brackets", "We left. They stayed.")
            .text()
            .lines()
            .filter(|line| line.starts_with("(ROOT (S"))
            .count(),
        2
    );
    assert!(
        reply("conllu&layers=constituency", "We left.")
            .text()
            .contains("\n# constituency = (ROOT (S (NP (PRP We))")
    );
    let spacy = reply("spacy", "Oslo  sleeps.").ok();
    assert_eq!(
        [column(&spacy["tokens"], "start"), column(&spacy["tokens"], "head")],
        [["0", "5", "6", "12"], ["2", "0", "2", "2"]]
    );

    let picture = server.post("/v1/analyze?format=svg", json!({"tokens": [["<script>", "&\u{7}", "ran"]]}));
    let mut reader = quick_xml::Reader::from_str(picture.text());
    let mut elements = std::collections::BTreeSet::new();
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Start(element) => elements.insert(format!("{:?}", element.name())),
            quick_xml::events::Event::Eof => break,
            _ => false,
        };
    }
    assert_eq!(elements.len(), ["svg", "g", "title", "text"].len(), "{elements:?}");
    assert!(picture.text().contains("&lt;script&gt;") && !picture.text().contains('\u{7}'));
}

#[test]
fn a_mistake_is_named() {
    let server = Server::start(&[]);
    for (query, body, status, code, named) in [
        ("", "{\n\"text\": ", 400, "malformed_body", "line 2"),
        ("", r#"["Go."]"#, 400, "malformed_body", "object"),
        ("", r#"{"txt": "Go."}"#, 400, "invalid_request", "`txt`"),
        ("", r#"{"texts": ["Go.", 7]}"#, 400, "invalid_request", "`texts[1]`"),
        ("", r#"{"text": "Go.", "texts": []}"#, 400, "invalid_request", "exactly one"),
        ("", r#"{"text": "Go.", "offsets": "bytes"}"#, 400, "invalid_request", "`offsets`"),
        ("?format=xml", r#"{"text": "Go."}"#, 400, "invalid_request", "`format`"),
        ("?fromat=json", r#"{"text": "Go."}"#, 400, "invalid_request", "`fromat`"),
        ("", r#"{"text": "Go.", "model": "xx"}"#, 404, "unknown_model", "`en`"),
        ("", r#"{"texts": ["Go."], "ids": []}"#, 422, "invalid_input", "`ids`"),
        ("", r#"{"tokens": [["Go", " "]]}"#, 422, "invalid_input", "`tokens[0][1]`"),
        ("?keep=upos", r#"{"text": "Go."}"#, 422, "invalid_input", "`keep`"),
        ("?format=brackets", r#"{"text": "Go."}"#, 422, "invalid_input", "constituency"),
    ] {
        server.send("POST", &format!("/v1/tag{query}"), &[JSON], body).assert_problem(status, code, named);
    }
    let conllu = std::fs::read_to_string(fixture("tiny.conllu")).unwrap().replacen("\tNOUN", "", 1);
    server.send("POST", "/v1/tag", &[CONLLU], conllu).assert_problem(422, "invalid_input", "line 4");
    server.send("POST", "/v1/tag", &[PLAIN], b"caf\xe9").assert_problem(400, "malformed_body", "UTF-8");
    server.send("POST", "/v1/tag", &[], "Go.").assert_problem(415, "unsupported_media_type", "Content-Type");
    server.get("/v1/tag").assert_problem(405, "method_not_allowed", "Allow");
    server.get("/v1/nothing").assert_problem(404, "not_found", "/docs");
    let long = server.post("/v1/analyze?format=brackets", json!({"tokens": [["Go"], vec!["on"; 2001]]}));
    long.assert_problem(422, "sentence_failed", "sentence 2");
}

#[test]
fn models_describe_themselves() {
    let model = Server::start(&[]).card("en");
    assert_eq!([&model["name"], &model["language"], &model["licence"]], ["en", "en", "CC-BY-SA-4.0"]);
    assert!(list(&model["layers"]).contains(&json!("constituency")) && !list(&model["credits"]).is_empty());
    assert!(model["scores"]["EWT dev"]["LAS"].as_f64().unwrap() > 84.0);
}

#[test]
fn the_committed_openapi_document_is_current() {
    let committed: Value = serde_json::from_str(include_str!("../../openapi/openapi.json")).unwrap();
    let served = Server::start(&[]).get("/openapi.json").ok();
    assert!(committed == served, "save a running server's /openapi.json as openapi/openapi.json");
}
