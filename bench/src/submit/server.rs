//! The real binary, with players, and with tickets put straight into its store: over HTTP they
//! would come with other seeds than the bot's, and too young for a two-minute run.

use std::{
    net::SocketAddr,
    process::Command,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use anyhow::{Context, Result};
use asteroids_bot::{Run, STATS};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Map, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::{
    http::{Connection, render},
    process::{self, Running},
};

/// A prime, so that a player comes round to another game each time.
const PLAYERS: usize = 5_003;
const TICKET_AGE: Duration = Duration::from_secs(180);

pub struct Server {
    pub address: SocketAddr,
    process: Running,
    store: rusqlite::Connection,
    players: Vec<Player>,
    /// The seed and the body of each game.
    games: Vec<(u64, String)>,
    issued: usize,
    _folder: TempDir,
}

#[derive(Deserialize)]
struct Player {
    id: String,
    token: String,
}

impl Server {
    pub async fn start(core: &str, runs: &[Run]) -> Result<Self> {
        let binary = std::env::var_os("REPRISE_BIN").context("run `cargo xtask bench submit`")?;
        let folder = process::folder_on_disk()?;
        let database = folder.path().join("bench.db");
        let mut process = Running::start(
            Command::new("taskset")
                .args(["--cpu-list", core])
                .arg(binary)
                .args(["serve", "--listen", "127.0.0.1:0", "--no-rate-limits", "--database"])
                .arg(&database),
        )?;
        let ready = process.first_line()?;
        let (_, address) = ready.split_once("http://").context("the server did not start")?;

        let mut server = Self {
            address: address.parse()?,
            process,
            store: rusqlite::Connection::open(database)?,
            players: Vec::new(),
            games: runs.iter().map(|run| (run.seed, body(run))).collect(),
            issued: 0,
            _folder: folder,
        };
        let mut connection = Connection::open(server.address).await?;
        for _ in 0..PLAYERS {
            let (_, player) = connection.exchange(&render("POST /v1/players", "", "{}")).await?;
            server.players.push(serde_json::from_slice(player)?);
        }
        Ok(server)
    }

    pub fn pid(&self) -> u32 {
        self.process.pid()
    }

    /// Each is a whole request that will be accepted once.
    pub fn aged_submissions(&mut self, count: usize) -> Result<Vec<Vec<u8>>> {
        let issued_at = (SystemTime::now() - TICKET_AGE).duration_since(UNIX_EPOCH)?.as_millis();
        let transaction = self.store.transaction()?;
        let mut requests = Vec::with_capacity(count);
        for serial in self.issued..self.issued + count {
            let player = &self.players[serial % PLAYERS];
            let (seed, body) = &self.games[serial % self.games.len()];
            let id = hex::encode(&Sha256::digest(serial.to_le_bytes())[..10]);
            transaction.execute(
                "INSERT INTO tickets (public_id, player_id, version_id, seed, issued_at, expires_at)
                 SELECT ?1, p.id, g.newest_version_id, ?2, ?3, ?3 + 86400000
                 FROM players p, games g WHERE p.public_id = ?4 AND g.name = 'asteroids'",
                (&id, seed.cast_signed(), issued_at as i64, &player.id),
            )?;
            requests.push(render(&format!("PUT /v1/tickets/{id}/run"), &player.token, body));
        }
        transaction.commit()?;
        self.issued += count;
        Ok(requests)
    }
}

fn body(run: &Run) -> String {
    let claims = STATS.iter().zip(&run.stats).map(|(&name, &value)| (name.into(), value.into()));
    let body = json!({
        "frames": run.frames,
        "tape": BASE64_STANDARD.encode(&run.tape),
        "sha256": hex::encode(Sha256::digest(&run.tape)),
        "claimed": claims.collect::<Map<_, _>>(),
    });
    body.to_string()
}
