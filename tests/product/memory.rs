//! Small requests that would take a great deal of memory or time. Each is refused, by name, or cut short.

use std::io::Write;

use serde_json::json;

use crate::support::{PLAIN, Server, eventually};

/// Each `X` is fifteen empty nodes with long names.
fn swollen_grammar(xs: usize) -> String {
    let name = "N".repeat(256);
    format!("S -> S S | 'a'{}\nX ->{}\n{name} ->", " X".repeat(xs), format!(" {name}").repeat(15))
}

#[test]
fn huge_answers_to_small_requests_are_refused() {
    let server = Server::start(&[]);
    let request = json!({"rules": swollen_grammar(30), "tokens": [vec!["a"; 200]], "k": 100});
    assert_eq!(server.post("/v1/parse/grammar", request).sentences()[0]["error"]["code"], "over_budget");
    let request = json!({"rules": swollen_grammar(5), "n": 55_000, "max_words": 18});
    server.post("/v1/generate", request).assert_problem(422, "invalid_input", "64 MB");
    let word = server.analyze(json!({"tokens": [["z".repeat(2_000_000)]], "k": 100, "language": "en"}));
    assert_eq!(word[0]["error"]["code"], "over_budget");
    let constraints = json!([{"word": 1, "head": 2}]);
    let long = server
        .analyze(json!({"tokens": [vec!["rope"; 251]], "confidence": true, "constraints": constraints}));
    assert!(long[0]["error"]["detail"].as_str().unwrap().contains("with `constraints` is 250"));
}

#[test]
fn given_sentences_are_counted_while_they_are_read() {
    let server = Server::start(&["--max-memory", "96"]);
    let trees = "(A b)".repeat(100_000);
    for (path, request) in [
        ("/v1/score", json!({"brackets": trees})),
        ("/v1/convert", json!({"brackets": trees})),
        ("/v1/oracle", json!({"heads": vec![0; 300_000]})),
    ] {
        server.post(path, request).assert_problem(413, "too_many_words", "32 MB in memory");
    }
    let drawn = server.send("POST", "/v1/analyze?format=svg", &[PLAIN], "Go on now. ".repeat(20_000));
    drawn.assert_problem(413, "reply_too_large", "40 MB");
    eventually(|| server.metric(r#"treeline_queue_bytes{lane="bulk"}"#) == 0.0);
}

#[test]
fn a_deadline_frees_the_thread_of_a_long_chart() {
    let server = Server::start(&["--threads", "1", "--timeout", "1"]);
    let request =
        |words, count| json!({"rules": "S -> S S | 'a'", "tokens": [vec!["a"; words]], "count": count});
    // The model that finds the words is loaded under the same deadline.
    eventually(|| server.post("/v1/parse/grammar", request(2, false)).status == 200);
    server.post("/v1/parse/grammar", request(600, true)).assert_problem(504, "deadline_exceeded", "1 s");
    // This is large work, and the one thread for it would be busy for minutes.
    let large = json!({"rules": "S -> 'a'", "tokens": vec![["a"]; 700]});
    assert!((0..5).any(|_| server.post("/v1/parse/grammar", large.clone()).status == 200));
}

#[test]
fn every_member_of_a_gzip_body_is_read() {
    let server = Server::start(&[]);
    let member = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let send = |body: Vec<u8>| {
        server.send("POST", "/v1/tokenize?format=sentences", &[PLAIN, ("content-encoding", "gzip")], body)
    };
    for padding in [1, 100_000] {
        let body = [member("We left."), member(&" ".repeat(padding)), member("They stayed.")].concat();
        assert_eq!(send(body.clone()).text(), "We left.\nThey stayed.\n");
        send(body[..body.len() - 9].into()).assert_problem(400, "malformed_body", "cannot be read");
    }
}
