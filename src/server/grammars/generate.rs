//! `/v1/generate`

use super::GrammarChoice;
use crate::engine::{Generated, Generation};
use crate::server::Context;
use crate::server::fields::Fields;
use crate::server::problem::Problem;
use crate::server::reply::Reply;
use crate::server::work::{Plan, json_endpoint};

/// Give exactly one of `grammar` and `rules`. Without probabilities, a symbol's rules are equally likely.
#[derive(utoipa::ToSchema)]
#[schema(example = json!({"grammar": "telescope", "n": 3, "seed": 1}))]
pub struct GenerateRequest {}

json_endpoint! {
    /// Sample sentences from a grammar
    generate, "/v1/generate", "grammars", GenerateRequest => Generated, plan
}

fn plan(context: &Context, fields: Fields) -> Result<Plan, Problem> {
    let choice: GrammarChoice = fields.take()?;
    let options = fields.only()?;
    let (grammar, held) = choice.read(context)?;
    let generation = Generation::new(grammar, options);
    Ok(Plan::one_task(generation.plan()?, held, move || {
        Ok(Reply::new(Reply::JSON, [generation.to_json()?], 0))
    }))
}
