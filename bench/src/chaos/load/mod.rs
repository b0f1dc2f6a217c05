//! The honest clients. Each sees every operation through, and keeps what it was told.

pub mod mail;
pub mod players;
pub mod telemetry;

use std::{
    sync::atomic::Ordering,
    thread::{self, ScopedJoinHandle},
};

use anyhow::{Context, Result};
use fastrand::Rng;

use super::{
    caller::Caller,
    scene::{ABANDONED, Scene},
};
use mail::{Recipient, Sent};
use players::Player;
use telemetry::Uploader;

const PLAYING_THREADS: usize = 32;
const PAIRS: u32 = 9;
const UPLOADERS: usize = 10;

pub struct Told {
    pub players: Vec<Player>,
    pub pairs: Vec<(Sent, Recipient)>,
    pub uploaders: Vec<Uploader>,
}

/// Keeps up the load until `work` is done. `key` is that of an app with telemetry.
pub fn during<T>(
    scene: &Scene,
    key: &str,
    mut rng: Rng,
    work: impl FnOnce() -> Result<T>,
) -> Result<(Told, T)> {
    thread::scope(|scope| {
        let (mut playing, mut sending, mut receiving, mut uploading) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for _ in 0..PLAYING_THREADS {
            let caller = Caller::new(scene, rng.fork());
            playing.push(scope.spawn(move || or_abandon(players::play(caller))));
        }
        for pair in 0..PAIRS {
            let (senders, recipients) = (rng.fork(), rng.fork());
            sending.push(scope.spawn(move || or_abandon(mail::send(scene, pair, senders))));
            receiving
                .push(scope.spawn(move || or_abandon(Recipient::listen(scene, pair, recipients))));
        }
        for device in 0..UPLOADERS {
            let caller = Caller::new(scene, rng.fork());
            uploading.push(scope.spawn(move || or_abandon(Uploader::upload(caller, key, device))));
        }

        let done = or_abandon(work());
        scene.end();
        let done = done?;
        let players = join(playing)?.into_iter().flatten().collect();
        let pairs = join(sending)?.into_iter().zip(join(receiving)?).collect();
        Ok((Told { players, pairs, uploaders: join(uploading)? }, done))
    })
}

/// The first failure is the cause of all that follow.
fn or_abandon<T>(result: Result<T>) -> Result<T> {
    result.inspect_err(|error| {
        if !ABANDONED.swap(true, Ordering::Relaxed) {
            eprintln!("giving up: {error:#}");
        }
    })
}

fn join<T>(clients: Vec<ScopedJoinHandle<Result<T>>>) -> Result<Vec<T>> {
    clients.into_iter().map(|client| client.join().ok().context("a client panicked")?).collect()
}
