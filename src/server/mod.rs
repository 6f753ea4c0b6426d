//! The HTTP service: the only part that knows HTTP.

mod adapters;
mod admission;
mod analysis;
mod annotations;
mod decoders;
mod evaluation;
mod fields;
mod grammars;
mod http;
mod metrics;
mod openapi;
mod oracle;
mod pages;
mod plans;
mod problem;
mod reply;
mod scores;
mod search;
mod settings;
mod status;
mod text_fields;
mod work;

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

pub use settings::{Address, Settings};

use self::admission::Budget;
use self::metrics::Metrics;
use crate::engine::{Options, Registry, WorkerPool};

/// Stopping has two steps, so that a load balancer has time to notice the first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Phase {
    Ready,
    Unready,
    Draining,
}

struct App {
    settings: Arc<Settings>,
    models: Registry,
    /// Small requests have threads of their own, so they never wait behind a large one's work.
    quick: Queue,
    bulk: Queue,
    metrics: Metrics,
    phase: AtomicU8,
}

struct Queue {
    pool: WorkerPool,
    work: Arc<Budget>,
    memory: Arc<Budget>,
}

/// What a request is planned with.
struct Context {
    settings: Arc<Settings>,
    models: Registry,
    /// Whether this is a quick thread, which leaves slow planning to the others.
    quick: bool,
}

impl Context {
    fn default_language(&self, options: &mut Options) {
        if options.model.is_none() {
            options.language.get_or_insert_with(|| self.settings.language.clone());
        }
    }
}

impl App {
    /// Only the bulk threads may wait for a model's file.
    fn context(&self, quick: bool) -> Context {
        let models = if quick { self.models.without_loading() } else { self.models.clone() };
        Context { settings: self.settings.clone(), models, quick }
    }

    fn enter(&self, phase: Phase) {
        self.phase.store(phase as u8, Ordering::Relaxed);
    }

    fn has_reached(&self, phase: Phase) -> bool {
        self.phase.load(Ordering::Relaxed) >= phase as u8
    }
}

pub struct Server {
    app: Arc<App>,
    listener: TcpListener,
}

impl Server {
    pub fn bind(settings: Settings, models: Registry) -> std::io::Result<Self> {
        let listener = TcpListener::bind((settings.address.host.as_str(), settings.address.port))?;
        let metrics = Metrics::default();
        let queue = |name, work, memory| {
            let [work_gauge, memory_gauge] = metrics.queue(name);
            let pool = WorkerPool::new(name, settings.threads)?.with_scratch(settings.scratch_bytes());
            let work = Budget::new(work, work_gauge);
            std::io::Result::Ok(Queue { pool, work, memory: Budget::new(memory, memory_gauge) })
        };
        let requests = settings.queue_requests.get().saturating_mul(settings.threads.get());
        let quick = queue("quick", requests, settings.quick_bytes())?;
        let bulk = queue("bulk", settings.queue_words.get(), settings.bulk_bytes())?;
        Ok(Self {
            app: Arc::new(App {
                settings: settings.into(),
                models,
                quick,
                bulk,
                metrics,
                phase: AtomicU8::new(Phase::Ready as u8),
            }),
            listener,
        })
    }

    /// Serves until SIGTERM or SIGINT, and then finishes the requests in hand.
    pub fn run(self) -> std::io::Result<()> {
        // Handling HTTP is a small share of a request's work.
        let threads = self.app.settings.threads.get().div_ceil(4);
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
        runtime.block_on(http::serve(self.app, self.listener))
    }
}
