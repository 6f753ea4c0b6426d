//! Callers' constraints: their written form, and the checks that need no sentence.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::Deserialize;

use super::{EngineError, Pipeline};
use crate::doc::{Constraint, Layer, Target, Text};
use crate::format::whole_number;
use crate::stage::Ability;

/// Every label of a sentence is checked against each of them.
const MAX_FOR_A_SENTENCE: usize = 1000;

/// One of: `word` with `upos`; `word` with `head`, `deprel` or both; `first` and `last`, with `label` or without.
#[derive(Clone, Debug, serde::Serialize, Deserialize, utoipa::ToSchema)]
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
    fn target(&self) -> Option<Target> {
        let [upos, deprel, label] =
            [&self.upos, &self.deprel, &self.label].map(|name| name.as_deref().map(Text::from));
        let head = self.head;
        let arc = head.is_some() || deprel.is_some();
        match (self.word, upos, arc, self.first, self.last) {
            (Some(word @ 1..), Some(upos), false, None, None) if label.is_none() => {
                Some(Target::Tag { word, upos })
            }
            (Some(word @ 1..), None, true, None, None) if label.is_none() => {
                Some(Target::Arc { word, head, deprel })
            }
            (None, None, false, Some(first @ 1..), Some(last)) if first <= last => {
                Some(Target::Phrase { first, last, label })
            }
            _ => None,
        }
    }

    fn layer(&self) -> Layer {
        match (&self.upos, self.word) {
            (Some(_), _) => Layer::Upos,
            (None, Some(_)) => Layer::Dependency,
            (None, None) => Layer::Constituency,
        }
    }
}

/// Those on one sentence.
struct Group {
    /// The position of the first in the request.
    index: usize,
    constraints: Vec<Constraint>,
    met: AtomicBool,
}

pub struct Constraints {
    written: Vec<WrittenConstraint>,
    /// By document and sentence.
    groups: BTreeMap<[usize; 2], Group>,
}

fn invalid(index: usize, cause: impl Into<String>) -> EngineError {
    EngineError::invalid(format!("constraints[{index}]"), cause)
}

impl Constraints {
    pub fn new(written: Vec<WrittenConstraint>) -> Result<Self, EngineError> {
        let mut groups = BTreeMap::new();
        for (index, written) in written.iter().enumerate() {
            let shapes = "give `word` with `upos`, `word` with `head` or `deprel`, or `first` up to `last`; words count from 1";
            let target = written.target().ok_or_else(|| invalid(index, shapes))?;
            let place = [written.document, written.sentence].map(Option::unwrap_or_default);
            let group = groups.entry(place).or_insert_with(|| Group {
                index,
                constraints: Vec::new(),
                met: false.into(),
            });
            if group.constraints.len() == MAX_FOR_A_SENTENCE {
                return Err(invalid(
                    index,
                    format!("a sentence can have at most {MAX_FOR_A_SENTENCE} constraints"),
                ));
            }
            group.constraints.push(Constraint { target, forbid: written.forbid.unwrap_or_default() });
        }
        Ok(Self { written, groups })
    }

    /// Whether the pipeline predicts the layers and knows the labels that they name.
    pub fn check(&self, Pipeline { model, task, .. }: &Pipeline) -> Result<(), EngineError> {
        if self.written.is_empty() {
            return Ok(());
        }
        let labels = model.annotator.as_ref().and_then(|annotator| annotator.labels());
        let labels =
            labels.filter(|_| model.abilities().contains(&Ability::Constraints)).ok_or_else(|| {
                let cause = format!(
                    "`{}` takes no constraints; `/v1/models` lists what each model can do",
                    model.name
                );
                EngineError::invalid("constraints", cause)
            })?;
        let tags: BTreeSet<_> = labels.tags[0].iter().map(Text::as_str).collect();
        let relations: BTreeSet<_> = labels.relations.iter().map(Text::as_str).chain(["root"]).collect();
        let phrases: BTreeSet<_> = labels.phrases.iter().flatten().map(Text::as_str).collect();
        for (index, written) in self.written.iter().enumerate() {
            let named = [
                ("upos", &written.upos, &tags),
                ("deprel", &written.deprel, &relations),
                ("label", &written.label, &phrases),
            ];
            for (field, label, known) in named {
                if let Some(label) = label.as_deref().filter(|label| !known.contains(label)) {
                    let known = Vec::from_iter(known.iter().copied()).join(" ");
                    return Err(invalid(
                        index,
                        format!("the model has no `{field}` `{label}`; it has {known}"),
                    ));
                }
            }
            let layer = written.layer();
            if !task.wants(layer) {
                return Err(invalid(
                    index,
                    format!("it bears on the `{layer}` layer, which was not asked for"),
                ));
            }
        }
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.written.len()
    }

    /// How many bear on the trees of this sentence.
    pub fn on_trees(&self, document: usize, sentence: usize) -> usize {
        let given = self.groups.get(&[document, sentence]).into_iter().flat_map(|group| &group.constraints);
        given.filter(|constraint| constraint.is_on_a_tree()).count()
    }

    pub fn take(&self, document: usize, sentence: usize) -> Vec<Constraint> {
        self.groups.get(&[document, sentence]).map_or_else(Vec::new, |group| {
            group.met.store(true, Relaxed);
            group.constraints.clone()
        })
    }

    /// For when the job is done: a constraint on a sentence that does not exist is a mistake.
    pub fn check_all_taken(&self) -> Result<(), EngineError> {
        let Some(([document, sentence], group)) =
            self.groups.iter().find(|(_, group)| !group.met.load(Relaxed))
        else {
            return Ok(());
        };
        Err(invalid(
            group.index,
            format!("there is no sentence {sentence} in document {document}; both count from 0"),
        ))
    }
}
