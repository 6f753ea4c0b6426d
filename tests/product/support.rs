//! A running server, and the command line.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

/// Only ever reached when something hangs.
const PATIENCE: Duration = Duration::from_secs(120);
pub const JSON: (&str, &str) = ("content-type", "application/json");
pub const PLAIN: (&str, &str) = ("content-type", "text/plain");

pub fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub fn shipped_models() -> String {
    format!("{}/models", env!("CARGO_MANIFEST_DIR"))
}

pub fn treeline(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_treeline"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub struct Finished {
    pub succeeded: bool,
    pub out: String,
    pub errors: String,
}

pub fn run(arguments: &[&str], input: impl Into<Vec<u8>>) -> Finished {
    let mut child = treeline(arguments).spawn().unwrap();
    let input = input.into();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::spawn(move || stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!errors.contains("panicked"), "{errors}");
    Finished { succeeded: output.status.success(), out, errors }
}

pub fn output(arguments: &[&str], input: impl Into<Vec<u8>>) -> String {
    let finished = run(arguments, input);
    assert!(finished.succeeded, "{}", finished.errors);
    finished.out
}

pub fn failure(arguments: &[&str], input: impl Into<Vec<u8>>) -> String {
    let finished = run(arguments, input);
    assert!(!finished.succeeded, "{}", finished.out);
    finished.errors
}

pub fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "the condition never held");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// One field of each item, as text.
pub fn column(items: &Value, field: &str) -> Vec<String> {
    list(items)
        .iter()
        .map(|item| item[field].as_str().map_or_else(|| item[field].to_string(), str::to_owned))
        .collect()
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> &str {
        str::from_utf8(&self.bytes).unwrap()
    }

    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        serde_json::from_slice(&self.bytes).unwrap()
    }

    /// Those of the first document.
    pub fn sentences(&self) -> Value {
        self.ok()["documents"][0]["sentences"].take()
    }

    #[track_caller]
    pub fn assert_problem(&self, status: u16, code: &str, named: &str) {
        let problem: Value = serde_json::from_slice(&self.bytes).unwrap();
        assert_eq!((self.status, problem["code"].as_str()), (status, Some(code)), "{problem}");
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert!(problem["detail"].as_str().unwrap().contains(named), "{problem}");
    }
}

pub struct Server {
    pub process: Child,
    address: String,
    log: std::sync::Mutex<Receiver<String>>,
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        Self::spawn(treeline(&["serve", "--port", "0"]).args(flags), |_| false)
    }

    /// `is_early` tells the lines that a command prints before it serves.
    pub fn spawn(command: &mut Command, is_early: fn(&String) -> bool) -> Self {
        let mut process = command.spawn().unwrap();
        let lines = BufReader::new(process.stderr.take().unwrap()).lines();
        let (sender, log) = channel();
        std::thread::spawn(move || {
            lines.map_while(Result::ok).skip_while(is_early).try_for_each(|line| sender.send(line))
        });
        let mut server = Self { process, address: String::new(), log: log.into() };
        server.address = server.next_log()["address"].as_str().unwrap().to_owned();
        server
    }

    pub fn next_log(&self) -> Value {
        let line = self.log.lock().unwrap().recv_timeout(PATIENCE).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("not JSON: {line}"))
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Reply {
        let request = Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .timeout_global(Some(PATIENCE));
        let (head, body) =
            config.build().new_agent().run(request.body(body.as_ref()).unwrap()).unwrap().into_parts();
        let mut bytes = Vec::new();
        body.into_reader().read_to_end(&mut bytes).unwrap();
        Reply { status: head.status.as_u16(), headers: head.headers, bytes }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "")
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, &[JSON], body.to_string())
    }

    pub fn card(&self, name: &str) -> Value {
        let listed = self.get("/v1/models").ok();
        list(&listed["models"]).iter().find(|card| card["name"] == name).expect("the model is listed").clone()
    }

    pub fn analyze(&self, body: Value) -> Value {
        self.post("/v1/analyze", body).sentences()
    }

    /// Opens a connection, sends these bytes, and reads nothing.
    pub fn open(&self, bytes: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(bytes.as_bytes()).unwrap();
        stream
    }

    pub fn metric(&self, name: &str) -> f64 {
        let reply = self.get("/metrics");
        reply.text().lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok()).unwrap_or(0.0)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}
