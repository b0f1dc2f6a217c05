//! Timing a run, and having the server stamp its tape as it grows.

use std::{sync::Arc, thread::JoinHandle};

use parking_lot::Mutex;
use reprise_game::tape::Recorder;
use reprise_protocol::{Stopwatch, Timeline};
use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use ureq::http::Method;

use super::Games;
use crate::host;

pub(super) struct Witness {
    games: Games,
    /// Only a ticket that was drawn just now is worth stamps.
    fresh_ticket: Option<String>,
    stopwatch: Stopwatch,
    chain: Arc<Mutex<Chain>>,
    asking: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Chain {
    stamps: Vec<String>,
    frames: u32,
    was_answered: bool,
}

#[derive(Deserialize)]
struct Stamped {
    stamp: String,
}

impl Witness {
    pub fn start(games: &Games, tick_rate: u32, fresh_ticket: Option<String>) -> Self {
        let stopwatch = Stopwatch::start(tick_rate, games.0.client.0.config.clock.now().0);
        Self { games: games.clone(), fresh_ticket, stopwatch, chain: Arc::default(), asking: None }
    }

    /// After each frame. It never waits.
    pub fn frame(&mut self, tape: &Recorder<Vec<u8>>) {
        let is_due = self.stopwatch.frame(self.now());
        if is_due && self.asking.as_ref().is_none_or(JoinHandle::is_finished) {
            self.asking = self.request(tape).and_then(|ask| host::spawn("reprise-stamp", ask).ok());
        }
    }

    pub fn stamps(&self) -> usize {
        self.chain.lock().stamps.len()
    }

    /// Whether [`close`](Self::close) may wait for the network.
    pub fn has_asked(&self) -> bool {
        self.asking.is_some()
    }

    /// The timeline as JSON. With a stamp for the whole tape, the run keeps its level through a slow
    /// upload or a busy server; but a server that has stopped answering is not waited for.
    pub fn close(&mut self, tape: &Recorder<Vec<u8>>) -> Vec<u8> {
        let timeline = self.stopwatch.clone().stop(self.now());
        if self.chain.lock().was_answered
            && let Some(ask) = self.request(tape)
        {
            ask();
        }
        let stamps = self.chain.lock().stamps.clone();
        serde_json::to_vec(&Timeline { stamps, ..timeline }).unwrap_or_default()
    }

    fn request(&self, tape: &Recorder<Vec<u8>>) -> Option<impl FnOnce() + Send + use<>> {
        let ticket = self.fresh_ticket.clone().filter(|_| self.stamps() < Timeline::MAX_STAMPS)?;
        let (api, chain) = (self.games.0.core.api.clone(), self.chain.clone());
        let (clock, asked_at) = (self.games.0.client.0.config.clock.clone(), self.now());
        let (frames, tape) = (tape.frames(), tape.clone().finish());
        Some(move || {
            let body = json!({ "frames": frames, "sha256": hex::encode(Sha256::digest(tape)) });
            let request = api.send(Method::POST, &["tickets", &ticket, "stamps"], body);
            let answer = request.within(Some(api.quick_timeout)).json::<Stamped>();
            let is_prompt = clock.now().0.abs_diff(asked_at) <= Stopwatch::STAMP_TIMEOUT_MILLIS;
            chain.lock().add(frames, answer.ok().filter(|_| is_prompt));
        })
    }

    fn now(&self) -> u64 {
        self.games.0.client.0.config.clock.now().0
    }
}

impl Chain {
    fn add(&mut self, frames: u32, answer: Option<Stamped>) {
        self.was_answered = answer.is_some();
        let fits = frames > self.frames && self.stamps.len() < Timeline::MAX_STAMPS;
        if let Some(Stamped { stamp }) = answer.filter(|_| fits) {
            self.stamps.push(stamp);
            self.frames = frames;
        }
    }
}
