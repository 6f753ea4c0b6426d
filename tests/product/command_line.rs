//! `treeline parse` and `treeline eval`.

use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::support::{Server, column, failure, fixture, output, run, treeline};

fn replies(out: &str) -> Vec<Value> {
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn parse_gives_what_the_service_gives_however_the_input_is_divided() {
    let server = Server::start(&[]);
    let sentence =
        |index| format!("Zoë counted {index} boats.{}", if index % 50 == 0 { "\r\n\r\n" } else { "\r\n" });
    let text: String = (0..12_000).map(sentence).collect();
    for (input, sentences) in [("text", "auto"), ("lines", "lines")] {
        let served = server
            .post("/v1/analyze", json!({"text": text, "sentences": sentences, "layers": ["upos"]}))
            .ok();
        assert!(
            replies(&output(&["parse", "--input", input, "--layers", "upos"], format!("\u{feff}{text}")))
                == [served]
        );
    }
    let served = server.post("/v1/analyze", json!({"tokens": [["We", "left"], ["Go."]]})).ok();
    assert_eq!(replies(&output(&["parse", "--input", "tokens"], " We\tleft \r\n\nGo.")), [served]);
}

#[test]
fn a_huge_paragraph_is_streamed_without_a_trace() {
    let text = "The tide was low that morning, so we\nwalked to the island. ".repeat(25_000);
    let served = Server::start(&[]).post("/v1/tokenize?format=conllu", json!({"text": text}));
    assert!(output(&["parse", "--layers", "tokens", "--format", "conllu"], text) == served.text());
}

#[test]
fn parse_answers_before_its_input_ends() {
    let mut child = treeline(&["parse", "--input", "lines", "--format", "brackets"]).spawn().unwrap();
    let mut trees = BufReader::new(child.stdout.take().unwrap()).lines();
    for word in ["left", "stayed"] {
        writeln!(child.stdin.as_ref().unwrap(), "We {word}.").unwrap();
        assert!(trees.next().unwrap().unwrap().contains(word));
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_bad_record_is_reported_and_the_rest_goes_on() {
    let input = b"{\"id\": \"a\", \"text\": \"Go.\"}\n{\"text\": 7}\n\nnot json\n\xff\n{\"id\": 2, \"text\": \"\", \"extra\": 1}";
    let finished = run(&["parse", "--input", "jsonl"], input);
    let ids: Vec<_> =
        replies(&finished.out).iter().flat_map(|reply| column(&reply["documents"], "id")).collect();
    assert_eq!((ids, finished.succeeded), (vec!["a".into(), "2".into()], false));
    assert!(
        ["line 2: text", "line 4", "line 5"].iter().all(|line| finished.errors.contains(line)),
        "{}",
        finished.errors
    );
}

#[test]
fn a_sentence_past_the_limit_keeps_its_line() {
    let finished = run(
        &["parse", "--input", "tokens", "--format", "brackets"],
        format!("Go\n{}\nStop", "on ".repeat(2001)),
    );
    assert_eq!(finished.out.lines().map(str::is_empty).collect::<Vec<_>>(), [false, true, false]);
    assert!(!finished.succeeded && finished.errors.contains("sentence 2: the sentence has 2001 words"));
}

#[test]
fn eval_scores_files_and_models_alike() {
    for (gold, input, format) in [("tiny.conllu", "text", "conllu"), ("tiny.ptb", "tokens", "brackets")] {
        let gold = &fixture(gold);
        let system = output(
            &["parse", "--input", input, "--format", format],
            output(&["eval", gold, "--print-text"], ""),
        );
        assert_eq!(output(&["eval", gold, "-"], system), output(&["eval", gold, "--model", "en"], ""));
    }
    let gold = &fixture("tiny.conllu");
    let system = std::fs::read_to_string(gold).unwrap().replacen("nsubj", "obj", 1);
    let scores: Value =
        serde_json::from_str(&output(&["eval", "--json", gold, "-"], system.clone())).unwrap();
    assert!((scores["metrics"]["LAS"]["f1"].as_f64().unwrap() - 21.0 / 22.0).abs() < 1e-9);
    assert!(failure(&["eval", gold, "-"], system.replace("\tcat\tcat", "\trat\trat")).contains("sentence 2"));
    assert!(failure(&["eval", gold, "missing.conllu"], "").contains("missing.conllu"));
}

#[test]
fn files_of_each_released_format_still_give_their_answers() {
    for (version, model, gold, figure, reached) in [
        (1, "neural", "tiny.conllu", "/metrics/BLEX/f1", 1.0),
        (1, "neural", "tiny.ptb", "/metrics/Brackets/f1", 1.0),
        (1, "latent", "tiny.ptb", "/metrics/Brackets/f1", 1.0),
        (2, "neural", "tiny.conllu", "/metrics/BLEX/f1", 1.0),
        (2, "neural", "tiny.iob", "/metrics/Entities/f1", 1.0),
        (2, "language", "tiny.conllu", "/perplexity", 1.2989),
        (3, "hmm", "tiny.conllu", "/metrics/UPOS/f1", 1.0),
        (3, "crf", "tiny.conllu", "/metrics/UPOS/f1", 1.0),
        (3, "transition", "tiny.conllu", "/metrics/LAS/f1", 1.0),
        (4, "neural", "tiny.conllu", "/metrics/BLEX/f1", 1.0),
        (4, "latent", "tiny.ptb", "/metrics/Brackets/f1", 1.0),
        (2, "induced", "tiny.conllu", "/perplexity", 4.4579),
    ] {
        let folder = fixture(&format!("version-{version}"));
        let gold = fixture(gold);
        let mut arguments = vec!["eval", "--json", &gold, "--models", &folder, "--model", model];
        // That version's folder has no grammar.
        if version != 3 {
            arguments.extend(["--grammars", &folder]);
        }
        let perplexity = figure == "/perplexity";
        arguments.extend(perplexity.then_some("--perplexity"));
        let scores: Value = serde_json::from_str(&output(&arguments, "")).unwrap();
        let gap = (scores.pointer(figure).unwrap().as_f64().unwrap() - reached).abs();
        assert!(if perplexity { gap < 0.005 } else { gap == 0.0 }, "{version} {model}: {scores}");
    }
}
