//! Errors, as RFC 9457 problem details.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::engine::EngineError;
use crate::format::Failure;

/// A stable name for the kind of error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    MalformedBody,
    InvalidRequest,
    Unauthorized,
    NotFound,
    UnknownModel,
    UnknownGrammar,
    MethodNotAllowed,
    BodyTimeout,
    BodyTooLarge,
    TooManyDocuments,
    TooManyWords,
    ReplyTooLarge,
    UnsupportedMediaType,
    InvalidInput,
    InvalidGrammar,
    MissingLayer,
    UnsupportedLanguage,
    NoStructure,
    SentenceFailed,
    Overloaded,
    TooManyConnections,
    Internal,
    DamagedModel,
    /// No caller sees it: the request is planned again where it may wait for the model.
    NotLoaded,
    ShuttingDown,
    DeadlineExceeded,
}

impl Code {
    pub fn status(self) -> StatusCode {
        match self {
            Self::MalformedBody | Self::InvalidRequest => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::NotFound | Self::UnknownModel | Self::UnknownGrammar => StatusCode::NOT_FOUND,
            Self::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Self::BodyTimeout => StatusCode::REQUEST_TIMEOUT,
            Self::BodyTooLarge | Self::TooManyDocuments | Self::TooManyWords | Self::ReplyTooLarge => {
                StatusCode::PAYLOAD_TOO_LARGE
            }
            Self::UnsupportedMediaType => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::InvalidInput
            | Self::InvalidGrammar
            | Self::MissingLayer
            | Self::UnsupportedLanguage
            | Self::NoStructure
            | Self::SentenceFailed => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Overloaded | Self::TooManyConnections => StatusCode::TOO_MANY_REQUESTS,
            Self::Internal | Self::DamagedModel | Self::NotLoaded => StatusCode::INTERNAL_SERVER_ERROR,
            Self::ShuttingDown => StatusCode::SERVICE_UNAVAILABLE,
            Self::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
        }
    }

    pub fn problem(self, detail: impl Into<String>) -> Problem {
        let status = self.status().as_u16();
        let title = self.status().canonical_reason().unwrap_or_default();
        Problem { r#type: "about:blank", title, status, code: self, detail: detail.into() }
    }
}

/// An RFC 9457 problem.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Problem {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// A stable name for the kind of error. Later releases may add more.
    #[schema(value_type = String)]
    pub code: Code,
    /// The field, line or limit at fault, and how to mend it.
    pub detail: String,
}

impl Problem {
    pub const MEDIA_TYPE: &str = "application/problem+json";

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data serialises")
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response =
            (self.code.status(), [(header::CONTENT_TYPE, Self::MEDIA_TYPE)], self.to_json()).into_response();
        let advice = match self.code {
            Code::Overloaded | Code::ShuttingDown => Some((header::RETRY_AFTER, "1")),
            Code::Unauthorized => Some((header::WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        response.headers_mut().extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        // The log takes the code from here, and the adapters the detail.
        response.extensions_mut().insert(self);
        response
    }
}

impl From<EngineError> for Problem {
    fn from(error: EngineError) -> Self {
        let code = match error {
            EngineError::UnknownGrammar { .. } => Code::UnknownGrammar,
            EngineError::UnknownModel { .. } => Code::UnknownModel,
            EngineError::UnsupportedLanguage { .. } => Code::UnsupportedLanguage,
            EngineError::OutOfMemory(..) => Code::ReplyTooLarge,
            EngineError::NotLoaded => Code::NotLoaded,
            EngineError::Load(error) => {
                tracing::error!(%error, "cannot load a model");
                // The folder is no business of the caller's.
                let file = error.path.file_name().unwrap_or_default().display();
                return Code::DamagedModel.problem(format!("the server cannot load {file}: {}", error.cause));
            }
            EngineError::MissingLayer { .. } => Code::MissingLayer,
            EngineError::Invalid { .. } | EngineError::Refused(_) => Code::InvalidInput,
            EngineError::Panicked => Code::Internal,
        };
        code.problem(error.to_string())
    }
}

/// For the forms of reply that have no place for the error of one sentence or document.
impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        let code = match failure.error.code {
            _ if failure.sentence.is_some() => Code::SentenceFailed,
            "unsupported_language" => Code::UnsupportedLanguage,
            "missing_layer" => Code::MissingLayer,
            _ => Code::InvalidInput,
        };
        code.problem(failure.to_string())
    }
}
