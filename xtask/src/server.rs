//! A `reprise serve` to try things on.

use std::{
    io::{Read, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::process::{Log, Process};

/// Dropping it kills it.
pub struct Server {
    pub url: String,
    _process: Process,
}

impl Server {
    /// With its data in `folder`, and no environment: it has no `PATH` to find a tool on.
    pub fn start(reprise: &Path, folder: &Path, games: &[PathBuf]) -> Result<Self> {
        let (mut serve, log) = (Command::new(reprise), Log::default());
        serve.current_dir(folder).env_clear().env("RUST_LOG", "warn");
        serve.args(["serve", "--listen", "127.0.0.1:0"]);
        serve.args(games.iter().flat_map(|game| ["--game".as_ref(), game.as_os_str()]));
        let process = Process::start(serve, &log)?;
        process.wait_until("the server to start", || log.has(""))?;
        let url = log.after("")[0].rsplit(' ').next().context("the server gave no URL")?.into();
        Ok(Self { url, _process: process })
    }

    pub fn get(&self, path: &str) -> Result<Vec<u8>> {
        let host = self.url.trim_start_matches("http://").trim_end_matches('/');
        let (mut socket, mut answer) = (TcpStream::connect(host)?, Vec::new());
        socket.write_all(format!("GET {path} HTTP/1.0\r\nHost: {host}\r\n\r\n").as_bytes())?;
        socket.read_to_end(&mut answer)?;
        let gap = answer.windows(4).position(|it| it == b"\r\n\r\n").context("no answer came")?;
        let body = answer.split_off(gap + 4);
        let head = String::from_utf8_lossy(&answer);
        ensure!(head.split(' ').nth(1) == Some("200"), "{path} was answered with {head}");
        Ok(body)
    }
}
