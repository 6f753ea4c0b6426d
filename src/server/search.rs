//! `/v1/search`: Tregex and Semgrex patterns, in text or in given trees.

use std::sync::Arc;

use serde::Deserialize;
use utoipa::ToSchema;

use super::Context;
use super::annotations::{Annotations, lines};
use super::fields::Fields;
use super::plans::{in_parts, prepare};
use super::problem::{Code, Problem};
use super::text_fields::TextInput;
use super::work::{Plan, json_endpoint};
use crate::doc::{Layer, Sentence};
use crate::engine::{Content, EngineError, Job, Options};
use crate::format::json::Analysis;
use crate::format::{Format, Output, brackets, conllu};
use crate::search::{Graph, Language, Pattern, PatternError, Search};

/// Of all a request's patterns together. It bounds the time and memory that compiling them takes.
const MAX_PARTS: usize = 2048;
/// A regular expression can take milliseconds to compile, so a quick thread takes only a few.
const QUICK_REGEX_MARKS: usize = 8;

/// Give `patterns`, and exactly one of `text`, `texts`, `tokens`, `conllu` and `brackets`.
#[derive(Deserialize, ToSchema)]
#[schema(example = json!({"patterns": [{"semgrex": "{upos:VERB}=v >nsubj {}=s"}], "text": "Rex barks."}))]
pub struct SearchRequest {
    #[schema(min_items = 1)]
    patterns: Vec<WrittenPattern>,
    /// For each Semgrex pattern that names none; by default `basic`.
    graph: Option<Graph>,
    /// Dependency trees, which are searched as they are.
    conllu: Option<String>,
    /// Phrase trees, which are searched as they are, with their function tags and traces.
    brackets: Option<String>,
    /// The model or grammar that parses text. By default, the model of each document's language.
    model: Option<String>,
    /// An ISO 639-1 code; or `auto`, the default, which detects each document's language.
    language: Option<String>,
    /// What to predict for text beside what the patterns look at. By default, lemmas, tags and features.
    layers: Option<Vec<Layer>>,
}

/// Give exactly one of `semgrex` and `tregex`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Pattern)]
struct WrittenPattern {
    /// A pattern over dependencies, such as `{lemma:buy} >obj {}=thing`.
    semgrex: Option<String>,
    /// A pattern over phrases, such as `NP < PP=modifier`.
    tregex: Option<String>,
    graph: Option<Graph>,
}

impl WrittenPattern {
    /// Each slash, and each value where `(?i:` may turn values into regular expressions.
    fn regex_marks(&self) -> usize {
        let marks = |source: &String| {
            source.matches('/').count()
                + if source.contains("(?i:") { source.matches(':').count() } else { 0 }
        };
        self.semgrex.iter().chain(&self.tregex).map(marks).sum()
    }
}

json_endpoint! {
    /// Find patterns in text or in trees
    ///
    /// Each sentence of the reply has its `matches`.
    search, "/v1/search", "text", SearchRequest => Analysis, plan
}

fn plan(context: &Context, fields: Fields) -> Result<Plan, Problem> {
    let input: TextInput = fields.take()?;
    let text = fields.take()?;
    let SearchRequest { patterns, graph, conllu, brackets, model, language, layers } = fields.only()?;
    if context.quick && patterns.iter().map(WrittenPattern::regex_marks).sum::<usize>() > QUICK_REGEX_MARKS {
        return Err(EngineError::NotLoaded.into());
    }
    let search = Arc::new(Search::new(compile(patterns, graph.unwrap_or_default())?));
    let given = given_trees(context, conllu, brackets)?;
    let mut options = Options { text, ..Options::over_annotations(search) };
    if given.is_none() {
        options = Options { annotated: false, model, language, layers, ..options };
        options.default_layers.wanted = Layer::TAGS.into();
        options.text.loaded_terms = context.settings.terms.clone();
        context.default_language(&mut options);
    } else if model.is_some() || layers.is_some() {
        let detail = "given trees are searched as they are; leave out `model` and `layers`, or give text";
        return Err(Code::InvalidInput.problem(detail));
    }
    let sources = input.sources(context, given.map(Content::Sentences))?;
    let job = Job::new(&context.models, options)?;
    let prepared = prepare(context, &job, sources)?;
    let output = Output::analysis(false);
    let frame = output.frame(&prepared.first_model()?);
    in_parts(&job, prepared, Format::Json, output, frame)
}

fn compile(written: Vec<WrittenPattern>, default_graph: Graph) -> Result<Vec<Pattern>, Problem> {
    if written.is_empty() {
        return Err(Code::InvalidRequest.problem("`patterns`: give at least one"));
    }
    let mut parts = 0;
    let compile = |(index, WrittenPattern { semgrex, tregex, graph })| {
        let (language, field, source) = match (semgrex, tregex) {
            (Some(source), None) => (Language::Semgrex, "semgrex", source),
            (None, Some(source)) => (Language::Tregex, "tregex", source),
            _ => {
                let detail = format!("`patterns[{index}]`: give exactly one of `semgrex` and `tregex`");
                return Err(Code::InvalidRequest.problem(detail));
            }
        };
        let shown = |error: PatternError| {
            Code::InvalidInput.problem(format!("`patterns[{index}].{field}`, {error}\n{}", error.excerpt))
        };
        let pattern = Pattern::parse(language, &source, graph.unwrap_or(default_graph)).map_err(shown)?;
        parts += pattern.parts();
        if parts > MAX_PARTS {
            let detail = format!(
                "`patterns`: together they have over {MAX_PARTS} relations, tests and names; send fewer"
            );
            return Err(Code::InvalidInput.problem(detail));
        }
        Ok(pattern)
    };
    written.into_iter().enumerate().map(compile).collect()
}

fn given_trees(
    context: &Context,
    conllu: Option<String>,
    brackets: Option<String>,
) -> Result<Option<Vec<Sentence>>, Problem> {
    let mut annotations = Annotations::new(context);
    match (conllu, brackets) {
        (None, None) => Ok(None),
        (Some(file), None) => {
            annotations.read("`conllu`", conllu::sentences(lines(file.as_bytes()))).map(Some)
        }
        (None, Some(file)) => {
            annotations.read("`brackets`", brackets::sentences(lines(file.as_bytes()))).map(Some)
        }
        _ => Err(Code::InvalidRequest.problem("give `brackets` or `conllu`, not both")),
    }
}
