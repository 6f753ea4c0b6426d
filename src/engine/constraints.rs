//! Callers' constraints: their written form, and the checks that need no sentence.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::Deserialize;

use super::EngineError;
use crate::doc::{Constraint, Layer, Target, Text};
use crate::format::whole_number;
use crate::model::parser::Labels;

/// Every label of a sentence is checked against each of them.
const MAX_FOR_A_SENTENCE: usize = 1000;

/// One of: `word` with `upos`; `word` with `head`, `deprel` or both; `first` and `last`, with `label` or without.
#[derive(Clone, Debug, Deserialize, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Constraint)]
pub struct WrittenConstraint {
    /// From 0; by default 0.
    #[serde(default, deserialize_with = "whole_number")]
    document: Option<usize>,
    /// From 0 within the document; by default 0.
    #[serde(default, deserialize_with = "whole_number")]
    sentence: Option<usize>,
    /// A word's id, from 1.
    #[serde(default, deserialize_with = "whole_number")]
    word: Option<usize>,
    upos: Option<String>,
    #[serde(default, deserialize_with = "whole_number")]
    head: Option<usize>,
    deprel: Option<String>,
    #[serde(default, deserialize_with = "whole_number")]
    first: Option<usize>,
    #[serde(default, deserialize_with = "whole_number")]
    last: Option<usize>,
    label: Option<String>,
    /// Rules the tag, arc or phrase out. By default it is required.
    forbid: Option<bool>,
}

impl WrittenConstraint {
    fn target(&self, labels: &Labels) -> Result<(Layer, Target), String> {
        let known = |field: &str, label: &Option<String>, all: &mut dyn Iterator<Item = &str>| {
            let Some(label) = label.as_deref() else { return Ok(None) };
            let all: BTreeSet<&str> = all.collect();
            if all.contains(label) {
                Ok(Some(Text::from(label)))
            } else {
                Err(format!("the model has no `{field}` `{label}`; it has {}", Vec::from_iter(all).join(" ")))
            }
        };
        let upos = known("upos", &self.upos, &mut labels.tags[0].iter().map(Text::as_str))?;
        let deprel =
            known("deprel", &self.deprel, &mut labels.relations.iter().map(Text::as_str).chain(["root"]))?;
        let label = known("label", &self.label, &mut labels.phrases.iter().flatten().map(Text::as_str))?;
        let head = self.head;
        let arc = self.head.is_some() || deprel.is_some();
        match (self.word, upos, arc, self.first, self.last) {
            (Some(word @ 1..), Some(upos), false, None, None) if label.is_none() => Ok((Layer::Upos, Target::Tag { word, upos })),
            (Some(word @ 1..), None, true, None, None) if label.is_none() => Ok((Layer::Dependency, Target::Arc { word, head, deprel })),
            (None, None, false, Some(first @ 1..), Some(last)) if first <= last => Ok((Layer::Constituency, Target::Phrase { first, last, label })),
            _ => Err("give `word` with `upos`, `word` with `head` or `deprel`, or `first` up to `last`; words count from 1".into()),
        }
    }
}

/// By document and sentence, with the position of the first in the request and whether the sentence was met.
#[derive(Default)]
pub struct Constraints(BTreeMap<[usize; 2], (usize, Vec<Constraint>, AtomicBool)>);

impl Constraints {
    pub fn new(
        written: &[WrittenConstraint],
        labels: &Labels,
        layers: &[Layer],
    ) -> Result<Self, EngineError> {
        let mut constraints = Self::default();
        for (index, written) in written.iter().enumerate() {
            let invalid = |cause| EngineError::invalid(format!("constraints[{index}]"), cause);
            let (layer, target) = written.target(labels).map_err(invalid)?;
            let place = [written.document, written.sentence].map(Option::unwrap_or_default);
            let (_, list, _) =
                constraints.0.entry(place).or_insert_with(|| (index, Vec::new(), AtomicBool::new(false)));
            if !layers.contains(&layer) {
                return Err(invalid(format!("it bears on the `{layer}` layer, which was not asked for")));
            } else if list.len() == MAX_FOR_A_SENTENCE {
                return Err(invalid(format!("a sentence can have at most {MAX_FOR_A_SENTENCE} constraints")));
            }
            list.push(Constraint { target, forbid: written.forbid.unwrap_or_default() });
        }
        Ok(constraints)
    }

    pub fn count(&self) -> usize {
        self.0.values().map(|(_, list, _)| list.len()).sum()
    }

    pub fn take(&self, document: usize, sentence: usize) -> Vec<Constraint> {
        self.0.get(&[document, sentence]).map_or_else(Vec::new, |(_, list, met)| {
            met.store(true, Relaxed);
            list.clone()
        })
    }

    /// For when the job is done: a constraint on a sentence that does not exist is a mistake.
    pub fn check_all_taken(&self) -> Result<(), EngineError> {
        self.0.iter().find(|(_, (.., met))| !met.load(Relaxed)).map_or(
            Ok(()),
            |([document, sentence], (index, ..))| {
                let cause =
                    format!("there is no sentence {sentence} in document {document}; both count from 0");
                Err(EngineError::invalid(format!("constraints[{index}]"), cause))
            },
        )
    }
}
