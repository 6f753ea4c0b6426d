//! The five endpoints that analyse text. They differ only in the layers that they ask for.

mod request;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::response::Response;
use bytes::Bytes;
use request::{AnalysisRequest, Format, Query};

use super::App;
use super::plans::{self, Analysed, whole_documents};
use super::problem::{Code, Problem};
use super::reply::Reply;
use super::work::{Plan, execute};
use crate::doc::{Layer, OffsetUnit};
use crate::engine::{Content, DEFAULT_MODEL, Job, MAX_WORDS, too_long};
use crate::format::json::Analysis;
use crate::format::{Output, spacy, svg};

#[derive(Clone, Copy, PartialEq)]
enum Endpoint {
    Tokenize,
    Tag,
    Dependency,
    Constituency,
    Analyze,
}

impl Endpoint {
    /// The layers that it gives with a model that has `available`.
    fn layers(self, available: &[Layer]) -> Vec<Layer> {
        let tags: Vec<Layer> = Layer::TAGS.into_iter().filter(|layer| available.contains(layer)).collect();
        match self {
            Self::Tokenize => vec![Layer::Tokens],
            // Asking for a layer that the model lacks gets the caller the right error.
            Self::Tag if available.contains(&Layer::Entities) => [tags, vec![Layer::Entities]].concat(),
            Self::Tag if tags.is_empty() => vec![Layer::Upos],
            Self::Tag => tags,
            Self::Dependency => [tags, vec![Layer::Dependency]].concat(),
            Self::Constituency => [tags, vec![Layer::Constituency]].concat(),
            Self::Analyze => available.into(),
        }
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
            params(Query),
            request_body(
                description = "JSON; or one document as text or CoNLL-U, with the options in the query",
                content(
                    (AnalysisRequest = "application/json", example = json!({"text": "Rex barks. The neighbours don't mind."})),
                    (String = "text/plain", example = "Rex barks."),
                    (String = "text/x-conllu", example = "1\tRex\t_\t_\t_\t_\t_\t_\t_\t_\n2\tbarks\t_\t_\t_\t_\t_\t_\t_\t_\n\n"),
                ),
            ),
            responses((
                status = 200,
                description = "The analysis, in the form that `format` names",
                content((Analysis = "application/json"), (String = "text/x-conllu"), (String = "text/plain"), (String = "image/svg+xml")),
            )),
        )]
        pub async fn $name(State(app): State<Arc<App>>, request: Request) -> Result<Response, Problem> {
            execute(app, request, |app, head, body| plan(app, head, body, Endpoint::$endpoint)).await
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

fn plan(app: &App, head: &Parts, body: Bytes, endpoint: Endpoint) -> Result<Plan, Problem> {
    let mut request = request::read(head, &body)?;
    let model = app.models.get(request.model.as_deref().unwrap_or(DEFAULT_MODEL))?;
    let offered = endpoint.layers(&model.layers());
    let layers = request.options.layers.get_or_insert_with(|| {
        // A given MISC column is kept as it is, unless entities are asked for by name.
        let given = request.sources.iter().any(|source| matches!(source.content, Content::Sentences(_)));
        let columns = model.column_layers(!given);
        let fits = |layer: &Layer| {
            request.format != Format::Conllu || endpoint == Endpoint::Constituency || columns.contains(layer)
        };
        offered.iter().copied().filter(fits).collect()
    });
    let foreign = |layer: &&Layer| {
        endpoint != Endpoint::Analyze && **layer != Layer::Tokens && !offered.contains(layer)
    };
    if let Some(layer) = layers.iter().find(foreign) {
        return Err(Code::InvalidInput
            .problem(format!("`layers`: this endpoint does not give `{layer}`; call `/v1/analyze`")));
    }
    if request.format == Format::Brackets && !layers.contains(&Layer::Constituency) {
        return Err(Code::InvalidInput
            .problem("`format`: brackets need the `constituency` layer; call `/v1/parse/constituency`"));
    }
    if let Some(field) = request.options.needing_json().filter(|_| request.format != Format::Json) {
        return Err(
            Code::InvalidInput.problem(format!("`{field}`: only the `json` format has a place for it"))
        );
    } else if request.options.confidence && matches!(request.format, Format::Brackets | Format::Spacy) {
        return Err(Code::InvalidInput.problem("`confidence`: this format has no place for probabilities"));
    }
    if request.format == Format::Spacy {
        request.options.offsets = OffsetUnit::Utf8;
    }
    let job = Job::new(model, request.options)?;
    let many = request.many;
    let parts = |output, media_type, sources| plans::in_parts(app, &job, sources, output, media_type);
    match request.format {
        Format::Json => parts(Output::Json, Reply::JSON, request.sources),
        Format::Conllu => parts(Output::Conllu, "text/x-conllu; charset=utf-8", request.sources),
        Format::Brackets => parts(Output::Brackets, "text/plain; charset=utf-8", request.sources),
        Format::Svg => whole_documents(app, &job, request.sources, draw),
        Format::Spacy => {
            let texts: Vec<String> = request.sources.iter().map(|source| source.content.text()).collect();
            request.sources.iter_mut().for_each(|source| spacy_white_space(&mut source.content));
            whole_documents(app, &job, request.sources, move |analysed| {
                let docs = texts
                    .iter()
                    .zip(&analysed.documents)
                    .map(|(text, document)| spacy::Doc::new(text, &document.sentences));
                match &docs.collect::<Vec<_>>()[..] {
                    [doc] if !many => Ok(Reply::json(doc, analysed.words())),
                    docs => Ok(Reply::json(&docs, analysed.words())),
                }
            })
        }
    }
}

fn draw(analysed: Analysed) -> Result<Reply, Problem> {
    let sentences = analysed.documents.iter().flat_map(|document| &document.sentences);
    // Given trees can be longer than parsed ones, and laying out arcs takes the square of their number.
    if let Some(words) =
        sentences.clone().map(|sentence| sentence.words.len()).find(|&words| words > MAX_WORDS)
    {
        return Err(Code::SentenceFailed.problem(too_long(words, MAX_WORDS, " for a picture").detail));
    }
    Ok(Reply::new("image/svg+xml; charset=utf-8", [svg::draw(sentences).into_bytes()], analysed.words()))
}

/// Python counts four control characters as white space, and spaCy refuses a word made of them.
fn spacy_white_space(content: &mut Content) {
    if let Content::Text(text) = content {
        *text = text.replace(['\u{1c}', '\u{1d}', '\u{1e}', '\u{1f}'], " ");
    }
}
