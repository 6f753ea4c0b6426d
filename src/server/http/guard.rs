//! API keys, sent as a bearer token or as Basic auth's password.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::Response;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use subtle::{Choice, ConstantTimeEq};

use crate::server::App;
use crate::server::problem::{Code, Problem};

pub async fn require_key(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let credentials = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let offered = credentials.and_then(offered_key).unwrap_or_default();
    // Every key is compared in full, so the time taken tells nothing of their contents.
    let matches = app.settings.api_keys.iter().map(|key| key.as_bytes().ct_eq(&offered));
    match matches.fold(Choice::from(0), |any, matched| any | matched).into() {
        true => Ok(next.run(request).await),
        false => Err(Code::Unauthorized
            .problem("send a valid key as `Authorization: Bearer KEY`, or as Basic auth's password")),
    }
}

/// Some clients, such as Stanza's, can send only Basic auth. Its user name does not matter.
fn offered_key(credentials: &str) -> Option<Vec<u8>> {
    let (scheme, value) = credentials.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("basic") {
        let pair = BASE64_STANDARD.decode(value.trim()).ok()?;
        return pair.splitn(2, |&byte| byte == b':').nth(1).map(<[u8]>::to_vec);
    }
    scheme.eq_ignore_ascii_case("bearer").then(|| value.trim().into())
}
