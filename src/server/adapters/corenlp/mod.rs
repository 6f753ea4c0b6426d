//! Stanford CoreNLP's server protocol, with JSON output.

mod output;
mod properties;
mod settings;

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::routing::{get, post};
use bytes::Bytes;
use settings::{Settings, Splitting};

use super::lacking;
use crate::engine::{Content, Job, Options, SentenceMode, Source, TextOptions};
use crate::server::http::upload;
use crate::server::plans::whole_documents;
use crate::server::problem::Problem;
use crate::server::reply::Reply;
use crate::server::work::{Plan, execute};
use crate::server::{App, Context, status};

pub fn routes() -> Router<Arc<App>> {
    let annotate = async |State(app): State<Arc<App>>, request: Request| execute(app, request, plan).await;
    let routes = Router::new().route("/corenlp", post(annotate)).route("/corenlp/", post(annotate));
    ["semgrex", "tregex", "tokensregex"].into_iter().fold(routes, |routes, name| {
        routes.route(&format!("/corenlp/{name}"), post(async || lacking("search", name, "only annotation")))
    })
}

pub fn probes() -> Router<Arc<App>> {
    let ready = async |app: State<Arc<App>>| status::ready(app).await.map(|_| "ready\n");
    ["/corenlp/", "/corenlp//"].into_iter().fold(Router::new(), |routes, base| {
        routes
            .route(&format!("{base}ping"), get("pong\n"))
            .route(&format!("{base}live"), get("live\n"))
            .route(&format!("{base}ready"), get(ready))
    })
}

fn plan(context: &Context, head: &Parts, body: Bytes) -> Result<Plan, Problem> {
    let settings = Settings::read(head.uri.query().unwrap_or_default())?;
    let text = upload::text(&body)?;
    let encoded = matches!(upload::media_type(head).as_str(), "" | "application/x-www-form-urlencoded");
    let text = encoded.then(|| properties::url_decode(text)).flatten().unwrap_or_else(|| text.to_owned());

    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let pieces = match settings.splitting {
        Splitting::Lines | Splitting::WithinLines => text.lines().map(str::to_owned).collect(),
        Splitting::WithinParagraphs => text
            .lines()
            .collect::<Vec<_>>()
            .split(|line| line.trim().is_empty())
            .map(|lines| lines.join(" "))
            .collect(),
        Splitting::None | Splitting::Anywhere => vec![text.replace(char::is_whitespace, " ")],
    };
    let content = match settings.whitespace_tokens {
        true => Content::Tokens(
            pieces.iter().map(|piece| words(piece)).filter(|words| !words.is_empty()).collect(),
        ),
        false => Content::Text(pieces.join("\n\n")),
    };
    let given = matches!(settings.splitting, Splitting::Lines | Splitting::None);
    let sentences = Some(if given { SentenceMode::Lines } else { SentenceMode::Auto });
    let options = Options {
        model: Some(settings.model.clone()),
        text: TextOptions { sentences, ..TextOptions::default() },
        ..Options::with_layers(settings.layers.clone())
    };
    let job = Job::new(&context.models, options)?;
    let timeout = settings.timeout;
    let mut plan = whole_documents(
        context,
        &job,
        vec![Source::whole(None, content)],
        |size| 1000 * size.words + 8 * size.bytes,
        move |analysed| {
            let json = output::write(&text, &analysed.documents[0].sentences, &settings);
            Ok(Reply::new("application/json;charset=UTF-8", [json], analysed.words()))
        },
    )?;
    plan.timeout = timeout;
    Ok(plan)
}
