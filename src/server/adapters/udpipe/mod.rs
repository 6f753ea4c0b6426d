//! UDPipe's REST protocol: `/models` and `/process`.

mod input;
mod output;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::routing::get;
use axum::{Json, Router};
use bytes::Bytes;
use input::{Parameters, Tokenizer};
use output::Output;
use serde_json::{Map, Value, json};
use unicode_normalization::UnicodeNormalization;

use super::languages::{default_model, model_name};
use super::{lacking, text_options};
use crate::doc::Layer;
use crate::engine::{Content, Job, Options, Registry, SentenceMode, Source};
use crate::model::{Manifest, cfg};
use crate::server::plans::{Analysed, whole_documents};
use crate::server::problem::{Code, Problem};
use crate::server::reply::Reply;
use crate::server::work::{Plan, execute};
use crate::server::{App, Context};

pub fn routes() -> Router<Arc<App>> {
    let process = async |State(app): State<Arc<App>>, request: Request| execute(app, request, plan).await;
    // UDPipe's own client doubles the slash after a base URL that ends in one.
    ["/udpipe/", "/udpipe//"].into_iter().fold(Router::new(), |routes, base| {
        routes
            .route(&format!("{base}models"), get(models).post(models))
            .route(&format!("{base}process"), get(process).post(process))
    })
}

/// Grammars, and models that only score, have nothing to offer here.
fn offered(models: &Registry) -> impl Iterator<Item = (&str, &Manifest)> {
    let useful = |manifest: &Manifest| manifest.abilities.is_empty() || manifest.layers.len() > 1;
    models
        .manifests()
        .filter(move |(_, manifest)| useful(manifest) && !cfg::KINDS.contains(&manifest.kind.as_str()))
}

async fn models(State(app): State<Arc<App>>) -> Json<Value> {
    let listed = offered(&app.models).map(|(name, manifest)| {
        let steps = [(Layer::Tokens, "tokenizer"), (Layer::Upos, "tagger"), (Layer::Dependency, "parser")];
        let steps = steps.into_iter().filter(|(layer, _)| manifest.layers.contains(layer));
        (name.to_owned(), steps.map(|(_, step)| step).collect())
    });
    let default = default_model(&app.models, &app.settings.language);
    Json(json!({"models": listed.collect::<Map<_, _>>(), "default_model": default}))
}

/// Whether the tagger or the parser is turned on.
fn step(parameters: &Parameters, name: &str) -> Result<bool, Problem> {
    match parameters.get(name).map(String::as_str) {
        None | Some("none") => Ok(false),
        Some("") => Ok(true),
        Some(option) => Err(lacking(&format!("{name} option"), option, "none")),
    }
}

fn plan(context: &Context, head: &Parts, body: Bytes) -> Result<Plan, Problem> {
    let parameters = input::parameters(head, body)?;
    let given = |name: &str, default| {
        parameters.get(name).map(String::as_str).filter(|value| !value.is_empty()).unwrap_or(default)
    };
    let data = parameters
        .get("data")
        .ok_or_else(|| Code::InvalidRequest.problem("the required argument `data` is missing"))?;
    let data: String = crate::format::without_bom(data).nfc().collect();
    let output = Output::parse(given("output", "conllu"))?;

    // A model also answers to its name cut at a hyphen. The exact name sorts first.
    let asked = model_name(context, given("model", ""))?;
    let answers =
        |name: &&str| name.strip_prefix(asked).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    let name = offered(&context.models).map(|(name, _)| name).find(answers).unwrap_or(asked);
    let model = context.models.get(name)?;
    let mut layers = Vec::new();
    if step(&parameters, "tagger")? {
        layers.extend(
            Layer::TAGS.into_iter().filter(|&layer| layer == Layer::Upos || model.layers().contains(&layer)),
        );
    }
    layers.extend(step(&parameters, "parser")?.then_some(Layer::Dependency));

    let (format, format_options) = input::split_options(given("input", "conllu"));
    let tokenizer = parameters
        .get("tokenizer")
        .map(String::as_str)
        .or((format == "generic_tokenizer").then_some(format_options));
    let tokenizer = tokenizer.map(Tokenizer::parse).transpose()?;
    let (content, paragraph_starts) = match tokenizer {
        Some(tokenizer) if tokenizer.presegmented => {
            (Content::Text(data.clone()), input::paragraph_starts(&data, 1))
        }
        Some(_) => (Content::Text(data.clone()), Vec::new()),
        None => input::read(format, format_options, &data)?,
    };
    let sentences = tokenizer.is_some_and(|tokenizer| tokenizer.presegmented).then_some(SentenceMode::Lines);
    let name = name.to_owned();
    let credits = model.card.credits.clone();
    let text = text_options(context, sentences);
    let job = Job::new(
        &context.models,
        Options { model: Some(name.clone()), text, ..Options::with_layers(layers) },
    )?;
    whole_documents(
        context,
        &job,
        vec![Source::whole(None, content)],
        |size| 400 * size.words + 8 * size.bytes,
        move |mut analysed: Analysed| {
            let words = analysed.words();
            let mut sentences = analysed.documents.pop().unwrap_or_default().sentences;
            output::mark_paragraphs(&mut sentences, &paragraph_starts);
            if let Some(tokenizer) = tokenizer {
                output::record_spacing(&mut sentences, &data, tokenizer);
            }
            Ok(Reply::json(
                &json!({"model": name, "acknowledgements": credits, "result": output.write(&sentences)}),
                words,
            ))
        },
    )
}
