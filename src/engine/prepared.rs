//! Input that is checked and cut into units, and the search for its sentences.

use std::sync::Arc;

use futures::TryStreamExt;

use super::batch::{Batch, Batcher, Pending};
use super::group::{Group, Placed, WINDOW};
use super::job::Choice;
use super::segmented::Segmented;
use super::{Content, EngineError, Job, Source, WorkerPool};
use crate::doc::{Metadata, Sentence, Text};
use crate::model::segmenter::{Boundary, Unit, adjust_ends, find_sentences};

pub struct Prepared {
    job: Arc<Job>,
    groups: Vec<Group>,
    stretches: Vec<Stretch>,
}

/// A source whose text has moved into its group's units.
#[derive(Default)]
struct Stretch {
    metadata: Metadata,
    text: String,
    closes: bool,
    /// A refused document has none.
    group: Option<usize>,
    placed: Placed,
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
        let mut stretch = Stretch {
            metadata: Metadata { id: source.id.take(), fields: source.fields.take(), ..Metadata::default() },
            text: if job.options.for_spacy { source.content.text() } else { String::new() },
            closes: source.closes,
            ..Stretch::default()
        };
        if job.options.for_spacy {
            source.content.blank_separators();
        }
        source
            .content
            .read_markup(job.text.markup)
            .map_err(|cause| EngineError::invalid("markup", cause.to_string()))?;
        match source.choice.take().map_or_else(|| job.choose(&source), Ok)? {
            Choice::Refused { language, error } => {
                stretch.metadata.language = language;
                stretch.metadata.error = Some(error);
            }
            Choice::Analysed(pipeline) => {
                stretch.metadata.language = pipeline.task.language.clone();
                stretch.metadata.model = pipeline.model.name.clone();
                let known = self.groups.iter().position(|group| Arc::ptr_eq(&group.pipeline, &pipeline));
                let index = known.unwrap_or_else(|| {
                    self.groups.push(Group::new(pipeline));
                    self.groups.len() - 1
                });
                stretch.group = Some(index);
                stretch.placed = self.groups[index].push(&job.text, source.content, source.mid_paragraph)?;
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
        self.stretches.iter().flat_map(|stretch| &stretch.placed.given)
    }

    /// The size of the job: its units and given words. Text has somewhat more units than words.
    pub fn size(&self) -> usize {
        self.units() + self.given().map(|sentence| sentence.words.len()).sum::<usize>()
    }

    /// The bytes that the input holds until its last batch is done.
    pub fn memory(&self) -> usize {
        // Any unit might be a sentence.
        const FOR_A_UNIT: usize = size_of::<Unit>() + size_of::<Boundary>() + size_of::<Pending>();
        let kept = self
            .stretches
            .iter()
            .map(|stretch| 2 * size_of::<Stretch>() + stretch.text.len() + stretch.placed.memory());
        let texts = self.groups.iter().map(Group::memory);
        let constraints = 400 * self.job.constraints.count();
        kept.chain(texts).chain(self.given().map(Sentence::memory)).sum::<usize>()
            + FOR_A_UNIT * self.units()
            + constraints
            + self.job.text.memory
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
        let own = |group: &Group| {
            let rest = boundaries.split_off(group.units.list.len());
            std::mem::replace(&mut boundaries, rest)
        };
        let mut boundaries: Vec<_> = self.groups.iter().map(own).collect();
        for stretch in &self.stretches {
            if let (Some(index), Some(ends)) = (stretch.group, stretch.placed.ends) {
                let Group { units, conventions, .. } = &self.groups[index];
                adjust_ends(units, &mut boundaries[index], stretch.placed.units.clone(), ends, conventions);
            }
        }
        let groups = self.groups.into_iter().zip(boundaries);
        let groups: Vec<_> =
            groups.map(|(group, boundaries)| Arc::new(Segmented { group, boundaries })).collect();
        let mut batcher = Batcher::new(self.job);
        for Stretch { metadata, text, closes, group, placed } in self.stretches {
            let segmented = group.map(|group| &groups[group]);
            let mut offset = 0;
            batcher.open(metadata, text, segmented.cloned());
            if let Some(Segmented { group, boundaries }) = segmented.map(|segmented| &**segmented) {
                let source = group.source(&placed);
                let mut paragraphs = placed.paragraphs.iter().peekable();
                let mut block = None;
                let mut byte = 0;
                for range in
                    find_sentences(&group.units.list, boundaries, placed.units.clone(), placed.ends.is_some())
                {
                    let start = group.units.list[range.start].span().start - placed.bytes.start;
                    let mut new_paragraph = false;
                    while let Some(paragraph) = paragraphs.next_if(|paragraph| paragraph.span.start <= start)
                    {
                        block = paragraph.block;
                        new_paragraph = !placed.mid_paragraph || range.start > placed.units.start;
                    }
                    let start = placed.map.map_or(start, |map| group.maps[map].1.start(start));
                    offset += unit.length(&source[std::mem::replace(&mut byte, start)..start]);
                    batcher.push(Pending::found(offset, range, new_paragraph, block));
                }
                offset += unit.length(&source[byte..]);
            }
            for sentence in placed.given {
                let length = unit.length(&sentence.text) + 1;
                batcher.push(Pending::given(offset, sentence));
                offset += length;
            }
            batcher.close(offset, closes);
        }
        batcher.finish()
    }
}
