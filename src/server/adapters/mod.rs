//! Other servers' protocols over the same engine, so that their clients work unchanged.

mod corenlp;
mod languages;
mod udpipe;

use std::sync::Arc;

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::map_response;
use axum::response::Response;

use super::problem::{Code, Problem};
use super::{App, Context};
use crate::doc::OffsetUnit;
use crate::engine::{SentenceMode, TextOptions};
use crate::markup::Newlines;

pub fn routes() -> Router<Arc<App>> {
    udpipe::routes().merge(corenlp::routes()).route_layer(map_response(plain_error))
}

pub fn probes() -> Router<Arc<App>> {
    corenlp::probes().route_layer(map_response(plain_error))
}

/// Both protocols give errors as plain text, and 400 for any mistake in a request.
async fn plain_error(response: Response) -> Response {
    let Some(problem) = response.extensions().get::<Problem>().cloned() else { return response };
    let (mut head, _) = response.into_parts();
    if matches!(head.status, StatusCode::NOT_FOUND | StatusCode::UNPROCESSABLE_ENTITY) {
        head.status = StatusCode::BAD_REQUEST;
    }
    head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    // Stanza tells a timeout by this word.
    let prefix = if head.status == StatusCode::GATEWAY_TIMEOUT { "Timeout: " } else { "" };
    Response::from_parts(head, format!("{prefix}{}\n", problem.detail).into())
}

/// In both protocols a single line break is a space, and replies are made from offsets in bytes.
fn text_options(context: &Context, sentences: Option<SentenceMode>) -> TextOptions {
    TextOptions {
        sentences,
        newlines: Newlines::Space,
        offsets: OffsetUnit::Utf8,
        loaded_terms: context.settings.terms.clone(),
        ..TextOptions::default()
    }
}

fn lacking(kind: &str, name: &str, offered: &str) -> Problem {
    Code::InvalidRequest.problem(format!("treeline does not have the {kind} `{name}`; it has {offered}"))
}
