//! Batches of sentences: a few milliseconds of work each.

use std::ops::Range;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt};

use super::segmented::{Segmented, impose_terms};
use super::{EngineError, Job, Pipeline, WorkerPool};
use crate::doc::{Block, Metadata, Part, Place, Sentence, Word};
use crate::format::is_separator;
use crate::model::segmenter::Breaks;
use crate::stage::{Cost, Size};

/// In words of ordinary text.
const BATCH_TIME: usize = 1024;
/// A large network is slower still on fewer words than this, so its batches may take up to `MAX_BATCH_TIME`.
const BATCH_WORDS: usize = 180;
const MAX_BATCH_TIME: usize = 16 * BATCH_TIME;
const BATCH_OUTPUT: usize = 1 << 20;

/// Words take far more memory than units, so a sentence is built only when its turn comes.
pub(super) struct Pending {
    /// Its offset in its source.
    start: usize,
    new_paragraph: bool,
    block: Option<Block>,
    words: Words,
}

enum Words {
    Found(Range<u32>),
    Given(Box<Sentence>),
}

impl Pending {
    pub fn found(start: usize, units: Range<usize>, new_paragraph: bool, block: Option<Block>) -> Self {
        Self { start, new_paragraph, block, words: Words::Found(units.start as u32..units.end as u32) }
    }

    pub fn given(start: usize, sentence: Sentence) -> Self {
        Self {
            start,
            new_paragraph: sentence.starts_paragraph(),
            block: None,
            words: Words::Given(Box::new(sentence)),
        }
    }

    fn size(&self, segmented: &Segmented) -> Size {
        match &self.words {
            Words::Given(sentence) => Size::of(sentence),
            Words::Found(units) => segmented.size(units.start as usize..units.end as usize),
        }
    }
}

struct PendingPart {
    part: Part<Pending>,
    /// A refused document has none.
    segmented: Option<Arc<Segmented>>,
    /// The length of the source, on its last part.
    advance: usize,
}

pub struct Batch {
    job: Arc<Job>,
    parts: Vec<PendingPart>,
    words: usize,
    pub cost: Cost,
}

/// Analyses all of a job's batches, and passes each one's sentences through `finish` on the thread that parsed them.
pub async fn analyze_batches<T, E, F>(batches: Vec<Batch>, pool: &WorkerPool, finish: F) -> Result<Vec<T>, E>
where
    T: Send + 'static,
    E: From<EngineError> + Send + 'static,
    F: Fn(Vec<Part>) -> Result<T, E> + Clone + Send + 'static,
{
    let job = batches.first().map(|batch| batch.job.clone());
    let mut place = Place::default();
    let batches = batches.into_iter().map(|batch| batch.place(&mut place)).collect();
    let results = pool.map(batches, Batch::scratch, move |batch| finish(batch.analyze()));
    let results = results.map(|result| result?).try_collect().await?;
    job.map_or(Ok(()), |job| job.finish())?;
    Ok(results)
}

impl Batch {
    /// The bytes that it takes while it runs: its charts, its sentences, and what is written of them.
    pub fn scratch(&self) -> usize {
        self.cost.scratch + 2 * self.cost.output + 2 * size_of::<Word>() * self.words
    }

    pub fn sizes(&self) -> impl Iterator<Item = Size> {
        self.parts.iter().flat_map(|PendingPart { part, segmented, .. }| {
            part.sentences.iter().filter_map(|pending| Some(pending.size(segmented.as_ref()?)))
        })
    }

    /// Tells the batch what precedes it, and moves `next` past it.
    pub(super) fn place(mut self, next: &mut Place) -> Self {
        for PendingPart { part, advance, .. } in &mut self.parts {
            part.place = *next;
            let later = part.sentences.iter().skip(usize::from(next.sentences_in_document == 0));
            next.paragraph += later.filter(|pending| pending.new_paragraph).count();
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

    /// The sentences of each model go through it together, whichever documents they are in.
    pub(super) fn analyze(self) -> Vec<Part> {
        let mut built: Vec<_> = self.parts.into_iter().map(|pending| pending.build(&self.job)).collect();
        let mut groups: Vec<(&Arc<Pipeline>, Vec<&mut Sentence>)> = Vec::new();
        for (part, pipeline) in &mut built {
            let Some(pipeline) = pipeline else { continue };
            match groups.iter_mut().find(|(known, _)| Arc::ptr_eq(known, pipeline)) {
                Some((_, sentences)) => sentences.extend(&mut part.sentences),
                None => groups.push((pipeline, part.sentences.iter_mut().collect())),
            }
        }
        groups.into_iter().for_each(|(pipeline, sentences)| pipeline.run(sentences));
        if !self.job.text.terms.is_empty() {
            let sentences = built.iter_mut().flat_map(|(part, _)| &mut part.sentences);
            sentences.for_each(|sentence| impose_terms(&self.job, sentence));
        }
        built.into_iter().map(|(part, _)| part).collect()
    }
}

impl PendingPart {
    fn build(self, job: &Job) -> (Part, Option<Arc<Pipeline>>) {
        let Part { metadata, text, sentences, place, closes } = self.part;
        let mut paragraph = place.paragraph;
        let build = |(number, Pending { start, new_paragraph, block, words })| {
            let mut sentence = match words {
                Words::Given(sentence) => *sentence,
                Words::Found(units) => {
                    let mut sentence = self
                        .segmented
                        .as_ref()?
                        .sentence(&job.text, units.start as usize..units.end as usize)?;
                    sentence.comments.extend((number == 0).then(|| newdoc_comment(metadata.id.as_deref())));
                    let is_running_text = job.text.breaks() == Breaks::BlankLines;
                    sentence.comments.extend((new_paragraph && is_running_text).then(|| "# newpar".into()));
                    sentence
                }
            };
            paragraph += usize::from(new_paragraph && number > 0);
            sentence.constraints.extend(job.constraints.take(place.documents, number));
            Some(Sentence { start: place.offset + start, paragraph, block, ..sentence })
        };
        let sentences = (place.sentences_in_document..).zip(sentences).filter_map(build).collect();
        (
            Part { metadata, text, sentences, place, closes },
            self.segmented.map(|own| own.group.pipeline.clone()),
        )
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
pub(super) struct Batcher {
    full: Vec<Batch>,
    batch: Batch,
    /// The numbers of the open document and of its next sentence, which a request's constraints go by.
    numbers: [usize; 2],
}

impl Batcher {
    pub fn new(job: Arc<Job>) -> Self {
        Self {
            full: Vec::new(),
            batch: Batch { job, parts: Vec::new(), words: 0, cost: Cost::default() },
            numbers: [0; 2],
        }
    }

    pub fn open(&mut self, metadata: Metadata, text: String, segmented: Option<Arc<Segmented>>) {
        self.end_if_full();
        // An empty document still has its place in the output.
        let carried = metadata
            .id
            .iter()
            .chain(&metadata.fields)
            .chain(metadata.error.iter().map(|error| &error.detail));
        let output = 200 + 2 * carried.map(String::len).sum::<usize>();
        self.batch.cost = self.batch.cost + Cost { time: 1, scratch: 0, output };
        let part = Part { metadata, text, sentences: Vec::new(), place: Place::default(), closes: false };
        self.batch.parts.push(PendingPart { part, segmented, advance: 0 });
    }

    pub fn push(&mut self, sentence: Pending) {
        if self.is_full()
            && let Some(open) = self.batch.parts.last().filter(|open| !open.part.sentences.is_empty())
        {
            self.open(open.part.metadata.clone(), String::new(), open.segmented.clone());
        }
        let Batch { job, parts, words, cost } = &mut self.batch;
        let Some(PendingPart { part, segmented: Some(segmented), .. }) = parts.last_mut() else { return };
        let mut size = sentence.size(segmented);
        size.constraints += job.constraints.on_trees(self.numbers[0], self.numbers[1]);
        *cost = *cost + segmented.group.pipeline.cost(size);
        *words += size.words;
        self.numbers[1] += 1;
        part.sentences.push(sentence);
    }

    pub fn close(&mut self, advance: usize, closes: bool) {
        if let Some(open) = self.batch.parts.last_mut() {
            open.advance = advance;
            open.part.closes = closes;
        }
        self.numbers = [self.numbers[0] + 1, 0];
    }

    fn is_full(&self) -> bool {
        let Batch { words, cost, .. } = self.batch;
        cost.time >= if words < BATCH_WORDS { MAX_BATCH_TIME } else { BATCH_TIME }
            || cost.output >= BATCH_OUTPUT
    }

    fn end_if_full(&mut self) {
        if self.is_full() {
            let next = Self::new(self.batch.job.clone()).batch;
            self.full.push(std::mem::replace(&mut self.batch, next));
        }
    }

    pub fn finish(mut self) -> Vec<Batch> {
        self.full.push(self.batch);
        self.full
    }
}
