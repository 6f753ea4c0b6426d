//! Prometheus metrics. No label takes its value from a caller, so their number is bounded.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    queues: Family<Labels<1>, Gauge>,
    memory: Family<Labels<1>, Gauge>,
    words: Counter,
    pub connections: Gauge,
    pub refused_connections: Counter,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("treeline"),
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.00025, 2.0, 20))),
            queues: Family::default(),
            memory: Family::default(),
            words: Counter::default(),
            connections: Gauge::default(),
            refused_connections: Counter::default(),
        };
        let registry = &mut metrics.registry;
        registry.register("requests", "Requests answered", metrics.requests.clone());
        registry.register(
            "request_duration_seconds",
            "Time to the start of the reply",
            metrics.durations.clone(),
        );
        registry.register(
            "queue",
            "Work in hand: requests in the quick queue, words in the bulk queue",
            metrics.queues.clone(),
        );
        registry.register(
            "queue_bytes",
            "Memory that requests and their replies hold",
            metrics.memory.clone(),
        );
        registry.register("words", "Words analysed", metrics.words.clone());
        registry.register("connections", "Open connections", metrics.connections.clone());
        registry.register(
            "refused_connections",
            "Connections past the limit",
            metrics.refused_connections.clone(),
        );
        metrics
    }
}

impl Metrics {
    pub const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

    /// The gauges of a queue's work and of its memory.
    pub fn queue(&self, name: &str) -> [Gauge; 2] {
        [&self.queues, &self.memory].map(|family| family.get_or_create(&[("lane", name.to_owned())]).clone())
    }

    pub fn count_request(&self, route: &str, status: u16, seconds: f64) {
        self.requests.get_or_create(&[("route", route.to_owned()), ("status", status.to_string())]).inc();
        self.durations.get_or_create(&[("route", route.to_owned())]).observe(seconds);
    }

    pub fn count_words(&self, words: usize) {
        self.words.inc_by(words as u64);
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("a string takes anything");
        text
    }
}
