//! `/v1/score`: how probable sentences are under a language model or grammar, and trees under a grammar or parser.

use serde::Serialize;
use utoipa::ToSchema;

use super::Probability;
use crate::doc::{Layer, Likelihood, Sentence, SentenceError, Tree, perplexity};
use crate::engine::{
    Content, DEFAULT_MODEL, DEFAULT_SCORER, EngineError, Extra, Job, MAX_SUMMED_WORDS, Options, too_long,
};
use crate::format::{AnnotationFormat, brackets, json, push_json};
use crate::server::App;
use crate::server::plans::sentence_by_sentence;
use crate::server::problem::{Code, Problem};
use crate::server::text_fields::request_with_text;
use crate::server::work::{Plan, json_endpoint};

request_with_text! {
    /// Give exactly one of `text`, `texts`, `tokens`, `brackets` and `conllu`.
    #[schema(example = json!({"text": "The man saw the dog."}))]
    pub struct ScoreRequest {
        /// By default `en-lm` for text, and `en` for trees.
        model: Option<String>,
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
    /// Of the sentence; or of a given tree, with its words under a grammar and given its words under a parser.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    log_prob: Option<f64>,
    /// Of a sentence, for each word that the model saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    perplexity: Option<f64>,
    /// Why the probability is zero.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    reason: Option<&'a str>,
    /// From a model that reads left to right.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    words: Option<Vec<ScoredWord<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<json::SentenceError<'a>>,
}

#[derive(Serialize, ToSchema)]
struct ScoredWord<'a> {
    id: usize,
    text: &'a str,
    start: usize,
    end: usize,
    /// Minus the log-probability of the word after those before it. They sum to minus the sentence's `log_prob`.
    surprisal: f32,
}

json_endpoint! {
    /// Score sentences or trees
    score, "/v1/score", "scores", ScoreRequest => Scores, plan
}

fn plan(app: &App, mut request: ScoreRequest) -> Result<Plan, Problem> {
    let of_trees = request.brackets.is_some() || request.conllu.is_some();
    let model = request.model.take().unwrap_or(if of_trees { DEFAULT_MODEL } else { DEFAULT_SCORER }.into());
    let analyser = app.models.get(&model)?;
    let mut trees = Vec::new();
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
    let (sources, options) = request.take_text().read(given.map(Content::Sentences))?;
    if !analyser.layers().contains(&needed) {
        return Err(EngineError::MissingLayer { model, layer: needed }.into());
    }
    let options = match of_trees {
        true => Options { layers: Some(Vec::new()), extra: Extra::TreeScores, ..options },
        false => options.sentence_scores(),
    };
    let job = Job::new(analyser, options)?;
    let frame = Scores { model: &model, documents: Vec::new() };
    sentence_by_sentence(app, &job, sources, &frame, move |out, job, index, sentence| {
        let of_tree = of_trees.then(|| score_tree(job, sentence, trees.get(index))).transpose();
        let likelihood = sentence.likelihood();
        let tree_score = of_tree.as_ref().ok().and_then(Option::as_ref);
        let probability =
            tree_score.or(likelihood.map(|likelihood| &likelihood.log_prob)).map(Probability::from);
        let (log_prob, reason) =
            probability.map_or((None, None), |probability| (probability.log_prob, probability.reason));
        let offset = job.offsets.converter(&sentence.text, sentence.start);
        let scored = ScoredSentence {
            text: &sentence.text,
            start: sentence.start,
            end: offset(sentence.text.len()),
            log_prob,
            perplexity: log_prob
                .zip(likelihood)
                .map(|(log_prob, likelihood)| perplexity(log_prob, likelihood.words)),
            reason,
            words: likelihood.and_then(|likelihood| scored_words(sentence, likelihood, &offset)),
            error: of_tree.as_ref().err().or(sentence.error.as_ref()).map(Into::into),
        };
        push_json(out, &scored);
    })
}

/// A log-probability, or why it is zero; or why there is no answer. A grammar gets the tree as it was written.
fn score_tree(
    job: &Job,
    sentence: &Sentence,
    written: Option<&Tree>,
) -> Result<Result<f64, String>, SentenceError> {
    let limit = job.model.max_words().unwrap_or(MAX_SUMMED_WORDS);
    match (job.grammar.as_ref().zip(written), &job.model.annotator) {
        (Some((grammar, tree)), _) => Ok(grammar.score_tree(tree)),
        (None, Some(annotator)) if sentence.words.len() <= limit => Ok(annotator.score_tree(sentence)),
        _ => Err(too_long(sentence.words.len(), limit, " for scoring")),
    }
}

fn scored_words<'a>(
    sentence: &'a Sentence,
    likelihood: &Likelihood,
    offset: &impl Fn(usize) -> usize,
) -> Option<Vec<ScoredWord<'a>>> {
    let words =
        (1..).zip(&sentence.words).zip(likelihood.surprisals.as_ref()?).map(|((id, word), &surprisal)| {
            ScoredWord {
                id,
                text: &word.form,
                start: offset(word.span.start),
                end: offset(word.span.end),
                surprisal,
            }
        });
    Some(words.collect())
}
