//! The two ways to turn an analysis into a reply: part by part, or from whole documents.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures::executor::block_on;

use super::Context;
use super::problem::{Code, Problem};
use super::reply::{Chunk, Reply};
use super::work::{Plan, QUICK_TIME, Worker};
use crate::doc::{Document, Part, Word};
use crate::engine::{Batch, Job, Prepared, Source, WorkerPool, analyze_batches};
use crate::format::{Failure, Format, Output, Written};
use crate::stage::{Cost, Size};

/// A reply from whole documents may have this share of the limit on words.
const WHOLE_DOCUMENTS_SHARE: usize = 4;
/// Alternatives and marginals can make a reply of any size from a request within the other limits.
const MAX_REPLY_BYTES: usize = 1 << 30;
/// What a reply has past this is held compressed until it is sent, at about this ratio.
const UNPACKED_BYTES: usize = 4 << 20;
const PACKING: usize = 5;

pub fn prepare(context: &Context, job: &Arc<Job>, sources: Vec<Source>) -> Result<Prepared, Problem> {
    prepare_within(job, sources, context.settings.max_words)
}

fn prepare_within(job: &Arc<Job>, sources: Vec<Source>, limit: usize) -> Result<Prepared, Problem> {
    let prepared = Prepared::new(job, sources)?;
    let words = prepared.size();
    if words > limit {
        let detail = format!(
            "the request has about {words} words, and for this form of reply the limit is {limit}; divide it"
        );
        return Err(Code::TooManyWords.problem(detail));
    }
    Ok(prepared)
}

/// A job's cost is known once its sentences are. A small one is segmented at once, and a large one is admitted by
/// its size and then again. `held` gives the bytes that the reply takes, and `run` gets those of the input.
fn segmented<F>(
    prepared: Prepared,
    held: impl Fn(&[Batch]) -> usize + Send + 'static,
    run: impl FnOnce(Vec<Batch>, usize, Worker) -> F + Send + 'static,
) -> Result<Plan, Problem>
where
    F: Future<Output = Result<Reply, Problem>> + Send + 'static,
{
    let input = prepared.memory();
    let cost = move |batches: &[Batch]| Cost {
        time: batches.iter().map(|batch| batch.cost.time).fold(0, usize::saturating_add),
        scratch: batches.iter().map(Batch::scratch).max().unwrap_or(0),
        output: input.saturating_add(held(batches)),
    };
    if prepared.size() <= QUICK_TIME {
        let batches = block_on(prepared.segment(&WorkerPool::inline()))?;
        return Ok(Plan::new(cost(&batches), move |worker| run(batches, input, worker)));
    }
    Ok(Plan::new(Cost { time: prepared.size(), scratch: 0, output: input }, move |worker| async move {
        worker.hold(input)?;
        let batches = prepared.segment(&worker.pool).await?;
        let (cost, batches) = worker.pool.run(move || (cost(&batches), batches)).await?;
        worker.readmit(cost)?;
        run(batches, input, worker).await
    }))
}

/// Each batch is written by the thread that parsed it, and its sentences are then freed. `frame` goes before the
/// first part and after the last.
pub fn in_parts(
    job: &Job,
    prepared: Prepared,
    format: Format,
    output: Output,
    [start, end]: [Vec<u8>; 2],
) -> Result<Plan, Problem> {
    let unit = job.offsets();
    let held = |batches: &[Batch]| {
        let bytes = batches.iter().map(|batch| batch.cost).sum::<Cost>().output.min(MAX_REPLY_BYTES);
        bytes.min(UNPACKED_BYTES) + bytes.saturating_sub(UNPACKED_BYTES) / PACKING
    };
    segmented(prepared, held, move |batches, input, worker| async move {
        let counts = Arc::new((AtomicUsize::new(0), AtomicUsize::new(input)));
        let holder = worker.clone();
        let finish = move |parts: Vec<Part>| {
            let Written { bytes, words, failures } = output.write(&parts, unit);
            // CoNLL-U has a place for a sentence's error, but not for a document without sentences.
            let shown = |failure: &Failure| {
                format == Format::Json || (format.has_errors() && failure.sentence.is_some())
            };
            if let Some(failure) = failures.into_iter().find(|failure| !shown(failure)) {
                return Err(failure.into());
            }
            let (written, held) = &*counts;
            let chunks = match written.fetch_add(bytes.len(), Relaxed) + bytes.len() {
                ..=UNPACKED_BYTES => vec![bytes.into()],
                total if total <= MAX_REPLY_BYTES => Chunk::packed(&bytes),
                _ => {
                    let detail = format!(
                        "the reply would be larger than {MAX_REPLY_BYTES} bytes; send less, or ask for less"
                    );
                    return Err(Code::ReplyTooLarge.problem(detail));
                }
            };
            let more: usize = chunks.iter().map(Chunk::held).sum();
            holder.hold(held.fetch_add(more, Relaxed) + more).map(|()| (chunks, words))
        };
        let written = analyze_batches(batches, &worker.pool, finish).await?;
        let words = written.iter().map(|(_, words)| words).sum();
        let chunks = written.into_iter().flat_map(|(chunks, _)| chunks);
        Ok(Reply::new(
            format.media_type(),
            [start.into()].into_iter().chain(chunks).chain([end.into()]),
            words,
        ))
    })
}

/// Documents in which every sentence has its analysis.
pub struct Analysed {
    pub documents: Vec<Document>,
}

impl Analysed {
    pub fn words(&self) -> usize {
        self.documents
            .iter()
            .flat_map(|document| &document.sentences)
            .map(|sentence| sentence.words.len())
            .sum()
    }
}

/// `written` is an upper estimate of the bytes that `write` makes of a sentence.
pub fn whole_documents<F>(
    context: &Context,
    job: &Arc<Job>,
    sources: Vec<Source>,
    written: fn(Size) -> usize,
    write: F,
) -> Result<Plan, Problem>
where
    F: FnOnce(Analysed) -> Result<Reply, Problem> + Send + 'static,
{
    let prepared = prepare_within(job, sources, context.settings.max_words / WHOLE_DOCUMENTS_SHARE)?;
    // The sentences, and then the reply.
    let bytes = move |batches: &[Batch]| {
        let sizes = || batches.iter().flat_map(Batch::sizes);
        let sentence = |size: Size| {
            size_of::<crate::doc::Sentence>() + 2 * (size.bytes + size.words * size_of::<Word>())
        };
        [sizes().map(sentence).sum::<usize>(), sizes().map(written).fold(0, usize::saturating_add)]
    };
    let held = move |batches: &[Batch]| bytes(batches).into_iter().max().unwrap_or(0);
    segmented(prepared, held, move |batches, input, worker| async move {
        let [sentences, reply] = bytes(&batches);
        worker.hold(input.saturating_add(sentences.max(reply)))?;
        let parts = analyze_batches(batches, &worker.pool, |parts| {
            let failure = Failure::among(&parts).next();
            failure.map_or(Ok(parts), |failure| Err(Problem::from(failure)))
        });
        let documents = Document::from_parts(parts.await?.into_iter().flatten());
        worker.pool.run_within(reply, move || write(Analysed { documents })).await?
    })
}
