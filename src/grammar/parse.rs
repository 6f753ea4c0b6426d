//! Answers a query about one sentence.

use super::forest::Inside;
use super::lexicon::Token;
use super::outside::Outside;
use super::semirings::{Count, Semiring};
use super::spans::{ChartCell, SpanMarginal, Spans};
use super::trees::Budget;
use super::{Grammar, GrammarError, MAX_OUTPUT};
use crate::doc::{SentenceError, Tree};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Query {
    pub parses: usize,
    /// These two need a grammar with probabilities.
    pub log_prob: bool,
    pub marginals: bool,
    pub count: bool,
    pub chart: bool,
}

pub struct Parse {
    pub tree: Tree,
    pub log_prob: Option<f64>,
}

#[derive(Default)]
pub struct Answer {
    pub parses: Vec<Parse>,
    pub log_prob: Option<f64>,
    pub count: Option<Count>,
    pub spans: Option<Vec<SpanMarginal>>,
    /// It is there with a parse or without.
    pub chart: Option<Vec<ChartCell>>,
    /// Why there is no tree.
    pub reason: Option<String>,
}

/// A mistake in the grammar, or a limit that only the work itself shows to be passed.
#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error(transparent)]
    Grammar(#[from] GrammarError),
    #[error("the trees and spans take more than {} MB; lower `k`, ask for less, or use shorter names", MAX_OUTPUT / 1_000_000)]
    Output,
    #[error("the trees have more than {0} nodes; lower `k`, or use fewer empty and unary rules")]
    Nodes(usize),
    #[error("the trees' nodes have too many rules to choose among; lower `k`, or use a smaller grammar")]
    Search,
    #[error("too many of the sentence's parses are plausible to refine them all; divide it")]
    Ambiguous,
}

impl From<ParseError> for SentenceError {
    fn from(error: ParseError) -> Self {
        let code = if matches!(error, ParseError::Grammar(_)) { "invalid_grammar" } else { "over_budget" };
        Self { code, detail: error.to_string() }
    }
}

impl Grammar {
    /// The grammar is matched against `words`, and the trees show `leaves` in their place.
    /// It takes on a sentence of any length: [`Self::plan`] says which to refuse.
    pub fn parse(&self, words: &[&str], leaves: &[&str], query: Query) -> Result<Answer, ParseError> {
        self.check()?;
        let tokens = self.lexicon.tokens(&self.rules, words);
        let reason = self.unknown_words(words, &tokens);
        let mut answer = Answer { count: query.count.then(Count::zero), reason, ..Answer::default() };
        let budget = &mut Budget::default();
        let ranks = query.parses > 0 && self.levels.is_empty() && answer.reason.is_none();
        if ranks || query.chart {
            let inside = Inside::new(&self.normal, self.weights(&self.best)?, &tokens);
            answer.reason = answer.reason.or_else(|| self.why_not(&inside));
            if ranks && answer.reason.is_none() {
                answer.parses = self.best_parses(&inside, leaves, query.parses, budget)?;
            }
            answer.chart = query.chart.then(|| Spans::new(self, budget).into_chart(&inside)).transpose()?;
        }
        if self.sums(query) && answer.reason.is_none() {
            self.add_probabilities(&tokens, leaves, query, &mut answer, budget)?;
        }
        if query.count && answer.reason.is_none() {
            let inside = Inside::new(&self.normal, self.weights(&self.count)?, &tokens);
            answer.count = Some(inside.weight(inside.whole(self.rules.start)));
        }
        Ok(answer)
    }

    /// Whether the query needs the sum over all parses.
    pub(super) fn sums(&self, query: Query) -> bool {
        self.rules.probabilistic && (query.log_prob || query.marginals || !self.levels.is_empty())
    }

    fn add_probabilities(
        &self,
        tokens: &[Token],
        leaves: &[&str],
        query: Query,
        answer: &mut Answer,
        budget: &mut Budget,
    ) -> Result<(), ParseError> {
        let start = self.rules.start;
        let inside = Inside::new(&self.normal, self.weights(&self.probability)?, tokens);
        answer.reason = self.why_not(&inside);
        if answer.reason.is_some() {
            return Ok(());
        } else if !self.levels.is_empty() {
            return self.add_refined(&Outside::new(&inside, start), leaves, query, answer, budget);
        }
        answer.log_prob = Some(inside.weight(inside.whole(start)).ln());
        if query.marginals {
            let mut spans = Spans::new(self, budget);
            if !tokens.is_empty() {
                let outside = Outside::new(&inside, start);
                for length in 1..=tokens.len() {
                    spans.add_marginals(outside.items(self.rules.nonterminals.list.len(), length))?;
                }
            }
            answer.spans = Some(spans.into_marginals());
        }
        Ok(())
    }
}
