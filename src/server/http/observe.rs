//! Gives each request an id, a line in the log and its metrics. None of them holds the caller's text.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderName, HeaderValue, Method};
use axum::middleware::Next;
use axum::response::Response;
use tower_http::request_id::{MakeRequestId, MakeRequestUuid};

use crate::server::App;
use crate::server::problem::{Code, Problem};

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
/// What nginx logs for a request whose client left.
const CLIENT_LEFT: u16 = 499;

/// Reports when it is dropped, so that an abandoned request is seen too.
struct Record {
    app: Arc<App>,
    id: HeaderValue,
    method: Method,
    route: Option<MatchedPath>,
    started: Instant,
    status: u16,
    code: Option<Code>,
}

pub async fn observe(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let plain =
        |id: &&HeaderValue| (1..=128).contains(&id.len()) && id.as_bytes().iter().all(u8::is_ascii_graphic);
    let given = request.headers().get(REQUEST_ID).filter(plain).cloned();
    let id = given
        .or_else(|| Some(MakeRequestUuid.make_request_id(&request)?.into_header_value()))
        .expect("a UUID is always made");
    let method = request.method().clone();
    let route = request.extensions().get().cloned();
    let mut record =
        Record { app, id, method, route, started: Instant::now(), status: CLIENT_LEFT, code: None };
    let mut response = next.run(request).await;
    record.status = response.status().as_u16();
    record.code = response.extensions().get::<Problem>().map(|problem| problem.code);
    response.headers_mut().insert(REQUEST_ID, record.id.clone());
    response
}

impl Drop for Record {
    fn drop(&mut self) {
        // The route's pattern, never the URL, whose path and query can hold anything.
        let route = self.route.as_ref().map_or("other", MatchedPath::as_str);
        let seconds = self.started.elapsed().as_secs_f64();
        self.app.metrics.count_request(route, self.status, seconds);
        let code = self.code.and_then(|code| serde_json::to_value(code).ok());
        let method = [Method::GET, Method::POST, Method::HEAD, Method::OPTIONS]
            .contains(&self.method)
            .then(|| self.method.as_str());
        tracing::info!(
            request_id = self.id.to_str().unwrap_or_default(),
            method = method.unwrap_or("other"),
            route,
            status = self.status,
            code = code.as_ref().and_then(|code| code.as_str()),
            duration_ms = (seconds * 1e6).round() / 1e3,
            "request"
        );
    }
}
