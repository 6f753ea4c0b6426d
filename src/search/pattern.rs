//! A compiled pattern, and the most that it may spend on a sentence.

use serde::Deserialize;

use super::arrangement::{Arrangement, Arranger};
use super::bindings::Value;
use super::budget::Budget;
use super::condition::{Condition, Name, NameKind, Slot};
use super::graph::WordRelation;
use super::matcher::{Matcher, Structure};
use super::phrase_relations::PhraseRelation;
use super::syntax::{PatternError, Scanner, semgrex, tregex};
use super::{Bound, Hit, Ways};
use crate::doc::{Layer, Sentence, Text};
use crate::stage::Size;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Tregex,
    Semgrex,
}

/// What Semgrex searches: the dependency tree (`basic`), or UD's enhanced graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, clap::ValueEnum, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Graph {
    #[default]
    Basic,
    Enhanced,
}

#[derive(Debug)]
pub(super) enum Program {
    Phrases(Condition<PhraseRelation>),
    Words(Condition<WordRelation>, Graph),
}

#[derive(Debug)]
pub struct Pattern {
    pub(super) program: Program,
    pub(super) names: Vec<Name>,
    arrangement: Option<(Arrangement, Vec<Slot>)>,
    layers: Vec<Layer>,
    parts: usize,
    far_reaching: bool,
}

/// What a pattern may spend on one sentence.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub steps: usize,
    /// Of matches, as JSON.
    pub bytes: usize,
}

/// Those of a span in JSON, but for its text.
pub(super) const SPAN_BYTES: usize = 100;

impl Pattern {
    /// Tregex has no use for `graph`.
    pub fn parse(language: Language, source: &str, graph: Graph) -> Result<Self, PatternError> {
        let mut scanner = Scanner::new(source)?;
        let (mut program, arrangement) = match language {
            Language::Tregex => (Program::Phrases(tregex(&mut scanner)?), None),
            Language::Semgrex => {
                let (condition, arrangement) = semgrex(&mut scanner)?;
                (Program::Words(condition, graph), arrangement)
            }
        };
        let Scanner { names, parts, far_reaching, layers: mentioned, .. } = scanner;
        match &mut program {
            Program::Phrases(condition) => condition.analyse(&names, false, &mut 0),
            Program::Words(condition, _) => condition.analyse(&names, false, &mut 0),
        }
        let mut layers = Vec::new();
        for layer in mentioned {
            layers.extend((!layers.contains(&layer)).then_some(layer));
        }
        if graph == Graph::Enhanced && layers.contains(&Layer::Dependency) {
            layers.push(Layer::Enhanced);
        }
        Ok(Self { program, names, arrangement, layers, parts, far_reaching })
    }

    pub fn language(&self) -> Language {
        if matches!(self.program, Program::Phrases(_)) { Language::Tregex } else { Language::Semgrex }
    }

    /// The layers that it looks at.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// How many relations, tests and names it has. A large regular expression counts for several.
    pub fn parts(&self) -> usize {
        self.parts
    }

    /// Its names for nodes, relations and variables, each with its index into [`Hit::bound`] and whether it is a node's.
    pub fn names(&self) -> impl Iterator<Item = (usize, &str, bool)> {
        let shown = self.names.iter().enumerate().filter(|(_, name)| name.kind != NameKind::Arc);
        shown.map(|(slot, name)| (slot, name.text.as_str(), name.kind == NameKind::Node))
    }

    /// Whether it ends in `:: uniq`, `:: sort` or `:: rsort`.
    pub fn is_arranged(&self) -> bool {
        self.arrangement.is_some()
    }

    pub fn arranger<T>(&self) -> Arranger<T> {
        Arranger::new(self.arrangement.as_ref().map(|&(arrangement, _)| arrangement))
    }

    /// What the [`Arranger`] goes by.
    pub fn key(&self, hit: &Hit, sentence: &Sentence) -> Vec<Text> {
        let text = |&slot: &Slot| match &hit.bound[slot] {
            Some(Bound::Node(node)) => sentence.words[node.first - 1].form.clone(),
            Some(Bound::Text(text)) => text.clone(),
            None => Text::default(),
        };
        self.arrangement.iter().flat_map(|(_, keys)| keys).map(text).collect()
    }

    /// Enough for any pattern that needs no backtracking, and several times that for one that may.
    pub(super) fn allowance(&self, size: Size, ways: Ways) -> Allowance {
        const MAX_STEPS: usize = 1 << 28;
        let (nodes, backtracks) = match &self.program {
            Program::Phrases(condition) => {
                (2 * size.words + size.phrases.max(size.words) + 32, condition.backtracks)
            }
            Program::Words(condition, _) => (size.words + 32, condition.backtracks),
        };
        let enumerates = backtracks || ways == Ways::Every || !self.names.is_empty();
        let factor = if enumerates { 8 } else { 1 };
        let neighbours = 32 + if self.far_reaching { nodes } else { 0 };
        let steps = nodes.saturating_mul(neighbours).saturating_add(8 * size.bytes).min(MAX_STEPS);
        let bytes = 4 * SPAN_BYTES * nodes + 64 * size.bytes;
        Allowance { steps: (steps * factor * self.parts).min(MAX_STEPS), bytes: bytes * factor }
    }

    /// Calls `found` with each match, in the order of their nodes. False if the allowance was not enough.
    pub(super) fn find<S: Structure>(
        &self,
        (structure, condition): (&S, &Condition<S::Relation>),
        ways: Ways,
        allowance: Allowance,
        mut found: impl FnMut(super::Node, Vec<Option<Bound>>),
    ) -> bool {
        let bound = |value: &Option<Value>| match (*value)? {
            Value::Node(node) => Some(Bound::Node(structure.locate(node))),
            Value::Text(text) => Some(Bound::Text(text.into())),
            Value::Arc(_) => None,
        };
        let mut bytes = 0;
        let mut matcher = Matcher::new(structure, &self.names, ways, Budget::new(allowance.steps));
        matcher.find(condition, |node, bindings| {
            let bindings = if ways == Ways::First { &[] } else { bindings };
            let text =
                |value: &Option<Value>| if let Some(Value::Text(text)) = value { text.len() } else { 0 };
            bytes += SPAN_BYTES * (1 + bindings.len()) + bindings.iter().map(text).sum::<usize>();
            found(structure.locate(node), bindings.iter().map(bound).collect());
            bytes <= allowance.bytes
        });
        !matcher.budget.is_exhausted()
    }
}
