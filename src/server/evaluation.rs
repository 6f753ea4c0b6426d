//! `/v1/evaluate` and `/v1/convert`, which work on the caller's own annotations.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Context;
use super::annotations::{Annotations, MAX_GIVEN_WORDS, lines};
use super::fields::Fields;
use super::plans::{in_parts, prepare};
use super::problem::{Code, Problem};
use super::reply::Reply;
use super::work::{Plan, json_endpoint};
use crate::engine::{Content, HeadRules, Job, Options, Source};
use crate::eval::{self, Evaluation, StreamError};
use crate::format::{AnnotationFormat, Format, Output, json, json_frame};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"format": "brackets", "gold": "(S (NP (PRP We)) (VP (VBD left)))", "system": "(S (PRP We) (VP (VBD left)))"}))]
pub struct EvaluateRequest {
    format: AnnotationFormat,
    gold: String,
    system: String,
    /// Phrase labels that do not count, such as `NML`.
    ignore_labels: Option<Vec<String>>,
}

json_endpoint! {
    /// Score a system's annotations against gold ones
    evaluate, "/v1/evaluate", "scores", EvaluateRequest => Evaluation, plan_evaluation
}

fn plan_evaluation(_: &Context, fields: Fields) -> Result<Plan, Problem> {
    let EvaluateRequest { format, gold, system, ignore_labels } = fields.only()?;
    let bytes = gold.len() + system.len();
    Ok(Plan::one_task(eval::cost(bytes, MAX_GIVEN_WORDS), bytes, move || {
        let [mut gold, mut system] = [&gold, &system].map(|file| format.sentences(lines(file.as_bytes())));
        let ignored = ignore_labels.unwrap_or_default();
        let report = eval::evaluate_streams(format, [&mut gold, &mut system], &ignored, MAX_GIVEN_WORDS);
        let report = report.map_err(|error| {
            Code::InvalidInput.problem(match error {
                StreamError::Gold(error) => format!("`gold`, {error}"),
                StreamError::System(error) => format!("`system`, {error}"),
                other => other.to_string(),
            })
        })?;
        Ok(Reply::json(&report.to_json(), 0))
    }))
}

/// Give exactly one of the two.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"brackets": "(S (NP (PRP We)) (VP (VBD left)))"}))]
pub struct ConvertRequest {
    /// Phrase trees with Penn Treebank labels, which get their dependencies from head rules.
    brackets: Option<String>,
    /// Dependency trees, which are only checked.
    conllu: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Converted<'a> {
    documents: Vec<json::Document<'a>>,
}

json_endpoint! {
    /// Convert phrase trees to dependencies, and say whether trees are projective
    convert, "/v1/convert", "scores", ConvertRequest => Converted, plan_conversion
}

fn plan_conversion(context: &Context, fields: Fields) -> Result<Plan, Problem> {
    let request: ConvertRequest = fields.only()?;
    let (field, format, text) = match (request.brackets, request.conllu) {
        (Some(text), None) => ("`brackets`", AnnotationFormat::Brackets, text),
        (None, Some(text)) => ("`conllu`", AnnotationFormat::Conllu, text),
        _ => return Err(Code::InvalidRequest.problem("give exactly one of `brackets` and `conllu`")),
    };
    let sentences = Annotations::new(context).read(field, format.sentences(lines(text.as_bytes())))?;
    let job = Job::new(&context.models, Options::over_annotations(Arc::new(HeadRules)))?;
    let prepared = prepare(context, &job, vec![Source::whole(None, Content::Sentences(sentences))])?;
    in_parts(
        &job,
        prepared,
        Format::Json,
        Output::analysis(false),
        json_frame(&Converted { documents: Vec::new() }),
    )
}
