//! What the service says of itself: its models, its health and its metrics.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;

use super::metrics::Metrics;
use super::problem::{Code, Problem};
use super::{App, Phase};
use crate::doc::{Card, Layer};
use crate::model::{Manifest, cfg};
use crate::stage::Ability;

#[derive(Serialize, ToSchema)]
pub struct ModelList {
    models: Vec<ModelInfo>,
}

#[derive(Serialize, ToSchema)]
struct ModelInfo {
    #[schema(example = "en")]
    name: String,
    /// Such as `neural` or `language_model`; `pcfg` and `cfg` are grammars with probabilities and without.
    #[schema(example = "neural")]
    kind: String,
    #[schema(example = "en")]
    language: String,
    description: String,
    layers: Vec<Layer>,
    abilities: Vec<Ability>,
    #[schema(example = "CC-BY-SA-4.0")]
    licence: String,
    /// The data that the model learned from.
    credits: Vec<String>,
    /// For each data set, each metric in percent; but perplexity as it is.
    scores: BTreeMap<String, BTreeMap<String, f64>>,
}

/// List the models and grammars
#[utoipa::path(get, path = "/v1/models", tag = "service", responses((status = 200, description = "The models, by name", body = ModelList)))]
pub async fn list_models(State(app): State<Arc<App>>) -> Json<ModelList> {
    let models = app.models.manifests().map(|(name, manifest)| {
        let Manifest { kind, layers, abilities, card } = manifest.clone();
        let Card { language, description, licence, credits, scores, .. } = card;
        ModelInfo {
            name: name.into(),
            kind,
            language,
            description,
            layers,
            abilities,
            licence,
            credits,
            scores,
        }
    });
    let mut models: Vec<_> = models.collect();
    // Grammars come last.
    models.sort_by_key(|model| cfg::KINDS.contains(&model.kind.as_str()));
    Json(ModelList { models })
}

#[derive(Serialize, ToSchema)]
pub struct Health {
    #[schema(example = "ok")]
    status: &'static str,
}

/// Check that the process answers
#[utoipa::path(get, path = "/health/live", tag = "service", responses((status = 200, description = "It does", body = Health)))]
pub async fn live() -> Json<Health> {
    Json(Health { status: "ok" })
}

/// Check that the service wants requests
#[utoipa::path(get, path = "/health/ready", tag = "service", responses((status = 200, description = "It does", body = Health)))]
pub async fn ready(State(app): State<Arc<App>>) -> Result<Json<Health>, Problem> {
    match app.has_reached(Phase::Unready) {
        false => Ok(live().await),
        true => Err(Code::ShuttingDown.problem("the server is stopping")),
    }
}

/// Read the Prometheus metrics
#[utoipa::path(get, path = "/metrics", tag = "service", responses(
    (status = 200, description = "OpenMetrics text", body = String, content_type = "application/openmetrics-text"),
))]
pub async fn metrics(State(app): State<Arc<App>>) -> impl IntoResponse {
    ([(CONTENT_TYPE, Metrics::MEDIA_TYPE)], app.metrics.text())
}
