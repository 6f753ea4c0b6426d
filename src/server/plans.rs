//! The two ways to turn an analysis into a reply: part by part, or from whole documents.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::Serialize;

use crate::doc::{Document, Part, Sentence};
use crate::engine::{EngineError, Job, Prepared, Source};
use crate::format::{Failure, Output, Writer, Written, json_frame, write_json_part};
use crate::server::App;
use crate::server::problem::{Code, Problem};
use crate::server::reply::{Chunk, Reply};
use crate::server::work::Plan;

/// Whole documents and their reply take about this many times the memory of a reply written in parts.
const WHOLE_WEIGHT: usize = 4;
/// Alternatives and marginals can make a reply of any size from a request within the other limits.
const MAX_REPLY_BYTES: usize = 1 << 30;
/// What a reply has past this is held compressed until it is sent.
const UNPACKED_BYTES: usize = 4 << 20;

fn prepare(
    app: &App,
    job: &Arc<Job>,
    sources: Vec<Source>,
    weight: usize,
) -> Result<(Prepared, usize), Problem> {
    let documents = sources.len();
    let limit = app.settings.max_documents;
    if documents > limit {
        return Err(Code::TooManyDocuments
            .problem(format!("`texts` has {documents} documents and the limit is {limit}; send fewer")));
    }
    let prepared = Prepared::new(job, sources)?;
    let words = prepared.size();
    let limit = app.settings.max_words / weight;
    if words > limit {
        let detail = format!(
            "the request has about {words} words, and for this form of reply the limit is {limit}; divide it"
        );
        return Err(Code::TooManyWords.problem(detail));
    }
    let cost = prepared.cost().max(words * weight);
    Ok((prepared, cost))
}

/// Each batch is written by the thread that parsed it, and its sentences are then freed.
fn framed<F>(
    app: &App,
    job: &Arc<Job>,
    sources: Vec<Source>,
    media_type: &'static str,
    [start, end]: [Vec<u8>; 2],
    write: F,
) -> Result<Plan, Problem>
where
    F: Fn(&[Part]) -> Written + Send + Sync + 'static,
{
    let (prepared, cost) = prepare(app, job, sources, 1)?;
    let shared = Arc::new((write, AtomicUsize::new(0)));
    let finish = move |parts: Vec<Part>| {
        let Written { mut bytes, words, failures } = shared.0(&parts);
        let size = &shared.1;
        let chunks = match size.fetch_add(bytes.len(), Relaxed) + bytes.len() {
            ..=UNPACKED_BYTES => {
                bytes.shrink_to_fit();
                vec![bytes.into()]
            }
            total if total > MAX_REPLY_BYTES => return Err(EngineError::ReplyTooLarge(MAX_REPLY_BYTES)),
            _ => Chunk::packed(&bytes),
        };
        Ok((chunks, words, failures))
    };
    Ok(Plan::new(cost, move |pool| async move {
        let mut written = prepared.analyze(&pool, finish).await?;
        if let Some(failure) = written.iter_mut().flat_map(|(.., failures)| failures.drain(..)).next() {
            return Err(failure.into());
        }
        let words = written.iter().map(|(_, words, _)| words).sum();
        let chunks = written.into_iter().flat_map(|(chunks, ..)| chunks);
        Ok(Reply::new(media_type, [start.into()].into_iter().chain(chunks).chain([end.into()]), words))
    }))
}

pub fn in_parts(
    app: &App,
    job: &Arc<Job>,
    sources: Vec<Source>,
    output: Output,
    media_type: &'static str,
) -> Result<Plan, Problem> {
    let writer = Writer { output, model: job.name.clone(), offsets: job.offsets };
    framed(app, job, sources, media_type, writer.frame(), move |parts| {
        let mut written = writer.write(parts);
        // The other formats carry a sentence's error themselves.
        written.failures.retain(|_| output == Output::Brackets);
        written
    })
}

/// A JSON reply like `frame`, whose last field is its `documents`. `write` gets each sentence with its index.
pub fn sentence_by_sentence<F>(
    app: &App,
    job: &Arc<Job>,
    sources: Vec<Source>,
    frame: &impl Serialize,
    write: F,
) -> Result<Plan, Problem>
where
    F: Fn(&mut Vec<u8>, &Job, usize, &Sentence) + Send + Sync + 'static,
{
    let own_job = job.clone();
    framed(app, job, sources, Reply::JSON, json_frame(frame), move |parts| {
        let mut written = Written::default();
        for part in parts {
            write_json_part(&mut written.bytes, part, None, |out, index, sentence| {
                write(out, &own_job, index, sentence)
            });
            written.words += part.sentences.iter().map(|sentence| sentence.words.len()).sum::<usize>();
        }
        written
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

pub fn whole_documents<F>(app: &App, job: &Arc<Job>, sources: Vec<Source>, write: F) -> Result<Plan, Problem>
where
    F: FnOnce(Analysed) -> Result<Reply, Problem> + Send + 'static,
{
    let (prepared, cost) = prepare(app, job, sources, WHOLE_WEIGHT)?;
    Ok(Plan::new(cost, move |pool| async move {
        let batches = prepared.analyze(&pool, Ok).await?;
        let reply = pool.run(move || {
            let parts: Vec<_> = batches.into_iter().flatten().collect();
            let failure = Failure::among(&parts).next();
            failure.map_or_else(
                || write(Analysed { documents: Document::from_parts(parts) }),
                |failure| Err(failure.into()),
            )
        });
        reply.await?
    }))
}
