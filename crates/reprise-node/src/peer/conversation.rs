//! An MLS group of two. The members take turns to commit, so no two commits are ever concurrent,
//! and at most one is on its way.

use alloc::vec::Vec;
use core::time::Duration;

use reprise_seal::{
    Address, Device, Group, KeyPackage, Keyring, Refusal, SavedGroup, Signed, Time,
};
use serde::{Deserialize, Serialize};

use crate::wire::{Control, encode};

/// Five thousand skipped messages. A peer that makes it keep more has to start another.
pub(crate) const MAX_STATE_BYTES: usize = 256 << 10;
/// A handshake is good for two days at the least. After one, nothing new is made to depend on it.
const HANDSHAKE_AGES: Duration = Duration::from_hours(24);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Conversation<M = Group> {
    pub mls: M,
    pub state: State,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct State {
    turn: Turn,
    pub last_used: Time,
    /// Nothing more is sealed in it. It is kept for what is on its way here.
    pub retired: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Turn {
    Ours,
    /// The peer has not said that it has our Welcome or commit.
    Unanswered(Signed),
    Theirs,
    /// The Welcome that a guest has asked for. Nothing is sealed until it is known to have joined.
    Invited(Signed),
}

impl Conversation {
    pub fn start(device: &Device, package: KeyPackage, now: Time) -> Result<Self, Refusal> {
        // Of two conversations the higher id is used, which this makes the newer.
        let [_, _, _, a, b, c, d, e] = now.0.to_be_bytes();
        let [x, y, z] = device.random();
        let (conversation, peer) = (&[a, b, c, d, e, x, y, z], package.address());
        let mut mls = Group::create(device, conversation, now)?;
        let welcome = &mls.commit(now, &[package], &[])?.welcome.ok_or(Refusal::Invalid)?;
        let body = encode(&Control::Welcome { conversation, welcome });
        Ok(Self::new(mls, Turn::Unanswered(Signed::new(device.identity(), peer, now, body)), now))
    }

    /// Makes one that has just been started wait for its guest to join.
    pub fn in_waiting(mut self) -> Self {
        if let Turn::Unanswered(welcome) = self.state.turn {
            self.state.turn = Turn::Invited(welcome);
        }
        self
    }

    pub fn join(
        (device, keyring): (&Device, &mut Keyring),
        peer: Address,
        (id, welcome): (&[u8], &[u8]),
        now: Time,
    ) -> Result<Self, Refusal> {
        let (mls, inviter) = Group::join(device, keyring, welcome, now)?;
        let is_ours_alone =
            (inviter, mls.id(), mls.epoch()) == (peer, id, 1) && mls.members().count() == 2;
        is_ours_alone.then(|| Self::new(mls, Turn::Ours, now)).ok_or(Refusal::Forged)
    }

    fn new(mls: Group, turn: Turn, now: Time) -> Self {
        Self { mls, state: State { turn, last_used: now, retired: false } }
    }

    pub fn restore(device: &Device, saved: Conversation<SavedGroup>) -> Result<Self, Refusal> {
        Ok(Self { mls: Group::restore(device, saved.mls)?, state: saved.state })
    }

    pub fn save(&mut self) -> Option<Conversation<SavedGroup>> {
        let mls = self.mls.save().ok().filter(|saved| saved.bytes() <= MAX_STATE_BYTES)?;
        Some(Conversation { mls, state: self.state.clone() })
    }

    pub fn handshake(&self) -> Option<&Signed> {
        if let Turn::Unanswered(handshake) = &self.state.turn { Some(handshake) } else { None }
    }

    pub fn invitation(&self) -> Option<&Signed> {
        if let Turn::Invited(welcome) = &self.state.turn { Some(welcome) } else { None }
    }

    pub fn is_usable(&self) -> bool {
        !self.state.retired && self.invitation().is_none()
    }

    /// Whether it was started here, and the peer has not joined.
    pub fn is_unjoined(&self) -> bool {
        self.handshake().is_some() && self.mls.epoch() == 1
    }

    pub fn open(&mut self, from: Address, sealed: &[u8], now: Time) -> Result<Vec<u8>, Refusal> {
        self.state.last_used = now;
        self.mls.open(from, sealed, now)
    }

    pub fn on_commit(&mut self, from: Address, commit: &[u8], now: Time) -> Result<(), Refusal> {
        if !self.mls.apply(from, commit, now)? || self.mls.members().count() != 2 {
            return Err(Refusal::Invalid);
        }
        self.state.turn = Turn::Ours;
        Ok(())
    }

    pub fn on_reached(&mut self, epoch: u64) {
        if self.handshake().or(self.invitation()).is_some() && epoch == self.mls.epoch() {
            self.state.turn = Turn::Theirs;
        }
    }

    pub fn on_lost(&mut self) {
        (self.state.retired, self.state.turn) = (true, Turn::Theirs);
    }

    /// Replaces our keys if it is our turn and they are `period` old, and keeps the handshake from
    /// going stale.
    pub fn renew(&mut self, device: &Device, peer: Address, period: Duration, now: Time) {
        let sign = |body| Turn::Unanswered(Signed::new(device.identity(), peer, now, body));
        let epoch = self.mls.epoch();
        match &self.state.turn {
            Turn::Ours if now.distance(self.mls.epoch_began()) >= period => {
                let Ok(made) = self.mls.commit(now, &[], &[]) else { return self.on_lost() };
                let (conversation, commit) = (self.mls.id(), &made.commit);
                self.state.turn = sign(encode(&Control::Commit { conversation, epoch, commit }));
            }
            Turn::Unanswered(handshake) if now.distance(handshake.stamp) >= HANDSHAKE_AGES => {
                // A Welcome under a new stamp could be replayed, to a peer that took the old one.
                if self.is_unjoined() {
                    self.state.retired = true;
                } else {
                    self.state.turn = sign(handshake.body.clone());
                }
            }
            _ => {}
        }
    }
}
