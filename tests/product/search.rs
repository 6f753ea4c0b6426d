//! `/v1/search` and `treeline search`.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::support::{Server, column, failure, list, output, run, treeline};

const CONLLU: &str = "# sent_id = boat\n\
    1\tZoë\tZoë\tPROPN\tNNP\t_\t2\tnsubj\t_\t_\n\
    2\tresigned\tresign\tVERB\tVBD\t_\t0\troot\t_\t_\n\
    3\tand\tand\tCCONJ\tCC\t_\t4\tcc\t_\t_\n\
    4\tsold\tsell\tVERB\tVBD\t_\t2\tconj\t_\t_\n\
    5\tthe\tthe\tDET\tDT\t_\t6\tdet\t_\t_\n\
    6\tboat\tboat\tNOUN\tNN\t_\t4\tobj\t_\t_\n\n\
    1\tOh\toh\tINTJ\tUH\t_\t0\troot\t_\t_\n\n\
    1\tWe\twe\tPRON\tPRP\t_\t2\tnsubj\t_\t_\n\
    2\tsell\tsell\tVERB\tVBP\t_\t0\troot\t_\t_\n\
    3\t\u{1b}[2J\t=cmd\tNOUN\tNN\t_\t2\tobj\t_\t_\n\n";
const TREES: &str =
    "( (S (NP-SBJ-1 (NNS Boats))\n  (VP (VBD were) (VP (VBN sold) (NP (-NONE- *-1))))) )\n(INTJ (UH Oh))\n";
const OBJECTS: &str = "{upos:VERB}=v >obj {}=o";

fn search(flags: &[&str]) -> String {
    output(&[&["search", "--input", "conllu"], flags].concat(), CONLLU)
}

/// It tries every way to give twelve names to a word's dependents.
fn exponential_pattern() -> String {
    (0..12).fold("{}".into(), |pattern, index| format!("{pattern} .. {{}}=n{index}"))
}

#[test]
fn the_service_searches_text_and_given_trees() {
    let server = Server::start(&[]);
    let find = |body: Value| server.post("/v1/search", body).sentences();

    let patterns = json!([{"semgrex": OBJECTS}, {"tregex": "NP=np < (DT < the)"}]);
    let sentences = find(json!({"patterns": patterns, "text": "Zoë sold the boat. It rained."}));
    let matches = &sentences[0]["matches"];
    assert_eq!(column(matches, "pattern"), ["0", "1"]);
    let phrase = json!({"text": "the boat", "first": 3, "last": 4, "start": 9, "end": 17, "head": 4});
    assert_eq!(matches[0]["nodes"]["o"]["phrase"], phrase);
    assert_eq!(
        (&matches[1]["match"]["label"], &matches[1]["nodes"]["np"]["text"]),
        (&json!("NP"), &phrase["text"])
    );
    assert_eq!(sentences[1]["matches"], json!([]));

    let sentences =
        find(json!({"patterns": [{"tregex": r"/-(\d)$/#1%i .. /^\*-(\d)/#1%i"}], "brackets": TREES}));
    assert_eq!(sentences[0]["matches"][0]["match"]["label"], "NP-SBJ-1");
    assert_eq!(sentences[0]["matches"][0]["variables"], json!({"i": "1"}));

    let subject = "{word:sold} >nsubj {}=s";
    let patterns = json!([{"semgrex": subject, "graph": "basic"}, {"semgrex": subject}]);
    for input in [json!({"conllu": CONLLU}), json!({"text": "Zoë resigned and sold the boat."})] {
        let mut body = json!({"patterns": patterns, "graph": "enhanced"});
        body.as_object_mut().unwrap().extend(input.as_object().unwrap().clone());
        let matches = find(body)[0]["matches"].take();
        assert_eq!(
            (column(&matches, "pattern"), &matches[0]["nodes"]["s"]["text"]),
            (vec!["1".into()], &json!("Zoë"))
        );
    }
}

#[test]
fn the_service_names_a_mistake_and_stops_a_costly_pattern() {
    let server = Server::start(&[]);
    let post = |patterns: Value| server.post("/v1/search", json!({"patterns": patterns, "conllu": CONLLU}));
    post(json!([{"semgrex": "{}"}, {"tregex": "NP < (VP"}])).assert_problem(
        422,
        "invalid_input",
        "`patterns[1].tregex`, column 9",
    );
    post(json!([{"semgrex": "{}", "tregex": "NP"}])).assert_problem(400, "invalid_request", "exactly one");
    post(json!([])).assert_problem(400, "invalid_request", "`patterns`");
    post(json!(vec![json!({"semgrex": "{}"}); 3000])).assert_problem(422, "invalid_input", "send fewer");
    assert_eq!(post(json!([{"tregex": "NP"}])).sentences()[0]["error"]["code"], "missing_tree");

    let sentences = post(json!([{"semgrex": exponential_pattern()}])).sentences();
    assert_eq!(sentences[0]["error"]["code"], "search_too_costly");
    assert_eq!(sentences[1]["matches"], json!([]));
}

#[test]
fn a_concordance_lines_up_its_matches() {
    let flags = ["--semgrex", OBJECTS, "--width", "8"];
    assert_eq!(search(&flags), "1      ned and [sold] the boa\n3           We [sell]  [2J\n");
    let coloured = search(&[&flags[..], &["--color", "always"]].concat());
    assert!(
        coloured.starts_with("1      ned and \x1b[1;31msold\x1b[0m the \x1b[36mboa\x1b[0m\n"),
        "{coloured:?}"
    );
}

#[test]
fn matches_are_counted_and_tabulated() {
    assert_eq!(search(&["--semgrex", "{upos:VERB} > {}=any", "--count"]), "2\t3\n");
    assert_eq!(search(&["--semgrex", "{upos:VERB} > {}=any :: rsort any", "--count"]), "2\t3\n");
    assert_eq!(search(&["--semgrex", "{upos:VERB}=v", "--count-by", "v.lemma"]), "2\tsell\n1\tresign\n");
    let by_two = search(&["--semgrex", OBJECTS, "--count-by", "o.lemma,o.phrase"]);
    assert_eq!(by_two, "1\t'=cmd\t [2J\n1\tboat\tthe boat\n");
    assert_eq!(search(&["--semgrex", "{lemma:__#0%l} >obj {} :: uniq l", "--count-by", "l"]), "1\tsell\n");
    let labels =
        output(&["search", "--input", "brackets", "--tregex", "@NP", "--count-by", "match.label"], TREES);
    assert_eq!(labels, "1\tNP\n1\tNP-SBJ-1\n");

    let table = search(&["--semgrex", OBJECTS, "--format", "tsv"]);
    let rows = [
        "document\tsentence\tsent_id\tfirst\tlast\tmatch\tv\to\ttext",
        "0\t0\tboat\t4\t4\tsold\tsold\tboat\tZoë resigned and sold the boat",
    ];
    assert_eq!(table.lines().take(2).collect::<Vec<_>>(), rows);

    let reply: Value = serde_json::from_str(&search(&["--semgrex", OBJECTS, "--format", "json"])).unwrap();
    let sentences = &reply["documents"][0]["sentences"];
    assert_eq!(column(sentences, "sentence"), ["0", "2"]);
    assert_eq!(sentences[0]["matches"][0]["nodes"]["o"]["phrase"]["text"], "the boat");
}

#[test]
fn the_command_parses_text_first() {
    let records =
        "{\"id\":\"a\",\"text\":\"It rained. Zoë sold the boat.\"}\n{\"id\":\"b\",\"text\":\"Oh.\"}\n";
    let search = |flags: &[&str]| output(&[&["search", "--input", "jsonl"], flags].concat(), records);
    assert_eq!(search(&["--tregex", "NP < DT", "--width", "5"]), "a:2      sold [the boat].\n");
    assert_eq!(search(&["--semgrex", OBJECTS, "--count-by", "v.lemma"]), "1\tsell\n");
    let lines = search(&["--semgrex", OBJECTS, "--format", "json"]);
    let found = |line| list(&serde_json::from_str::<Value>(line).unwrap()["documents"][0]["sentences"]).len();
    assert_eq!(lines.lines().map(found).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn files_are_told_by_their_endings_and_searched_in_order_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).display().to_string();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(CONLLU.repeat(2000).as_bytes()).unwrap();
    std::fs::write(path("a.CONLLU.gz"), packed.finish().unwrap()).unwrap();
    std::fs::write(path("b.conllu"), CONLLU).unwrap();
    std::fs::write(path("README.md"), "We sell boats.").unwrap();
    let table = |threads| {
        output(&["search", "--semgrex", OBJECTS, "--format", "tsv", "--threads", threads, &path("")], "")
    };
    let rows = table("3");
    assert!(rows == table("1"));
    let numbers: Vec<usize> =
        rows.lines().skip(1).map(|row| row.split('\t').nth(1).unwrap().parse().unwrap()).collect();
    assert!(numbers.into_iter().eq((0..6000).chain(0..3).filter(|number| number % 3 != 1)));

    std::fs::write(path("c.ptb"), TREES).unwrap();
    assert_eq!(output(&["search", "--tregex", "-NONE- > @NP", "--count", &path("c.ptb")], ""), "1\t1\n");
    assert!(failure(&["search", "--tregex", "NP", &path("c.ptb"), &path("README.md")], "").contains("apart"));
    std::fs::write(path("d.conllu"), CONLLU.repeat(2000) + "1\tbroken\n").unwrap();
    let broken = run(&["search", "--semgrex", OBJECTS, "--count", &path("d.conllu")], "");
    assert!(!broken.succeeded && broken.out.is_empty());
    assert!(broken.errors.contains("d.conllu, line 28001: expected 10 columns"), "{}", broken.errors);
}

#[test]
fn a_match_is_printed_before_the_input_ends() {
    let mut child = treeline(&["search", "--input", "conllu", "--semgrex", "{word:Oh}"]).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(CONLLU.as_bytes()).unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(line.ends_with("[Oh]"));
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_command_names_what_is_wrong() {
    let fails = |flags: &[&str]| failure(&[&["search", "--input", "conllu"], flags].concat(), CONLLU);
    assert!(fails(&["--semgrex", "{} >obj {lema:x}"]).ends_with("\n{} >obj {lema:x}\n         ^\n"));
    assert!(fails(&["--tregex", "NP"]).contains("sentence 1: the sentence has no phrase tree"));
    assert!(fails(&["--semgrex", OBJECTS, "--count-by", "x.lemma"]).contains("the names are v, o, match"));
    assert!(fails(&["--semgrex", &exponential_pattern()]).contains("sentence 1: the pattern was stopped"));
    assert!(fails(&["--semgrex", "{}", "--tregex", "NP"]).contains("cannot be used with"));
}
