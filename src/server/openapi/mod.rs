//! The documented routes, and the OpenAPI document that is generated from them.

mod parts;

use std::sync::{Arc, LazyLock};

use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use serde_json::{Value, json};
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::problem::{Code, Problem};
use super::reply::Reply;
use super::{App, analysis, decoders, evaluation, grammars, oracle, scores, search, status};

type Routes = OpenApiRouter<Arc<App>>;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "treeline",
        description = "Words, tags, dependency trees and phrase trees from raw text.",
        license(name = "MIT OR Apache-2.0", identifier = "MIT OR Apache-2.0"),
    ),
    tags(
        (name = "text", description = "Analysing text"),
        (name = "grammars", description = "Callers' grammars"),
        (name = "decoders", description = "Exact algorithms over callers' scores and trees"),
        (name = "scores", description = "Probabilities, evaluation and conversion"),
        (name = "service", description = "Models, health and metrics"),
    ),
    components(schemas(Problem)),
)]
struct Api;

/// Those that need a key, where the server has keys.
pub fn guarded_routes() -> Routes {
    Routes::new()
        .routes(routes!(analysis::tokenize))
        .routes(routes!(analysis::tag))
        .routes(routes!(analysis::parse_dependency))
        .routes(routes!(analysis::parse_constituency))
        .routes(routes!(analysis::analyze))
        .routes(routes!(analysis::analyze_as))
        .routes(routes!(search::search))
        .routes(routes!(grammars::parse::parse_grammar))
        .routes(routes!(grammars::generate::generate))
        .routes(routes!(decoders::decode_dependency))
        .routes(routes!(decoders::decode_spans))
        .routes(routes!(decoders::decode_tags))
        .routes(routes!(oracle::oracle))
        .routes(routes!(scores::sentences::score))
        .routes(routes!(scores::pairs::score_pairs))
        .routes(routes!(evaluation::evaluate))
        .routes(routes!(evaluation::convert))
        .routes(routes!(status::list_models))
        .routes(routes!(status::metrics))
}

pub fn open_routes() -> Routes {
    static DOCUMENT: LazyLock<String> = LazyLock::new(|| format!("{:#}\n", document()));
    Routes::new()
        .routes(routes!(status::live))
        .routes(routes!(status::ready))
        .route("/openapi.json", get(async || ([(CONTENT_TYPE, Reply::JSON)], DOCUMENT.as_str())))
}

/// One code for each status, what the status means, and an example of its detail.
const ERRORS: [(Code, &str, &str); 11] = [
    (Code::InvalidRequest, "The request does not fit this document", "`txt`: unknown field `txt`"),
    (Code::Unauthorized, "The server has keys, and the request has none of them", "send a valid key"),
    (
        Code::UnknownModel,
        "There is no such model or grammar",
        "`model`: there is no model `xx`; choose from `en`",
    ),
    (Code::BodyTimeout, "The body came too slowly", "the body did not arrive within 60 s"),
    (Code::BodyTooLarge, "The request is past a limit of size", "the body is larger than 16777216 bytes"),
    (Code::UnsupportedMediaType, "The body's type or encoding is not supported", "set `Content-Type`"),
    (
        Code::InvalidInput,
        "The request fits this document but cannot be done",
        "`tokens[0][1]`: a word cannot be blank",
    ),
    (Code::Overloaded, "The server is full; try again after `Retry-After` seconds", "the queue is full"),
    (
        Code::Internal,
        "A fault in the server, which cost only this request",
        "the analysis failed unexpectedly",
    ),
    (Code::ShuttingDown, "The server is stopping", "the server is stopping"),
    (
        Code::DeadlineExceeded,
        "The work passed its deadline and was stopped",
        "the work took longer than 120 s",
    ),
];

const TEXT: &[&str] = &["text", "texts", "tokens"];
const TEXT_OR_TREES: &[&str] = &["text", "texts", "tokens", "brackets", "conllu"];
const GRAMMAR: &[&str] = &["grammar", "rules"];
/// The groups of fields of which a request gives exactly one.
const EXACTLY_ONE: [(&str, &[&[&str]]); 8] = [
    ("AnalysisRequest", &[TEXT]),
    ("GrammarRequest", &[TEXT, GRAMMAR]),
    ("GenerateRequest", &[GRAMMAR]),
    ("ScoreRequest", &[TEXT_OR_TREES]),
    ("SearchRequest", &[TEXT_OR_TREES]),
    ("Pattern", &[&["semgrex", "tregex"]]),
    ("OracleRequest", &[&["conllu", "heads"]]),
    ("ConvertRequest", &[&["brackets", "conllu"]]),
];

fn document() -> Value {
    let guarded = guarded_routes().into_openapi();
    let api = Api::openapi().merge_from(guarded.clone()).merge_from(open_routes().into_openapi());
    let mut document = serde_json::to_value(api).expect("plain data serialises");
    parts::assemble(&mut document);
    document["components"]["securitySchemes"] = json!({"key": {"type": "http", "scheme": "bearer", "description": "Needed only where the server was given keys"}});
    for (code, description, detail) in ERRORS {
        let content =
            json!({"schema": {"$ref": "#/components/schemas/Problem"}, "example": code.problem(detail)});
        let response = &mut document["components"]["responses"][format!("Error{}", code.status().as_u16())];
        *response = json!({"description": description, "content": {Problem::MEDIA_TYPE: content}});
        if matches!(code, Code::Overloaded | Code::ShuttingDown) {
            response["headers"] =
                json!({"Retry-After": {"description": "Seconds to wait", "schema": {"type": "integer"}}});
        }
    }
    for (path, item) in document["paths"].as_object_mut().into_iter().flatten() {
        let needs_key = guarded.paths.paths.contains_key(path);
        for (method, operation) in item.as_object_mut().into_iter().flatten() {
            let applies = |code: &Code| match code {
                Code::Unauthorized => needs_key,
                Code::Overloaded | Code::Internal => true,
                _ => method == "post" || (*code == Code::ShuttingDown && path == "/health/ready"),
            };
            for status in
                ERRORS.map(|(code, ..)| code).into_iter().filter(applies).map(|code| code.status().as_u16())
            {
                operation["responses"][status.to_string()] =
                    json!({"$ref": format!("#/components/responses/Error{status}")});
            }
            if needs_key {
                operation["security"] = json!([{}, {"key": []}]);
            }
        }
    }
    for (schema, groups) in EXACTLY_ONE {
        // Generators would turn a `oneOf` at the top into a union. Under `then`, only validators read it.
        let given =
            |field: &&str| json!({"required": [field], "properties": {*field: {"not": {"type": "null"}}}});
        let rules: Vec<_> = groups
            .iter()
            .map(|fields| json!({"oneOf": fields.iter().map(given).collect::<Vec<_>>()}))
            .collect();
        document["components"]["schemas"][schema]["if"] = json!({"type": "object"});
        document["components"]["schemas"][schema]["then"] = json!({"allOf": rules});
    }
    document["components"]["schemas"]["Analysis"]["examples"] = json!([example_analysis()]);
    document
}

fn example_analysis() -> Value {
    let word = |id: usize, text: &str, start: usize, [lemma, upos, xpos, deprel]: [&str; 4], head: usize| {
        json!({"id": id, "text": text, "start": start, "end": start + text.len(), "lemma": lemma, "upos": upos,
               "xpos": xpos, "head": head, "deprel": deprel})
    };
    json!({"model": "en", "documents": [{"language": "en", "model": "en", "sentences": [{
        "text": "Go!", "start": 0, "end": 3, "paragraph": 0,
        "words": [word(1, "Go", 0, ["go", "VERB", "VB", "root"], 0), word(2, "!", 2, ["!", "PUNCT", ".", "punct"], 1)],
        "multiword_tokens": [],
        "brackets": "(ROOT (S (VP (VB Go)) (. !)))",
        "constituents": [
            {"label": "S", "first": 1, "last": 2, "start": 0, "end": 3, "head": 1},
            {"label": "VP", "first": 1, "last": 1, "start": 0, "end": 2, "head": 1, "parent": 0},
        ],
    }]}]})
}
