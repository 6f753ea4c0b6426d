//! `/v1/score/pairs`: whether a model prefers the good sentence of each pair.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Probability;
use crate::doc::Likelihood;
use crate::engine::{DEFAULT_SCORER, Job, Options, pair_sources};
use crate::server::Context;
use crate::server::fields::Fields;
use crate::server::plans::whole_documents;
use crate::server::problem::{Code, Problem};
use crate::server::reply::Reply;
use crate::server::work::{Plan, json_endpoint};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"pairs": [{"good": "The dogs bark.", "bad": "The dogs barks."}]}))]
pub struct PairsRequest {
    /// A model or grammar that scores sentences; by default `en-lm`.
    model: Option<String>,
    #[schema(min_items = 1)]
    pairs: Vec<Pair>,
}

/// Each is taken as one sentence.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Pair {
    good: String,
    bad: String,
}

#[derive(Serialize, ToSchema)]
pub struct PairScores<'a> {
    model: &'a str,
    /// The share of the pairs that are `correct`, from 0 to 1.
    accuracy: f64,
    /// In the order of the request.
    pairs: Vec<ScoredPair<'a>>,
}

#[derive(Serialize, ToSchema)]
struct ScoredPair<'a> {
    good: Probability<'a>,
    bad: Probability<'a>,
    /// Whether the good sentence is the more probable. A tie is not correct.
    correct: bool,
}

json_endpoint! {
    /// Score minimal pairs
    score_pairs, "/v1/score/pairs", "scores", PairsRequest => PairScores, plan
}

fn plan(context: &Context, fields: Fields) -> Result<Plan, Problem> {
    let PairsRequest { model, pairs } = fields.only()?;
    let model = model.unwrap_or(DEFAULT_SCORER.into());
    let limit = context.settings.max_documents / 2;
    let job = Job::new(
        &context.models,
        Options { model: Some(model.clone()), ..Options::whole_sentence_scores() },
    )?;
    if pairs.is_empty() {
        return Err(Code::InvalidInput.problem("`pairs`: give at least one"));
    } else if pairs.len() > limit {
        return Err(Code::TooManyDocuments
            .problem(format!("there are {} `pairs` and the limit is {limit}; send fewer", pairs.len())));
    }
    let sources = pair_sources(pairs.into_iter().map(|pair| [pair.good, pair.bad]))?;
    whole_documents(
        context,
        &job,
        sources,
        |size| 200 + size.bytes,
        move |analysed| {
            let sentences = analysed.documents.iter().flat_map(|document| &document.sentences);
            let scores: Vec<&Likelihood> = sentences.filter_map(|sentence| sentence.likelihood()).collect();
            let scored = scores.as_chunks().0.iter().map(|[good, bad]| ScoredPair {
                good: (&good.log_prob).into(),
                bad: (&bad.log_prob).into(),
                correct: good.is_above(bad),
            });
            let pairs: Vec<_> = scored.collect();
            let accuracy = pairs.iter().filter(|pair| pair.correct).count() as f64 / pairs.len() as f64;
            Ok(Reply::json(&PairScores { model: &model, accuracy, pairs }, analysed.words()))
        },
    )
}
