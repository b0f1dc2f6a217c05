//! Names, in any script. Two players may have the same one, but not two that only look the same.

mod characters;
mod look_alikes;

use unicode_normalization::UnicodeNormalization;

pub(super) use characters::is_unseen;
pub(crate) use look_alikes::skeleton;

use super::PlayerId;
use crate::{
    http::{Code, Problem},
    random,
    store::{Sql, StoreResult},
};

/// In code points, of which one emoji can take ten.
const MAX_CHARS: usize = 64;

/// A name that is acceptable on its own.
pub(crate) struct Name {
    pub(super) text: String,
    /// Equal for names that look alike.
    pub(super) skeleton: String,
}

impl Name {
    /// Takes a name as it was typed, in NFC and less the space around it.
    pub fn parse(typed: &str) -> Result<Self, Problem> {
        let text: String = typed.trim().nfc().collect();
        let length = text.chars().count();
        if !(1..=MAX_CHARS).contains(&length) {
            return Err(refusal(format!("has {length} characters; it must have 1 to {MAX_CHARS}")));
        }
        characters::check(&text).and_then(|()| look_alikes::check(&text)).map_err(refusal)?;
        Ok(Self::of(text))
    }

    pub(super) fn invent() -> Result<Self, Problem> {
        Ok(Self::of(format!("Player {}", 1_000 + random::number()? % 9_000)))
    }

    fn of(text: String) -> Self {
        Self { skeleton: skeleton(&text), text }
    }

    /// Refuses a new spelling of what looks like the name of someone other than `taker`.
    pub(super) fn check_against_others(
        &self,
        sql: &Sql,
        taker: Option<PlayerId>,
    ) -> StoreResult<Result<(), Problem>> {
        let query = "SELECT CASE
                         WHEN EXISTS (SELECT 1 FROM players WHERE skeleton = $1 AND name = $2)
                         THEN FALSE
                         ELSE EXISTS (SELECT 1 FROM players WHERE skeleton = $1 AND id <> $3)
                     END";
        let taker = taker.map_or(0, |player| player.0);
        let imitates = !look_alikes::is_plainly_spelled(&self.text)
            && sql.value(query, &[&self.skeleton, &self.text, &taker])?;
        if imitates {
            return Ok(Err(refusal(
                "looks like another player's, but is spelled otherwise".into(),
            )));
        }
        Ok(Ok(()))
    }
}

fn refusal(cause: String) -> Problem {
    Code::InvalidInput.because(format!("the name {cause}"))
}
