use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{DecodeError, Stats, codec};

/// The payload of a sealed message about a game.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text covers its fields")]
pub enum Letter {
    /// To a server, or from a leaf to its phone. The answer is a [`Verdict`](crate::Verdict).
    Run(Run),
    /// To a friend.
    Challenge(Challenge),
    /// From a leaf to its phone, which sends that many or fewer as [`Tickets`](Self::Tickets).
    WantTickets { game: String, version: String, count: u8 },
    /// They are the leaf's from now on.
    Tickets(Vec<Ticket>),
    /// From a phone to its leaf: how the run on a ticket ended.
    Verdict { ticket: String, verdict: crate::Verdict },
}

/// A seed that the server drew, good for one run of one version.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    /// Its run gets the same.
    pub id: String,
    /// The game's name.
    pub game: String,
    /// The hash of the game's version.
    pub version: String,
    /// What the game starts from.
    pub seed: u64,
    /// In Unix milliseconds, by the server's clock.
    pub expires_at: i64,
}

/// What was played on a ticket.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// What it spends.
    pub ticket: Ticket,
    /// How many inputs the tape holds.
    pub frames: u32,
    /// The inputs, packed.
    #[serde(with = "serde_bytes")]
    pub tape: Vec<u8>,
    /// Some or all stats as the device saw them. They are compared, never ranked.
    pub claimed: Stats,
    /// Its [`Timeline`](crate::Timeline) as JSON, or nothing. As bytes it costs a leaf no code.
    #[serde(with = "serde_bytes")]
    pub timeline: Vec<u8>,
}

/// A replay to beat. It names no ticket, and its receiver plays it again before believing it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Challenge {
    /// The game's name.
    pub game: String,
    /// The hash of the game's version.
    pub version: String,
    /// What the game starts from.
    pub seed: u64,
    /// How many inputs the tape holds.
    pub frames: u32,
    /// The inputs, packed.
    #[serde(with = "serde_bytes")]
    pub tape: Vec<u8>,
    /// The stats that its sender says it reaches.
    pub claimed: Stats,
}

impl Letter {
    /// Its bytes.
    pub fn encode(&self) -> Vec<u8> {
        codec::encode(self)
    }

    /// Reads what [`encode`](Self::encode) wrote.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        codec::decode(bytes)
    }
}
