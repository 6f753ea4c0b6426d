//! The two ways to turn an analysis into a reply: part by part, or from whole documents.

use std::sync::Arc;

use crate::doc::Document;
use crate::engine::{Job, Prepared, Source};
use crate::format::{Failure, Output, Writer};
use crate::server::App;
use crate::server::problem::{Code, Problem};
use crate::server::work::{Plan, Reply};

/// Whole documents and their reply take about this many times the memory of a reply written in parts.
const WHOLE_WEIGHT: usize = 4;

fn prepare(
    app: &App,
    job: &Arc<Job>,
    sources: Vec<Source>,
    weight: usize,
) -> Result<(Prepared, usize), Problem> {
    let (documents, limit) = (sources.len(), app.settings.max_documents);
    if documents > limit {
        return Err(Code::TooManyDocuments
            .problem(format!("`texts` has {documents} documents and the limit is {limit}; send fewer")));
    }
    let prepared = Prepared::new(job, sources)?;
    let (words, limit) = (prepared.size(), app.settings.max_words / weight);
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
pub fn in_parts(
    app: &App,
    job: &Arc<Job>,
    sources: Vec<Source>,
    output: Output,
    media_type: &'static str,
) -> Result<Plan, Problem> {
    let (prepared, cost) = prepare(app, job, sources, 1)?;
    let writer = Writer { output, model: job.name.clone(), offsets: job.offsets };
    Ok(Plan::new(cost, move |lane| async move {
        let [start, end] = writer.frame();
        let mut written = prepared.analyze(&lane, move |parts| writer.write(&parts)).await?;
        if let (Output::Brackets, Some(failure)) =
            (output, written.iter_mut().flat_map(|batch| batch.failures.drain(..)).next())
        {
            return Err(failure.into());
        }
        let words = written.iter().map(|batch| batch.words).sum();
        Ok(Reply::new(
            media_type,
            [start].into_iter().chain(written.into_iter().map(|batch| batch.bytes)).chain([end]),
            words,
        ))
    }))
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
    F: FnOnce(Analysed) -> Reply + Send + 'static,
{
    let (prepared, cost) = prepare(app, job, sources, WHOLE_WEIGHT)?;
    Ok(Plan::new(cost, move |lane| async move {
        let batches = prepared.analyze(&lane, |parts| parts).await?;
        let reply = lane.run(move || {
            let parts: Vec<_> = batches.into_iter().flatten().collect();
            let failure = Failure::among(&parts).next();
            failure.map_or_else(
                || Ok(write(Analysed { documents: Document::from_parts(parts) })),
                |failure| Err(failure.into()),
            )
        });
        reply.await?
    }))
}
