use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use reprise_replay::{Labels, Seed, Verified};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{PublicKey, PublicKeys, Receipt, receipt::TYPE};

/// A replay file that was played again.
#[derive(Clone, Copy)]
pub struct Replayed<'a> {
    /// The name of the game that it was played in.
    pub game: &'a str,
    /// The version of that game, as computed from its files.
    pub version: &'a str,
    /// The file's seed.
    pub seed: Seed,
    /// What came out.
    pub verified: &'a Verified,
    /// What else the file says, its receipt included.
    pub labels: &'a Labels,
}

/// Why a receipt proves nothing of a replay.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says it")]
pub enum ReceiptError {
    #[error("the file has no receipt")]
    Missing,
    #[error("the receipt is not a JSON Web Signature in the format {TYPE}")]
    Malformed,
    #[error("the receipt names a key that is not among those given; it may be newer than they are")]
    UnknownKey,
    #[error("the receipt's signature is wrong")]
    Forged,
    #[error("the receipt has {field} {signed}, and the replay has {found}")]
    Mismatch { field: &'static str, signed: Value, found: Value },
}

impl ReceiptError {
    /// Its stable name.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Missing => "receipt_missing",
            Self::Malformed | Self::UnknownKey | Self::Forged => "receipt_invalid",
            Self::Mismatch { .. } => "receipt_mismatch",
        }
    }
}

impl PublicKeys {
    /// The file's receipt, if one of these keys signed it and it is of this very replay.
    pub fn check(&self, replayed: Replayed) -> Result<Receipt, ReceiptError> {
        let text = replayed.labels.get("receipt").ok_or(ReceiptError::Missing)?;
        let receipt = self.open(text.as_str().ok_or(ReceiptError::Malformed)?)?;
        compare(&receipt, replayed).map(|()| receipt)
    }

    /// What a receipt says, if one of these keys signed it.
    pub fn open(&self, jws: &str) -> Result<Receipt, ReceiptError> {
        let key = self.named_in(jws)?;
        let mut never_expires = Validation::new(Algorithm::EdDSA);
        never_expires.required_spec_claims.clear();
        let opened = jsonwebtoken::decode(jws, &DecodingKey::from_ed_der(&key.0), &never_expires);
        opened.map(|token| token.claims).map_err(|_| ReceiptError::Forged)
    }

    /// Whether a receipt names another key than these. Its server may have made a new one, so
    /// whoever fetched them should fetch them again.
    pub fn lack_key_of(&self, jws: &str) -> bool {
        matches!(self.named_in(jws), Err(ReceiptError::UnknownKey))
    }

    fn named_in(&self, jws: &str) -> Result<&PublicKey, ReceiptError> {
        let header = jsonwebtoken::decode_header(jws).ok();
        let header = header.filter(|header| header.typ.as_deref() == Some(TYPE));
        let id = header.and_then(|header| header.kid).ok_or(ReceiptError::Malformed)?;
        self.0.iter().find(|key| key.id() == id).ok_or(ReceiptError::UnknownKey)
    }
}

fn compare(receipt: &Receipt, replayed: Replayed) -> Result<(), ReceiptError> {
    let Replayed { game, version, seed, verified: Verified { outcome, tape }, labels } = replayed;
    let computed = [
        ("game", json!(game)),
        ("version", json!(version)),
        ("seed", json!(seed)),
        ("frames", json!(outcome.frames)),
        ("sha256", json!(hex::encode(Sha256::digest(tape)))),
        ("finished", json!(outcome.finished)),
        ("stats", json!(outcome.stats)),
    ];
    let labelled = [
        ("run", labels.get("id")),
        ("player", labels.get("player").map(|player| &player["id"])),
        ("game", labels.get("game")),
        ("finished", labels.get("finished")),
        ("level", labels.get("level")),
    ];
    let labelled = labelled.into_iter().filter_map(|(field, label)| Some((field, label?.clone())));

    let signed = json!(receipt);
    match computed.into_iter().chain(labelled).find(|(field, found)| signed[field] != *found) {
        Some((field, found)) => {
            Err(ReceiptError::Mismatch { field, signed: signed[field].clone(), found })
        }
        None => Ok(()),
    }
}
