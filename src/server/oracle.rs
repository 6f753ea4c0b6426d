//! `/v1/oracle`: the actions that build a caller's tree.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Context;
use super::annotations::{Annotations, lines};
use super::fields::Fields;
use super::plans::{in_parts, prepare};
use super::problem::{Code, Problem};
use super::work::{Plan, json_endpoint};
use crate::doc::{OffsetUnit, Sentence, Text, TransitionSystem, Word};
use crate::engine::{Content, Derivation, Job, Options, Oracle, Source};
use crate::format::{AnnotationFormat, Format, Output, json, json_frame, push_json, whole_numbers};

/// Give exactly one of `conllu` and `heads`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"heads": [2, 3, 0], "deprels": ["det", "nsubj", "root"], "words": ["The", "bell", "rang"]}))]
pub struct OracleRequest {
    /// Dependency trees.
    conllu: Option<String>,
    /// One tree, as each word's head; 0 is the root.
    #[serde(default, deserialize_with = "whole_numbers")]
    heads: Option<Vec<usize>>,
    /// With `heads`, one for each word; by default `dep`.
    deprels: Option<Vec<String>>,
    /// With `heads`, one for each word; by default their ids.
    words: Option<Vec<String>>,
    /// By default `arc_standard`.
    system: Option<TransitionSystem>,
    /// Lifts crossing arcs first, and marks their relations.
    pseudo_projective: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct Derivations<'a> {
    documents: Vec<DerivedDocument<'a>>,
}

#[derive(Serialize, ToSchema)]
struct DerivedDocument<'a> {
    sentences: Vec<DerivedSentence<'a>>,
}

#[derive(Serialize, ToSchema)]
struct DerivedSentence<'a> {
    words: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    derivation: Option<&'a Derivation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<json::SentenceError<'a>>,
}

json_endpoint! {
    /// Give the transitions that build a dependency tree, or say where they stick
    oracle, "/v1/oracle", "decoders", OracleRequest => Derivations, plan
}

fn plan(context: &Context, fields: Fields) -> Result<Plan, Problem> {
    let OracleRequest { conllu, heads, deprels, words, system, pseudo_projective } = fields.only()?;
    let mut annotations = Annotations::new(context);
    let sentences = match (conllu, heads) {
        (Some(text), None) if deprels.is_none() && words.is_none() => {
            annotations.read("`conllu`", AnnotationFormat::Conllu.sentences(lines(text.as_bytes())))?
        }
        (Some(_), None) => {
            return Err(
                Code::InvalidInput.problem("`deprels` and `words` go with `heads`; CoNLL-U has its own")
            );
        }
        (None, Some(heads)) => {
            annotations.add("`heads`", heads.len(), heads.len() * size_of::<Word>())?;
            vec![sentence(heads, deprels, words)?]
        }
        _ => return Err(Code::InvalidRequest.problem("give exactly one of `conllu` and `heads`")),
    };
    let oracle = Oracle {
        system: system.unwrap_or_default(),
        pseudo_projective: pseudo_projective.unwrap_or_default(),
    };
    let job = Job::new(&context.models, Options::over_annotations(Arc::new(oracle)))?;
    let prepared = prepare(context, &job, vec![Source::whole(None, Content::Sentences(sentences))])?;
    in_parts(
        &job,
        prepared,
        Format::Json,
        Output::json(false, write),
        json_frame(&Derivations { documents: Vec::new() }),
    )
}

fn write(out: &mut Vec<u8>, sentence: &Sentence, _: OffsetUnit) {
    let words = sentence.words.iter().map(|word| word.form.as_str()).collect();
    let error = sentence.error.as_ref().map(Into::into);
    push_json(out, &DerivedSentence { words, derivation: sentence.derived.get(), error });
}

fn sentence(
    heads: Vec<usize>,
    deprels: Option<Vec<String>>,
    words: Option<Vec<String>>,
) -> Result<Sentence, Problem> {
    for (field, list) in [("deprels", &deprels), ("words", &words)] {
        if let Some(count) = list.as_ref().map(Vec::len).filter(|&count| count != heads.len()) {
            let detail = format!("`{field}`: there are {count} for {} heads; give one for each", heads.len());
            return Err(Code::InvalidInput.problem(detail));
        }
    }
    let mut deprels = deprels.into_iter().flatten();
    let mut forms = words.into_iter().flatten();
    let word = |(id, head): (usize, usize)| Word {
        head: Some(head),
        deprel: deprels.next().map(Text::from),
        ..Word::new(forms.next().unwrap_or_else(|| id.to_string()))
    };
    Ok(Sentence::from_words((1..).zip(heads).map(word).collect()))
}
