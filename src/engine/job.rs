//! A caller's options, checked against a model, and what their work will cost.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::constraints::Constraints;
use super::{Analyser, EngineError, Extra, Options, SentenceMode};
use crate::doc::{Column, Layer, OffsetUnit, Sentence, SentenceError};
use crate::grammar::{Grammar, Query};
use crate::model::parser::transitions::MAX_BEAM;
use crate::model::parser::{Labels, MAX_RANKED_WORDS};
use crate::model::segmenter::Abbreviations;
use crate::model::{Model, Size, Task};

/// Parsing is cubic in the length of a sentence, so a longer one gets its words and an error.
pub const MAX_WORDS: usize = 2000;
/// The limit where sums over all trees are needed.
pub const MAX_SUMMED_WORDS: usize = 1000;
/// A trace lists the stack and the buffer at every step, so its size is the square of the sentence's.
pub const MAX_TRACED_WORDS: usize = 250;
pub const MAX_K: usize = 100;
const CONSTRAINT_COST: usize = 20;
/// The grammar's work that takes as long as a word of ordinary text.
const GRAMMAR_WORK_FOR_A_WORD: f64 = 2e5;

pub struct Job {
    pub name: String,
    pub model: Arc<Model>,
    pub grammar: Option<Arc<Grammar>>,
    pub task: Task,
    pub offsets: OffsetUnit,
    pub(super) sentences: Option<SentenceMode>,
    pub(super) abbreviations: Abbreviations,
    pub(super) constraints: Constraints,
    pub(super) unbudgeted: bool,
    extra: Extra,
}

impl Job {
    pub fn new(analyser: Analyser, options: Options) -> Result<Arc<Self>, EngineError> {
        options.check_abilities(&analyser)?;
        let Options {
            layers,
            sentences,
            abbreviations,
            offsets,
            projective,
            keep,
            confidence,
            k,
            constraints,
            likelihood,
            decoder,
            latent,
            beam,
            trace,
            extra,
            unbudgeted,
        } = options;
        let available = analyser.layers();
        let Analyser { name, model, grammar } = analyser;
        let mut layers = layers.unwrap_or_else(|| available.clone());
        if let Some(&layer) = layers.iter().find(|layer| !available.contains(layer)) {
            return Err(EngineError::MissingLayer { model: name, layer });
        }
        if layers.contains(&Layer::Constituency) {
            // A phrase tree's leaves carry tags.
            layers.extend([Layer::Xpos, Layer::Upos].into_iter().find(|tags| available.contains(tags)));
        }
        if keep.contains(&Column::Deprel) && !keep.contains(&Column::Head) {
            return Err(EngineError::invalid("keep", "relations belong to their heads; keep `head` too"));
        }
        if keep.contains(&Column::Head) && projective {
            return Err(EngineError::invalid("projective", "kept heads cannot be made projective"));
        }
        if keep.contains(&Column::Head) && (confidence || k.is_some() || !constraints.is_empty()) {
            return Err(EngineError::invalid(
                "keep",
                "kept heads leave nothing for `confidence`, `k` or `constraints`",
            ));
        }
        let k = k.map(checked_k).transpose()?;
        if k.is_some() && !layers.contains(&Layer::Dependency) && !layers.contains(&Layer::Constituency) {
            return Err(EngineError::invalid(
                "k",
                "only trees have alternatives; ask for `dependency` or `constituency`",
            ));
        }
        let beam = beam.map(checked_beam).transpose()?;
        if trace && (!layers.contains(&Layer::Dependency) || keep.contains(&Column::Head)) {
            return Err(EngineError::invalid(
                "trace",
                "only a predicted `dependency` layer has one; `/v1/oracle` traces a given tree",
            ));
        }
        let no_labels = Labels::default();
        let constraints = Constraints::new(
            &constraints,
            model.annotator.as_ref().and_then(|annotator| annotator.labels()).unwrap_or(&no_labels),
            &layers,
        )?;
        let unusable = |word: &String| {
            word.len() > Abbreviations::MAX_BYTES || word.trim().contains(char::is_whitespace)
        };
        if let Some(index) = abbreviations.iter().position(unusable) {
            let cause = format!("an abbreviation is one word of at most {} bytes", Abbreviations::MAX_BYTES);
            return Err(EngineError::invalid(format!("abbreviations[{index}]"), cause));
        }
        let task = Task {
            layers,
            keep,
            projective,
            confidence,
            k,
            likelihood,
            decoder,
            latent,
            beam,
            trace,
            offsets,
            language: model.card.language.as_str().into(),
        };
        let abbreviations = Abbreviations::new(&abbreviations);
        Ok(Arc::new(Self {
            name,
            model,
            grammar,
            unbudgeted,
            extra,
            task,
            offsets,
            sentences,
            abbreviations,
            constraints,
        }))
    }

    /// The time that a sentence takes, in words of ordinary text.
    pub(super) fn cost(&self, Size { words, bytes, .. }: Size) -> usize {
        if let Extra::ForEachWord(cost) = self.extra {
            return words * cost;
        } else if self.extra == Extra::TreeScores {
            let summed = words.min(MAX_SUMMED_WORDS).pow(2);
            let network = self.model.annotator.as_ref().filter(|_| self.grammar.is_none());
            let with_sums = Task { confidence: true, ..Task::default() };
            return words
                + network.map_or(0, |network| {
                    network.cost(Size { words: summed.isqrt(), bytes, constraints: 0 }, &with_sums)
                        + summed / 16
                });
        } else if let Some(grammar) = &self.grammar {
            let query = if let Extra::Grammar(query) = self.extra { query } else { self.grammar_query() };
            let refused = !self.unbudgeted && grammar.over_budget(words, query.count).is_some();
            return words
                + if refused {
                    0
                } else {
                    (grammar.effort(words, query) / GRAMMAR_WORK_FOR_A_WORD) as usize
                };
        }
        let annotator = self.model.annotator.as_ref().filter(|_| self.task.goes_beyond_words());
        annotator
            .map_or(0, |annotator| {
                annotator.cost(Size { words: words.min(MAX_WORDS), bytes, constraints: 0 }, &self.task)
            })
            .max(words)
    }

    /// What it takes whatever its input.
    pub(super) fn fixed_cost(&self) -> usize {
        let checking =
            self.grammar.as_ref().map_or(0.0, |grammar| grammar.checking_work() / GRAMMAR_WORK_FOR_A_WORD);
        CONSTRAINT_COST * self.constraints.count() + checking as usize
    }

    pub(super) fn grammar_query(&self) -> Query {
        Query {
            parses: if self.task.likelihood && self.task.layers.is_empty() {
                0
            } else {
                self.task.k.map_or(1, NonZeroUsize::get)
            },
            log_prob: self.task.likelihood,
            marginals: self.task.confidence,
            ..Query::default()
        }
    }

    /// Why the sentence cannot be parsed as asked.
    pub(super) fn refusal(&self, sentence: &Sentence) -> Option<SentenceError> {
        let (limit, reason) = match &self.task {
            _ if let Some(limit) = self.model.max_words() => (limit, " for this model"),
            Task { trace: true, .. } => (MAX_TRACED_WORDS, " with `trace`"),
            Task { k: Some(_), .. } => (MAX_RANKED_WORDS, " with `k`"),
            Task { confidence: true, .. } => (MAX_SUMMED_WORDS, " with `confidence`"),
            _ if !sentence.constraints.is_empty() => (MAX_RANKED_WORDS, " with `constraints`"),
            _ => (MAX_WORDS, ""),
        };
        let words = sentence.words.len();
        if words > limit {
            return Some(too_long(words, limit, reason));
        } else if let Some(word) =
            sentence.constraints.iter().map(|constraint| constraint.last_word()).find(|&word| word > words)
        {
            let detail = format!("a constraint names word {word}, and the sentence has {words} words");
            return Some(SentenceError { code: "unsatisfiable_constraints", detail });
        }
        let fault = self.task.keep.contains(&Column::Head).then(|| sentence.tree())?.err()?;
        Some(SentenceError { code: "invalid_tree", detail: format!("the heads cannot be kept: {fault}") })
    }

    /// For when all its input has been analysed.
    pub fn finish(&self) -> Result<(), EngineError> {
        self.constraints.check_all_taken()
    }
}

pub fn checked_k(k: usize) -> Result<NonZeroUsize, EngineError> {
    checked_count("k", k, MAX_K)
}

pub fn checked_beam(beam: usize) -> Result<NonZeroUsize, EngineError> {
    checked_count("beam", beam, MAX_BEAM)
}

fn checked_count(field: &str, count: usize, most: usize) -> Result<NonZeroUsize, EngineError> {
    NonZeroUsize::new(count)
        .filter(|_| count <= most)
        .ok_or_else(|| EngineError::invalid(field, format!("it must be from 1 to {most}")))
}

pub fn too_long(words: usize, limit: usize, reason: &str) -> SentenceError {
    let detail = format!("the sentence has {words} words and the limit{reason} is {limit}; divide it");
    SentenceError { code: "sentence_too_long", detail }
}
