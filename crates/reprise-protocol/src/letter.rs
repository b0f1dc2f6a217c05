use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{DecodeError, Stats, codec};

/// The payload of a sealed message about a game.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Letter {
    /// To a server, or from a leaf to its phone. The answer is a [`Verdict`](crate::Verdict).
    Run(Run),
    /// To a friend.
    Challenge(Challenge),
    /// From a leaf to its phone, which sends that many or fewer as [`Tickets`](Self::Tickets).
    #[allow(missing_docs)]
    WantTickets { game: String, version: String, count: u8 },
    /// They are the leaf's from now on.
    Tickets(Vec<Ticket>),
    /// From a phone to its leaf: how the run on a ticket ended.
    #[allow(missing_docs)]
    Verdict { ticket: String, verdict: crate::Verdict },
}

/// A seed that the server drew, good for one run of one version.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Ticket {
    pub id: String,
    pub game: String,
    pub version: String,
    pub seed: u64,
    /// In Unix milliseconds, by the server's clock.
    pub expires_at: i64,
}

/// What was played on a ticket.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Run {
    pub ticket: Ticket,
    pub frames: u32,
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
#[allow(missing_docs)]
pub struct Challenge {
    pub game: String,
    pub version: String,
    pub seed: u64,
    pub frames: u32,
    #[serde(with = "serde_bytes")]
    pub tape: Vec<u8>,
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
