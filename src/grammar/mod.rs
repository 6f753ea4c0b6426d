//! Context-free grammars, with probabilities or without: reading them, parsing with them and sampling from them.

pub mod annotation;
mod bounds;
mod chart;
mod closure;
pub mod dense;
mod file;
mod forest;
pub mod heads;
pub mod latent;
pub mod lexicon;
#[cfg(test)]
mod limit_tests;
mod normal;
mod outside;
mod parse;
mod plan;
mod reasons;
mod rules;
mod sample;
mod score;
mod semirings;
mod spans;
mod split;
#[cfg(test)]
mod tests;
mod text;
mod trees;

use std::sync::OnceLock;

use annotation::Annotation;
use bounds::Bounds;
use closure::Weights;
pub use heads::add_heads;
use latent::Level;
use lexicon::Lexicon;
use normal::NormalForm;
pub use parse::{Answer, Parse, ParseError, Query};
pub use rules::{Rule, Rules, Symbol};
pub use sample::{Sample, Sampling, SamplingError};
pub use semirings::Count;
use semirings::{Best, Probability};
use serde::{Deserialize, Serialize};

use crate::doc::{Card, Text};

/// The most bytes that the work on one sentence may hold, and that its answer or a set of samples may take.
pub const MAX_SCRATCH: usize = 500_000_000;
pub const MAX_OUTPUT: usize = 64_000_000;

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
    normal: NormalForm,
    lexicon: Lexicon,
    bounds: Bounds,
    /// The nonterminals that have no rule, each with the line that first uses it.
    undefined: Vec<(u32, usize)>,
    sorted_terminals: OnceLock<Vec<u32>>,
    best: OnceLock<Result<Weights<Best>, GrammarError>>,
    probability: OnceLock<Result<Weights<Probability>, GrammarError>>,
    count: OnceLock<Result<Weights<Count>, GrammarError>>,
}

impl Grammar {
    /// Takes time in proportion to the rules. [`Self::check`] does the rest.
    pub fn new(rules: Rules, treebank: Option<Treebank>) -> Result<Self, GrammarError> {
        let normal = NormalForm::new(&rules)?;
        let lexicon = Lexicon::new(&rules, &normal, treebank.as_ref());
        let (best, probability, count) = Default::default();
        Ok(Self {
            card: Card::default(),
            bounds: Bounds::new(&rules, &normal),
            undefined: reasons::undefined(&rules),
            sorted_terminals: OnceLock::new(),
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
}
