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
const FILES: [(&str, &str, &str); 10] = [
    ("/", HTML, include_str!("playground.html")),
    ("/assets/playground.css", "text/css; charset=utf-8", include_str!("playground.css")),
    ("/assets/playground.js", SCRIPT, include_str!("playground.js")),
    ("/assets/service.js", SCRIPT, include_str!("service.js")),
    ("/assets/grammar.js", SCRIPT, include_str!("grammar.js")),
    ("/assets/view.js", SCRIPT, include_str!("view.js")),
    ("/assets/surprisal.js", SCRIPT, include_str!("surprisal.js")),
    ("/assets/transitions.js", SCRIPT, include_str!("transitions.js")),
    ("/docs", HTML, include_str!("docs.html")),
    ("/assets/docs.js", SCRIPT, include_str!("docs.js")),
];
/// Even if a caller's text became markup, no script in it could run.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; base-uri 'none'; frame-ancestors 'none'";

pub fn routes() -> Router<Arc<App>> {
    let swagger = Router::new().route("/assets/swagger/{file}", get(swagger_file));
    FILES.into_iter().fold(swagger, |routes, (path, media_type, contents)| {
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
