//! `/v1/evaluate` and `/v1/convert`, which work on the caller's own annotations.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::App;
use super::problem::{Code, Problem};
use super::reply::Reply;
use super::work::{Plan, json_endpoint};
use crate::doc::OffsetUnit;
use crate::engine::to_dependencies;
use crate::eval::{self, Evaluation};
use crate::format::{AnnotationFormat, json};

/// These files take about as much memory for this many bytes as an analysis does for a word.
const BYTES_FOR_A_WORD: usize = 3;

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

fn plan_evaluation(
    _: &App,
    EvaluateRequest { format, gold, system, ignore_labels }: EvaluateRequest,
) -> Result<Plan, Problem> {
    Ok(Plan::one_task((gold.len() + system.len()) / BYTES_FOR_A_WORD, move || {
        let gold = format.read(gold.as_bytes()).map_err(Problem::in_field("gold"))?;
        let system = format.read(system.as_bytes()).map_err(Problem::in_field("system"))?;
        let report = eval::evaluate(format, &gold, &system, &ignore_labels.unwrap_or_default());
        Ok(Reply::json(
            &report.map_err(|mismatch| Code::InvalidInput.problem(mismatch.to_string()))?.to_json(),
            0,
        ))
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

fn plan_conversion(_: &App, request: ConvertRequest) -> Result<Plan, Problem> {
    let (field, format, text) = match (request.brackets, request.conllu) {
        (Some(text), None) => ("brackets", AnnotationFormat::Brackets, text),
        (None, Some(text)) => ("conllu", AnnotationFormat::Conllu, text),
        _ => return Err(Code::InvalidRequest.problem("give exactly one of `brackets` and `conllu`")),
    };
    Ok(Plan::one_task(text.len() / BYTES_FOR_A_WORD, move || {
        let mut sentences = format.read(text.as_bytes()).map_err(Problem::in_field(field))?;
        let mut start = 0;
        let mut verdicts = Vec::new();
        for sentence in &mut sentences {
            let verdict = to_dependencies(sentence);
            verdicts.push(verdict.as_ref().ok().copied());
            (sentence.start, sentence.error) = (start, verdict.err());
            start += OffsetUnit::Codepoint.length(&sentence.text) + 1;
        }
        let mut written: Vec<_> =
            sentences.iter().map(|sentence| json::Sentence::new(sentence, OffsetUnit::Codepoint)).collect();
        written.iter_mut().zip(verdicts).for_each(|(sentence, projective)| sentence.projective = projective);
        Ok(Reply::json(&Converted { documents: vec![json::Document { id: None, sentences: written }] }, 0))
    }))
}
