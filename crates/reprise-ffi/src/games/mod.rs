//! The games layer: players, tickets, runs, boards and challenges.

mod attempts;
mod boards;
mod challenges;
mod game;
mod recording;
mod replay;
mod verdicts;

use std::{collections::HashMap, sync::Arc};

use reprise_client::games::{self, Options, Player};

use crate::{client::Client, error::Result};
use game::Game;
use recording::Recording;

/// A run's stats, by name.
type Stats = HashMap<String, i64>;

/// One player's games on one server. It works in the background until its client is shut down.
#[derive(uniffi::Object)]
pub struct Games {
    inner: games::Games,
    /// A client that nobody holds shuts down.
    client: Arc<Client>,
}

/// Whose runs they are.
#[uniffi::remote(Record)]
struct Player {
    id: String,
    name: String,
}

#[uniffi::export]
impl Games {
    /// Plays on the server at `url`. It needs no network. `roots` are certificates in PEM, to trust
    /// in place of the web's authorities.
    #[uniffi::constructor(default(roots = None))]
    pub fn new(client: Arc<Client>, url: String, roots: Option<String>) -> Result<Self> {
        let mut options = Options::default();
        options.roots = roots;
        Ok(Self { inner: games::Games::open_with(&client.inner, &url, options)?, client })
    }

    /// This store's player. Only the first call, which makes one, needs the network.
    pub fn player(&self) -> Result<Player> {
        Ok(self.inner.player()?)
    }

    /// Changes the player's name, on every board. It needs the network.
    pub fn rename(&self, name: String) -> Result<Player> {
        Ok(self.inner.rename(&name)?)
    }

    /// A version of a game. Without one, the newest or, offline, the newest that this device knows.
    #[uniffi::method(default(version = None))]
    pub fn game(&self, name: String, version: Option<String>) -> Result<Game> {
        Ok(Game(match version {
            Some(version) => self.inner.game_version(&name, &version)?,
            None => self.inner.game(&name)?,
        }))
    }

    /// The WebAssembly module that a version's runs are verified with.
    pub fn module(&self, game: Arc<Game>) -> Result<Vec<u8>> {
        Ok(self.inner.module(&game.0)?)
    }

    /// Gets the device ready to play with no network, and returns how many runs that is good for.
    pub fn stock_up(&self, game: Arc<Game>) -> Result<u32> {
        Ok(self.inner.stock_up(&game.0)? as u32)
    }

    /// How many runs can be started with no network before they are only practice.
    pub fn tickets_left(&self, game: Arc<Game>) -> Result<u32> {
        Ok(self.inner.tickets_left(&game.0)? as u32)
    }

    /// Starts a run on a fresh ticket, or else on one from the stock, or else as practice.
    pub fn start(&self, game: Arc<Game>) -> Result<Recording> {
        Ok(Recording::new(self.inner.start(&game.0)?, self.client.clone()))
    }

    /// Starts a run that will not be ranked, on any seed: that of a friend's replay, say.
    pub fn practice(&self, game: Arc<Game>, seed: u64) -> Recording {
        Recording::new(self.inner.practice(&game.0, seed), self.client.clone())
    }

    /// Ends the backoffs, so that waiting runs go now.
    pub fn network_is_back(&self) {
        self.inner.network_is_back();
    }
}
