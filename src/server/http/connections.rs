//! Accepts connections, bounds their number and their idleness, and stops in good order.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use hyper::body::Incoming;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Mutex, Notify, Semaphore, watch};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_io_timeout::TimeoutStream;
use tower::ServiceExt;

use super::router::router;
use crate::server::problem::{Code, Problem};
use crate::server::{App, Phase};

const MAX_HEAD_BYTES: usize = 128 << 10;
/// Past this many connections, a new one gets a small buffer, so that thousands cannot fill the memory with heads.
const ROOMY_CONNECTIONS: i64 = 1024;
const CROWDED_HEAD_BYTES: usize = 16 << 10;
/// A client that retries at once after a 429 would otherwise take the processor from the work.
/// This is what `Retry-After` asks for, so a client that heeds it never waits.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(1);
/// How long a closing connection may go on sending.
const LINGER: Duration = Duration::from_secs(5);
/// How long a stopping server waits for a new connection's first request.
const FIRST_REQUEST_GRACE: Duration = Duration::from_secs(2);

/// Tells a connection to close after its current request. The server waits until all of these are dropped.
type Watcher = watch::Receiver<()>;

struct Acceptor {
    app: Arc<App>,
    router: Router,
    listener: TcpListener,
    slots: Arc<Semaphore>,
}

pub async fn serve(app: Arc<App>, listener: std::net::TcpListener) -> io::Result<()> {
    let settings = &app.settings;
    // Refused connections need descriptors too. The hard limit may allow fewer, and then accepting waits.
    rlimit::increase_nofile_limit(2 * u64::from(settings.max_connections) + 64)?;
    listener.set_nonblocking(true)?;
    let stop = stop_signal()?;
    let slots = Arc::new(Semaphore::new(settings.max_connections as usize));
    let acceptor = Acceptor {
        app: app.clone(),
        router: router(&app),
        listener: TcpListener::from_std(listener)?,
        slots,
    };
    let address = acceptor.listener.local_addr()?;
    tracing::info!(address = %address, threads = settings.threads.get(), version = env!("CARGO_PKG_VERSION"), "listening");

    let graceful = watch::Sender::new(());
    acceptor
        .accept_until(Some(&graceful), async {
            stop.await;
            tracing::info!("stopping");
            app.enter(Phase::Unready);
            sleep(settings.drain_delay).await;
        })
        .await;
    app.enter(Phase::Draining);
    // Probes still get their answer while the work in hand finishes.
    let patience = settings.body_timeout + settings.timeout + settings.header_timeout;
    graceful.send_replace(());
    acceptor.accept_until(None, timeout(patience, graceful.closed())).await;
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future> {
    Ok(tokio::signal::ctrl_c())
}

impl Acceptor {
    async fn accept_until(&self, graceful: Option<&watch::Sender<()>>, end: impl Future) {
        let accept = async {
            loop {
                match self.listener.accept().await {
                    Ok((stream, _)) => self.spawn(stream, graceful.map(watch::Sender::subscribe)),
                    Err(error) => {
                        tracing::warn!(%error, "cannot accept a connection");
                        sleep(Duration::from_millis(100)).await;
                    }
                }
            }
        };
        tokio::select! { _ = accept => {}, _ = end => {} }
    }

    fn spawn(&self, mut stream: TcpStream, watcher: Option<Watcher>) {
        let app = self.app.clone();
        let router = self.router.clone();
        let slot = self.slots.clone().try_acquire_owned();
        tokio::spawn(async move {
            app.metrics.connections.inc();
            // An error here is the client's own connection failing, which nobody else needs to hear of.
            let _ = match slot {
                Ok(_) => converse(&app, router, &mut stream, watcher).await,
                Err(_) => refuse(&app, &mut stream).await,
            };
            app.metrics.connections.dec();
            let _ = timeout(LINGER, close(stream)).await;
        });
    }
}

async fn converse(
    app: &App,
    router: Router,
    stream: &mut TcpStream,
    mut watcher: Option<Watcher>,
) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(app.settings.header_timeout));
    let earliest = &Mutex::new(None);
    let asked = Notify::new();
    let service = hyper::service::service_fn(|request: Request<Incoming>| {
        asked.notify_one();
        let router = router.clone();
        async move {
            let mut earliest = earliest.lock().await;
            if let Some(earliest) = earliest.take() {
                sleep_until(earliest).await;
            }
            let response = router.oneshot(request).await;
            response.inspect(|response| {
                *earliest = (response.status() == StatusCode::TOO_MANY_REQUESTS)
                    .then(|| Instant::now() + PAUSE_AFTER_REFUSAL)
            })
        }
    });
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(app.settings.header_timeout).max_buf_size(
        if app.metrics.connections.get() > ROOMY_CONNECTIONS { CROWDED_HEAD_BYTES } else { MAX_HEAD_BYTES },
    );
    let mut connection = std::pin::pin!(http.serve_connection(TokioIo::new(Box::pin(stream)), service));
    if let Some(watcher) = &mut watcher {
        let stopping = async {
            let _ = watcher.changed().await;
            // hyper would close a connection that it has not read from yet, and lose its request.
            let _ = timeout(FIRST_REQUEST_GRACE, asked.notified()).await;
        };
        tokio::select! {
            ended = &mut connection => return ended.map_err(io::Error::other),
            () = stopping => connection.as_mut().graceful_shutdown(),
        }
    }
    connection.await.map_err(io::Error::other)
}

async fn refuse(app: &App, stream: &mut TcpStream) -> io::Result<()> {
    let detail = format!(
        "the server has its limit of {} connections; reuse yours, or try again",
        app.settings.max_connections
    );
    let body = Code::TooManyConnections.problem(detail).to_json();
    let media_type = Problem::MEDIA_TYPE;
    let head = format!(
        "HTTP/1.1 429 Too Many Requests\r\nretry-after: 1\r\nconnection: close\r\ncontent-type: {media_type}"
    );
    app.metrics.refused_connections.inc();
    stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes()).await
}

/// Closing on unread input resets the connection, and a client that is still sending would lose its refusal.
async fn close(mut stream: TcpStream) -> io::Result<()> {
    stream.shutdown().await?;
    let mut discard = vec![0; 16 << 10];
    while stream.read(&mut discard).await? > 0 {}
    Ok(())
}
