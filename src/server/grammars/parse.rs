//! `/v1/parse/grammar`

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;

use super::GrammarChoice;
use crate::doc::{Layer, OffsetUnit, Sentence};
use crate::engine::{DEFAULT_MODEL, GrammarAnswer, GrammarQuery, Job, Options};
use crate::format::{Format, Output, json, json_frame, push_json};
use crate::server::Context;
use crate::server::fields::Fields;
use crate::server::plans::{in_parts, prepare};
use crate::server::problem::Problem;
use crate::server::text_fields::TextInput;
use crate::server::work::{Plan, json_endpoint};
use crate::stage::Cost;

/// Give exactly one of `text`, `texts` and `tokens`, and one of `grammar` and `rules`.
#[derive(ToSchema)]
#[schema(example = json!({"grammar": "telescope", "text": "the man saw the dog with the telescope", "k": 2}))]
pub struct GrammarRequest {}

#[derive(Serialize, ToSchema)]
pub struct GrammarAnalysis<'a> {
    /// Left out for `rules`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    grammar: Option<&'a str>,
    /// Likely mistakes in the grammar, each with its line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    hints: Vec<String>,
    documents: Vec<GrammarDocument<'a>>,
}

#[derive(Serialize, ToSchema)]
struct GrammarDocument<'a> {
    #[schema(nullable = false)]
    id: Option<&'a str>,
    sentences: Vec<GrammarSentence<'a>>,
}

#[derive(Serialize, ToSchema)]
struct GrammarSentence<'a> {
    text: &'a str,
    start: usize,
    end: usize,
    words: Vec<json::Word<'a>>,
    #[serde(flatten)]
    #[schema(inline)]
    answer: &'a GrammarAnswer,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<json::SentenceError<'a>>,
}

json_endpoint! {
    /// Parse with a context-free grammar
    parse_grammar, "/v1/parse/grammar", "grammars", GrammarRequest => GrammarAnalysis, plan
}

fn plan(context: &Context, fields: Fields) -> Result<Plan, Problem> {
    let input: TextInput = fields.take()?;
    let text = fields.take()?;
    let choice: GrammarChoice = fields.take()?;
    let asked = fields.only()?;
    let sources = input.sources(context, None)?;
    let (grammar, held) = choice.read(context)?;
    let options = Options {
        // It finds the sentences.
        model: Some(DEFAULT_MODEL.into()),
        text,
        stages: vec![Arc::new(GrammarQuery::new(grammar.clone(), asked)?)],
        ..Options::with_layers([Layer::Tokens])
    };
    let job = Job::new(&context.models, options)?;
    let hints = grammar.hints().iter().map(ToString::to_string).collect();
    let frame =
        json_frame(&GrammarAnalysis { grammar: choice.grammar.as_deref(), hints, documents: Vec::new() });
    let prepared = prepare(context, &job, sources)?.anonymous();
    let plan = in_parts(&job, prepared, Format::Json, Output::json(false, write), frame)?;
    let check = grammar.plan_check();
    Ok(plan.after(Cost { output: held + check.scratch, ..check }, move || Ok(grammar.check()?)))
}

fn write(out: &mut Vec<u8>, sentence: &Sentence, unit: OffsetUnit) {
    let json::Sentence { text, start, end, words, .. } = json::Sentence::new(sentence, unit);
    let unanswered = GrammarAnswer::default();
    let answer = sentence.derived.get().unwrap_or(&unanswered);
    push_json(
        out,
        &GrammarSentence { text, start, end, words, answer, error: sentence.error.as_ref().map(Into::into) },
    );
}
