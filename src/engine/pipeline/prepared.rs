//! Input that is checked and cut into units, and the search for its sentences.

use std::ops::Range;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt};

use super::batch::{Batch, Batcher, Pending, Segmented};
use super::{Content, Source};
use crate::doc::{Part, Place, Sentence};
use crate::engine::{EngineError, Job, SentenceMode, WorkerPool};
use crate::model::Size;
use crate::model::segmenter::{
    Boundary, Breaks, Cut, Gap, LONGEST_FOUND, PIECE, Unit, Units, find_sentences,
};

/// The units that one task judges.
const WINDOW: usize = 4096;

pub struct Prepared {
    job: Arc<Job>,
    units: Units,
    stretches: Vec<Stretch>,
    needs_segmenter: bool,
}

/// A source whose text has moved into the shared units.
struct Stretch {
    id: Option<String>,
    closes: bool,
    bytes: Range<usize>,
    units: Range<usize>,
    search: bool,
    /// The first unit that can start a paragraph, if the source has paragraphs.
    paragraphs_from: Option<usize>,
    given: Vec<Sentence>,
}

impl Prepared {
    pub fn new(job: &Arc<Job>, sources: Vec<Source>) -> Result<Self, EngineError> {
        let mut prepared =
            Self { job: job.clone(), units: Units::default(), stretches: Vec::new(), needs_segmenter: false };
        sources.into_iter().try_for_each(|source| prepared.push(source))?;
        Ok(prepared)
    }

    fn push(&mut self, source: Source) -> Result<(), EngineError> {
        let first_byte = self.units.text.len();
        let first_unit = self.units.list.len();
        let mode = self.job.sentences;
        let mut search = mode == Some(SentenceMode::Auto);
        let mut paragraphs_from = None;
        let mut given = Vec::new();
        if !self.job.task.keep.is_empty() && !matches!(source.content, Content::Sentences(_)) {
            return Err(EngineError::invalid("keep", "only CoNLL-U input has columns to keep"));
        }
        match source.content {
            Content::Text(text) => {
                let breaks = match mode {
                    None | Some(SentenceMode::Auto) => Breaks::BlankLines,
                    Some(SentenceMode::Lines) => Breaks::Lines,
                    Some(SentenceMode::Single) => Breaks::Never,
                };
                self.units.push_text(&text, breaks, &self.job.abbreviations);
                search = breaks == Breaks::BlankLines;
                paragraphs_from = search.then_some(first_unit + usize::from(source.mid_paragraph));
                self.needs_segmenter = true;
            }
            Content::Tokens(sentences) => {
                self.push_tokens(&sentences)?;
                self.needs_segmenter |= search;
            }
            Content::Sentences(_) if mode.is_some_and(|mode| mode != SentenceMode::Lines) => {
                return Err(EngineError::invalid("sentences", "CoNLL-U input keeps its own sentences"));
            }
            Content::Sentences(sentences) => given = sentences,
        }
        let bytes = first_byte..self.units.text.len();
        let units = first_unit..self.units.list.len();
        self.stretches.push(Stretch {
            id: source.id,
            closes: source.closes,
            bytes,
            units,
            search,
            paragraphs_from,
            given,
        });
        Ok(())
    }

    fn push_tokens(&mut self, sentences: &[Vec<String>]) -> Result<(), EngineError> {
        for (index, words) in sentences.iter().enumerate() {
            if words.is_empty() {
                return Err(EngineError::invalid(
                    format!("tokens[{index}]"),
                    "a sentence needs at least one word",
                ));
            }
            let ends = index + 1 == sentences.len() || self.job.sentences != Some(SentenceMode::Single);
            for (position, word) in words.iter().enumerate() {
                if word.trim().is_empty() {
                    return Err(EngineError::invalid(
                        format!("tokens[{index}][{position}]"),
                        "a word cannot be blank",
                    ));
                }
                let gap = if ends && position + 1 == words.len() { Gap::Break } else { Gap::Space };
                self.units.push_word(word, gap, &self.job.abbreviations);
            }
        }
        Ok(())
    }

    /// The size of the job: its units and given words. Text has somewhat more units than words.
    pub fn size(&self) -> usize {
        let given = self.stretches.iter().flat_map(|stretch| &stretch.given);
        self.units.list.len() + given.map(|sentence| sentence.words.len()).sum::<usize>()
    }

    /// The time that the job will take, in words of ordinary text.
    pub fn cost(&self) -> usize {
        let stretch = |stretch: &Stretch| {
            // The sentences have not been found yet, so they are guessed from the marks that usually end them.
            let is_stop = |unit: &Unit| self.units.text[unit.span()].ends_with(['.', '!', '?', '。']);
            let runs = self.units.list[stretch.units.clone()]
                .split_inclusive(|unit| unit.gap == Gap::Break || (stretch.search && is_stop(unit)));
            let found = runs
                .flat_map(|run| {
                    run.chunks(if stretch.search && run.len() > LONGEST_FOUND {
                        PIECE.end
                    } else {
                        run.len()
                    })
                })
                .map(Unit::size_of);
            found
                .chain(stretch.given.iter().map(Size::of))
                .map(|size| self.job.cost(size))
                .fold(0, usize::saturating_add)
        };
        // An empty document still has its place in the reply.
        let fixed = self.stretches.len() + self.job.fixed_cost();
        self.stretches.iter().map(stretch).fold(fixed, usize::saturating_add)
    }

    fn predict(&self, start: usize) -> Vec<Boundary> {
        let window = start..self.units.list.len().min(start + WINDOW);
        if self.needs_segmenter {
            return self.job.model.segmenter.predict(&self.units, window);
        }
        let cuts = self.units.list[window].iter().map(|unit| unit.given_cut.unwrap_or(Cut::Word));
        cuts.map(|cut| Boundary { cut, sentence_end: 0.0 }).collect()
    }

    /// The batches still need their [`Batch::place`].
    pub async fn segment(self, pool: &WorkerPool) -> Result<Vec<Batch>, EngineError> {
        let starts = (0..self.units.list.len()).step_by(WINDOW).collect();
        let shared = Arc::new(self);
        let reader = shared.clone();
        let boundaries = pool.map(starts, move |start| reader.predict(start)).try_concat().await?;
        let prepared = Arc::into_inner(shared).expect("every task has ended");
        pool.run(move || prepared.into_batches(boundaries)).await
    }

    /// Does the whole job, and passes each batch's sentences through `finish` on the thread that parsed them.
    pub async fn analyze<T, F>(self, pool: &WorkerPool, finish: F) -> Result<Vec<T>, EngineError>
    where
        T: Send + 'static,
        F: Fn(Vec<Part>) -> Result<T, EngineError> + Clone + Send + 'static,
    {
        let job = self.job.clone();
        let mut place = Place::default();
        let batches = self.segment(pool).await?.into_iter().map(|batch| batch.place(&mut place)).collect();
        let results = pool
            .map(batches, move |batch| finish(batch.analyze()))
            .map(Result::flatten)
            .try_collect()
            .await?;
        job.finish().map(|()| results)
    }

    fn into_batches(self, boundaries: Vec<Boundary>) -> Vec<Batch> {
        let unit = self.job.offsets;
        let segmented = Arc::new(Segmented { job: self.job, units: self.units, boundaries });
        let units = &segmented.units;
        let mut batcher = Batcher::new(&segmented);
        for stretch in self.stretches {
            batcher.open(stretch.id);
            let mut byte = stretch.bytes.start;
            let mut offset = 0;
            for range in find_sentences(&units.list, &segmented.boundaries, stretch.units, stretch.search) {
                let start = units.list[range.start].span().start;
                offset += unit.length(&units.text[std::mem::replace(&mut byte, start)..start]);
                let new_paragraph = stretch.paragraphs_from.is_some_and(|from| range.start >= from)
                    && units.gap_before(range.start) == Gap::Break;
                batcher.push(offset, Pending::Found { units: range, new_paragraph });
            }
            offset += unit.length(&units.text[byte..stretch.bytes.end]);
            for sentence in stretch.given {
                let length = unit.length(&sentence.text) + 1;
                batcher.push(offset, Pending::Given(Box::new(sentence)));
                offset += length;
            }
            batcher.close(offset, stretch.closes);
        }
        batcher.finish()
    }
}

impl Job {
    /// A byte offset late in a paragraph at which a sentence most likely starts, for streaming a huge one.
    pub fn late_sentence_start(&self, paragraph: &str) -> usize {
        let from = paragraph.floor_char_boundary(paragraph.len().saturating_sub(WINDOW));
        let mut units = Units::default();
        units.push_text(&paragraph[from..], Breaks::Never, &self.abbreviations);
        // The units at either edge are judged without their full context.
        let inner = units.list.len() / 4..units.list.len() * 3 / 4;
        let boundaries = inner.clone().zip(self.model.segmenter.predict(&units, inner));
        let spaced = boundaries.filter(|&(index, _)| units.list[index].gap == Gap::Space);
        let best = spaced.max_by(|a, b| a.1.sentence_end.total_cmp(&b.1.sentence_end));
        best.map_or(paragraph.len(), |(index, _)| from + units.list[index + 1].span().start)
    }
}
