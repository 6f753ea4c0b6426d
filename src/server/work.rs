//! The way that every working request goes: read the body, plan, admit by cost, run, reply.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::future::BoxFuture;

use super::http::upload;
use super::problem::{Code, Problem};
use super::reply::Reply;
use super::{App, Phase};
use crate::engine::WorkerPool;

/// A job that costs no more than this many words takes a few milliseconds, and is done in the quick pool.
const QUICK_COST: usize = 600;

/// A request that has been read and checked, and whose work has not begun.
pub struct Plan {
    /// The time or memory that it will take, whichever is more, in words of ordinary text.
    cost: usize,
    /// The caller's own deadline, which can only shorten the server's.
    pub timeout: Option<Duration>,
    run: Box<dyn FnOnce(WorkerPool) -> BoxFuture<'static, Result<Reply, Problem>> + Send>,
}

impl Plan {
    /// `run` must give all its computing to the pool.
    pub fn new<F>(cost: usize, run: impl FnOnce(WorkerPool) -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<Reply, Problem>> + Send + 'static,
    {
        Self { cost, timeout: None, run: Box::new(|pool| Box::pin(run(pool))) }
    }

    pub fn one_task(cost: usize, task: impl FnOnce() -> Result<Reply, Problem> + Send + 'static) -> Self {
        Self::new(cost, |pool| async move { pool.run(task).await? })
    }

    /// Puts a check, whose cost is already counted, before the work.
    pub fn after(self, check: impl FnOnce() -> Result<(), Problem> + Send + 'static) -> Self {
        Self::new(self.cost, |pool| async move {
            pool.run(check).await??;
            (self.run)(pool).await
        })
    }
}

/// Defines and documents an endpoint that takes JSON and gives JSON.
macro_rules! json_endpoint {
    ($(#[$meta:meta])* $name:ident, $path:literal, $tag:literal, $request:ident => $reply:ident, $plan:ident) => {
        $(#[$meta])*
        #[utoipa::path(post, path = $path, tag = $tag, request_body = $request, responses((status = 200, description = "The answer", body = $reply)))]
        pub async fn $name(
            axum::extract::State(app): axum::extract::State<std::sync::Arc<App>>,
            request: axum::extract::Request,
        ) -> Result<axum::response::Response, Problem> {
            let plan = |app: &App, head: &_, body: bytes::Bytes| $plan(app, crate::server::http::upload::only_json(head, &body)?);
            crate::server::work::execute(app, request, plan).await
        }
    };
}
pub(super) use json_endpoint;

enum Planned {
    Done(Reply),
    Waiting(Plan),
}

/// Dropping the future, as a deadline or a closed connection does, withdraws the tasks that have not begun.
pub async fn execute<P>(app: Arc<App>, request: Request, plan: P) -> Result<Response, Problem>
where
    P: FnOnce(&App, &Parts, Bytes) -> Result<Plan, Problem> + Send + 'static,
{
    if app.has_reached(Phase::Draining) {
        return Err(Code::ShuttingDown.problem("the server is stopping; send the request to another"));
    }
    let (head, body) = request.into_parts();
    let (body, upload_ticket) = upload::read(&app, &head, body).await?;
    let started = tokio::time::Instant::now();
    let small = upload_ticket.is_none();
    let (pool, ticket) = match upload_ticket {
        Some(ticket) => (&app.bulk.pool.for_job(), ticket),
        None => (&app.quick.pool, app.quick.budget.ticket(1)?),
    };
    let planner = app.clone();
    let planned = pool.run(move || {
        let plan = plan(&planner, &head, body)?;
        if plan.cost > QUICK_COST {
            return Ok((Planned::Waiting(plan), ticket));
        }
        // A small job is one task, which saves it several trips between threads.
        futures::executor::block_on((plan.run)(WorkerPool::inline()))
            .map(|reply| (Planned::Done(reply), ticket))
    });
    let limit = app.settings.timeout;
    let late = |limit: Duration| {
        let seconds = limit.as_secs_f64();
        Code::DeadlineExceeded.problem(format!(
            "the work took longer than {seconds} s and was stopped; send less in each request"
        ))
    };
    let (planned, mut ticket) = tokio::time::timeout(limit, planned).await.map_err(|_| late(limit))???;
    let mut reply = match planned {
        Planned::Done(reply) => reply,
        Planned::Waiting(plan) => {
            if small {
                ticket = app.bulk.budget.ticket(0)?;
            }
            ticket.resize(plan.cost)?;
            let limit = plan.timeout.map_or(limit, |timeout| timeout.min(limit));
            let work = (plan.run)(app.bulk.pool.for_job());
            tokio::time::timeout_at(started + limit, work).await.map_err(|_| late(limit))??
        }
    };
    app.metrics.count_words(reply.words);
    reply.ticket = Some(ticket);
    Ok(([(CONTENT_TYPE, reply.media_type)], Body::new(reply)).into_response())
}
