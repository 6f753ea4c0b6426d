//! Reads request bodies within the limits, and decodes them.

use axum::body::Body;
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use axum::http::request::Parts;
use bytes::Bytes;
use http_body::Body as _;
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;

use crate::format::without_bom;
use crate::server::App;
use crate::server::admission::Ticket;
use crate::server::problem::{Code, Problem};

/// A body up to this size is read and planned in a moment, whatever it holds.
const SMALL_BYTES: usize = 16 << 10;
/// Until a body has been read, its cost is guessed from its size.
const BYTES_PER_WORD: usize = 5;

/// A body that is not small comes with its share of the bulk queue.
pub async fn read(app: &App, head: &Parts, body: Body) -> Result<(Bytes, Option<Ticket>), Problem> {
    // The decompression layer removes the header of an encoding that it knows.
    if head.headers.get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(Code::UnsupportedMediaType.problem("`Content-Encoding` must be `gzip` or `identity`"));
    }
    let limit = app.settings.body_timeout;
    let late =
        || Code::BodyTimeout.problem(format!("the body did not arrive within {} s", limit.as_secs_f64()));
    tokio::time::timeout(limit, collect(app, body)).await.map_err(|_| late())?
}

async fn collect(app: &App, mut body: Body) -> Result<(Bytes, Option<Ticket>), Problem> {
    let limit = app.settings.max_body_bytes as usize;
    let too_large = || {
        Code::BodyTooLarge
            .problem(format!("the body is larger than {limit} bytes; divide it among several requests"))
    };
    let announced = body.size_hint().lower() as usize;
    if announced > limit {
        return Err(too_large());
    } else if announced > SMALL_BYTES {
        // Refuse now if it cannot fit, but hold only what has arrived: an announcement costs its sender nothing.
        app.bulk.budget.ticket(announced / BYTES_PER_WORD)?;
    }
    let mut bytes = Vec::with_capacity(announced.min(SMALL_BYTES));
    let mut ticket = None::<Ticket>;
    while let Some(frame) = body.frame().await {
        let frame = frame
            .map_err(|cause| Code::MalformedBody.problem(format!("the body cannot be read: {cause}")))?;
        let data = frame.into_data().unwrap_or_default();
        let size = bytes.len() + data.len();
        match &mut ticket {
            _ if size > limit => return Err(too_large()),
            Some(ticket) => ticket.resize(size / BYTES_PER_WORD)?,
            None if size > SMALL_BYTES => ticket = Some(app.bulk.budget.ticket(size / BYTES_PER_WORD)?),
            None => {}
        }
        bytes.extend_from_slice(&data);
        // Decompressing can go on for long without touching the socket.
        tokio::task::consume_budget().await;
    }
    Ok((bytes.into(), ticket))
}

/// In lower case and without its parameters; empty if there is none.
pub fn media_type(head: &Parts) -> String {
    let value = head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    value.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub fn text(body: &[u8]) -> Result<&str, Problem> {
    let not_utf8 = |at: usize| {
        Code::MalformedBody.problem(format!("the body is not UTF-8 at byte {at}; encode it as UTF-8"))
    };
    str::from_utf8(body).map(without_bom).map_err(|error| not_utf8(error.valid_up_to()))
}

pub fn json<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    let text = text(body)?;
    // serde would also fill a struct from an array.
    if !text.trim_start().starts_with('{') {
        return Err(Code::MalformedBody.problem("line 1: the body must be a JSON object"));
    }
    serde_json::from_str(text).map_err(|error| {
        if !error.is_data() {
            return Code::MalformedBody.problem(format!("the body is not JSON: {error}"));
        }
        // Tracking the path is slow, so only a faulty body is read that way.
        let traced = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text));
        traced.err().map_or_else(|| Code::InvalidRequest.problem(error.to_string()), invalid_field)
    })
}

/// For an endpoint that takes nothing else.
pub fn only_json<T: DeserializeOwned>(head: &Parts, body: &[u8]) -> Result<T, Problem> {
    if let Some((name, _)) = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).next() {
        return Err(Code::InvalidRequest
            .problem(format!("`{name}`: this endpoint takes no query; put the field in the body")));
    }
    match media_type(head).as_str() {
        "application/json" => json(body),
        _ => Err(Code::UnsupportedMediaType.problem("set `Content-Type` to `application/json`")),
    }
}

pub fn query<T: DeserializeOwned>(head: &Parts) -> Result<T, Problem> {
    let pairs = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes());
    serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs)).map_err(invalid_field)
}

fn invalid_field(error: serde_path_to_error::Error<impl std::fmt::Display>) -> Problem {
    Code::InvalidRequest.problem(match error.path().iter().next() {
        Some(_) => format!("`{}`: {}", error.path(), error.inner()),
        None => error.inner().to_string(),
    })
}
