//! The playground and the API reference. All that they load is in the binary.

use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::routing::get;

use super::App;
use super::problem::{Code, Problem};

const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";

macro_rules! asset {
    ($media_type:expr, $name:literal) => {
        (concat!("/assets/", $name), $media_type, include_str!($name))
    };
}

const FILES: &[(&str, &str, &str)] = &[
    ("/", HTML, include_str!("playground.html")),
    ("/docs", HTML, include_str!("docs.html")),
    asset!(STYLE, "playground.css"),
    asset!(STYLE, "results.css"),
    asset!(SCRIPT, "address.js"),
    asset!(SCRIPT, "analysis.js"),
    asset!(SCRIPT, "arcs.js"),
    asset!(SCRIPT, "cards.js"),
    asset!(SCRIPT, "chart.js"),
    asset!(SCRIPT, "docs.js"),
    asset!(SCRIPT, "editor.js"),
    asset!(SCRIPT, "errors.js"),
    asset!(SCRIPT, "figure.js"),
    asset!(SCRIPT, "grammar.js"),
    asset!(SCRIPT, "input.js"),
    asset!(SCRIPT, "marks.js"),
    asset!(SCRIPT, "models.js"),
    asset!(SCRIPT, "phrases.js"),
    asset!(SCRIPT, "playground.js"),
    asset!(SCRIPT, "samples.js"),
    asset!(SCRIPT, "search.js"),
    asset!(SCRIPT, "service.js"),
    asset!(SCRIPT, "transitions.js"),
    asset!(SCRIPT, "view.js"),
];
/// Even if a caller's text became markup, no script in it could run.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; base-uri 'none'; frame-ancestors 'none'";

pub fn routes() -> Router<Arc<App>> {
    let swagger = Router::new().route("/assets/swagger/{file}", get(swagger_file));
    FILES.iter().fold(swagger, |routes, &(path, media_type, contents)| {
        routes.route(
            path,
            get(async move || ([(CONTENT_TYPE, media_type), (CONTENT_SECURITY_POLICY, POLICY)], contents)),
        )
    })
}

async fn swagger_file(Path(name): Path<String>) -> Result<impl IntoResponse, Problem> {
    let used = ["swagger-ui.css", "swagger-ui-bundle.js"].contains(&name.as_str());
    let file = used.then(|| utoipa_swagger_ui::serve(&name, Arc::default()).ok().flatten()).flatten();
    let file = file.ok_or_else(|| Code::NotFound.problem("there is no such file"))?;
    Ok(([(CONTENT_TYPE, file.content_type)], file.bytes))
}
