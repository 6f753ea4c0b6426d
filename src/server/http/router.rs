//! Every route, and the middleware around them.

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, Method, header};
use axum::middleware::from_fn_with_state;
use axum::response::IntoResponse;
use tower::ServiceBuilder;
use tower_http::CompressionLevel;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::{CompressionLayer, predicate::SizeAbove};
use tower_http::cors::{AllowOrigin, CorsLayer};
use tower_http::set_header::SetResponseHeaderLayer;

use super::guard::require_key;
use super::observe::{REQUEST_ID, observe};
use crate::engine::EngineError;
use crate::server::problem::{Code, Problem};
use crate::server::{App, adapters, openapi, pages};

/// A reply that fits in one packet gains nothing from compression.
pub const SMALLEST_COMPRESSED: u16 = 1400;

pub fn router(app: &Arc<App>) -> Router {
    let mut guarded = Router::from(openapi::guarded_routes()).merge(adapters::routes());
    if !app.settings.api_keys.is_empty() {
        guarded = guarded.route_layer(from_fn_with_state(app.clone(), require_key));
    }
    let mut routes = guarded
        .merge(openapi::open_routes())
        .merge(adapters::probes())
        .merge(pages::routes())
        .fallback(async || Code::NotFound.problem("there is no such path; `/docs` lists them"))
        .method_not_allowed_fallback(async || {
            Code::MethodNotAllowed.problem("this path takes the methods that `Allow` names")
        });
    if !app.settings.cors_origins.is_empty() {
        routes = routes.layer(cors(&app.settings.cors_origins));
    }
    let middleware = ServiceBuilder::new()
        .layer(from_fn_with_state(app.clone(), observe))
        .layer(SetResponseHeaderLayer::overriding(
            header::X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        ))
        .layer(CatchPanicLayer::custom(|_| Problem::from(EngineError::Panicked).into_response()))
        .layer(
            CompressionLayer::new()
                .quality(CompressionLevel::Fastest)
                .compress_when(SizeAbove::new(SMALLEST_COMPRESSED.into())),
        );
    routes.layer(middleware).with_state(app.clone())
}

fn cors(origins: &[HeaderValue]) -> CorsLayer {
    let any = origins.iter().any(|origin| origin == "*");
    CorsLayer::new()
        .allow_origin(if any { AllowOrigin::any() } else { AllowOrigin::list(origins.to_vec()) })
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::AUTHORIZATION, header::CONTENT_TYPE, header::CONTENT_ENCODING, REQUEST_ID])
        .expose_headers([header::RETRY_AFTER, REQUEST_ID])
}
