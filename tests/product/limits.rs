//! Limits, overload and stopping. These tests wait for states, and time nothing.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::support::{JSON, PLAIN, Server, eventually};

const BULK_QUEUE: &str = r#"treeline_queue{lane="bulk"}"#;

/// A request for this many 2,000-word sentences, each a large fraction of a second's work.
fn start_work(server: &Server, sentences: usize) -> TcpStream {
    let body = ("rope ".repeat(2000) + "\n").repeat(sentences);
    let head =
        "POST /v1/analyze?sentences=lines&format=brackets HTTP/1.1\r\nhost: test\r\ncontent-type: text/plain";
    let stream = server.open(&format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()));
    // Its cost is this high only once it has been read and admitted.
    eventually(|| server.metric(BULK_QUEUE) > 10_000.0 * sentences as f64);
    stream
}

fn read_all(mut stream: TcpStream) -> String {
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn a_request_past_a_size_limit_is_refused_by_name() {
    let server = Server::start(&["--max-body-bytes", "100000", "--max-documents", "2", "--max-words", "8"]);
    server.send("POST", "/v1/tag", &[PLAIN], " ".repeat(8_000_000)).assert_problem(
        413,
        "body_too_large",
        "100000",
    );
    server.post("/v1/tag", json!({"texts": ["a", "b", "c"]})).assert_problem(
        413,
        "too_many_documents",
        "limit is 2",
    );
    server.post("/v1/tag", json!({"text": "a b c d e f g h i"})).assert_problem(
        413,
        "too_many_words",
        "limit is 8",
    );
    server.post("/v1/tag", json!({"texts": ["a b c d", "e f g h"]})).ok();

    let zipped = |text: String| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        encoder.write_all(text.as_bytes()).unwrap();
        server.send("POST", "/v1/tag", &[PLAIN, ("content-encoding", "gzip")], encoder.finish().unwrap())
    };
    zipped(" ".repeat(100_001)).assert_problem(413, "body_too_large", "100000");
    assert_eq!(zipped("Go.".into()).sentences()[0]["text"], "Go.");
    server.send("POST", "/v1/tag", &[JSON, ("content-encoding", "br")], "{}").assert_problem(
        415,
        "unsupported_media_type",
        "gzip",
    );
}

#[test]
fn a_full_queue_refuses_large_work_and_still_answers_small() {
    let server = Server::start(&["--threads", "1"]);
    let work = start_work(&server, 200);
    let refused = server.post("/v1/tag", json!({"text": "Go on. ".repeat(1000)}));
    refused.assert_problem(429, "overloaded", "Retry-After");
    assert_eq!(refused.headers["retry-after"], "1");
    server.analyze(json!({"text": "Go on."}));
    assert!(server.metric(BULK_QUEUE) > 0.0, "the small request waited for the large one");

    drop(work);
    eventually(|| server.metric(BULK_QUEUE) == 0.0);
    eventually(|| server.metric(r#"treeline_requests_total{route="/v1/analyze",status="499"}"#) == 1.0);
    server.post("/v1/tag", json!({"text": "Go on. ".repeat(1000)})).ok();
}

#[test]
fn a_deadline_stops_the_work() {
    let server = Server::start(&["--timeout", "0.05"]);
    server.post("/v1/analyze", json!({"tokens": vec![vec!["rope"; 2000]; 50]})).assert_problem(
        504,
        "deadline_exceeded",
        "0.05 s",
    );
    eventually(|| server.metric(BULK_QUEUE) == 0.0);
}

#[test]
fn slow_and_surplus_connections_are_turned_away() {
    let server = Server::start(&["--header-timeout", "0.2", "--body-timeout", "0.2"]);
    assert_eq!(read_all(server.open("POST /v1/tag HTTP/1.1\r\n")), "");
    let unfinished = server.open("POST /v1/tag HTTP/1.1\r\nhost: test\r\ncontent-length: 9\r\n\r\nGo");
    assert!(read_all(unfinished).contains("body_timeout"));

    let server = Server::start(&["--max-connections", "1"]);
    let held = server.open("");
    assert!(read_all(server.open("")).contains("too_many_connections"));
    drop(held);
    eventually(|| server.get("/health/live").status == 200);
}

#[cfg(unix)]
#[test]
fn sigterm_turns_readiness_off_and_finishes_the_work() {
    let mut server = Server::start(&["--threads", "1"]);
    let work = start_work(&server, 8);
    let mut silent = server.open("");
    // Connections are accepted in order, so after this reply the silent one has been.
    assert_eq!(server.get("/health/ready").status, 200);
    let signal = format!("kill -TERM {}", server.process.id());
    assert!(std::process::Command::new("sh").args(["-c", &signal]).status().unwrap().success());
    eventually(|| server.get("/health/ready").status == 503);
    silent.write_all(b"GET /health/live HTTP/1.1\r\nhost: test\r\n\r\n").unwrap();
    assert!(read_all(silent).starts_with("HTTP/1.1 200"));
    assert_eq!(read_all(work).matches("(ROOT ").count(), 8);
    assert!(server.process.wait().unwrap().success());
}
