use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use reprise_protocol::{Level, Stats};
use reprise_replay::Seed;
use serde::{Deserialize, Serialize};

use crate::PublicKey;

/// The header's `typ`. It is the format's version, and keeps a signature from any other use.
pub(crate) const TYPE: &str = "reprise-receipt-1";

/// What a server signs.
///
/// A server stores only the signature, and writes the rest again when it is asked. So the names
/// and the order of these fields cannot change within a format.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    /// The run's id.
    pub run: String,
    /// The player's id.
    pub player: String,
    /// The game's name.
    pub game: String,
    /// The game's version.
    pub version: String,
    /// The ticket's seed.
    pub seed: Seed,
    /// How many frames the tape holds.
    pub frames: u32,
    /// The lower-case hex digest of the tape's bytes.
    pub sha256: String,
    /// False if the player quit before the game was over.
    pub finished: bool,
    /// What the game's module computed.
    pub stats: Stats,
    /// Under the strictest of the game's boards when the run arrived.
    pub level: Level,
    /// Whether the ticket came from a book.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stocked: bool,
    /// The board that the ticket was drawn on, if it is a challenge's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub challenge: Option<String>,
    /// When the ticket was issued, which decides the run's periods.
    pub issued_at_ms: i64,
    /// When the run began to arrive. Both are Unix milliseconds, by the server's clock.
    pub arrived_at_ms: i64,
}

impl Receipt {
    /// The compact JWS, given what [`SecretKey::sign`](crate::SecretKey::sign) made of it.
    pub fn with_signature(&self, key: PublicKey, signature: &[u8]) -> String {
        format!("{}.{}", self.signing_input(key), BASE64_URL_SAFE_NO_PAD.encode(signature))
    }

    pub(crate) fn signing_input(&self, key: PublicKey) -> String {
        // Spelled out, so that no library's order of fields can change it.
        let header = format!(r#"{{"alg":"EdDSA","kid":"{}","typ":"{TYPE}"}}"#, key.id());
        let payload = serde_json::to_string(self).expect("its only map has strings for keys");
        [header, payload].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join(".")
    }
}
