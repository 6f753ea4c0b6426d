//! The HTTP service: the only part that knows HTTP.

mod adapters;
mod admission;
mod analysis;
mod decoders;
mod evaluation;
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
use crate::engine::{Models, WorkerPool};

/// Stopping has two steps, so that a load balancer has time to notice the first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Phase {
    Ready,
    Unready,
    Draining,
}

struct App {
    settings: Settings,
    models: Models,
    /// Small requests have threads of their own, so they never wait behind a large one's work.
    quick: Queue,
    bulk: Queue,
    metrics: Metrics,
    phase: AtomicU8,
}

struct Queue {
    pool: WorkerPool,
    budget: Arc<Budget>,
}

impl App {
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
    pub fn bind(settings: Settings, models: Models) -> std::io::Result<Self> {
        let listener = TcpListener::bind((settings.address.host.as_str(), settings.address.port))?;
        let metrics = Metrics::default();
        let queue = |name, limit| {
            let budget = Budget::new(limit, metrics.queue(name));
            WorkerPool::new(name, settings.threads).map(|pool| Queue { pool, budget })
        };
        let quick = queue("quick", settings.queue_requests.get().saturating_mul(settings.threads.get()))?;
        let bulk = queue("bulk", settings.queue_words.get())?;
        Ok(Self {
            app: Arc::new(App {
                settings,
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
