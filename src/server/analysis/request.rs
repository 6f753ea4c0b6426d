//! The request that the text endpoints share, from JSON or from a plain body and a query.

use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use utoipa::{IntoParams, ToSchema};

use crate::doc::{Column, Layer, OffsetUnit};
use crate::engine::{Content, Options, SentenceMode, Source};
use crate::format::conllu;
use crate::server::http::upload;
use crate::server::problem::{Code, Problem};

/// Give exactly one of `text`, `texts` and `tokens`.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AnalysisRequest {
    /// One document. A blank line always ends a sentence, and a single line break is a space.
    text: Option<String>,
    /// Several documents. The reply keeps their order.
    texts: Option<Vec<String>>,
    /// One id for each document, which the reply echoes.
    ids: Option<Vec<String>>,
    /// One document as sentences of words, which are kept as they are. Offsets refer to the words joined by
    /// single spaces.
    tokens: Option<Vec<Vec<String>>>,
    /// A name from `/v1/models`; by default `en`.
    model: Option<String>,
    /// By default, all that the endpoint and the model give.
    layers: Option<Vec<Layer>>,
    /// By default, `auto` for text and `lines` for tokens.
    sentences: Option<SentenceMode>,
    /// Words whose full stop does not by itself end a sentence. Their letter case does not matter.
    abbreviations: Option<Vec<String>>,
    /// By default, `codepoint`.
    offsets: Option<OffsetUnit>,
    /// Forbids crossing arcs.
    projective: Option<bool>,
}

/// `spacy` is the JSON that spaCy's `Doc.from_json` reads, or a list of such for `texts`.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Json,
    Conllu,
    Brackets,
    Svg,
    Spacy,
}

/// An option that a JSON body sets too takes its value from the body.
#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Query {
    /// The form of the reply; by default `json`.
    #[param(inline)]
    format: Option<Format>,
    /// As in the JSON body, which takes precedence.
    model: Option<String>,
    /// As in the JSON body, separated by commas.
    layers: Option<String>,
    /// As in the JSON body.
    sentences: Option<SentenceMode>,
    /// As in the JSON body, separated by commas.
    abbreviations: Option<String>,
    /// As in the JSON body.
    offsets: Option<OffsetUnit>,
    /// As in the JSON body.
    projective: Option<bool>,
    /// Columns of a CoNLL-U body to leave alone, separated by commas: `lemma`, `upos`, `xpos`, `feats`, `head`,
    /// `deprel`.
    keep: Option<String>,
}

pub struct Asked {
    pub sources: Vec<Source>,
    /// Whether the documents came as a list.
    pub many: bool,
    pub model: Option<String>,
    pub options: Options,
    pub format: Format,
}

fn list<T: DeserializeOwned>(field: &str, text: Option<String>) -> Result<Option<Vec<T>>, Problem> {
    let item = |item: &str| {
        let parsed: Result<T, serde::de::value::Error> = T::deserialize(item.into_deserializer());
        parsed.map_err(|cause| Code::InvalidInput.problem(format!("`{field}`: {cause}")))
    };
    text.map(|text| text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(item).collect())
        .transpose()
}

pub fn read(head: &Parts, body: &[u8]) -> Result<Asked, Problem> {
    let query: Query = upload::query(head)?;
    let mut fields = AnalysisRequest::default();
    let contents = match upload::media_type(head).as_str() {
        "application/json" => {
            fields = upload::json(body)?;
            None
        }
        "text/plain" => Some(vec![Content::Text(upload::text(body)?.to_owned())]),
        "text/x-conllu" => {
            let sentences =
                conllu::read(body).map_err(|error| Code::InvalidInput.problem(format!("CoNLL-U {error}")))?;
            Some(vec![Content::Sentences(sentences)])
        }
        _ => {
            return Err(Code::UnsupportedMediaType
                .problem("set `Content-Type` to `application/json`, `text/plain` or `text/x-conllu`"));
        }
    };
    let many = fields.texts.is_some();
    let contents = match (contents, fields.text, fields.texts, fields.tokens) {
        (Some(contents), ..) => contents,
        (_, Some(text), None, None) => vec![Content::Text(text)],
        (_, None, Some(texts), None) => texts.into_iter().map(Content::Text).collect(),
        (_, None, None, Some(tokens)) => vec![Content::Tokens(tokens)],
        _ => return Err(Code::InvalidRequest.problem("give exactly one of `text`, `texts` and `tokens`")),
    };
    if let Some(ids) = fields.ids.as_ref().filter(|ids| ids.len() != contents.len()) {
        let (ids, documents) = (ids.len(), contents.len());
        return Err(Code::InvalidInput
            .problem(format!("`ids`: there are {ids} for {documents} documents; give one for each")));
    }
    let mut ids = fields.ids.into_iter().flatten();
    let options = Options {
        layers: fields.layers.or(list("layers", query.layers)?),
        sentences: fields.sentences.or(query.sentences),
        abbreviations: fields
            .abbreviations
            .or(list("abbreviations", query.abbreviations)?)
            .unwrap_or_default(),
        offsets: fields.offsets.or(query.offsets).unwrap_or_default(),
        projective: fields.projective.or(query.projective).unwrap_or_default(),
        keep: list::<Column>("keep", query.keep)?.unwrap_or_default(),
    };
    let sources = contents.into_iter().map(|content| Source::whole(ids.next(), content)).collect();
    Ok(Asked {
        sources,
        many,
        model: fields.model.or(query.model),
        options,
        format: query.format.unwrap_or_default(),
    })
}
