//! `/v1/score`: how probable sentences are under a language model or grammar, and trees under a grammar or parser.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::doc::Layer;
use crate::engine::{Content, Job, Options, with_written_tree};
use crate::format::scores::Scores;
use crate::format::{AnnotationFormat, Format, Output, brackets};
use crate::server::Context;
use crate::server::annotations::{Annotations, lines};
use crate::server::fields::Fields;
use crate::server::plans::{in_parts, prepare};
use crate::server::problem::{Code, Problem};
use crate::server::text_fields::TextInput;
use crate::server::work::{Plan, json_endpoint};

/// Give exactly one of `text`, `texts`, `tokens`, `brackets` and `conllu`.
#[derive(Deserialize, ToSchema)]
#[schema(example = json!({"text": "The man saw the dog."}))]
pub struct ScoreRequest {
    /// By default `en-lm` for text, and `en` for trees.
    model: Option<String>,
    /// Phrase trees to score.
    brackets: Option<String>,
    /// Dependency trees to score. A word without a relation may have any.
    conllu: Option<String>,
}

json_endpoint! {
    /// Score sentences or trees
    score, "/v1/score", "scores", ScoreRequest => Scores, plan
}

fn plan(context: &Context, fields: Fields) -> Result<Plan, Problem> {
    let input: TextInput = fields.take()?;
    let text = fields.take()?;
    let ScoreRequest { model, brackets, conllu } = fields.only()?;
    let mut annotations = Annotations::new(context);
    let (given, trees) = match (brackets, conllu) {
        (None, None) => (None, None),
        (Some(file), None) => {
            let trees = brackets::trees(lines(file.as_bytes())).map(|tree| tree.map(with_written_tree));
            (Some(annotations.read("`brackets`", trees)?), Some(Layer::Constituency))
        }
        (None, Some(file)) => {
            let sentences = AnnotationFormat::Conllu.sentences(lines(file.as_bytes()));
            (Some(annotations.read("`conllu`", sentences)?), Some(Layer::Dependency))
        }
        _ => return Err(Code::InvalidRequest.problem("give `brackets` or `conllu`, not both")),
    };
    let sources = input.sources(context, given.map(Content::Sentences))?;
    let job = Job::new(&context.models, Options { model, text, ..Options::default() }.scores(trees))?;
    let prepared = prepare(context, &job, sources)?;
    let output = Output::scores(false);
    let frame = output.frame(&prepared.first_model()?);
    in_parts(&job, prepared, Format::Json, output, frame)
}
