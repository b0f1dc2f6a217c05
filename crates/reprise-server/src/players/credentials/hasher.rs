//! Argon2id, off the async runtime and in bounded memory.

use std::sync::Arc;

use argon2::{Algorithm, Argon2, Params, PasswordHasher, PasswordVerifier, Version};
use prometheus::{IntCounter, core::Collector, proto::MetricFamily};
use tokio::sync::Semaphore;

use super::password::Password;
use crate::{
    http::{Code, Peer, Problem},
    players::PlayerId,
    quota::Quota,
    random,
};

/// A stored hash names its own cost, so these can rise.
const MEMORY_KIB: u32 = 19 << 10;
const PASSES: u32 = 2;
/// Each holds `MEMORY_KIB` and a core, which replays need too.
const AT_A_TIME: usize = 2;
/// A second or two of work.
const MAX_WAITING: u64 = 64;
const MAX_WAITING_OF_ONE: u64 = 16;

/// Whose share of the queue a hash takes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Asker {
    Address(Peer),
    Player(PlayerId),
}

pub(crate) struct Hasher {
    argon2: Argon2<'static>,
    turns: Arc<Semaphore>,
    queue: Quota<Asker>,
    hashes: IntCounter,
}

impl Hasher {
    pub fn new() -> prometheus::Result<Self> {
        let Ok(params) = (const { Params::new(MEMORY_KIB, PASSES, 1, None) }) else {
            unreachable!("the costs are within Argon2's bounds")
        };
        Ok(Self {
            argon2: Argon2::new(Algorithm::Argon2id, Version::V0x13, params),
            turns: Arc::new(Semaphore::new(AT_A_TIME)),
            queue: Quota::new(MAX_WAITING, MAX_WAITING_OF_ONE),
            hashes: IntCounter::new(
                "reprise_players_password_hashes_total",
                "Passwords that were hashed, to set or to check them.",
            )?,
        })
    }

    pub fn gather(&self) -> Vec<MetricFamily> {
        self.hashes.collect()
    }

    /// Gives a PHC string.
    pub(super) async fn hash(&self, asker: Asker, password: Password) -> Result<String, Problem> {
        let salt = random::bytes::<16>()?;
        let hash = self.run(asker, move |argon2| {
            argon2.hash_password_with_salt(password.as_bytes(), &salt).map(|it| it.to_string())
        });
        hash.await?.map_err(failed)
    }

    /// Does the same work with no hash to compare with, so its time tells of no login.
    pub(super) async fn verify(
        &self,
        asker: Asker,
        password: Password,
        hash: Option<String>,
    ) -> Result<bool, Problem> {
        let Some(hash) = hash else { return self.hash(asker, password).await.map(|_| false) };
        let verify = move |argon2: Argon2| argon2.verify_password(password.as_bytes(), &*hash);
        match self.run(asker, verify).await? {
            Ok(()) => Ok(true),
            Err(argon2::password_hash::Error::PasswordInvalid) => Ok(false),
            Err(error) => Err(failed(error)),
        }
    }

    async fn run<T: Send + 'static>(
        &self,
        asker: Asker,
        work: impl FnOnce(Argon2<'static>) -> T + Send + 'static,
    ) -> Result<T, Problem> {
        let mut place = self.queue.lease(asker);
        if !place.grow(1) {
            return Err(Code::Busy.because("too many passwords are being checked"));
        }
        let turn = self.turns.clone().acquire_owned().await.map_err(failed)?;
        let argon2 = self.argon2.clone();
        self.hashes.inc();
        // The thread holds both, since hanging up does not stop it.
        let working = tokio::task::spawn_blocking(move || {
            let _held = (place, turn);
            work(argon2)
        });
        working.await.map_err(failed)
    }
}

fn failed(error: impl std::fmt::Display) -> Problem {
    tracing::error!(%error, "cannot hash a password");
    Code::Unavailable.because("the server could not hash the password")
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn work_that_was_hung_up_on_keeps_its_turn_and_the_queue_is_bounded() {
        let hasher = Hasher::new().unwrap();
        let [flooder, other] = [1, 2].map(|id| Asker::Player(PlayerId(id)));
        let mut gates = Vec::new();
        for _ in 0..AT_A_TIME {
            let (gate, opened) = std::sync::mpsc::channel::<()>();
            assert!(hasher.run(flooder, move |_| opened.recv()).now_or_never().is_none());
            gates.push(gate);
        }

        let mut waiting = Vec::new();
        let refusal = loop {
            let mut next = Box::pin(hasher.run(flooder, drop));
            match next.as_mut().now_or_never() {
                Some(answer) => break answer.unwrap_err(),
                None => waiting.push(next),
            }
        };
        assert_eq!(refusal.code, Code::Busy);
        assert_eq!((waiting.len() + AT_A_TIME) as u64, MAX_WAITING_OF_ONE);
        assert_eq!(hasher.hashes.get(), AT_A_TIME as u64);

        let mut honest = Box::pin(hasher.run(other, drop));
        assert!(honest.as_mut().now_or_never().is_none());
        drop((gates, waiting));
        honest.await.unwrap();
    }
}
