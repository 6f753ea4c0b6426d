//! The endpoints for a caller's grammar.

pub mod generate;
pub mod parse;

use std::sync::Arc;

use serde::Deserialize;
use utoipa::ToSchema;

use super::Context;
use super::problem::{Code, Problem};
use crate::grammar::{Grammar, GrammarError};

#[derive(Deserialize, ToSchema)]
pub struct GrammarChoice {
    /// A name from `/v1/models`.
    grammar: Option<String>,
    /// A grammar in NLTK's text form, with probabilities or without.
    rules: Option<String>,
}

impl GrammarChoice {
    /// A loaded grammar; or one from the request, which still needs its [`Grammar::check`], with the bytes that it holds.
    fn read(&self, context: &Context) -> Result<(Arc<Grammar>, usize), Problem> {
        match (&self.grammar, &self.rules) {
            (Some(name), None) => Ok((context.models.grammar(name)?, 0)),
            (None, Some(rules)) => {
                let cost = Grammar::plan_reading(rules)
                    .map_err(|cause| Code::BodyTooLarge.problem(format!("`rules`: {cause}")))?;
                Ok((Arc::new(Grammar::from_text(rules)?), cost.scratch))
            }
            _ => Err(Code::InvalidRequest.problem("give exactly one of `grammar` and `rules`")),
        }
    }
}

impl From<GrammarError> for Problem {
    fn from(error: GrammarError) -> Self {
        Code::InvalidGrammar.problem(format!("`rules`, {error}"))
    }
}
