//! Keys, CORS, compression, logs, metrics and start-up.

use std::io::Read;

use serde_json::json;

use crate::support::{PLAIN, Server, failure, output};

#[test]
fn keys_guard_all_but_the_probes_and_pages() {
    let server = Server::start(&["--api-keys", "first,second"]);
    for path in ["/v1/tag", "/udpipe/process?data=", "/corenlp/"] {
        let status = |key| server.send("POST", path, &[PLAIN, ("authorization", key)], "").status;
        assert_eq!(
            ["", "Bearer ", "Bearer secon", "Basic first", "Bearer first", "bearer second"].map(status),
            [401, 401, 401, 401, 200, 200]
        );
    }
    server.get("/metrics").assert_problem(401, "unauthorized", "Bearer");
    assert_eq!(
        ["/health/ready", "/corenlp/ping", "/", "/docs", "/openapi.json"].map(|path| server.get(path).status),
        [200; 5]
    );
    assert!(failure(&["serve", "--api-keys", ""], "").contains("cannot be empty"));
}

#[test]
fn cors_is_off_unless_asked_for() {
    let allowed = |server: &Server, origin| {
        let headers = [("origin", origin), ("access-control-request-method", "POST")];
        server.send("OPTIONS", "/v1/tag", &headers, "").headers.contains_key("access-control-allow-origin")
    };
    assert!(!allowed(&Server::start(&[]), "https://example.org"));
    let server = Server::start(&["--cors-origins", "https://example.org", "--api-keys", "key"]);
    assert!(allowed(&server, "https://example.org") && !allowed(&server, "https://example.net"));
}

#[test]
fn replies_are_compressed_on_request() {
    let server = Server::start(&[]);
    let text = "We left. ".repeat(50);
    let mut unpacked = String::new();
    let packed = server.send("POST", "/v1/tag", &[PLAIN, ("accept-encoding", "gzip")], &text);
    flate2::read::GzDecoder::new(&packed.bytes[..]).read_to_string(&mut unpacked).unwrap();
    assert_eq!(unpacked, server.send("POST", "/v1/tag", &[PLAIN], &text).text());
}

#[test]
fn logs_and_metrics_hold_none_of_the_callers_text() {
    let server = Server::start(&[]);
    let replies = [
        server.send(
            "POST",
            "/v1/tag?abbreviations=secret",
            &[PLAIN, ("x-request-id", "trace-1")],
            "A secret plan",
        ),
        server.post("/v1/tag", json!({"text": "", "model": "secret"})),
        server.send("GET", "/secret", &[("x-request-id", "a secret")], ""),
    ];
    assert_eq!(replies[0].headers["x-request-id"], "trace-1");
    for reply in replies {
        let line = server.next_log();
        assert_eq!(line["request_id"], reply.headers["x-request-id"].to_str().unwrap());
        assert_eq!(line["status"], reply.status);
        assert!(!line.to_string().contains("secret"), "{line}");
    }
    assert!(!server.get("/metrics").text().contains("secret"));
    assert_eq!(server.metric(r#"treeline_requests_total{route="/v1/tag",status="200"}"#), 1.0);
    assert_eq!(server.metric("treeline_words_total"), 3.0);
}

#[test]
fn a_bad_model_file_stops_start_up_with_its_name_and_cause() {
    let folder = tempfile::tempdir().unwrap();
    let start = || failure(&["serve", "--port", "0", "--models", folder.path().to_str().unwrap()], "");
    assert!(start().contains("holds no file"));
    let whole = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/models/en.model")).unwrap();
    let changed = |from: &str, to: &str| {
        let mut file = whole.clone();
        let at = file.windows(from.len()).position(|bytes| bytes == from.as_bytes()).unwrap();
        file[at..at + to.len()].copy_from_slice(to.as_bytes());
        file
    };
    for (file, cause) in [
        (&whole[..whole.len() / 2], "cut short"),
        (b"text", "no treeline file"),
        (&changed("parser.temperatures", "parser.temperaturez"), "damaged"),
        (&changed("[192,384]", "[384,192]"), "damaged"),
        (&changed(r#""kind":"neural""#, r#""kind":"neutral"#), "damaged"),
        (&changed("manifest_checksum", "manifest_checksun"), "damaged"),
    ] {
        std::fs::write(folder.path().join("bad.model"), file).unwrap();
        assert!(start().contains("bad.model") && start().contains(cause), "{}", start());
    }
}

#[test]
fn damaged_weights_cost_only_their_own_callers() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/models/en.model")).unwrap();
    let middle = file.len() / 2;
    file[middle] ^= 1;
    std::fs::write(folder.path().join("bad.model"), file).unwrap();
    let folder = folder.path().to_str().unwrap();
    let server = Server::start(&["--models", folder]);
    let refused = server.post("/v1/tag", json!({"model": "bad", "text": "Go."}));
    refused.assert_problem(500, "damaged_model", "bad.model: its checksum does not match");
    assert!(!refused.text().contains(folder));
    server.analyze(json!({"text": "Go."}));
    let errors = failure(&["serve", "--port", "0", "--models", folder, "--preload", "en,bad"], "");
    assert!(errors.contains("bad.model") && errors.contains("damaged"), "{errors}");
}

#[test]
fn health_probes_a_server() {
    let server = Server::start(&[]);
    let port = server.open("").peer_addr().unwrap().port().to_string();
    assert_eq!(output(&["health", "--host", "0.0.0.0", "--port", &port], ""), "ready\n");
    drop(server);
    assert!(failure(&["health", "--port", &port], "").contains("no answer"));
}
