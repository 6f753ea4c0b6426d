//! Tables, lines, ids and offsets, over HTTP and from the command line.

use serde_json::{Value, json};

use crate::support::{PLAIN, Server, column, failure, fixture, output};

fn rows(table: &str) -> Vec<Vec<&str>> {
    table.lines().map(|row| row.split('\t').collect()).collect()
}

#[test]
fn the_command_line_has_each_format_of_the_service() {
    let server = Server::start(&[]);
    let text = "Rex barks at\nnight. He sleeps.\n\nWe don't.";
    for format in ["json", "conllu", "brackets", "tsv", "sentences", "svg", "spacy"] {
        let served = server.send("POST", &format!("/v1/analyze?format={format}"), &[PLAIN], text);
        let by_path = server.post(&format!("/v1/analyze/{format}"), json!({"text": text}));
        let printed = output(&["parse", "--format", format], text);
        assert_eq!((served.status, served.text().trim_end()), (200, printed.trim_end()), "{format}");
        assert_eq!(by_path.text(), served.text());
    }
    assert_eq!(
        output(&["parse", "--format", "sentences"], text),
        "Rex barks at night.\nHe sleeps.\nWe don't.\n"
    );
    assert_eq!(column(&server.analyze(json!({"text": text})), "paragraph"), ["0", "0", "1"]);
    let refused = server.post("/v1/analyze?format=tsv", json!({"text": "Go.", "layers": ["clauses"]}));
    refused.assert_problem(422, "invalid_input", "no place for `clauses`");
}

#[test]
fn a_table_has_a_row_for_each_word_and_carries_fields() {
    let input = r#"{"id": "a", "body": "Rex barks. Go", "year": 1e3, "by": "=SUM(1)"}"#;
    let flags = ["--input", "jsonl", "--text-field", "body", "--keep-fields", "by,year", "--language", "en"];
    let table = output(&[&["parse", "--format", "tsv"], &flags[..]].concat(), input);
    let rows = rows(&table);
    let cells = |name| {
        let place = rows[0].iter().position(|own| *own == name).unwrap();
        rows[1..].iter().map(|row| row[place]).collect::<Vec<_>>()
    };
    assert!(rows.iter().all(|row| row.len() == rows[0].len()));
    assert_eq!(cells("text"), ["Rex", "barks", ".", "Go"]);
    assert_eq!([cells("sentence"), cells("start")], [["0", "0", "0", "1"], ["0", "4", "9", "11"]]);
    assert_eq!([cells("document"), cells("by"), cells("year")], [["a"; 4], ["'=SUM(1)"; 4], ["1e3"; 4]]);
    assert!(
        output(&[&["parse"], &flags[..]].concat(), input).contains(r#""fields":{"by":"=SUM(1)","year":1e3}"#)
    );
    assert!(failure(&["parse", "--keep-fields", "by"], "").contains("go with `--input jsonl`"));
}

#[test]
fn a_numeric_id_keeps_its_digits() {
    let id = "123456789012345678901234";
    let printed = output(&["parse", "--input", "jsonl"], format!(r#"{{"id": {id}, "text": "Go."}}"#));
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["documents"][0]["id"], id);
    let body = format!(r#"{{"ids": [{id}, "b"], "texts": ["Go.", ""]}}"#);
    let reply = Server::start(&[]).send("POST", "/v1/tag", &[crate::support::JSON], body).ok();
    assert_eq!(column(&reply["documents"], "id"), [id, "b"]);
}

#[test]
fn conllu_can_carry_offsets() {
    let conllu =
        output(&["parse", "--format", "conllu", "--token-ranges", "--layers", "tokens"], "Café won't. Go");
    let ranges: Vec<_> = rows(&conllu).into_iter().filter_map(|row| row.get(9).copied()).collect();
    let expected =
        ["TokenRange=0:4", "SpaceAfter=No|TokenRange=5:10", "_", "_", "TokenRange=10:11", "TokenRange=12:14"];
    assert_eq!(ranges, expected);
}

#[test]
fn a_new_tree_leaves_nothing_of_the_old_one() {
    let old = "# constituency = (ROOT (X (X We) (X left)))\n# mine = 1\n\
        1\tWe\twe\tPRON\t_\t_\t0\troot\t0:root\tHeadProb=0.5|Mine=1|UposProb=0.5\n\
        1.1\tgo\t_\t_\t_\t_\t_\t_\t1:conj\t_\n\
        2\tleft\t_\t_\t_\t_\t1\tobj\t1:obj\tDeprelProb=0.5\n\n";
    let parse = |flags: &[&str]| {
        output(&[&["parse", "--input", "conllu", "--format", "conllu"], flags].concat(), old)
    };
    let new = parse(&[]);
    assert!(new.contains("# mine = 1") && new.contains("\t2\tnsubj\t_\tMine=1\n"), "{new}");
    assert!(["constituency", "Prob", "1.1", "1:obj"].iter().all(|stale| !new.contains(stale)), "{new}");
    let tagged = parse(&["--keep", "head,deprel"]);
    let still_true = ["# constituency", "0:root\tHeadProb=0.5|Mine=1\n", "1.1", "1:obj\tDeprelProb"];
    assert!(still_true.iter().all(|kept| tagged.contains(kept)), "{tagged}");
    for model in ["en", "en-hmm"] {
        let kept =
            parse(&["--keep", "upos", "--model", model, "--models", &crate::support::shipped_models()]);
        assert!(
            rows(&kept).iter().filter(|row| matches!(row[0], "1" | "2")).all(|row| row[3] != "_"),
            "{kept}"
        );
    }
}

#[test]
fn folders_are_read_and_no_input_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("b/.git")).unwrap();
    for (name, text) in [("b/c.txt", "Stop."), ("a.txt", "Go."), ("b/.git/x", "Hidden."), (".y", "Hidden.")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(
        output(&["parse", "--format", "sentences", folder.path().to_str().unwrap()], ""),
        "Go.\nStop.\n"
    );

    let gold = folder.path().join("gold.ptb");
    std::fs::copy(fixture("tiny.ptb"), &gold).unwrap();
    let same = folder.path().join("b/../gold.ptb");
    let [gold, same] = [&gold, &same].map(|path| path.to_str().unwrap());
    assert!(failure(&["eval", gold, gold, "--unlabelled", "--report", same], "").contains("would be lost"));
    assert!(failure(&["upgrade", gold, "--output", same], "").contains("would be lost"));
    assert_eq!(std::fs::read(gold).unwrap(), std::fs::read(fixture("tiny.ptb")).unwrap());
}

#[test]
fn score_and_generate_do_what_their_routes_do() {
    let server = Server::start(&[]);
    let printed =
        |arguments: &[&str], input: &str| serde_json::from_str::<Value>(&output(arguments, input)).unwrap();
    assert_eq!(
        printed(&["score"], "Dogs bark."),
        server.post("/v1/score", json!({"text": "Dogs bark."})).ok()
    );
    let tree = "(S (NP (PRP We)) (VP (VBD left)))";
    assert_eq!(
        printed(&["score", "--input", "brackets"], tree),
        server.post("/v1/score", json!({"brackets": tree})).ok()
    );
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/grammars/telescope.pcfg");
    let served = server.post("/v1/generate", json!({"grammar": "telescope", "n": 3, "seed": 5})).ok();
    assert_eq!(printed(&["generate", "--grammar", file, "-n", "3", "--seed", "5"], ""), served);
    server.post("/v1/tag", json!({"model": file, "text": "Go."})).assert_problem(
        404,
        "unknown_model",
        "--models DIR",
    );
}

#[test]
fn an_old_file_is_upgraded_whole() {
    let folder = tempfile::tempdir().unwrap();
    let new = folder.path().join("neural.model");
    let old = fixture("version-2/neural.model");
    output(&["upgrade", &old, "--output", new.to_str().unwrap()], "");
    let parse = |model: &str| output(&["parse", "--confidence", "--model", model], "The dog barks at Rex.");
    assert_eq!(parse(new.to_str().unwrap()), parse(&old));
}
