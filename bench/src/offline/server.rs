//! The real binary with two replay slots, on a database that outlasts it.

use std::{
    fs,
    net::SocketAddr,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::wire::{self, Wire};
use crate::{http::render, process::Running, replay::GAME_FOLDER};

/// Every run has a wave of one or more, so one that is ranked twice shows in its player's sum.
const SUM_BOARD: &str = "\n[[boards]]\nname = \"sum\"\nstat = \"wave\"\nkeep = \"sum\"\n";

pub struct Server {
    pub address: SocketAddr,
    _process: Running,
}

impl Server {
    /// All devices have one address, so rates are not limited.
    pub fn start(folder: &Path, book_size: usize) -> Result<Self> {
        let binary = std::env::var_os("REPRISE_BIN").context("run `cargo xtask bench offline`")?;
        let mut process = Running::start(
            Command::new(binary)
                .args(["serve", "--listen", "127.0.0.1:0", "--no-rate-limits"])
                .args(["--replay-slots", "2", "--tickets-book-size", &book_size.to_string()])
                .args(["--game".into(), copy_game(folder)?, "--database".into(), database(folder)]),
        )?;
        let ready = process.first_line()?;
        let (_, address) = ready.split_once("http://").context("the server did not start")?;
        Ok(Self { address: address.parse()?, _process: process })
    }

    /// `None` for a 404.
    pub fn get(&self, path: &str) -> Result<Option<Value>> {
        let answer = Wire::to(self.address)?.exchange(&render(&format!("GET {path}"), "", ""))?;
        let status = wire::second_word(&answer);
        ensure!(["200", "404"].contains(&status), "{path} answered {status}");
        let json = wire::body(&answer).filter(|_| status == "200");
        Ok(json.map(serde_json::from_slice).transpose()?)
    }
}

pub fn database(folder: &Path) -> PathBuf {
    folder.join("server.db")
}

fn copy_game(to: &Path) -> Result<PathBuf> {
    let (from, manifest) = (Path::new(GAME_FOLDER), to.join("game.toml"));
    for file in ["asteroids.wasm", "view.js"] {
        fs::copy(from.join(file), to.join(file))?;
    }
    fs::write(&manifest, fs::read_to_string(from.join("game.toml"))? + SUM_BOARD)?;
    Ok(manifest)
}
