//! Stanford CoreNLP's server protocol: annotation as JSON or protobuf, `/tregex` and `/semgrex`.

mod input;
mod messages;
mod output;
mod properties;
mod search;
mod serialized;
mod settings;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::routing::{get, post};
use bytes::Bytes;
use input::Input;
use output::Annotation;
use search::Query;
use settings::{Properties, Settings, Splitting};

use super::languages::model_name;
use super::{lacking, text_options};
use crate::doc::{Column, Layer};
use crate::engine::{Job, Options, SentenceMode, Source};
use crate::search::Language;
use crate::server::plans::whole_documents;
use crate::server::problem::Problem;
use crate::server::reply::Reply;
use crate::server::work::{Plan, execute};
use crate::server::{App, Context, status};
use crate::stage::Size;

const JSON: &str = "application/json;charset=UTF-8";
/// Clients double the slash after a base URL that ends in one.
const BASES: [&str; 2] = ["/corenlp/", "/corenlp//"];

pub fn routes() -> Router<Arc<App>> {
    let handler = |syntax: Option<Language>| {
        post(async move |State(app): State<Arc<App>>, request: Request| {
            execute(app, request, move |context: &Context, head: &Parts, body| {
                plan(context, head, body, syntax)
            })
            .await
        })
    };
    let routes = Router::new().route("/corenlp", handler(None)).route("/corenlp/", handler(None));
    BASES.into_iter().fold(routes, |routes, base| {
        routes
            .route(&format!("{base}tregex"), handler(Some(Language::Tregex)))
            .route(&format!("{base}semgrex"), handler(Some(Language::Semgrex)))
            .route(
                &format!("{base}tokensregex"),
                post(async || lacking("search", "tokensregex", "tregex and semgrex")),
            )
    })
}

pub fn probes() -> Router<Arc<App>> {
    let ready = async |app: State<Arc<App>>| status::ready(app).await.map(|_| "ready\n");
    BASES.into_iter().fold(Router::new(), |routes, base| {
        routes
            .route(&format!("{base}ping"), get("pong\n"))
            .route(&format!("{base}live"), get("live\n"))
            .route(&format!("{base}ready"), get(ready))
    })
}

fn plan(context: &Context, head: &Parts, body: Bytes, syntax: Option<Language>) -> Result<Plan, Problem> {
    let mut given = Properties::read(head.uri.query().unwrap_or_default())?;
    let (query, search) = syntax.map(|syntax| Query::read(syntax, &mut given)).transpose()?.unzip();
    let settings = Settings::new(given)?;
    let Input { original, content, given_layers } = input::read(head, body, &settings)?;

    let mut options = match search {
        Some(search) if syntax == Some(Language::Tregex) && given_layers.contains(&Layer::Constituency) => {
            Options::over_annotations(Arc::new(search))
        }
        // A search has the model predict what its pattern looks at, whatever the annotators.
        Some(search) => Options { stages: vec![Arc::new(search)], ..Options::with_layers([]) },
        None => Options::with_layers(layers(context, &settings, &given_layers)?),
    };
    if !options.annotated {
        options.model = Some(model_name(context, &settings.language)?.into());
        let columns = [(Layer::Xpos, Column::Xpos), (Layer::Lemma, Column::Lemma)].into_iter();
        options.task.keep =
            columns.filter(|(layer, _)| given_layers.contains(layer)).map(|(_, column)| column).collect();
    }
    let has_sentences = matches!(settings.splitting, Splitting::Lines | Splitting::None);
    let is_given = has_sentences || settings.serialized_input;
    options.text =
        text_options(context, Some(if is_given { SentenceMode::Lines } else { SentenceMode::Auto }));

    let job = Job::new(&context.models, options)?;
    let written =
        if query.is_some() { search::reply_limit } else { |size: Size| 2200 * size.words + 16 * size.bytes };
    let timeout = settings.timeout;
    let mut plan =
        whole_documents(context, &job, vec![Source::whole(None, content)], written, move |analysed| {
            let sentences = &analysed.documents[0].sentences;
            let annotation = || Annotation::new(&original, sentences, &settings);
            let (media_type, bytes) = match query {
                Some(query) => (JSON, query.write(&original, sentences, &settings)?),
                None if settings.serialized_output => {
                    ("application/x-protobuf", serialized::write(&annotation(), &original.text))
                }
                None => (JSON, settings.json(&annotation())),
            };
            Ok(Reply::new(media_type, [bytes], analysed.words()))
        })?;
    plan.timeout = timeout;
    Ok(plan)
}

/// Those that the annotators name, and of those that they imply or the input had, the ones that the model has.
fn layers(context: &Context, settings: &Settings, given: &[Layer]) -> Result<Vec<Layer>, Problem> {
    let available = context.models.get(model_name(context, &settings.language)?)?.layers();
    // CoreNLP's own `pos` is the universal tag in languages without a tag set of their own.
    let tags = |&layer: &Layer| {
        if layer == Layer::Xpos && !available.contains(&layer) { Layer::Upos } else { layer }
    };
    let implied =
        settings.implied_layers.iter().chain(given).map(tags).filter(|layer| available.contains(layer));
    let mut layers: Vec<_> = settings.layers.iter().map(tags).chain(implied).collect();
    layers.extend(layers.contains(&Layer::Dependency).then_some(Layer::Enhanced));
    Ok(layers)
}
