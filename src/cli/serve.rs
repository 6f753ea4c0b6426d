//! `treeline serve`

use anyhow::{Context, Result};
use tracing::level_filters::LevelFilter;

use crate::server::{Server, Settings};

#[derive(clap::Parser)]
pub struct Arguments {
    #[command(flatten)]
    folders: super::Folders,
    /// Models to load before the service is ready, separated by commas. Others load on first use
    #[arg(long, env = "TREELINE_PRELOAD", value_name = "NAMES", value_delimiter = ',')]
    preload: Vec<String>,
    /// off, error, warn, info (a line for each request) or debug
    #[arg(long, env = "TREELINE_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,
    #[command(flatten)]
    settings: Settings,
}

/// Serves the folder that a new model or grammar is in.
#[cfg(feature = "train")]
pub fn run_beside(file: &std::path::Path) -> Result<()> {
    let flag = if file.extension().is_some_and(|extension| extension == "model") {
        "--models"
    } else {
        "--grammars"
    };
    let folder = std::path::absolute(file)?.with_file_name("");
    run(clap::Parser::try_parse_from(["serve".as_ref(), flag.as_ref(), folder.as_os_str()])?)
}

pub fn run(Arguments { folders, preload, log_level, settings }: Arguments) -> Result<()> {
    // A log that nobody reads must not stall the service: past this many waiting lines, new ones are dropped.
    let (log, _flush) = tracing_appender::non_blocking::NonBlockingBuilder::default()
        .buffered_lines_limit(16_384)
        .finish(std::io::stderr());
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_target(false)
        // Libraries log their own workings, and might quote a caller's text.
        .with_env_filter(format!("treeline={log_level}"))
        .with_writer(log)
        .init();
    // A panic's message can quote the caller's text, so only its place is logged.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(location = panic.location().map(ToString::to_string), "panic")
    }));

    let models = folders.registry(None)?;
    models.check()?;
    models.language(&settings.language).context("`--language`")?;
    for name in &preload {
        models.get(name.trim()).context("`--preload`")?;
    }
    let address = format!("{}:{}", settings.address.host, settings.address.port);
    let server = Server::bind(settings, models).with_context(|| format!("cannot listen on {address}"))?;
    Ok(server.run()?)
}
