//! Batches of sentences: a few milliseconds of work each.

use std::ops::Range;
use std::sync::Arc;

use crate::doc::{Part, Place, Sentence};
use crate::engine::Job;
use crate::format::is_separator;
use crate::model::Size;
use crate::model::segmenter::{Boundary, Unit, Units};

/// In words of ordinary text.
const BATCH_COST: usize = 1024;
/// A large network is slower still on fewer words than this, so its batches may cost up to `MAX_BATCH_COST`.
const BATCH_WORDS: usize = 180;
const MAX_BATCH_COST: usize = 16 * BATCH_COST;

pub(super) struct Segmented {
    pub job: Arc<Job>,
    pub units: Units,
    pub boundaries: Vec<Boundary>,
}

/// Words take far more memory than units, so a sentence is built only when its turn comes.
pub(super) enum Pending {
    Found { units: Range<usize>, new_paragraph: bool },
    Given(Box<Sentence>),
}

struct PendingPart {
    /// Each sentence comes with its offset in its source.
    part: Part<(usize, Pending)>,
    /// The length of the source, on its last part.
    advance: usize,
}

pub struct Batch {
    segmented: Arc<Segmented>,
    parts: Vec<PendingPart>,
}

impl Batch {
    /// Tells the batch what precedes it, and moves `next` past it.
    pub fn place(mut self, next: &mut Place) -> Self {
        for PendingPart { part, advance } in &mut self.parts {
            part.place = *next;
            next.sentences += part.sentences.len();
            next.sentences_in_document += part.sentences.len();
            next.parts_in_document += 1;
            next.offset += *advance;
            if part.closes {
                *next =
                    Place { documents: next.documents + 1, sentences: next.sentences, ..Place::default() };
            }
        }
        self
    }

    pub fn analyze(self) -> Vec<Part> {
        let job = &self.segmented.job;
        let mut parts: Vec<Part> =
            self.parts.into_iter().map(|pending| self.segmented.build(pending.part)).collect();
        let wanted = job.task.goes_beyond_words();
        let mut sentences: Vec<_> =
            parts.iter_mut().flat_map(|part| &mut part.sentences).filter(|_| wanted).collect();
        if let Some(grammar) = &job.grammar {
            sentences
                .into_iter()
                .for_each(|sentence| sentence.error = job.parse_with(grammar, sentence).err());
        } else if let Some(annotator) = &job.model.annotator {
            sentences.iter_mut().for_each(|sentence| sentence.error = job.refusal(sentence));
            sentences.retain(|sentence| sentence.error.is_none() && !sentence.words.is_empty());
            annotator.analyze(&mut sentences, &job.task);
        }
        parts
    }
}

impl Segmented {
    fn build(&self, Part { id, sentences, place, closes }: Part<(usize, Pending)>) -> Part {
        let build = |(number, (start, pending))| {
            let sentence = match pending {
                Pending::Given(sentence) => *sentence,
                Pending::Found { units, new_paragraph } => {
                    let mut sentence =
                        self.job.model.segmenter.sentence(&self.units, &self.boundaries, units);
                    let new_document = (number == 0).then(|| newdoc_comment(id.as_deref()));
                    sentence
                        .comments
                        .extend(new_document.into_iter().chain(new_paragraph.then(|| "# newpar".into())));
                    sentence
                }
            };
            Sentence {
                start: place.offset + start,
                constraints: self.job.constraints.take(place.documents, number),
                ..sentence
            }
        };
        let sentences = (place.sentences_in_document..).zip(sentences).map(build).collect();
        Part { id, sentences, place, closes }
    }
}

fn newdoc_comment(id: Option<&str>) -> String {
    match id.filter(|id| !id.is_empty()) {
        // CoNLL-U allows no white space in an id.
        Some(id) => format!("# newdoc id = {}", id.replace(is_separator, "_")),
        None => "# newdoc".to_owned(),
    }
}

/// Deals the sentences of sources into batches.
pub(super) struct Batcher<'a> {
    segmented: &'a Arc<Segmented>,
    batches: Vec<Batch>,
    parts: Vec<PendingPart>,
    id: Option<String>,
    sentences: Vec<(usize, Pending)>,
    size: usize,
    words: usize,
}

impl<'a> Batcher<'a> {
    pub fn new(segmented: &'a Arc<Segmented>) -> Self {
        Self {
            segmented,
            batches: Vec::new(),
            parts: Vec::new(),
            id: None,
            sentences: Vec::new(),
            size: 0,
            words: 0,
        }
    }

    pub fn open(&mut self, id: Option<String>) {
        self.id = id;
    }

    pub fn push(&mut self, start: usize, sentence: Pending) {
        let wants_more_words = self.words < BATCH_WORDS && self.segmented.job.grammar.is_none();
        let limit = if wants_more_words { MAX_BATCH_COST } else { BATCH_COST };
        if self.size >= limit {
            if !self.sentences.is_empty() {
                self.close(0, false);
            }
            self.end_batch();
        }
        let size = match &sentence {
            Pending::Found { units, .. } => Unit::size_of(&self.segmented.units.list[units.clone()]),
            Pending::Given(sentence) => Size::of(sentence),
        };
        (self.size, self.words) = (self.size + self.segmented.job.cost(size), self.words + size.words);
        self.sentences.push((start, sentence));
    }

    pub fn close(&mut self, advance: usize, closes: bool) {
        let id = self.id.take();
        let sentences = std::mem::take(&mut self.sentences);
        self.parts
            .push(PendingPart { part: Part { id, sentences, place: Place::default(), closes }, advance });
    }

    fn end_batch(&mut self) {
        self.batches
            .push(Batch { segmented: self.segmented.clone(), parts: std::mem::take(&mut self.parts) });
        (self.size, self.words) = (0, 0);
    }

    pub fn finish(mut self) -> Vec<Batch> {
        self.end_batch();
        self.batches
    }
}
