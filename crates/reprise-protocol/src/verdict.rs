use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use crate::{DecodeError, Level, Stats, codec};

/// The server's last word on a run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// It was verified and stored.
    Accepted(Accepted),
    /// It never will be.
    Refused {
        /// As in the HTTP API, such as `result_mismatch` or `ticket_expired`.
        code: String,
        /// The cause, in words.
        detail: String,
    },
}

/// A run that was verified, as the HTTP API has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Accepted {
    /// The run's id, which is its ticket's.
    pub id: String,
    /// How many frames it has.
    pub frames: u32,
    /// False if the player quit before the game was over.
    pub finished: bool,
    /// What the game's module computed.
    #[cfg_attr(feature = "openapi", schema(value_type = alloc::collections::BTreeMap<String, i64>))]
    pub stats: Stats,
    /// Its level under the strictest of the game's boards.
    pub level: Level,
    /// Why that is not `witnessed`, such as `too_slow`.
    pub not_witnessed: Option<String>,
    /// What each board made of it, when it arrived.
    pub boards: Vec<Placing>,
    /// The server's signature over the run, as a JSON Web Signature.
    pub receipt: String,
}

/// What one board made of a run. It has a standing or a reason, and never both.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Placing {
    /// The board's name.
    pub board: String,
    /// Where the player then stood.
    pub standing: Option<Standing>,
    /// Why the board did not take the run, such as `level_too_low`.
    pub reason: Option<String>,
}

/// A player's place on a board.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Standing {
    /// Equal values share a rank.
    pub rank: u64,
    /// Whether this run changed the player's entry.
    pub improved: bool,
}

impl Verdict {
    /// Its bytes.
    pub fn encode(&self) -> Vec<u8> {
        codec::encode(self)
    }

    /// Its bytes for a place that takes only `limit`, which should be 512 or more. What does not
    /// fit is left out: the boards that did not take it, the receipt, then stats and other boards.
    pub fn encode_within(mut self, limit: usize) -> Vec<u8> {
        loop {
            let bytes = self.encode();
            if bytes.len() <= limit || !self.abridge() {
                return bytes;
            }
        }
    }

    /// Reads what [`encode`](Self::encode) wrote.
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        codec::decode(bytes)
    }

    fn abridge(&mut self) -> bool {
        match self {
            Self::Refused { detail, .. } if !detail.is_empty() => {
                detail.truncate(detail.floor_char_boundary(detail.len() / 2));
            }
            Self::Accepted(run) if run.boards.iter().any(|it| it.standing.is_none()) => {
                run.boards.retain(|it| it.standing.is_some());
            }
            Self::Accepted(run) if !run.receipt.is_empty() => run.receipt.clear(),
            Self::Accepted(run) if !run.stats.is_empty() => run.stats.clear(),
            Self::Accepted(run) if !run.boards.is_empty() => {
                run.boards.truncate(run.boards.len() / 2)
            }
            _ => return false,
        }
        true
    }
}
