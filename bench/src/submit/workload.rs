//! Players with two-minute games of Asteroids. Their tickets are put straight into the store: over
//! HTTP they would come with other seeds than the bot's, and too young for such a run.

use std::{
    fmt::Write,
    net::SocketAddr,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use anyhow::Result;
use asteroids_bot::{Run, STATS};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Map, json};
use sha2::{Digest, Sha256};
use tokio::task::JoinSet;

use crate::{
    database::Database,
    http::{Connection, render},
};

pub const CLIENTS: usize = 32;
const TWO_MINUTES: u32 = 7_200;
/// Too many frames for a branch predictor to learn by heart.
const GAMES: usize = 256;
/// A prime, so that a player comes round to another game each time.
const PLAYERS: usize = 5_003;
const TICKET_AGE: Duration = Duration::from_secs(180);

pub struct Workload {
    store: Database,
    players: Vec<Player>,
    /// The seed and the body of each game.
    games: Vec<(u64, String)>,
    issued: usize,
}

#[derive(Deserialize)]
struct Player {
    id: String,
    token: String,
}

pub fn play_games() -> Vec<Run> {
    let played = (0..).map(|seed| asteroids_bot::play(seed, TWO_MINUTES));
    played.filter(|run| run.frames == TWO_MINUTES).take(GAMES).collect()
}

impl Workload {
    pub async fn new(server: SocketAddr, database: &str, runs: &[Run]) -> Result<Self> {
        let shares = (0..CLIENTS).map(|first| (first..PLAYERS).step_by(CLIENTS).len());
        let signing_up: JoinSet<_> = shares.map(|count| sign_up(server, count)).collect();
        let players = signing_up.join_all().await.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(Self {
            store: Database::open(database).await?,
            players: players.into_iter().flatten().collect(),
            games: runs.iter().map(|run| (run.seed, body(run))).collect(),
            issued: 0,
        })
    }

    /// Each is a whole request that will be accepted once.
    pub async fn aged_submissions(&mut self, count: usize) -> Result<Vec<Vec<u8>>> {
        let issued_at = (SystemTime::now() - TICKET_AGE).duration_since(UNIX_EPOCH)?.as_millis();
        let (mut inserts, mut requests) = (String::new(), Vec::with_capacity(count));
        for serial in self.issued..self.issued + count {
            let Player { id: player, token } = &self.players[serial % PLAYERS];
            let (seed, body) = &self.games[serial % self.games.len()];
            let id = hex::encode(&Sha256::digest(serial.to_le_bytes())[..10]);
            write!(
                inserts,
                "INSERT INTO tickets (public_id, player_id, version_id, seed, issued_at, expires_at)
                 SELECT '{id}', p.id, g.newest_version_id, {seed}, {issued_at}, {issued_at} + 86400000
                 FROM players p, games g WHERE p.public_id = '{player}' AND g.name = 'asteroids';",
            )?;
            requests.push(render(&format!("PUT /v1/tickets/{id}/run"), token, body));
        }
        self.store.execute(&format!("BEGIN; {inserts} COMMIT")).await?;
        self.issued += count;
        Ok(requests)
    }
}

async fn sign_up(server: SocketAddr, count: usize) -> Result<Vec<Player>> {
    let (mut connection, mut players) = (Connection::open(server).await?, Vec::new());
    for _ in 0..count {
        let (_, player) = connection.exchange(&render("POST /v1/players", "", "{}")).await?;
        players.push(serde_json::from_slice(player)?);
    }
    Ok(players)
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
