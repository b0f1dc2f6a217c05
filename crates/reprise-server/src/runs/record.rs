//! What is stored of a run, and how its verdict and its receipt follow from that.
//!
//! Of a receipt only the signature is stored. So it outlives its secret key, and a row that was
//! changed afterwards is never signed again.

use reprise_integrity::NotWitnessed;
use reprise_protocol::{Accepted, Level, Placing};
use reprise_receipt::{PublicKey, Receipt};
use reprise_replay::{Seed, Stats};
use serde::{Deserialize, Serialize};

use super::Fingerprint;
use crate::{config::Millis, http::Code};

/// What a receipt says of its ticket.
pub(super) struct Subject {
    pub run: String,
    pub player: String,
    pub game: String,
    pub version: String,
    pub seed: Seed,
    pub stocked: bool,
    pub challenge: Option<String>,
    pub issued_at: Millis,
}

/// What a replay found. It is stored as this JSON.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Finding {
    Accepted(Proved),
    Rejected { code: Code, detail: String },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Proved {
    pub finished: bool,
    pub stats: Stats,
    pub level: Level,
    pub not_witnessed: Option<NotWitnessed>,
}

impl Subject {
    pub fn receipt(self, fingerprint: Fingerprint, arrived_at: Millis, proved: Proved) -> Receipt {
        let Self { run, player, game, version, seed, stocked, challenge, issued_at } = self;
        let Proved { finished, stats, level, .. } = proved;
        Receipt {
            run,
            player,
            game,
            version,
            seed,
            frames: fingerprint.frames,
            sha256: hex::encode(fingerprint.sha256),
            finished,
            stats,
            level,
            stocked,
            challenge,
            issued_at_ms: issued_at,
            arrived_at_ms: arrived_at,
        }
    }
}

pub(super) fn accepted(
    receipt: Receipt,
    not_witnessed: Option<NotWitnessed>,
    key: PublicKey,
    signature: &[u8],
    boards: Vec<Placing>,
) -> Accepted {
    let signed = receipt.with_signature(key, signature);
    let Receipt { run, frames, finished, stats, level, .. } = receipt;
    let not_witnessed = not_witnessed.map(|why| why.code().into());
    Accepted { id: run, frames, finished, stats, level, not_witnessed, boards, receipt: signed }
}
