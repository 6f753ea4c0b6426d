//! Context-free grammars, with probabilities or without: reading them, parsing with them and sampling from them.

pub mod annotation;
mod chart;
mod closure;
pub mod dense;
mod file;
mod forest;
mod heads;
pub mod latent;
pub mod lexicon;
mod normal;
mod outside;
mod parse;
mod rules;
mod sample;
mod score;
mod semirings;
#[cfg(test)]
mod tests;
mod text;

use std::sync::OnceLock;

use annotation::Annotation;
use closure::Weights;
pub use heads::add_heads;
use latent::Level;
use lexicon::Lexicon;
use normal::Normal;
pub use parse::{Answer, Parse, Query, SpanMarginal};
pub use rules::{Rule, Rules, Symbol};
pub use sample::{Sample, Sampling};
pub use semirings::Count;
use semirings::{Best, Probability};
use serde::{Deserialize, Serialize};

use crate::doc::{Card, Text};

/// The most that a grammar's size times the cube of a sentence's length may be: a few seconds' work.
pub const WORK_BUDGET: f64 = 1e11;
/// The most that its symbols times the square of the length may be, which bounds the chart's memory.
pub const CHART_BUDGET: f64 = 3e7;
/// Counting is done in whole numbers of any size, and takes about this many times as long.
const COUNTING_COST: f64 = 100.0;

#[derive(Clone, Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct GrammarError {
    pub line: usize,
    pub cause: String,
}

/// What a grammar from a treebank has beside its rules.
#[derive(Clone, Serialize, Deserialize)]
pub struct Treebank {
    pub annotation: Annotation,
    /// The terminals that are classes of unknown words, with the weight that each has for a known word.
    pub classes: Vec<(Text, f64)>,
}

pub struct Grammar {
    pub card: Card,
    pub rules: Rules,
    pub treebank: Option<Treebank>,
    /// Ever finer subcategories of the symbols, if the grammar has any.
    pub levels: Vec<Level>,
    normal: Normal,
    lexicon: Lexicon,
    best: OnceLock<Result<Weights<Best>, GrammarError>>,
    probability: OnceLock<Result<Weights<Probability>, GrammarError>>,
    count: OnceLock<Result<Weights<Count>, GrammarError>>,
}

impl Grammar {
    /// Takes time in proportion to the rules. [`Self::check`] does the rest.
    pub fn new(rules: Rules, treebank: Option<Treebank>) -> Result<Self, GrammarError> {
        let normal = Normal::new(&rules)?;
        let lexicon = Lexicon::new(&rules, &normal, treebank.as_ref());
        let (best, probability, count) = Default::default();
        Ok(Self {
            card: Card::default(),
            rules,
            treebank,
            levels: Vec::new(),
            normal,
            lexicon,
            best,
            probability,
            count,
        })
    }

    /// Reads NLTK's grammar text.
    pub fn from_text(text: &str) -> Result<Self, GrammarError> {
        Self::new(text::read(text)?, None)
    }

    pub fn to_text(&self) -> String {
        text::write(&self.rules)
    }

    /// Finds the mistakes that take longer to find, which lie in cycles of unary and empty rules.
    pub fn check(&self) -> Result<(), GrammarError> {
        if self.rules.probabilistic {
            self.weights(&self.probability)?;
        }
        self.weights(&self.best).map(drop)
    }

    fn weights<'a, W: semirings::Semiring>(
        &self,
        cell: &'a OnceLock<Result<Weights<W>, GrammarError>>,
    ) -> Result<&'a Weights<W>, GrammarError> {
        cell.get_or_init(|| Weights::new(&self.rules, &self.normal)).as_ref().map_err(Clone::clone)
    }

    /// Its size times the cube of the length, and more if the parses are to be counted.
    pub fn work(&self, words: usize, counting: bool) -> f64 {
        self.normal.size() as f64 * (words as f64).powi(3) * if counting { COUNTING_COST } else { 1.0 }
    }

    /// All the passes of a query together, in the units of [`Self::work`].
    pub fn effort(&self, words: usize, query: Query) -> f64 {
        let summed = query.marginals || !self.levels.is_empty();
        let passes = 1.0
            + if summed { 20.0 } else { 5.0 * f64::from(query.log_prob) }
            + COUNTING_COST * f64::from(query.count);
        // Rows are whole vectors, which makes a short sentence cost as a longer one would.
        passes * self.work(words + 8, false) + 1e5 * (query.parses * words) as f64
    }

    /// The work of [`Self::check`], in the units of [`Self::work`].
    pub fn checking_work(&self) -> f64 {
        if self.best.get().is_some() { 0.0 } else { self.normal.closure_work() * 40.0 }
    }

    /// Why a sentence of this length is refused.
    pub fn over_budget(&self, words: usize, counting: bool) -> Option<String> {
        let size = self.normal.size();
        let symbols = self.normal.symbols;
        let counted = if counting { format!(", times {COUNTING_COST} for `count`,") } else { String::new() };
        let reason = if self.work(words, counting) > WORK_BUDGET {
            format!(
                "the grammar's size ({size}) times the cube of {words} words{counted} is past {WORK_BUDGET:e}"
            )
        } else if symbols as f64 * (words as f64).powi(2) > CHART_BUDGET {
            format!(
                "the grammar's symbols ({symbols}) times the square of {words} words is past {CHART_BUDGET:e}"
            )
        } else {
            return None;
        };
        Some(reason + "; divide the sentence, or use a smaller grammar")
    }
}
