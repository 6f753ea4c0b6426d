//! The way that every working request goes: read the body, plan, admit by cost, run, reply.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{ACCEPT_ENCODING, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::future::BoxFuture;
use tokio::time::{Instant, timeout_at};

use super::admission::Admission;
use super::http::upload::{self, Upload};
use super::problem::{Code, Problem};
use super::reply::Reply;
use super::{App, Context, Phase};
use crate::engine::WorkerPool;
use crate::stage::Cost;

/// A job of no more than this many words takes a few milliseconds, and is done by the quick threads.
pub const QUICK_TIME: usize = 600;
/// While requests wait for the quick threads, each may take only its share of this many words.
const QUICK_BACKLOG_TIME: usize = 1200;
/// But a sentence of this many words is never sent away.
const ALWAYS_QUICK_TIME: usize = 40;
const QUICK_MEMORY: usize = 4 << 20;
/// What the connection takes to send a reply, and to compress it.
const SENDING_BYTES: usize = 32 << 10;
const COMPRESSING_BYTES: usize = 512 << 10;
/// Reading a body takes at most this many times its size: each few bytes can be a sentence, or a rule.
const READING_FACTOR: usize = 200;

/// A request that has been read and checked, and whose work has not begun.
pub struct Plan {
    /// Its `output` is all that the request holds until its reply has been sent.
    cost: Cost,
    /// The caller's own deadline, which can only shorten the server's.
    pub timeout: Option<Duration>,
    run: Box<dyn FnOnce(Worker) -> BoxFuture<'static, Result<Reply, Problem>> + Send>,
}

/// Where an admitted request computes, and accounts for what it learns of its own cost.
#[derive(Clone)]
pub struct Worker {
    pub pool: WorkerPool,
    admission: Arc<Admission>,
    /// What it holds beside its plan.
    overhead: usize,
}

/// The last such line of a request is what `benches/limits.py` holds it to.
fn log_plan(Cost { time, scratch, output }: Cost) {
    tracing::debug!(time, scratch, held = output, "planned");
}

impl Worker {
    /// For a request whose sentences had not been found when it was admitted.
    pub fn readmit(&self, cost: Cost) -> Result<(), Problem> {
        log_plan(cost);
        self.admission.work().resize(cost.time)?;
        self.admission.memory().resize(cost.output.saturating_add(self.overhead))
    }

    /// For memory that is about to be used, whatever was planned.
    pub fn hold(&self, bytes: usize) -> Result<(), Problem> {
        self.admission.memory().require(bytes.saturating_add(self.overhead))
    }
}

impl Plan {
    /// `run` must give all its computing to the worker's pool.
    pub fn new<F>(cost: Cost, run: impl FnOnce(Worker) -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<Reply, Problem>> + Send + 'static,
    {
        Self { cost, timeout: None, run: Box::new(|worker| Box::pin(run(worker))) }
    }

    /// `input` is the bytes that the task holds while it waits.
    pub fn one_task(
        cost: Cost,
        input: usize,
        task: impl FnOnce() -> Result<Reply, Problem> + Send + 'static,
    ) -> Self {
        let held = Cost { output: cost.output.saturating_add(input), ..cost };
        Self::new(held, move |worker| async move {
            worker.hold(held.output)?;
            // A reply's buffer doubles as it grows.
            worker.pool.run_within(cost.scratch.saturating_add(cost.output), task).await?
        })
    }

    /// Puts a check before the work.
    pub fn after(self, cost: Cost, check: impl FnOnce() -> Result<(), Problem> + Send + 'static) -> Self {
        Self::new(self.cost + cost, move |worker| async move {
            worker.hold(cost.output)?;
            worker.pool.run_within(cost.scratch, check).await??;
            (self.run)(Worker { overhead: worker.overhead + cost.output, ..worker }).await
        })
    }
}

/// Defines and documents an endpoint that takes JSON and gives JSON. Its `$plan` takes the request's fields.
macro_rules! json_endpoint {
    ($(#[$meta:meta])* $name:ident, $path:literal, $tag:literal, $request:ident => $reply:ident, $plan:ident) => {
        $(#[$meta])*
        #[utoipa::path(post, path = $path, tag = $tag, request_body = $request, responses((status = 200, description = "The answer", body = $reply)))]
        pub async fn $name(
            axum::extract::State(app): axum::extract::State<std::sync::Arc<crate::server::App>>,
            request: axum::extract::Request,
        ) -> Result<axum::response::Response, Problem> {
            let plan = |context: &Context, head: &_, body: bytes::Bytes| $plan(context, crate::server::http::upload::only_json(head, &body)?);
            crate::server::work::execute(app, request, plan).await
        }
    };
}
pub(super) use json_endpoint;

/// Dropping the future, as a deadline or a closed connection does, withdraws and interrupts its tasks.
pub async fn execute<P>(app: Arc<App>, request: Request, plan: P) -> Result<Response, Problem>
where
    P: Fn(&Context, &Parts, Bytes) -> Result<Plan, Problem> + Send + Sync + 'static,
{
    if app.has_reached(Phase::Draining) {
        return Err(Code::ShuttingDown.problem("the server is stopping; send the request to another"));
    }
    let (head, body) = request.into_parts();
    let upload = upload::read(&app, &head, body).await?;
    let overhead =
        SENDING_BYTES + usize::from(head.headers.contains_key(ACCEPT_ENCODING)) * COMPRESSING_BYTES;
    let started = Instant::now();
    let call = Arc::new(Call { app, head, plan, overhead, started });
    let reply = call.within(None, call.clone().answer(upload)).await?;
    call.app.metrics.count_words(reply.words);
    Ok(([(CONTENT_TYPE, reply.media_type)], Body::new(reply)).into_response())
}

struct Call<P> {
    app: Arc<App>,
    head: Parts,
    plan: P,
    overhead: usize,
    started: Instant,
}

/// What the quick threads make of a small body.
enum Triage {
    Done(Reply),
    Planned(Plan, Worker),
    NotPlanned,
}

impl<P> Call<P>
where
    P: Fn(&Context, &Parts, Bytes) -> Result<Plan, Problem> + Send + Sync + 'static,
{
    async fn within<T>(
        &self,
        own: Option<Duration>,
        work: impl Future<Output = Result<T, Problem>>,
    ) -> Result<T, Problem> {
        let limit = own.map_or(self.app.settings.timeout, |own| own.min(self.app.settings.timeout));
        timeout_at(self.started + limit, work).await.unwrap_or_else(|_| {
            let seconds = limit.as_secs_f64();
            let detail =
                format!("the work took longer than {seconds} s and was stopped; send less in each request");
            Err(Code::DeadlineExceeded.problem(detail))
        })
    }

    async fn answer(self: Arc<Self>, upload: Upload) -> Result<Reply, Problem> {
        let quick = &self.app.quick;
        let most = (QUICK_BACKLOG_TIME / (1 + quick.pool.backlog())).clamp(ALWAYS_QUICK_TIME, QUICK_TIME);
        // Reading a grammar or a pattern takes about a word's time for each 25 bytes.
        let triage = match upload.small_body().filter(|body| body.len() <= 25 * most) {
            None => Triage::NotPlanned,
            Some(body) => {
                let admission = Admission::new(quick.work.ticket(1)?, quick.memory.ticket(body.len())?);
                let call = self.clone();
                quick.pool.run(move || call.triage(body, admission, most)).await??
            }
        };
        let (plan, worker) = match triage {
            Triage::Done(reply) => return Ok(reply),
            Triage::Planned(plan, worker) => (plan, worker),
            Triage::NotPlanned => self.clone().plan_in_bulk(upload).await?,
        };
        let reply = self.within(plan.timeout, (plan.run)(worker.clone())).await?;
        self.admitted(reply, worker.admission)
    }

    /// A small job is planned and done in one task, which saves it several trips between threads.
    fn triage(&self, body: Bytes, admission: Arc<Admission>, most: usize) -> Result<Triage, Problem> {
        let plan = match (self.plan)(&self.app.context(true), &self.head, body) {
            Err(problem) if problem.code == Code::NotLoaded => return Ok(Triage::NotPlanned),
            plan => plan?,
        };
        let memory = plan.cost.scratch.saturating_add(plan.cost.output);
        if plan.cost.time > most || memory > QUICK_MEMORY {
            let worker = self.bulk_worker(0, 0)?;
            return worker.readmit(plan.cost).map(|()| Triage::Planned(plan, worker));
        }
        log_plan(plan.cost);
        admission.memory().resize(memory)?;
        let worker = Worker { pool: WorkerPool::inline(), admission: admission.clone(), overhead: 0 };
        let reply = futures::executor::block_on((plan.run)(worker))?;
        self.admitted(reply, admission).map(Triage::Done)
    }

    fn bulk_worker(&self, time: usize, memory: usize) -> Result<Worker, Problem> {
        let bulk = &self.app.bulk;
        let admission = Admission::new(bulk.work.ticket(time)?, bulk.memory.ticket(memory)?);
        Ok(Worker { pool: bulk.pool.for_job(), admission, overhead: self.overhead })
    }

    async fn plan_in_bulk(self: Arc<Self>, upload: Upload) -> Result<(Plan, Worker), Problem> {
        let Upload { mut body, gzipped, ticket } = upload;
        drop(ticket);
        let worker = self.bulk_worker(body.len() / upload::BYTES_FOR_A_WORD, 2 * body.len())?;
        if gzipped {
            let limit = self.app.settings.max_body_bytes as usize;
            let holder = worker.clone();
            let inflate = move || {
                let body = upload::inflate(&body, limit)?;
                holder.hold(2 * body.len()).map(|()| body)
            };
            body = worker.pool.run_within((3 * limit).min(worker.pool.largest_scratch()), inflate).await??;
        }
        let scratch = body.len().saturating_mul(READING_FACTOR).min(worker.pool.largest_scratch());
        let planner = worker.clone();
        let plan = move || {
            let plan = (self.plan)(&self.app.context(false), &self.head, body)?;
            planner.readmit(plan.cost).map(|()| plan)
        };
        Ok((worker.pool.run_within(scratch, plan).await??, worker))
    }

    /// From here on the request holds its reply and nothing else.
    fn admitted(&self, mut reply: Reply, admission: Arc<Admission>) -> Result<Reply, Problem> {
        let compressed = reply.held() > usize::from(super::http::SMALLEST_COMPRESSED);
        let held = reply.held() + if compressed { self.overhead } else { SENDING_BYTES };
        admission.memory().require(held)?;
        admission.memory().resize(held)?;
        reply.admission = Some(admission);
        Ok(reply)
    }
}
