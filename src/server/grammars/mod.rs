//! The endpoints for a caller's grammar.

pub mod generate;
pub mod parse;

use std::sync::Arc;

use super::App;
use super::problem::{Code, Problem};
use crate::grammar::{Grammar, GrammarError};

/// A loaded grammar, or one from the request, which still needs its [`Grammar::check`].
fn chosen(app: &App, name: Option<&str>, rules: Option<&str>) -> Result<Arc<Grammar>, Problem> {
    match (name, rules) {
        (Some(name), None) => Ok(app.models.grammar(name)?.clone()),
        (None, Some(rules)) => Ok(Arc::new(Grammar::from_text(rules)?)),
        _ => Err(Code::InvalidRequest.problem("give exactly one of `grammar` and `rules`")),
    }
}

impl From<GrammarError> for Problem {
    fn from(error: GrammarError) -> Self {
        Code::InvalidGrammar.problem(format!("`rules`, {error}"))
    }
}
