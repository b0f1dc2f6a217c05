//! A ticket as its player is given it.

use std::{ops::RangeInclusive, time::Duration};

use jiff::Timestamp;
use reprise_replay::Seed;
use serde::{Serialize, Serializer};
use utoipa::ToSchema;

use crate::{
    config::Millis,
    games::Version,
    http::{Code, Problem},
    random,
};

const ID_CHARS: RangeInclusive<usize> = 16..=64;

#[derive(Serialize, ToSchema)]
#[schema(as = Ticket)]
pub(super) struct Issued {
    pub id: String,
    /// An unsigned 64-bit decimal.
    #[schema(value_type = String)]
    pub seed: Seed,
    pub version: String,
    #[serde(serialize_with = "rfc_3339")]
    #[schema(value_type = String, format = DateTime)]
    pub issued_at: Millis,
    #[serde(serialize_with = "rfc_3339")]
    #[schema(value_type = String, format = DateTime)]
    pub expires_at: Millis,
}

impl Issued {
    pub fn draw(version: &Version, now: Millis, lifetime: Duration) -> Result<Self, Problem> {
        Ok(Self {
            id: random::id()?,
            seed: Seed(random::number()?),
            version: version.hash.clone(),
            issued_at: now,
            expires_at: now.saturating_add_unsigned(lifetime.as_millis() as u64),
        })
    }
}

/// For an id that a device makes up, so that it can ask again.
pub(super) fn check_id(what: &str, id: &str) -> Result<(), Problem> {
    let url_safe = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.' | '~');
    if ID_CHARS.contains(&id.len()) && id.chars().all(url_safe) {
        return Ok(());
    }
    Err(Code::InvalidInput.because(format!("{what} must be 16 to 64 URL-safe characters")))
}

pub(super) fn version_retired() -> Problem {
    Code::VersionRetired.because("this version is retired; load the newest")
}

fn rfc_3339<S: Serializer>(instant: &Millis, serializer: S) -> Result<S::Ok, S::Error> {
    Timestamp::from_millisecond(*instant).unwrap_or(Timestamp::MAX).serialize(serializer)
}
