//! Input that is checked and cut into units, and the search for its sentences.

use std::ops::Range;
use std::sync::Arc;

use futures::TryStreamExt;

use super::batch::{Batch, Batcher, Pending, Segmented};
use super::job::Choice;
use super::{Content, EngineError, Job, Pipeline, SentenceMode, Source, WorkerPool};
use crate::doc::{Metadata, Sentence, Text};
use crate::model::segmenter::{Boundary, Breaks, Cut, Gap, Unit, Units, find_sentences};

/// The units whose boundaries one task predicts.
const WINDOW: usize = 4096;

pub struct Prepared {
    job: Arc<Job>,
    groups: Vec<Group>,
    stretches: Vec<Stretch>,
}

/// The text of all the sources that have one pipeline.
struct Group {
    pipeline: Arc<Pipeline>,
    units: Units,
    needs_segmenter: bool,
}

/// A source whose text has moved into its group's units.
#[derive(Default)]
struct Stretch {
    metadata: Metadata,
    text: String,
    closes: bool,
    /// A refused document has none.
    group: Option<usize>,
    bytes: Range<usize>,
    units: Range<usize>,
    search: bool,
    /// The first unit that can start a paragraph, if the source has paragraphs.
    paragraphs_from: Option<usize>,
    given: Vec<Sentence>,
}

impl Prepared {
    pub fn new(job: &Arc<Job>, sources: Vec<Source>) -> Result<Self, EngineError> {
        let mut prepared = Self { job: job.clone(), groups: Vec::new(), stretches: Vec::new() };
        sources.into_iter().try_for_each(|source| prepared.push(source))?;
        Ok(prepared)
    }

    fn push(&mut self, mut source: Source) -> Result<(), EngineError> {
        let job = &*self.job;
        if !job.options.task.keep.is_empty() && !matches!(source.content, Content::Sentences(_)) {
            return Err(EngineError::invalid("keep", "only CoNLL-U input has columns to keep"));
        }
        let choice = source.choice.take().map_or_else(|| job.choose(&source), Ok)?;
        let mut stretch = Stretch {
            metadata: Metadata { id: source.id, fields: source.fields, ..Metadata::default() },
            text: if job.options.for_spacy { source.content.text() } else { String::new() },
            closes: source.closes,
            ..Stretch::default()
        };
        if job.options.for_spacy {
            source.content.blank_separators();
        }
        match choice {
            Choice::Refused { language, error } => {
                stretch.metadata.language = language;
                stretch.metadata.error = Some(error);
            }
            Choice::Analysed(pipeline) => {
                stretch.metadata.language = pipeline.task.language.clone();
                stretch.metadata.model = pipeline.model.name.clone();
                let known = self.groups.iter().position(|group| Arc::ptr_eq(&group.pipeline, &pipeline));
                let index = known.unwrap_or_else(|| {
                    self.groups.push(Group { pipeline, units: Units::default(), needs_segmenter: false });
                    self.groups.len() - 1
                });
                stretch.group = Some(index);
                self.groups[index].push(job, source.content, source.mid_paragraph, &mut stretch)?;
            }
        }
        self.stretches.push(stretch);
        Ok(())
    }

    /// The name of the model of the first document that has one.
    pub fn first_model(&self) -> Result<Text, EngineError> {
        let first = self.groups.first().map(|group| group.pipeline.clone());
        Ok(first.map_or_else(|| self.job.default_pipeline(), Ok)?.model.name.clone())
    }

    /// For a job whose model only finds the sentences, and says nothing of the documents' language.
    pub fn anonymous(mut self) -> Self {
        for Stretch { metadata, .. } in &mut self.stretches {
            metadata.model.clear();
            metadata.language.clear();
        }
        self
    }

    fn units(&self) -> usize {
        self.groups.iter().map(|group| group.units.list.len()).sum()
    }

    fn given(&self) -> impl Iterator<Item = &Sentence> {
        self.stretches.iter().flat_map(|stretch| &stretch.given)
    }

    /// The size of the job: its units and given words. Text has somewhat more units than words.
    pub fn size(&self) -> usize {
        self.units() + self.given().map(|sentence| sentence.words.len()).sum::<usize>()
    }

    /// The bytes that the input holds until its last batch is done.
    pub fn memory(&self) -> usize {
        // Any unit might be a sentence.
        const FOR_A_UNIT: usize = size_of::<Unit>() + size_of::<Boundary>() + size_of::<Pending>();
        let kept = self.stretches.iter().map(|stretch| 2 * size_of::<Stretch>() + stretch.text.len());
        let texts = self.groups.iter().map(|group| group.units.text.capacity());
        let constraints = 400 * self.job.constraints.count();
        kept.chain(texts).chain(self.given().map(Sentence::memory)).sum::<usize>()
            + FOR_A_UNIT * self.units()
            + constraints
    }

    /// The batches still need their [`Batch::place`].
    pub async fn segment(self, pool: &WorkerPool) -> Result<Vec<Batch>, EngineError> {
        let windows = |(group, own): (usize, &Group)| {
            (0..own.units.list.len()).step_by(WINDOW).map(move |start| (group, start))
        };
        let windows = self.groups.iter().enumerate().flat_map(windows).collect();
        let shared = Arc::new(self);
        let reader = shared.clone();
        let predict = move |(group, start): (usize, usize)| reader.groups[group].predict(start);
        let boundaries = pool.map(windows, |_| 4 << 20, predict).try_concat().await?;
        let prepared = Arc::into_inner(shared).expect("every task has ended");
        pool.run(move || prepared.into_batches(boundaries)).await
    }

    /// `boundaries` has those of each group in turn.
    fn into_batches(self, mut boundaries: Vec<Boundary>) -> Vec<Batch> {
        let unit = self.job.offsets();
        let segmented = |Group { pipeline, units, .. }| {
            let rest = boundaries.split_off(units.list.len());
            Arc::new(Segmented { pipeline, units, boundaries: std::mem::replace(&mut boundaries, rest) })
        };
        let groups: Vec<_> = self.groups.into_iter().map(segmented).collect();
        let mut batcher = Batcher::new(self.job);
        for stretch in self.stretches {
            let group = stretch.group.map(|group| &groups[group]);
            let mut offset = 0;
            batcher.open(stretch.metadata, stretch.text, group.cloned());
            if let Some(Segmented { units, boundaries, .. }) = group.map(|group| &**group) {
                let mut byte = stretch.bytes.start;
                for range in find_sentences(&units.list, boundaries, stretch.units, stretch.search) {
                    let start = units.list[range.start].span().start;
                    offset += unit.length(&units.text[std::mem::replace(&mut byte, start)..start]);
                    let new_paragraph = stretch.paragraphs_from.is_some_and(|from| range.start >= from)
                        && units.gap_before(range.start) == Gap::Break;
                    batcher.push(Pending::found(offset, range, new_paragraph));
                }
                offset += unit.length(&units.text[byte..stretch.bytes.end]);
            }
            for sentence in stretch.given {
                let length = unit.length(&sentence.text) + 1;
                batcher.push(Pending::given(offset, sentence));
                offset += length;
            }
            batcher.close(offset, stretch.closes);
        }
        batcher.finish()
    }
}

impl Group {
    fn push(
        &mut self,
        job: &Job,
        content: Content,
        mid_paragraph: bool,
        stretch: &mut Stretch,
    ) -> Result<(), EngineError> {
        let first_byte = self.units.text.len();
        let first_unit = self.units.list.len();
        let mode = job.text.sentences;
        match content {
            Content::Text(text) => {
                let breaks = match mode {
                    None | Some(SentenceMode::Auto) => Breaks::BlankLines,
                    Some(SentenceMode::Lines) => Breaks::Lines,
                    Some(SentenceMode::Single) => Breaks::Never,
                };
                self.units.push_text(&text, breaks, &job.text.abbreviations);
                stretch.search = breaks == Breaks::BlankLines;
                stretch.paragraphs_from = stretch.search.then_some(first_unit + usize::from(mid_paragraph));
                self.needs_segmenter = true;
            }
            Content::Tokens(sentences) => {
                self.push_tokens(job, &sentences)?;
                stretch.search = mode == Some(SentenceMode::Auto);
                self.needs_segmenter |= stretch.search;
            }
            Content::Sentences(_) if mode.is_some_and(|mode| mode != SentenceMode::Lines) => {
                return Err(EngineError::invalid("sentences", "CoNLL-U input keeps its own sentences"));
            }
            Content::Sentences(sentences) => stretch.given = sentences,
        }
        let Pipeline { model, .. } = &*self.pipeline;
        if model.segmenter.is_none() && self.units.list.len() > first_unit {
            let cause = format!("`{}` finds no words itself, and `en` is not there to find them", model.name);
            return Err(EngineError::invalid("model", cause));
        }
        stretch.bytes = first_byte..self.units.text.len();
        stretch.units = first_unit..self.units.list.len();
        Ok(())
    }

    fn push_tokens(&mut self, job: &Job, sentences: &[Vec<String>]) -> Result<(), EngineError> {
        for (index, words) in sentences.iter().enumerate() {
            if words.is_empty() {
                return Err(EngineError::invalid(
                    format!("tokens[{index}]"),
                    "a sentence needs at least one word",
                ));
            }
            let ends = index + 1 == sentences.len() || job.text.sentences != Some(SentenceMode::Single);
            for (position, word) in words.iter().enumerate() {
                if word.trim().is_empty() {
                    return Err(EngineError::invalid(
                        format!("tokens[{index}][{position}]"),
                        "a word cannot be blank",
                    ));
                }
                let gap = if ends && position + 1 == words.len() { Gap::Break } else { Gap::Space };
                self.units.push_word(word, gap, &job.text.abbreviations);
            }
        }
        Ok(())
    }

    fn predict(&self, start: usize) -> Vec<Boundary> {
        let window = start..self.units.list.len().min(start + WINDOW);
        if let Some(segmenter) = self.pipeline.model.segmenter.as_ref().filter(|_| self.needs_segmenter) {
            return segmenter.predict(&self.units, window);
        }
        let cuts = self.units.list[window].iter().map(|unit| unit.given_cut.unwrap_or(Cut::Word));
        cuts.map(|cut| Boundary { cut, sentence_end: 0.0 }).collect()
    }
}

/// A byte offset late in a paragraph at which a sentence most likely starts, for streaming a huge one.
pub(super) fn late_sentence_start(job: &Job, pipeline: &Pipeline, paragraph: &str) -> usize {
    let Some(segmenter) = &pipeline.model.segmenter else { return paragraph.len() };
    let from = paragraph.floor_char_boundary(paragraph.len().saturating_sub(WINDOW));
    let mut units = Units::default();
    units.push_text(&paragraph[from..], Breaks::Never, &job.text.abbreviations);
    // The units at either edge lack their full context.
    let inner = units.list.len() / 4..units.list.len() * 3 / 4;
    let boundaries = inner.clone().zip(segmenter.predict(&units, inner));
    let spaced = boundaries.filter(|&(index, _)| units.list[index].gap == Gap::Space);
    let best = spaced.max_by(|a, b| a.1.sentence_end.total_cmp(&b.1.sentence_end));
    best.map_or(paragraph.len(), |(index, _)| from + units.list[index + 1].span().start)
}
