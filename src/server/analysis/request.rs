//! The request that the text endpoints share, from JSON or from a plain body and a query.

use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use utoipa::{IntoParams, ToSchema};

use crate::doc::{Column, Layer, OffsetUnit};
use crate::engine::{Content, Options, SentenceMode, Source, WrittenConstraint, checked_beam, checked_k};
use crate::format::conllu;
use crate::format::whole_number;
use crate::model::Decoder;
use crate::server::http::upload;
use crate::server::problem::{Code, Problem};
use crate::server::text_fields::request_with_text;

request_with_text! {
    /// Give exactly one of `text`, `texts` and `tokens`.
    pub struct AnalysisRequest {
        /// A name from `/v1/models`; by default `en`.
        model: Option<String>,
        /// By default, all that the endpoint and the model give.
        layers: Option<Vec<Layer>>,
        /// Forbids crossing arcs.
        projective: Option<bool>,
        /// Adds probabilities to tags, heads, relations and constituents.
        confidence: Option<bool>,
        /// Adds `alternatives`: this many of the likeliest trees of each kind.
        #[schema(minimum = 1, maximum = 100)]
        #[serde(default, deserialize_with = "whole_number")]
        k: Option<usize>,
        /// Tags, arcs and phrases that the analysis must have, or must not.
        constraints: Option<Vec<WrittenConstraint>>,
        /// For an induced grammar; by default `minimum_risk`.
        decoder: Option<Decoder>,
        /// Adds each sentence's `latent` vector, from a compound grammar.
        latent: Option<bool>,
        /// How many parses a transition model follows at once; 1 is greedy. By default, the model's own choice.
        #[schema(minimum = 1, maximum = 64)]
        #[serde(default, deserialize_with = "whole_number")]
        beam: Option<usize>,
        /// Adds each sentence's `trace`, from a transition model.
        trace: Option<bool>,
    }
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
    /// As in the JSON body.
    confidence: Option<bool>,
    /// As in the JSON body.
    #[param(minimum = 1, maximum = 100)]
    k: Option<usize>,
    /// As in the JSON body.
    decoder: Option<Decoder>,
    /// As in the JSON body.
    latent: Option<bool>,
    /// As in the JSON body.
    #[param(minimum = 1, maximum = 64)]
    beam: Option<usize>,
    /// As in the JSON body.
    trace: Option<bool>,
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
    let (mut fields, content) = match upload::media_type(head).as_str() {
        "application/json" => (upload::json(body)?, None),
        "text/plain" => (AnalysisRequest::default(), Some(Content::Text(upload::text(body)?.to_owned()))),
        "text/x-conllu" => {
            let sentences =
                conllu::read(body).map_err(|error| Code::InvalidInput.problem(format!("CoNLL-U {error}")))?;
            (AnalysisRequest::default(), Some(Content::Sentences(sentences)))
        }
        _ => {
            return Err(Code::UnsupportedMediaType
                .problem("set `Content-Type` to `application/json`, `text/plain` or `text/x-conllu`"));
        }
    };
    let mut text = fields.take_text();
    let query_k = query.k.map(checked_k).transpose()?;
    text.sentences = text.sentences.or(query.sentences);
    text.abbreviations = text.abbreviations.or(list("abbreviations", query.abbreviations)?);
    text.offsets = text.offsets.or(query.offsets);
    let many = text.texts.is_some();
    let (sources, options) = text.read(content)?;
    let options = Options {
        layers: fields.layers.or(list("layers", query.layers)?),
        projective: fields.projective.or(query.projective).unwrap_or_default(),
        confidence: fields.confidence.or(query.confidence).unwrap_or_default(),
        k: fields.k.or(query_k.map(Into::into)),
        decoder: fields.decoder.or(query.decoder),
        latent: fields.latent.or(query.latent).unwrap_or_default(),
        beam: fields.beam.or(query.beam.map(checked_beam).transpose()?.map(Into::into)),
        trace: fields.trace.or(query.trace).unwrap_or_default(),
        constraints: fields.constraints.unwrap_or_default(),
        keep: list::<Column>("keep", query.keep)?.unwrap_or_default(),
        ..options
    };
    Ok(Asked {
        sources,
        many,
        model: fields.model.or(query.model),
        options,
        format: query.format.unwrap_or_default(),
    })
}
