//! Bearer keys.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::Response;
use subtle::{Choice, ConstantTimeEq};

use crate::server::App;
use crate::server::problem::{Code, Problem};

pub async fn require_key(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let credentials =
        request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let offered = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map_or("", |(_, key)| key.trim());
    // Every key is compared in full, so the time taken tells nothing of their contents.
    let matches = app.settings.api_keys.iter().map(|key| key.as_bytes().ct_eq(offered.as_bytes()));
    match matches.fold(Choice::from(0), |any, matched| any | matched).into() {
        true => Ok(next.run(request).await),
        false => Err(Code::Unauthorized.problem("send a valid key as `Authorization: Bearer KEY`")),
    }
}
