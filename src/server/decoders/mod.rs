//! `/v1/decode/*`: the exact algorithms, over a caller's own scores. `null` forbids an entry.

mod table;

use serde::{Deserialize, Serialize};
use table::{Table, invalid};
use utoipa::ToSchema;

use super::Context;
use super::fields::Fields;
use super::problem::{Code, Problem};
use super::reply::Reply;
use super::work::{Plan, json_endpoint};
use crate::decode::spans::Spans;
use crate::decode::tags::Chain;
use crate::decode::trees::{self, Rules};
use crate::decode::{FORBIDDEN, Marginals, Scores, cost, log_sum};
use crate::doc::is_projective;
use crate::simd::argmax;
use crate::stage::{Cost, MAX_SUMMED_WORDS};

const MAX_TAGS: usize = 1000;
const MAX_TAGGED_WORDS: usize = 100_000;

fn check_size(field: &str, size: usize, allowed: std::ops::RangeInclusive<usize>) -> Result<usize, Problem> {
    let cause = || format!("it has {size} rows, and must have from {} to {}", allowed.start(), allowed.end());
    if allowed.contains(&size) { Ok(size) } else { Err(invalid(field, cause())) }
}

fn impossible(what: &str) -> Problem {
    Code::NoStructure.problem(format!("the `null` entries forbid every {what}"))
}

fn split<T>(all: Option<Marginals<T>>) -> (Option<f64>, Option<T>) {
    all.map(|all| (all.log_partition, all.parts)).unzip()
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"scores": [[null, 1, 5], [null, null, 2], [null, 4, null]], "marginals": true}))]
pub struct DependencyScores {
    /// `scores[head][dependent]`: a square, with index 0 the root. Its first column and its diagonal are not read.
    #[schema(value_type = Vec<Vec<Option<f64>>>)]
    scores: Table,
    /// Forbids crossing arcs.
    projective: Option<bool>,
    /// Whether just one word depends on the root; by default true.
    single_root: Option<bool>,
    marginals: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct DecodedTree {
    /// The head of each word from 1 on.
    heads: Vec<usize>,
    score: f64,
    /// Whether no two of the tree's arcs cross.
    projective: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    log_partition: Option<f64>,
    /// Each arc's probability, laid out as `scores`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    marginals: Option<Vec<Vec<f64>>>,
}

json_endpoint! {
    /// Find the best dependency tree for given scores
    decode_dependency, "/v1/decode/dependency", "decoders", DependencyScores => DecodedTree, plan_tree
}

fn plan_tree(_: &Context, fields: Fields) -> Result<Plan, Problem> {
    let request: DependencyScores = fields.only()?;
    let with_marginals = request.marginals == Some(true);
    let size = check_size("scores", request.scores.rows(), 1..=MAX_SUMMED_WORDS + 1)?;
    let values = request.scores.flatten("scores", size)?;
    let scores = Scores::from_fn(size, |word, head| values[head * size + word]);
    let rules = Rules {
        projective: request.projective == Some(true),
        single_root: request.single_root != Some(false),
    };
    let sums =
        if with_marginals { cost::tree_marginals(size - 1, rules.projective) } else { Cost::default() };
    Ok(Plan::one_task(
        cost::best_tree(size - 1, rules.projective) + sums,
        size_of_val(&values[..]),
        move || {
            let heads = trees::best(&scores, rules).ok_or_else(|| impossible("tree"))?;
            let (log_partition, arcs) =
                split(with_marginals.then(|| trees::marginals(&scores, rules)).flatten());
            let marginals = arcs.map(|arcs| {
                (0..size).map(|head| (0..size).map(|word| arcs[[word, head]]).collect()).collect()
            });
            let score = trees::score(&scores, &heads);
            let projective = is_projective(&heads);
            Ok(Reply::json(&DecodedTree { heads, score, projective, log_partition, marginals }, 0))
        },
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"scores": [[[], [1, 0], [0, 2]], [[], [], [3, null]], [[], [], []]]}))]
pub struct SpanScores {
    /// `scores[start][end][label]` over the gaps between words: a square one larger than the sentence. Only
    /// entries with `start < end` are read.
    scores: Vec<Vec<Option<Vec<Option<f64>>>>>,
    /// By default every word is a span and every longer span has two children. With `false`, a tree is any
    /// set of spans that do not cross and that has the whole sentence.
    binary: Option<bool>,
    marginals: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct DecodedSpans {
    /// Each before those inside it.
    spans: Vec<DecodedSpan>,
    score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    log_partition: Option<f64>,
    /// Each labelled span's probability, laid out as `scores`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    marginals: Option<Vec<Vec<Vec<f64>>>>,
}

#[derive(Serialize, ToSchema)]
struct DecodedSpan {
    start: usize,
    end: usize,
    label: usize,
}

json_endpoint! {
    /// Find the best phrase tree for given scores
    decode_spans, "/v1/decode/spans", "decoders", SpanScores => DecodedSpans, plan_spans
}

fn plan_spans(_: &Context, fields: Fields) -> Result<Plan, Problem> {
    let request: SpanScores = fields.only()?;
    let with_marginals = request.marginals == Some(true);
    let size = check_size("scores", request.scores.len(), 2..=MAX_SUMMED_WORDS + 1)?;
    let mut labels = Vec::new();
    for (start, row) in request.scores.into_iter().enumerate() {
        check_size(&format!("scores[{start}]"), row.len(), size..=size)?;
        for scores in row.into_iter().map(Option::unwrap_or_default) {
            let mut table = Table::default();
            table.push(&scores);
            labels.push(table.flatten("scores", scores.len())?);
        }
    }
    let entries: usize = labels.iter().map(Vec::len).sum();
    let labelled = Cost {
        time: entries / 40,
        scratch: 0,
        output: usize::from(with_marginals) * 40 * (entries + size * size),
    };
    let sums = if with_marginals { cost::span_marginals(size - 1, 0) } else { Cost::default() };
    let binary = request.binary != Some(false);
    Ok(Plan::one_task(
        cost::ranked_spans(size - 1, 0, 1) + sums + labelled,
        16 * entries + 64 * size * size,
        move || {
            let spans = |combine: fn(&[f64]) -> f64| {
                let scores = Scores::from_fn(size, |start, end| combine(&labels[start * size + end]));
                if binary { Spans::binary(scores) } else { Spans::flat(scores) }
            };
            let best = spans(|scores| scores.iter().copied().fold(FORBIDDEN, f64::max));
            let tree = best.best().ok_or_else(|| impossible("tree"))?;
            let (log_partition, unlabelled) = split(
                with_marginals.then(|| spans(|scores| log_sum(scores.iter().copied())).marginals()).flatten(),
            );
            let marginals = unlabelled.map(|unlabelled| {
                let cell = |start: usize, end: usize| {
                    let weight = |&score: &f64| {
                        if score == FORBIDDEN { 0.0 } else { (score - best.phrases[[start, end]]).exp() }
                    };
                    let scores = &labels[start * size + end];
                    let total = labels[start * size + end].iter().map(weight).sum::<f64>();
                    scores
                        .iter()
                        .map(|score| unlabelled[[start, end]] * weight(score) / total.max(1.0))
                        .collect()
                };
                (0..size).map(|start| (0..size).map(|end| cell(start, end)).collect()).collect()
            });
            let spans = tree
                .iter()
                .map(|&(start, end)| DecodedSpan { start, end, label: argmax(&labels[start * size + end]) })
                .collect();
            Ok(Reply::json(&DecodedSpans { spans, score: best.score(&tree), log_partition, marginals }, 0))
        },
    ))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"emissions": [[2, 1], [0, 1]], "transitions": [[0, null], [0, 0]]}))]
pub struct TagScores {
    /// `emissions[word][tag]`
    #[schema(value_type = Vec<Vec<Option<f64>>>)]
    emissions: Table,
    /// `transitions[from][to]`
    #[schema(value_type = Vec<Vec<Option<f64>>>)]
    transitions: Table,
    marginals: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct DecodedTags {
    tags: Vec<usize>,
    score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    log_partition: Option<f64>,
    /// Each tag's probability, laid out as `emissions`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    marginals: Option<Vec<Vec<f64>>>,
}

json_endpoint! {
    /// Find the best sequence of tags for given scores
    decode_tags, "/v1/decode/tags", "decoders", TagScores => DecodedTags, plan_tags
}

fn plan_tags(_: &Context, fields: Fields) -> Result<Plan, Problem> {
    let request: TagScores = fields.only()?;
    let with_marginals = request.marginals == Some(true);
    let tags = check_size("transitions", request.transitions.rows(), 1..=MAX_TAGS)?;
    let words = check_size("emissions", request.emissions.rows(), 0..=MAX_TAGGED_WORDS)?;
    let emissions = request.emissions.flatten("emissions", tags)?;
    let steps = request.transitions.flatten("transitions", tags)?;
    let sums = if with_marginals { cost::tag_marginals(words, tags) } else { Cost::default() };
    Ok(Plan::one_task(
        cost::best_tags(words, tags) + sums,
        size_of::<f64>() * (emissions.len() + steps.len()),
        move || {
            let transitions = Scores::from_fn(tags, |from, to| steps[from * tags + to]);
            let mut chain = Chain::new(&emissions, &transitions);
            let (score, tags) = chain.best().ok_or_else(|| impossible("sequence"))?;
            let (log_partition, marginals) = split(with_marginals.then(|| chain.marginals()).flatten());
            Ok(Reply::json(&DecodedTags { tags, score, log_partition, marginals }, 0))
        },
    ))
}
