//! What a grammar's chart says of a sentence, in the grammar's own symbols.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::EngineError;
use super::options::check_count;
use crate::doc::{Layer, Sentence, SentenceError, Span, Text};
use crate::format::{brackets, json, whole_number};
use crate::grammar::{Count, Grammar, Query};
use crate::model::cfg::{plan_words, words_by_terminals};
use crate::stage::{Cost, MAX_K, Size, Stage, Task};

#[derive(Default, Deserialize, ToSchema)]
#[serde(default)]
pub struct GrammarOptions {
    /// How many of the best trees to give; by default 1.
    #[schema(minimum = 1, maximum = 100)]
    #[serde(deserialize_with = "whole_number")]
    k: Option<usize>,
    /// Matches the words in lower case. The trees keep them as they were written.
    lowercase: bool,
    /// Leaves out the words that have no letter or digit.
    ignore_punctuation: bool,
    /// Whether to count the parses. By default they are counted where that is cheap.
    count: Option<bool>,
    /// Adds `spans`. The grammar must have probabilities.
    marginals: bool,
    /// Adds `chart`.
    chart: bool,
}

#[derive(Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct GrammarAnswer {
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
    spans: Option<Vec<SpanMarginal>>,
    /// Each filled cell of the CKY chart, whether or not a parse of the sentence has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    chart: Option<Vec<ChartCell>>,
    /// Why there is no parse.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    reason: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
struct SpanMarginal {
    #[schema(value_type = String)]
    label: Text,
    first: usize,
    last: usize,
    /// The expected number of such phrases in a parse. Only a cycle of rules can take it past 1.
    prob: f64,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
struct ChartCell {
    first: usize,
    last: usize,
    #[schema(value_type = String)]
    label: Text,
    /// Of its best derivation, in a grammar with probabilities.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    log_prob: Option<f64>,
}

/// Gives each sentence a [`GrammarAnswer`].
pub struct GrammarQuery {
    grammar: Arc<Grammar>,
    options: GrammarOptions,
}

impl GrammarQuery {
    pub fn new(grammar: Arc<Grammar>, options: GrammarOptions) -> Result<Self, EngineError> {
        check_count("k", options.k, MAX_K)?;
        match options.marginals && !grammar.rules.probabilistic {
            true => Err(EngineError::invalid("marginals", "the grammar has no probabilities")),
            false => Ok(Self { grammar, options }),
        }
    }

    fn query(&self, words: usize) -> Query {
        let GrammarOptions { k, count, marginals, chart, .. } = self.options;
        let count = count.unwrap_or_else(|| self.grammar.counts_cheaply(words));
        Query { parses: k.unwrap_or(1), log_prob: true, marginals, count, chart }
    }

    fn answer(&self, sentence: &Sentence) -> Result<GrammarAnswer, SentenceError> {
        let seen = (1..).zip(&sentence.words).map(|(id, word)| (id, word.form.as_str()));
        let (ids, leaves): (Vec<usize>, Vec<&str>) = seen
            .filter(|(_, form)| !self.options.ignore_punctuation || form.contains(char::is_alphanumeric))
            .unzip();
        let lowered: Vec<_> =
            leaves.iter().filter(|_| self.options.lowercase).map(|leaf| leaf.to_lowercase()).collect();
        let lowered: Vec<_> = lowered.iter().map(String::as_str).collect();
        let words = if self.options.lowercase { &lowered } else { &leaves };
        let answer = self.grammar.parse(words, &leaves, self.query(sentence.words.len()))?;
        let parses = answer.parses.into_iter().map(|parse| json::Parse {
            brackets: brackets::tree_to_string(&parse.tree),
            log_prob: parse.log_prob,
        });
        let spans = answer.spans.map(|spans| {
            let shown = spans.into_iter().map(|span| SpanMarginal {
                label: span.label,
                first: ids[span.start],
                last: ids[span.end - 1],
                prob: span.expected,
            });
            shown.collect()
        });
        let chart = answer.chart.map(|cells| {
            let shown = cells.into_iter().map(|cell| ChartCell {
                first: ids[cell.start],
                last: ids[cell.end - 1],
                label: cell.label,
                log_prob: cell.log_prob,
            });
            shown.collect()
        });
        let count = answer.count.map(|count| match count {
            Count::Exactly(count) => count.to_string(),
            Count::Vast => "vast".into(),
            Count::Infinite => "infinite".into(),
        });
        Ok(GrammarAnswer {
            parses: parses.collect(),
            log_prob: answer.log_prob,
            count,
            spans,
            chart,
            reason: answer.reason,
        })
    }
}

impl Stage for GrammarQuery {
    fn provides(&self) -> Vec<Layer> {
        Vec::new()
    }

    fn tokenize(&self, text: &str) -> Option<Vec<Span>> {
        words_by_terminals(&self.grammar, text, self.options.lowercase)
    }

    fn plan(&self, size: Size, _: &Task) -> Result<Cost, SentenceError> {
        Ok(plan_words(&self.grammar, size)? + self.grammar.plan(size, self.query(size.words))?)
    }

    fn run(&self, sentences: &mut [&mut Sentence], _: &Task) {
        for sentence in sentences {
            match self.answer(sentence) {
                Ok(answer) => sentence.derived.insert("grammar", answer),
                Err(error) => sentence.error = Some(error),
            }
        }
    }
}
