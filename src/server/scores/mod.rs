//! The endpoints that say how probable sentences and trees are.

pub mod pairs;
pub mod sentences;

use serde::Serialize;
use utoipa::ToSchema;

/// Exactly one of the two is given.
#[derive(Serialize, ToSchema)]
struct Probability<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    log_prob: Option<f64>,
    /// Why the probability is zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    reason: Option<&'a str>,
}

impl<'a> From<&'a Result<f64, String>> for Probability<'a> {
    fn from(log_prob: &'a Result<f64, String>) -> Self {
        Self {
            log_prob: log_prob.as_ref().ok().copied(),
            reason: log_prob.as_ref().err().map(String::as_str),
        }
    }
}
