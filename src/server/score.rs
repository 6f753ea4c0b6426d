//! `/v1/score`: how probable sentences are under a grammar, and trees under a grammar or a parser.

use serde::Serialize;
use utoipa::ToSchema;

use super::App;
use super::plans::sentence_by_sentence;
use super::problem::{Code, Problem};
use super::text_fields::request_with_text;
use super::work::{Plan, json_endpoint};
use crate::doc::{Layer, Sentence, SentenceError, Tree};
use crate::engine::{
    Analyser, Content, EngineError, Extra, Job, MAX_SUMMED_WORDS, Matching, Options, too_long,
};
use crate::format::{AnnotationFormat, brackets, json, push_json};
use crate::grammar::Query;

const SENTENCE_PROBABILITY: Query = Query { parses: 0, log_prob: true, marginals: false, count: false };

request_with_text! {
    /// Give exactly one of `text`, `texts`, `tokens`, `brackets` and `conllu`.
    #[schema(example = json!({"model": "telescope", "text": "the man saw the dog"}))]
    pub struct ScoreRequest {
        /// A grammar with probabilities; or, for trees, a model that parses.
        model: String,
        /// Phrase trees to score.
        brackets: Option<String>,
        /// Dependency trees to score. A word without a relation may have any.
        conllu: Option<String>,
    }
}

#[derive(Serialize, ToSchema)]
pub struct Scores<'a> {
    model: &'a str,
    documents: Vec<ScoredDocument<'a>>,
}

#[derive(Serialize, ToSchema)]
struct ScoredDocument<'a> {
    #[schema(nullable = false)]
    id: Option<&'a str>,
    sentences: Vec<ScoredSentence<'a>>,
}

#[derive(Serialize, ToSchema)]
struct ScoredSentence<'a> {
    text: &'a str,
    start: usize,
    end: usize,
    /// Under a grammar, of the sentence or of the tree with its words. Under a parser, of the tree given its words.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    log_prob: Option<f64>,
    /// For each word, of a sentence under a grammar.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    perplexity: Option<f64>,
    /// Why the probability is zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<json::SentenceError<'a>>,
}

json_endpoint! {
    /// Score sentences or trees
    score, "/v1/score", "scores", ScoreRequest => Scores, plan
}

/// A log-probability, or why it is zero; or why there is no answer.
type Scored = Result<Result<f64, String>, SentenceError>;

fn plan(app: &App, mut request: ScoreRequest) -> Result<Plan, Problem> {
    let (analyser, mut trees) = (app.models.get(&request.model)?, Vec::new());
    let (given, needed) = match (request.brackets.take(), request.conllu.take()) {
        (None, None) => (None, Layer::Tokens),
        (Some(text), None) if analyser.grammar.is_some() => {
            trees = brackets::read_trees(text.as_bytes()).map_err(Problem::in_field("brackets"))?;
            (Some(trees.iter().map(Tree::to_sentence).collect()), Layer::Constituency)
        }
        (Some(text), None) => (
            Some(AnnotationFormat::Brackets.read(text.as_bytes()).map_err(Problem::in_field("brackets"))?),
            Layer::Constituency,
        ),
        (None, Some(text)) => (
            Some(AnnotationFormat::Conllu.read(text.as_bytes()).map_err(Problem::in_field("conllu"))?),
            Layer::Dependency,
        ),
        _ => return Err(Code::InvalidRequest.problem("give `brackets` or `conllu`, not both")),
    };
    let (of_trees, grammar) = (given.is_some(), analyser.grammar.clone());
    let (sources, options) = request.take_text().read(given.map(Content::Sentences))?;
    match &grammar {
        _ if !analyser.layers().contains(&needed) => {
            return Err(EngineError::MissingLayer { model: request.model, layer: needed }.into());
        }
        None if !of_trees => {
            return Err(Code::InvalidInput.problem(
                "`model`: a parser scores only trees; give `brackets` or `conllu`, or name a grammar",
            ));
        }
        Some(grammar) if !grammar.rules.probabilistic => {
            return Err(Code::InvalidInput.problem("`model`: the grammar has no probabilities"));
        }
        _ => {}
    }
    // A given tree needs no chart, so its cost is not the grammar's.
    let (analyser, extra) = if of_trees {
        (Analyser { grammar: None, ..analyser }, Extra::TreeScores)
    } else {
        (analyser, Extra::Grammar(SENTENCE_PROBABILITY))
    };
    let job = Job::new(analyser, Options { layers: Some(vec![Layer::Tokens]), extra, ..options })?;
    sentence_by_sentence(
        app,
        &job,
        sources,
        &Scores { model: &request.model, documents: Vec::new() },
        move |out, job, index, sentence| {
            let scored = match (&grammar, &job.model.parser) {
                (Some(grammar), _) if of_trees => Ok(grammar.score_tree(&trees[index])),
                (Some(grammar), _) => job
                    .ask_grammar(grammar, sentence, Matching::default(), SENTENCE_PROBABILITY)
                    .map(|answer| answer.log_prob.ok_or(answer.reason.unwrap_or_default())),
                _ if sentence.words.len() > MAX_SUMMED_WORDS => {
                    Err(too_long(sentence.words.len(), MAX_SUMMED_WORDS, " for scoring"))
                }
                (None, parser) => {
                    Ok(parser.as_ref().map_or(Err(String::new()), |parser| parser.score_tree(sentence)))
                }
            };
            write(out, job, sentence, &scored, !of_trees);
        },
    )
}

fn write(out: &mut Vec<u8>, job: &Job, sentence: &Sentence, scored: &Scored, with_perplexity: bool) {
    let (log_prob, reason) = match scored {
        Ok(Ok(log_prob)) => (Some(*log_prob), None),
        Ok(Err(reason)) => (None, Some(reason.as_str())),
        Err(_) => (None, None),
    };
    let perplexity = log_prob
        .filter(|_| with_perplexity)
        .map(|log_prob| (-log_prob / sentence.words.len() as f64).exp().min(f64::MAX));
    let (text, start, error) = (&sentence.text, sentence.start, scored.as_ref().err().map(Into::into));
    push_json(
        out,
        &ScoredSentence {
            text,
            start,
            end: start + job.offsets.length(text),
            log_prob,
            perplexity,
            reason,
            error,
        },
    );
}
