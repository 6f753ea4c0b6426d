//! Reads request bodies within the limits, and decodes them.

use std::io::Read;

use axum::body::Body;
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use axum::http::request::Parts;
use bytes::Bytes;
use http_body::Body as _;
use http_body_util::BodyExt;

use crate::format::without_bom;
use crate::server::App;
use crate::server::admission::Ticket;
use crate::server::fields::Fields;
use crate::server::problem::{Code, Problem};

/// A body up to this size is read and planned in a moment, whatever it holds.
const SMALL_BYTES: usize = 16 << 10;
/// Until a body has been read, its cost is guessed from its size.
pub const BYTES_FOR_A_WORD: usize = 5;

pub struct Upload {
    pub body: Bytes,
    pub gzipped: bool,
    /// The memory of a body that is not small.
    pub ticket: Option<Ticket>,
}

impl Upload {
    /// Decoded, if it is small even then.
    pub fn small_body(&self) -> Option<Bytes> {
        match self.gzipped {
            _ if self.ticket.is_some() => None,
            true => inflate(&self.body, SMALL_BYTES).ok(),
            false => Some(self.body.clone()),
        }
    }
}

fn too_large(limit: usize) -> Problem {
    Code::BodyTooLarge
        .problem(format!("the body is larger than {limit} bytes; divide it among several requests"))
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    Code::MalformedBody.problem(format!("the body cannot be read: {cause}"))
}

pub async fn read(app: &App, head: &Parts, body: Body) -> Result<Upload, Problem> {
    let gzipped = match head
        .headers
        .get(CONTENT_ENCODING)
        .map(|name| name.as_bytes().to_ascii_lowercase())
        .as_deref()
    {
        None | Some(b"identity") => false,
        Some(b"gzip" | b"x-gzip") => true,
        _ => {
            return Err(Code::UnsupportedMediaType.problem("`Content-Encoding` must be `gzip` or `identity`"));
        }
    };
    let limit = app.settings.body_timeout;
    let late =
        || Code::BodyTimeout.problem(format!("the body did not arrive within {} s", limit.as_secs_f64()));
    let (body, ticket) = tokio::time::timeout(limit, collect(app, body)).await.map_err(|_| late())??;
    Ok(Upload { body, gzipped, ticket })
}

async fn collect(app: &App, mut body: Body) -> Result<(Bytes, Option<Ticket>), Problem> {
    let limit = app.settings.max_body_bytes as usize;
    let announced = body.size_hint().lower() as usize;
    if announced > limit {
        return Err(too_large(limit));
    } else if announced > SMALL_BYTES {
        // Refuse now if it cannot fit, but hold only what has arrived: an announcement costs its sender nothing.
        app.bulk.work.ticket(announced / BYTES_FOR_A_WORD)?;
    }
    let mut bytes = Vec::with_capacity(announced.min(SMALL_BYTES));
    let mut ticket = None;
    while let Some(frame) = body.frame().await {
        let data = frame.map_err(unreadable)?.into_data().unwrap_or_default();
        let size = bytes.len() + data.len();
        if size > limit {
            return Err(too_large(limit));
        } else if size > SMALL_BYTES {
            let held = ticket.take().map_or_else(|| app.bulk.memory.ticket(0), Ok)?;
            // The buffer doubles as it grows.
            ticket.insert(held).resize(2 * size)?;
        }
        bytes.extend_from_slice(&data);
    }
    Ok((bytes.into(), ticket))
}

/// All the members of a gzip file, end to end.
pub fn inflate(body: &[u8], limit: usize) -> Result<Bytes, Problem> {
    let mut bytes = Vec::new();
    flate2::bufread::MultiGzDecoder::new(body)
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(unreadable)?;
    if bytes.len() > limit { Err(too_large(limit)) } else { Ok(bytes.into()) }
}

/// In lower case and without its parameters; empty if there is none.
pub fn media_type(head: &Parts) -> String {
    let value = head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    value.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

pub fn text(body: &[u8]) -> Result<&str, Problem> {
    str::from_utf8(body).map(without_bom).map_err(|error| {
        let at = error.valid_up_to();
        let line = 1 + memchr::memchr_iter(b'\n', &body[..at]).count();
        Code::MalformedBody
            .problem(format!("line {line}: the body is not UTF-8 at byte {at}; encode it as UTF-8"))
    })
}

/// For an endpoint that takes nothing else.
pub fn only_json<'a>(head: &Parts, body: &'a [u8]) -> Result<Fields<'a>, Problem> {
    if let Some((name, _)) = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).next() {
        let detail = format!("`{name}`: this endpoint takes no query; put the field in the body");
        return Err(Code::InvalidRequest.problem(detail));
    }
    match media_type(head).as_str() {
        "application/json" => Fields::from_json(text(body)?),
        _ => Err(Code::UnsupportedMediaType.problem("set `Content-Type` to `application/json`")),
    }
}
