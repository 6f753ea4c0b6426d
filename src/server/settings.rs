//! The service's settings. Each is a flag and a `TREELINE_*` variable.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderValue;

use crate::engine::TextOptions;
use crate::model::segmenter::Terms;

#[derive(Clone, clap::Args)]
pub struct Address {
    /// The address to listen on. 0.0.0.0 opens the service to other machines
    #[arg(long, env = "TREELINE_HOST", default_value = "127.0.0.1")]
    pub host: String,
    /// 0 picks a free port, which the log names
    #[arg(long, env = "TREELINE_PORT", default_value_t = 8080)]
    pub port: u16,
}

#[derive(Clone, clap::Args)]
pub struct Settings {
    #[command(flatten)]
    pub address: Address,
    /// Threads for analysis. The default follows the cores and a container's CPU limit
    #[arg(long, env = "TREELINE_THREADS", value_name = "N", default_value_t = crate::engine::all_threads())]
    pub threads: NonZeroUsize,
    /// The language of requests that name no model or language: an ISO 639-1 code, or auto to detect it
    #[arg(long, env = "TREELINE_LANGUAGE", value_name = "CODE", default_value = "auto")]
    pub language: String,
    /// A file of terms for every analysis: a JSON object on each line, with `text` or `regex`
    #[arg(long, env = "TREELINE_TERMS", value_name = "FILE", value_parser = TextOptions::read_terms)]
    pub terms: Option<Arc<Terms>>,
    /// Bearer keys, separated by commas. With none, anyone who reaches the port may call
    #[arg(long, env = "TREELINE_API_KEYS", value_name = "KEYS", value_delimiter = ',', value_parser = key, hide_env_values = true)]
    pub api_keys: Vec<String>,
    /// Origins whose pages may call the service, separated by commas, or *
    #[arg(long, env = "TREELINE_CORS_ORIGINS", value_name = "ORIGINS", value_delimiter = ',', value_parser = origin)]
    pub cors_origins: Vec<HeaderValue>,

    /// The largest request body, before and after decompression
    #[arg(long, env = "TREELINE_MAX_BODY_BYTES", value_name = "N", default_value_t = 16 << 20, help_heading = LIMITS)]
    pub max_body_bytes: u32,
    /// The most documents in a request
    #[arg(long, env = "TREELINE_MAX_DOCUMENTS", value_name = "N", default_value_t = 100_000, help_heading = LIMITS)]
    pub max_documents: usize,
    /// The most words in a request. In raw text, each run of letters or digits and each mark counts as one
    #[arg(long, env = "TREELINE_MAX_WORDS", value_name = "N", default_value_t = 3_000_000, help_heading = LIMITS)]
    pub max_words: usize,
    /// The most open connections
    #[arg(long, env = "TREELINE_MAX_CONNECTIONS", value_name = "N", default_value_t = 8192, help_heading = LIMITS)]
    pub max_connections: u32,
    /// How many words of large requests may be in hand before the answer is 429
    #[arg(long, env = "TREELINE_QUEUE_WORDS", value_name = "N", default_value = "4000000", help_heading = LIMITS)]
    pub queue_words: NonZeroUsize,
    /// How many small requests may be in hand, for each thread, before the answer is 429
    #[arg(long, env = "TREELINE_QUEUE_REQUESTS", value_name = "N", default_value = "256", help_heading = LIMITS)]
    pub queue_requests: NonZeroUsize,
    /// The mebibytes that requests, their work and their replies may hold together, on any number of threads
    #[arg(long, env = "TREELINE_MAX_MEMORY", value_name = "MIB", default_value_t = 1536, value_parser = clap::value_parser!(u32).range(96..), help_heading = LIMITS)]
    max_memory: u32,
    /// How long a request's work may take
    #[arg(long, env = "TREELINE_TIMEOUT", value_name = "SECONDS", default_value = "120", value_parser = seconds, help_heading = LIMITS)]
    pub timeout: Duration,
    /// How long a connection may take to send a request's head, or leave a reply unread
    #[arg(long, env = "TREELINE_HEADER_TIMEOUT", value_name = "SECONDS", default_value = "30", value_parser = seconds, help_heading = LIMITS)]
    pub header_timeout: Duration,
    /// How long a request's body may take to arrive
    #[arg(long, env = "TREELINE_BODY_TIMEOUT", value_name = "SECONDS", default_value = "60", value_parser = seconds, help_heading = LIMITS)]
    pub body_timeout: Duration,
    /// How long to go on taking requests after SIGTERM has turned readiness off
    #[arg(long, env = "TREELINE_DRAIN_DELAY", value_name = "SECONDS", default_value = "0", value_parser = seconds, help_heading = LIMITS)]
    pub drain_delay: Duration,
}

/// The shares of `--max-memory`.
impl Settings {
    fn twelfths(&self, count: usize) -> usize {
        (self.max_memory as usize).saturating_mul(1 << 20) / 12 * count
    }

    /// For small requests and their replies.
    pub(super) fn quick_bytes(&self) -> usize {
        self.twelfths(1)
    }

    /// For large requests and their replies.
    pub(super) fn bulk_bytes(&self) -> usize {
        self.twelfths(5)
    }

    /// For the tasks that are running.
    pub(super) fn scratch_bytes(&self) -> usize {
        self.twelfths(6)
    }

    /// For one request's annotated sentences, which leaves room for its reply.
    pub(super) fn annotation_bytes(&self) -> usize {
        self.twelfths(4)
    }
}

const LIMITS: &str = "Limits";

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| (0.0..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds, from 0 to 1000000")
}

/// An empty key is refused: a secret that failed to arrive must not open the service.
fn key(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|key| !key.is_empty()).ok_or("a key cannot be empty")
}

fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let origin = text.trim().trim_end_matches('/').to_ascii_lowercase();
    let plausible = origin == "*" || origin.split_once("://").is_some_and(|(_, host)| !host.contains('/'));
    origin.parse().ok().filter(|_| plausible).ok_or("expected an origin such as https://example.org, or *")
}
