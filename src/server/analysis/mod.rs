//! The five endpoints that analyse text. They differ only in the layers that they ask for.

mod request;

use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::request::Parts;
use axum::response::Response;
use bytes::Bytes;
use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::plans::{Analysed, in_parts, prepare, whole_documents};
use super::problem::{Code, Problem};
use super::reply::Reply;
use super::work::{Plan, execute};
use super::{App, Context};
use crate::doc::Layer;
use crate::engine::{Content, DefaultLayers, Job, Options};
use crate::format::json::Analysis;
use crate::format::{Format, Output, documents, svg};
use crate::stage::Size;

/// Give exactly one of `text`, `texts` and `tokens`.
#[derive(utoipa::ToSchema)]
struct AnalysisRequest {}

#[derive(Clone, Copy, PartialEq)]
enum Endpoint {
    Tokenize,
    Tag,
    Dependency,
    Constituency,
    Analyze,
}

impl Endpoint {
    fn layers(self) -> DefaultLayers {
        let tags = [Layer::Upos, Layer::Lemma, Layer::Xpos, Layer::Feats];
        let (wanted, required) = match self {
            Self::Tokenize => (Vec::new(), vec![Layer::Tokens]),
            Self::Tag => ([&tags[..], &[Layer::Entities]].concat(), Vec::new()),
            Self::Dependency => (tags.into(), vec![Layer::Dependency]),
            Self::Constituency => (tags.into(), vec![Layer::Constituency]),
            Self::Analyze => return DefaultLayers::default(),
        };
        DefaultLayers { wanted, required }
    }

    /// Whether `layers` may name it.
    fn gives(self, layer: Layer) -> bool {
        let DefaultLayers { wanted, required } = self.layers();
        let from_tree = self == Self::Dependency && !Layer::PREDICTED.contains(&layer);
        self == Self::Analyze
            || layer == Layer::Tokens
            || from_tree
            || wanted.contains(&layer)
            || required.contains(&layer)
    }
}

macro_rules! endpoint {
    ($name:ident, $path:literal, $endpoint:ident, $summary:literal, $description:literal) => {
        #[utoipa::path(
            post,
            path = $path,
            tag = "text",
            summary = $summary,
            description = $description,
            request_body(
                description = "JSON; or one document as text, Markdown, HTML or CoNLL-U, with the options in the query",
                content(
                    (AnalysisRequest = "application/json", example = json!({"text": "Rex barks. The neighbours don't mind."})),
                    (String = "text/plain", example = "Rex barks."),
                    (String = "text/markdown", example = "**Rex** barks."),
                    (String = "text/html", example = "<p><b>Rex</b> barks.</p>"),
                    (String = "text/x-conllu", example = "1\tRex\t_\t_\t_\t_\t_\t_\t_\t_\n2\tbarks\t_\t_\t_\t_\t_\t_\t_\t_\n\n"),
                ),
            ),
            responses((
                status = 200,
                description = "The analysis, in the form that `format` names",
                content((Analysis = "application/json"), (String = "text/x-conllu"), (String = "text/plain"), (String = "text/tab-separated-values"), (String = "image/svg+xml")),
            )),
        )]
        pub async fn $name(State(app): State<Arc<App>>, request: Request) -> Result<Response, Problem> {
            execute(app, request, |context, head, body| plan(context, head, body, Endpoint::$endpoint, None)).await
        }
    };
}

endpoint!(
    tokenize,
    "/v1/tokenize",
    Tokenize,
    "Find sentences and words",
    "Each comes with its offsets in the text."
);
endpoint!(
    tag,
    "/v1/tag",
    Tag,
    "Tag words",
    "Gives each word its lemma, parts of speech and features, and finds entities."
);
endpoint!(
    parse_dependency,
    "/v1/parse/dependency",
    Dependency,
    "Parse into dependency trees",
    "Gives tags, heads and relations."
);
endpoint!(
    parse_constituency,
    "/v1/parse/constituency",
    Constituency,
    "Parse into phrase trees",
    "Gives tags, brackets and constituents."
);
endpoint!(
    analyze,
    "/v1/analyze",
    Analyze,
    "Analyse text",
    "Gives all that the model has, or the `layers` named, from one encoder pass."
);

/// Analyse text, and reply in one format
///
/// As `/v1/analyze` with `format`. A generated client reads each operation's reply in one way, and this one's as text.
#[utoipa::path(
    post,
    path = "/v1/analyze/{format}",
    tag = "text",
    params(("format" = Format, Path, description = "The form of the reply")),
    request_body(content((AnalysisRequest = "application/json", example = json!({"text": "Rex barks."})))),
    responses((status = 200, description = "The analysis", content((String = "text/*"), (String = "image/svg+xml"), (Object = "application/*")))),
)]
pub async fn analyze_as(
    State(app): State<Arc<App>>,
    format: Result<Path<String>, axum::extract::rejection::PathRejection>,
    request: Request,
) -> Result<Response, Problem> {
    let name = format.map(|Path(name)| name).unwrap_or_default();
    let format =
        Format::deserialize(name.into_deserializer()).map_err(|cause: serde::de::value::Error| {
            Code::InvalidRequest.problem(format!("`format`: {cause}"))
        })?;
    execute(app, request, move |context, head, body| {
        plan(context, head, body, Endpoint::Analyze, Some(format))
    })
    .await
}

fn plan(
    context: &Context,
    head: &Parts,
    body: Bytes,
    endpoint: Endpoint,
    path: Option<Format>,
) -> Result<Plan, Problem> {
    let request::AnalysisRequest { sources, many, options, mut format } =
        request::read(context, head, &body)?;
    format.format = path.unwrap_or(format.format);
    let mut options = Options { default_layers: endpoint.layers(), ..options };
    if let Some(layer) = options.layers.iter().flatten().find(|&&layer| !endpoint.gives(layer)) {
        let detail = format!("`layers`: this endpoint does not give `{layer}`; call `/v1/analyze`");
        return Err(Code::InvalidInput.problem(detail));
    }
    if format.format == Format::Brackets {
        let named = options.layers.as_ref().is_none_or(|layers| layers.contains(&Layer::Constituency));
        if !named || !endpoint.gives(Layer::Constituency) {
            let detail = "`format`: brackets need the `constituency` layer; call `/v1/parse/constituency`";
            return Err(Code::InvalidInput.problem(detail));
        }
    }
    options
        .fit(format.format, sources.iter().any(|source| matches!(source.content, Content::Sentences(_))))?;
    context.default_language(&mut options);
    options.text.loaded_terms = context.settings.terms.clone();
    let output = Output::new(format, false, options.table());
    let job = Job::new(&context.models, options)?;
    if let Some(output) = output {
        let prepared = prepare(context, &job, sources)?;
        let frame = output.frame(&prepared.first_model()?);
        return in_parts(&job, prepared, format.format, output, frame);
    }
    let format = format.format;
    let written: fn(Size) -> usize = match format {
        Format::Svg => |size| svg::max_bytes(size.words, size.bytes),
        _ => |size| 450 * size.words + 4 * size.bytes,
    };
    whole_documents(context, &job, sources, written, move |analysed: Analysed| {
        let bytes = documents::write(format, &analysed.documents, many)
            .map_err(|error| Code::SentenceFailed.problem(error.detail))?;
        Ok(Reply::new(format.media_type(), [bytes], analysed.words()))
    })
}
