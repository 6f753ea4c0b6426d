//! What reading a grammar and parsing with it cost at most. `cargo bench --features internals --bench costs` measures the same.
//!
//! Times are in nanoseconds. A chart is taken to be full, so a sparse one costs less than is planned.

use super::chart::LANES;
use super::closure::MAX_ROUNDS;
use super::latent::planned_edges;
use super::lexicon::Emission;
use super::reasons::REASON_BYTES;
use super::semirings::{Best, Count, MAX_COUNT_BITS, Probability};
use super::spans::{LEAST_MARGINAL, SPAN_BYTES};
use super::trees::{ESCAPED_BYTES, MAX_SEARCH_STEPS, NODE_BYTES, max_nodes};
use super::{Grammar, MAX_OUTPUT, MAX_SCRATCH, Query};
use crate::decode::cost::estimate;
use crate::doc::SentenceError;
use crate::stage::{Cost, Size};

/// The most that a grammar's size times the cube of a sentence's length may be: a few seconds' work.
const WORK_BUDGET: f64 = 1e11;
/// The most that its symbols times the square of the length may be.
const CHART_BUDGET: f64 = 3e7;
/// Counting is done in whole numbers of any size, and takes about this many times as long.
const COUNTING_COST: f64 = 100.0;
/// Parses are counted unasked up to this much work, if the plan is within this many of [`Cost::time`].
const CHEAP_COUNT: (f64, usize) = (2e7, 5000);
/// What reading takes for each symbol of a grammar's text.
const SYMBOL_BYTES: f64 = 250.0;
const SYMBOL_TIME: f64 = 1500.0;

/// What a semiring's values cost.
#[derive(Clone, Copy)]
struct Arithmetic {
    /// The time of a product in a row, and of one by itself.
    in_row: f64,
    alone: f64,
    bytes: f64,
}

const BEST: Arithmetic = Arithmetic { in_row: 0.4, alone: 1.0, bytes: size_of::<Best>() as f64 };
const PROBABILITY: Arithmetic =
    Arithmetic { in_row: 2.0, alone: 4.0, bytes: size_of::<Probability>() as f64 };

pub(super) fn over_budget(detail: String) -> SentenceError {
    SentenceError { code: "over_budget", detail }
}

impl Grammar {
    /// The cost of [`Self::from_text`], or why the text is refused. Its `scratch` is held until the grammar is dropped.
    pub fn plan_reading(text: &str) -> Result<Cost, String> {
        // Every symbol and every alternative follows one of these.
        let separators = text.chars().filter(|&c| c.is_whitespace() || matches!(c, '|' | '\'' | '"' | ']'));
        let spaced_twice = text.as_bytes().windows(2).filter(|pair| pair.iter().all(u8::is_ascii_whitespace));
        let symbols = (separators.count() + 2).saturating_sub(spaced_twice.count()) as f64;
        let bytes = text.len() as f64;
        let cost = estimate(SYMBOL_TIME * symbols + 20.0 * bytes, SYMBOL_BYTES * symbols + 4.0 * bytes, 0.0);
        match cost.scratch <= MAX_SCRATCH {
            true => Ok(cost),
            false => Err(format!("the grammar {}; load it with `--grammars`", too_large(cost.scratch))),
        }
    }

    /// The cost of [`Self::parse`], or why the sentence is refused. It includes [`Self::plan_check`].
    pub fn plan(&self, size: Size, query: Query) -> Result<Cost, SentenceError> {
        let advice = "divide the sentence, or use a smaller grammar";
        if let Some(reason) = self.past_budgets(size.words, query.count) {
            return Err(over_budget(format!("{reason}; {advice}")));
        } else if size.bytes.saturating_mul(query.parses) > MAX_OUTPUT {
            let (trees, limit) = (query.parses, MAX_OUTPUT / 1_000_000);
            return Err(over_budget(format!(
                "the sentence's {} bytes in {trees} trees are past {limit} MB; lower `k`, or divide it",
                size.bytes
            )));
        }
        let cost = self.cost(size, query);
        match cost.scratch <= MAX_SCRATCH {
            true => Ok(cost),
            false => Err(over_budget(format!("the chart {}; {advice}", too_large(cost.scratch)))),
        }
    }

    /// Why a sentence of this length is refused.
    pub fn over_budget(&self, words: usize, count: bool) -> Option<String> {
        let size = Size { words, ..Default::default() };
        self.plan(size, Query { count, ..Query::default() }).err().map(|error| error.detail)
    }

    /// The cost of [`Self::check`], which is nothing once that is done.
    pub fn plan_check(&self) -> Cost {
        let summed = self.rules.probabilistic && self.probability.get().is_none();
        let due = [(BEST, self.best.get().is_none()), (PROBABILITY, summed)];
        due.into_iter().filter(|due| due.1).map(|(arithmetic, _)| self.closure(arithmetic)).sum()
    }

    /// Whether counting the parses of a sentence takes only a millisecond or so.
    pub fn counts_cheaply(&self, words: usize) -> bool {
        let counts = self.counts(words);
        let time = (self.closure(counts) + self.pass(words, counts, 1.0)).time;
        self.work(words, true) <= CHEAP_COUNT.0 && time <= CHEAP_COUNT.1
    }

    /// Its size times the cube of the length, and more if the parses are to be counted.
    fn work(&self, words: usize, counting: bool) -> f64 {
        self.bounds.size * (words as f64).powi(3) * if counting { COUNTING_COST } else { 1.0 }
    }

    fn past_budgets(&self, words: usize, counting: bool) -> Option<String> {
        let size = self.bounds.size;
        let symbols = self.bounds.symbols;
        if self.work(words, counting) > WORK_BUDGET {
            let counted =
                if counting { format!(", times {COUNTING_COST} for `count`,") } else { String::new() };
            Some(format!(
                "the grammar's size ({size}) times the cube of {words} words{counted} is past {WORK_BUDGET:e}"
            ))
        } else if symbols * (words as f64).powi(2) > CHART_BUDGET {
            Some(format!(
                "the grammar's symbols ({symbols}) times the square of {words} words is past {CHART_BUDGET:e}"
            ))
        } else {
            None
        }
    }

    /// As [`Self::plan`], for a caller that refuses nothing.
    pub fn cost(&self, size: Size, query: Query) -> Cost {
        let words = size.words;
        let refined = !self.levels.is_empty();
        let mut passes = self.plan_check();
        if query.chart || (query.parses > 0 && !refined) {
            passes = passes + self.pass(words, BEST, 1.0);
        }
        if self.sums(query) {
            let charts = if refined { 3.0 } else { 1.0 + f64::from(query.marginals) };
            passes = passes + self.pass(words, PROBABILITY, charts);
        }
        if query.count {
            let counts = self.counts(words);
            let closure = self.count.get().map_or_else(|| self.closure(counts), |_| Cost::default());
            passes = passes + closure + self.pass(words, counts, 1.0);
        }
        let emissions = words as f64 * (1.0 + self.bounds.emissions);
        let bytes = size.bytes as f64;
        let tokens = estimate(
            30.0 * emissions + 40.0 * bytes,
            2.0 * size_of::<Emission>() as f64 * emissions + 4.0 * bytes,
            REASON_BYTES as f64,
        );
        let edges = if refined { planned_edges(words) as f64 } else { 0.0 };
        let pruned = estimate(700.0 * edges, 220.0 * edges, 0.0);
        // These are all held at once.
        let parts = [passes, tokens, pruned, self.trees(size, query.parses), self.spans(words, query)];
        let total: Cost = parts.into_iter().sum();
        let scratch = parts.iter().fold(0, |sum, part| part.scratch.saturating_add(sum));
        Cost { scratch, output: total.output.min(MAX_OUTPUT + REASON_BYTES), ..total }
    }

    /// A tree has fewer than two choices for each word, and there are fewer than 4 shapes for each.
    fn counts(&self, words: usize) -> Arithmetic {
        let bits = (2.0 * (words as f64 + 1.0) * (1.0 + self.bounds.choice_bits)).min(MAX_COUNT_BITS as f64);
        let digits = bits / f64::from(u64::BITS);
        let time = 40.0 + 3.0 * digits + digits * digits / 8.0;
        Arithmetic { in_row: time, alone: time, bytes: size_of::<Count>() as f64 + 8.0 + bits / 8.0 }
    }

    /// With empty rules, the cycles are closed again in each of Newton's rounds, which are seldom half their limit.
    fn closure(&self, arithmetic: Arithmetic) -> Cost {
        let bounds = &self.bounds;
        let rounds = if bounds.has_empty_rules { MAX_ROUNDS as f64 / 2.0 } else { 2.0 };
        let items = bounds.size + bounds.symbols;
        let time = rounds * (bounds.cubes * arithmetic.alone + items * (60.0 + 8.0 * arithmetic.in_row));
        let rows = if bounds.has_empty_rules { 3.0 * (LANES + 1) as f64 } else { 0.0 };
        let values = 5.0 * bounds.size + 4.0 * bounds.symbols;
        estimate(
            time,
            100.0 * items + arithmetic.bytes * values + PROBABILITY.bytes * rows * bounds.symbols,
            0.0,
        )
    }

    /// The inside pass, and with a second of its `charts` the outside pass.
    fn pass(&self, words: usize, arithmetic: Arithmetic, charts: f64) -> Cost {
        let bounds = &self.bounds;
        let words = words as f64;
        let padded = words + LANES as f64;
        let spans = words * (words + 2.0 * LANES as f64) / 2.0;
        let splits = words * words * (words + 1.5 * LANES as f64) / 6.0;
        let rules = bounds.pairs + 2.0 * bounds.size;
        let products = bounds.phrase_pairs * splits + rules * spans;
        let rows = bounds.phrase_pairs * words * words / 2.0 + rules * words;
        let cells = bounds.phrases * spans + bounds.symbols * padded;
        // A long sentence's rows do not stay in the cache.
        let product = arithmetic.in_row + (words / 400.0).min(2.0);
        let time = (2.0 * charts - 1.0) * (products * product + 5.0 * rows);
        // A chart is copied as it grows.
        let bytes = cells * (charts * arithmetic.bytes + arithmetic.bytes.min(size_of::<Count>() as f64));
        estimate(time + 0.5 * bytes, bytes + charts * 4.0 * bounds.symbols * padded, 0.0)
    }

    /// A tree has two spans for each word, and the nth best goes round fewer than n cycles.
    fn tree_nodes(&self, words: usize, trees: usize) -> f64 {
        let cycles = if self.bounds.cubes > 0.0 { trees } else { 0 };
        (2.0 * words as f64 + cycles as f64 + 1.0) * (1.0 + self.bounds.chain_nodes)
    }

    fn trees(&self, size: Size, trees: usize) -> Cost {
        if trees == 0 {
            return Cost::default();
        }
        let bounds = &self.bounds;
        let words = size.words as f64;
        let nodes =
            (trees as f64 * self.tree_nodes(size.words, trees)).min(max_nodes(size.words, trees) as f64);
        let edges = 2.0 * nodes * (bounds.productions * (words / 2.0 + 1.0) + bounds.emissions);
        let edges = if self.levels.is_empty() { edges.min(MAX_SEARCH_STEPS as f64) } else { 0.0 };
        let leaves = trees as f64 * size.bytes as f64;
        let output = nodes * (NODE_BYTES as f64 + bounds.longest_name) + leaves * ESCAPED_BYTES as f64;
        let output = output.min(MAX_OUTPUT as f64);
        // A tree from a treebank's grammar is scored afresh, which reads its words again.
        let scoring = if self.treebank.is_some() { 40.0 * leaves + 500.0 * nodes } else { 0.0 };
        estimate(
            3.0 * edges + 100.0 * nodes + 2.0 * output + scoring,
            100.0 * (nodes + 64.0 * trees as f64),
            output,
        )
    }

    fn spans(&self, words: usize, query: Query) -> Cost {
        let bounds = &self.bounds;
        let of_one_length = self.rules.nonterminals.list.len() as f64 * words as f64;
        let items = of_one_length * (words as f64 + 1.0) / 2.0;
        let likely = items.min(self.tree_nodes(words, 1) / LEAST_MARGINAL);
        let [chart, marginals] = [query.chart, query.marginals].map(f64::from);
        let span_bytes = SPAN_BYTES as f64 + bounds.longest_name;
        let output = ((chart * items + marginals * likely) * span_bytes).min(MAX_OUTPUT as f64);
        let scratch = chart.max(marginals) * 80.0 * of_one_length + output;
        estimate((chart + marginals) * 100.0 * items + 4.0 * output, scratch, output)
    }
}

fn too_large(bytes: usize) -> String {
    format!("may take {} MB, and the limit is {} MB", bytes / 1_000_000, MAX_SCRATCH / 1_000_000)
}
