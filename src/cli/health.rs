//! `treeline health`

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::server::Address;

pub fn run(Address { host, port }: &Address) -> Result<()> {
    // The server's own variables may say that it listens everywhere.
    let host = match host.as_str() {
        "0.0.0.0" => "127.0.0.1",
        "::" => "::1",
        host => host,
    };
    let status = probe(host, *port).with_context(|| format!("no answer from {host}:{port}"))?;
    ensure!(status.split(' ').nth(1) == Some("200"), "{host}:{port} is not ready: {}", status.trim());
    println!("ready");
    Ok(())
}

fn probe(host: &str, port: u16) -> std::io::Result<String> {
    let mut stream = TcpStream::connect((host, port))?;
    let mut status = String::new();
    stream.set_read_timeout(Some(Duration::from_secs(3)))?;
    stream.write_all(b"GET /health/ready HTTP/1.0\r\n\r\n")?;
    BufReader::new(stream).read_line(&mut status)?;
    Ok(status)
}
