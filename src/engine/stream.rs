//! Runs a job: over documents in memory, or over a stream of any length in order and in constant memory.

use std::sync::Arc;

use futures::{Stream, StreamExt, stream};

use super::{EngineError, Job, Prepared, Source, WorkerPool, analyze_batches};
use crate::doc::{Document, Part, Place};

/// Waits for the whole job.
pub fn analyze(
    pool: &WorkerPool,
    job: &Arc<Job>,
    sources: Vec<Source>,
) -> Result<Vec<Document>, EngineError> {
    let prepared = Prepared::new(job, sources)?;
    let analysis = async { analyze_batches(prepared.segment(pool).await?, pool, Ok::<_, EngineError>).await };
    Ok(Document::from_parts(futures::executor::block_on(analysis)?.into_iter().flatten()))
}

/// Each item of `blocks` is the next stretches of the input. An error comes out in its place in the order.
pub fn analyze_stream<T, E, F>(
    pool: &WorkerPool,
    job: &Arc<Job>,
    blocks: impl Stream<Item = Result<Vec<Source>, E>>,
    finish: F,
) -> impl Stream<Item = Result<T, E>>
where
    T: Send + 'static,
    E: From<EngineError>,
    F: Fn(Vec<Part>) -> T + Clone + Send + 'static,
{
    let segment = move |block: Result<Vec<Source>, E>| async move {
        let job = job.clone();
        let sources = block?;
        let prepared = pool.run(move || Prepared::new(&job, sources)).await??;
        Ok::<_, E>(prepared.segment(pool).await?)
    };
    let mut place = Place::default();
    // One block is segmented while the one before is parsed, so no thread waits between them.
    let batches = blocks.map(segment).buffered(2).flat_map(move |batches| {
        stream::iter(match batches {
            Ok(batches) => batches.into_iter().map(|batch| Ok(batch.place(&mut place))).collect(),
            Err(error) => vec![Err(error)],
        })
    });
    let parse = move |batch: Result<super::Batch, E>| {
        let finish = finish.clone();
        let task = batch.map(|batch| pool.run(move || finish(batch.analyze())));
        async move { Ok(task?.await?) }
    };
    batches.map(parse).buffered(pool.window())
}
