//! The real binary, serving a game with one board from a database of so many players.

use std::{
    env, fs,
    net::SocketAddr,
    path::PathBuf,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use fastrand::Rng;
use rusqlite::Connection;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::{
    SERVER_CORE,
    database::{self, TIED_VALUES, Values, public_id},
    load::Peer,
};
use crate::{
    http, node,
    process::{self, Running},
};

const BOARD: &str = "/v1/games/bench/boards/main";

pub struct Site {
    players: u64,
    server: Option<(SocketAddr, Running)>,
    folder: TempDir,
    /// The database that it is served from, if that is no longer its file.
    moved_to: Option<String>,
}

impl Site {
    pub fn new(players: u64) -> Result<Self> {
        eprintln!("storing {players} players and their runs");
        let folder = process::folder_on_disk()?;
        let mut site = Self { players, server: None, folder, moved_to: None };
        fs::write(site.file("game.wasm"), wat::parse_str(include_str!("game.wat"))?)?;
        site.start("name = 'placeholder'")?;
        site.server = None;
        database::add_players(&site.database(), players)?;
        Ok(site)
    }

    /// Lets the server fill a new board from the runs, and returns its entries.
    pub fn serve_filled(&mut self, values: Values) -> Result<Vec<Value>> {
        self.publish_anew(values)?;
        while self.get("")?["filling"] == true {
            thread::sleep(Duration::from_millis(50));
        }
        self.all_entries()
    }

    /// Fills a new board in bulk, and returns how long the server then takes to start.
    pub async fn serve_in_bulk(&mut self, values: Values) -> Result<Duration> {
        eprintln!("filling a board of {} {} values", self.players, values.stat());
        self.publish_anew(values)?;
        self.server = None;
        database::fill_the_board(&self.database(), self.players, values).await?;
        let start = Instant::now();
        self.start(&board(values))?;
        let start_time = start.elapsed();
        self.check_last_entry(values).map(|()| start_time)
    }

    /// Carries all that it has over to PostgreSQL, and serves it from there.
    pub fn move_to(&mut self, url: &str, values: Values) -> Result<()> {
        eprintln!("moving {} players to PostgreSQL", self.players);
        self.server = None;
        // Its entries were put in without runs, so there is nothing to replay.
        let from = self.database();
        node::operate(&["move", "--no-audit", "--database", &from.to_string_lossy(), "--to", url])?;
        self.moved_to = Some(url.into());
        self.start(&board(values))?;
        self.check_last_entry(values)
    }

    fn check_last_entry(&self, values: Values) -> Result<()> {
        let last = self.get(&format!("/players/{}", public_id(self.players)))?;
        let ties = (1..=self.players).rev().take_while(|&it| values.of(it, self.players) == 0);
        let rank = self.players - ties.count() as u64 + 1;
        let is_right = last["rank"] == rank && last["total"] == self.players;
        ensure!(is_right && last["filling"] == false, "the last entry, of rank {rank}, is {last}");
        Ok(())
    }

    pub fn peer(&self) -> Result<Peer> {
        let (address, process) = self.server.as_ref().context("the server is not running")?;
        Ok(Peer { address: *address, pid: process.pid(), is_whole: is_whole_success })
    }

    pub fn any_players(&self, count: usize, rng: &mut Rng) -> Vec<u64> {
        (0..count).map(|_| rng.u64(1..=self.players)).collect()
    }

    pub fn rank_of(&self, player: u64) -> Result<u64> {
        self.get(&format!("/players/{}", public_id(player)))?["rank"].as_u64().context("no rank")
    }

    pub fn all_entries(&self) -> Result<Vec<Value>> {
        let (mut entries, mut next) = (Vec::new(), Some(String::new()));
        while let Some(cursor) = next {
            let mut page = self.get(&format!("?limit=999&cursor={cursor}"))?;
            entries.append(page["entries"].as_array_mut().context("no entries")?);
            next = page["next"].as_str().map(String::from);
        }
        Ok(entries)
    }

    /// Each moves a random player's entry to a random place. Their tickets are stocked, so that
    /// they go to the full ladder alone.
    pub fn submissions(&self, count: usize, rng: &mut Rng) -> Result<Vec<Vec<u8>>> {
        let mut store = Connection::open(self.database())?;
        let (transaction, mut requests) = (store.transaction()?, Vec::new());
        for player in self.any_players(count, rng) {
            let secret = format!("{:020x}", rng.u128(..1 << 80));
            transaction.execute(
                "INSERT INTO tokens (sha256, player_id, public_id, created_at)
                 VALUES (?1, ?2, ?3, 0)",
                (Sha256::digest(&secret).as_slice(), player.cast_signed(), &secret),
            )?;
            transaction.execute(
                "INSERT INTO tickets
                     (public_id, player_id, version_id, seed, issued_at, expires_at, book)
                 VALUES (?1, ?2, 1, ?3, unixepoch() * 1000, (unixepoch() + 86400) * 1000, 'book')",
                (&secret, player.cast_signed(), rng.i64(..)),
            )?;
            let input = rng.u64(..TIED_VALUES) << 32 | (2 * rng.u64(..self.players) + 1);
            let tape = input.to_le_bytes();
            let (tape, sha256) = (BASE64_STANDARD.encode(tape), hex::encode(Sha256::digest(tape)));
            let body = json!({ "frames": 1, "tape": tape, "sha256": sha256 }).to_string();
            requests.push(http::render(&format!("PUT /v1/tickets/{secret}/run"), &secret, &body));
        }
        transaction.commit()?;
        Ok(requests)
    }

    pub fn database_mib(&self) -> Result<f64> {
        Ok(fs::metadata(self.database())?.len() as f64 / f64::from(1 << 20))
    }

    fn publish_anew(&mut self, values: Values) -> Result<()> {
        self.server = None;
        database::forget_the_board(&self.database(), self.players)?;
        self.start(&board(values))
    }

    fn start(&mut self, board: &str) -> Result<()> {
        let manifest = "name = 'bench'\nmodule = 'game.wasm'\ninput_bits = 64\n\
                        stats = ['distinct', 'tied']";
        fs::write(self.file("game.toml"), format!("{manifest}\nboards = [{{ {board} }}]"))?;
        let binary = env::var_os("REPRISE_BIN").context("run `cargo xtask bench boards`")?;
        let mut process = Running::start(
            Command::new("taskset")
                .args(["--cpu-list", SERVER_CORE])
                .arg(binary)
                .args(["serve", "--listen", "127.0.0.1:0", "--no-rate-limits", "--database"])
                .arg(self.moved_to.as_ref().map_or(self.database(), PathBuf::from))
                // Its runs are dated 1970, so the sweep would go through them all while it is timed.
                .args(["--retention-tape-days", "0"])
                .arg("--game")
                .arg(self.file("game.toml")),
        )?;
        let ready = process.first_line()?;
        let (_, address) = ready.split_once("http://").context("the server did not start")?;
        self.server = Some((address.parse()?, process));
        Ok(())
    }

    fn get(&self, rest: &str) -> Result<Value> {
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let mut answer =
            agent.get(format!("http://{}{BOARD}{rest}", self.peer()?.address)).call()?;
        Ok(serde_json::from_reader(answer.body_mut().as_reader())?)
    }

    fn database(&self) -> PathBuf {
        self.file("bench.db")
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

pub fn ask_rank(player: u64) -> Vec<u8> {
    get(&format!("/players/{}", public_id(player)))
}

pub fn ask_top() -> Vec<u8> {
    get("")
}

fn get(rest: &str) -> Vec<u8> {
    format!("GET {BOARD}{rest} HTTP/1.1\r\nhost: localhost\r\n\r\n").into_bytes()
}

/// It keeps the latest run, so that every run moves an entry.
fn board(values: Values) -> String {
    format!("name = 'main', stat = '{}', keep = 'latest'", values.stat())
}

fn is_whole_success(answer: &[u8]) -> Result<bool> {
    let Some((status, _)) = http::complete(answer)? else { return Ok(false) };
    ensure!(matches!(status, 200 | 201), "{}", String::from_utf8_lossy(answer));
    Ok(true)
}
