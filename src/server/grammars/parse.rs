//! `/v1/parse/grammar`

use serde::Serialize;
use utoipa::ToSchema;

use crate::doc::{Layer, Sentence};
use crate::engine::{Analyser, Extra, Job, Matching, Options, checked_k};
use crate::format::whole_number;
use crate::format::{brackets, json, push_json};
use crate::grammar::{Answer, Count, Grammar, Query};
use crate::server::App;
use crate::server::plans::sentence_by_sentence;
use crate::server::problem::{Code, Problem};
use crate::server::text_fields::request_with_text;
use crate::server::work::{Plan, json_endpoint};

/// Parses are counted unasked where that is no more work than this: about a millisecond.
const CHEAP_COUNT: f64 = 2e7;

request_with_text! {
    /// Give exactly one of `text`, `texts` and `tokens`, and one of `grammar` and `rules`.
    #[schema(example = json!({"grammar": "telescope", "text": "the man saw the dog with the telescope", "k": 2}))]
    pub struct GrammarRequest {
        /// A name from `/v1/models`.
        grammar: Option<String>,
        /// A grammar in NLTK's text form, with probabilities or without.
        rules: Option<String>,
        /// How many of the best trees to give; by default 1.
        #[schema(minimum = 1, maximum = 100)]
        #[serde(default, deserialize_with = "whole_number")]
        k: Option<usize>,
        /// Matches the words in lower case. The trees keep them as they were written.
        lowercase: Option<bool>,
        /// Leaves out the words that have no letter or digit.
        ignore_punctuation: Option<bool>,
        /// Whether to count the parses. By default they are counted where that is cheap.
        count: Option<bool>,
        /// Adds `spans`. The grammar must have probabilities.
        marginals: Option<bool>,
    }
}

#[derive(Serialize, ToSchema)]
pub struct GrammarAnalysis<'a> {
    /// Left out for `rules`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    grammar: Option<&'a str>,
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
    /// The best trees in order, in the grammar's own symbols.
    parses: Vec<json::Parse>,
    /// Of the sentence, over all its parses.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    log_prob: Option<f64>,
    /// The number of parses in decimal; or `infinite`; or `vast`, for more than 1,200 digits.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    count: Option<String>,
    /// Every labelled span with a probability of at least 0.0001.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    spans: Option<Vec<SpanMarginal<'a>>>,
    /// Why there is no parse.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<json::SentenceError<'a>>,
}

#[derive(Serialize, ToSchema)]
struct SpanMarginal<'a> {
    label: &'a str,
    first: usize,
    last: usize,
    /// The expected number of such phrases in a parse. Only a cycle of rules can take it past 1.
    prob: f64,
}

json_endpoint! {
    /// Parse with a context-free grammar
    parse_grammar, "/v1/parse/grammar", "grammars", GrammarRequest => GrammarAnalysis, plan
}

fn plan(app: &App, mut request: GrammarRequest) -> Result<Plan, Problem> {
    let (sources, options) = request.take_text().read(None)?;
    let grammar = super::chosen(app, request.grammar.as_deref(), request.rules.as_deref())?;
    let [lowercase, ignore_punctuation, marginals, count] =
        [request.lowercase, request.ignore_punctuation, request.marginals, request.count]
            .map(|flag| flag == Some(true));
    if marginals && !grammar.rules.probabilistic {
        return Err(Code::InvalidInput.problem("`marginals`: the grammar has no probabilities"));
    }
    let matching = Matching { lowercase, ignore_punctuation };
    let query = Query {
        parses: checked_k(request.k.unwrap_or(1))?.get(),
        log_prob: true,
        marginals,
        count,
        chart: false,
    };
    let analyser = Analyser { grammar: Some(grammar.clone()), ..app.models.default_analyser() };
    let job = Job::new(
        analyser,
        Options { layers: Some(vec![Layer::Tokens]), extra: Extra::Grammar(query), ..options },
    )?;
    let frame = GrammarAnalysis { grammar: request.grammar.as_deref(), documents: Vec::new() };
    let checked = grammar.clone();
    let plan = sentence_by_sentence(app, &job, sources, &frame, move |out, job, _, sentence| {
        let count = request.count.unwrap_or(grammar.work(sentence.words.len(), true) <= CHEAP_COUNT);
        write(out, job, &grammar, sentence, matching, Query { count, ..query });
    })?;
    Ok(plan.after(move || Ok(checked.check()?)))
}

fn write(
    out: &mut Vec<u8>,
    job: &Job,
    grammar: &Grammar,
    sentence: &Sentence,
    matching: Matching,
    query: Query,
) {
    let asked = job.ask_grammar(grammar, sentence, matching, query);
    let unanswered = Answer::default();
    let ids = matching.ids(sentence);
    let answer = asked.as_ref().unwrap_or(&unanswered);
    let json::Sentence { text, start, end, words, .. } = json::Sentence::new(sentence, job.offsets);
    let parses = answer.parses.iter().map(|parse| json::Parse {
        brackets: brackets::tree_to_string(&parse.tree),
        log_prob: parse.log_prob,
    });
    let spans = answer.spans.as_ref().map(|spans| {
        spans
            .iter()
            .map(|span| SpanMarginal {
                label: &span.label,
                first: ids[span.start],
                last: ids[span.end - 1],
                prob: span.expected,
            })
            .collect()
    });
    let count = answer.count.as_ref().map(|count| match count {
        Count::Exactly(count) => count.to_string(),
        Count::Vast => "vast".into(),
        Count::Infinite => "infinite".into(),
    });
    let log_prob = answer.log_prob;
    let reason = answer.reason.as_deref();
    let error = asked.as_ref().err().map(Into::into);
    push_json(
        out,
        &GrammarSentence {
            text,
            start,
            end,
            words,
            parses: parses.collect(),
            log_prob,
            count,
            spans,
            reason,
            error,
        },
    );
}
