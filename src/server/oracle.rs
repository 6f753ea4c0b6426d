//! `/v1/oracle`: the actions that build a caller's tree.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::App;
use super::plans::sentence_by_sentence;
use super::problem::{Code, Problem};
use super::work::{Plan, json_endpoint};
use crate::doc::{Sentence, Text, TransitionSystem, Word};
use crate::engine::{Content, Derivation, Extra, Job, Options, Oracle, Source};
use crate::format::{AnnotationFormat, json, push_json, whole_numbers};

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

fn plan(app: &App, request: OracleRequest) -> Result<Plan, Problem> {
    let OracleRequest { conllu, heads, deprels, words, system, pseudo_projective } = request;
    let sentences = match (conllu, heads) {
        (Some(text), None) if deprels.is_none() && words.is_none() => {
            AnnotationFormat::Conllu.read(text.as_bytes()).map_err(Problem::in_field("conllu"))?
        }
        (Some(_), None) => {
            return Err(
                Code::InvalidInput.problem("`deprels` and `words` go with `heads`; CoNLL-U has its own")
            );
        }
        (None, Some(heads)) => vec![sentence(heads, deprels, words)?],
        _ => return Err(Code::InvalidRequest.problem("give exactly one of `conllu` and `heads`")),
    };
    let oracle = Oracle {
        system: system.unwrap_or_default(),
        pseudo_projective: pseudo_projective.unwrap_or_default(),
    };
    let work: usize = sentences.iter().map(|sentence| oracle.cost(sentence)).sum();
    let all_words: usize = sentences.iter().map(|sentence| sentence.words.len()).sum();
    let options = Options {
        layers: Some(Vec::new()),
        extra: Extra::ForEachWord(work.div_ceil(all_words.max(1))),
        ..Options::default()
    };
    let job = Job::new(app.models.default_analyser(), options)?;
    let sources = vec![Source::whole(None, Content::Sentences(sentences))];
    sentence_by_sentence(
        app,
        &job,
        sources,
        &Derivations { documents: Vec::new() },
        move |out, _, _, sentence| {
            let derived = oracle.derive(sentence);
            let words = sentence.words.iter().map(|word| word.form.as_str()).collect();
            push_json(
                out,
                &DerivedSentence {
                    words,
                    derivation: derived.as_ref().ok(),
                    error: derived.as_ref().err().map(Into::into),
                },
            );
        },
    )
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
