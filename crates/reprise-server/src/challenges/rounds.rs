use reprise_replay::Seed;

use super::Terms;
use crate::{
    config::Millis,
    games::{Version, VersionId},
    players::PlayerId,
    store::{Row, Sql, StoreError, StoreResult},
};

#[derive(Debug, Clone, Copy)]
pub(crate) struct RoundId(pub i64);

/// What everyone plays in one period of a challenge.
pub(crate) struct Round {
    pub id: RoundId,
    pub seed: Seed,
    pub version: Version,
}

/// Which round of its game a ticket was drawn on.
pub(crate) struct RoundName {
    pub board: String,
    /// The start of its period.
    pub period: Millis,
}

impl Round {
    pub fn find(sql: &Sql, terms: &Terms) -> StoreResult<Option<Self>> {
        sql.optional(
            "SELECT c.id, c.seed, v.id, v.hash, v.retired_at IS NOT NULL
             FROM rounds c JOIN versions v ON v.id = c.version_id
             WHERE c.game = $1 AND c.board = $2 AND c.period = $3",
            &[&terms.game, &terms.board, &terms.period.start.as_millisecond()],
            |row| {
                let (id, seed) = (RoundId(row.take()?), Seed(row.take::<i64>()?.cast_unsigned()));
                let version =
                    Version { id: VersionId(row.take()?), hash: row.take()?, retired: row.take()? };
                Ok(Self { id, seed, version })
            },
        )
    }

    /// Begins it with `seed` and the game's newest version, unless it has begun.
    pub fn find_or_begin(sql: &Sql, terms: &Terms, seed: Seed) -> StoreResult<Self> {
        let start = terms.period.start.as_millisecond();
        sql.run(
            "INSERT INTO rounds (game, board, period, version_id, seed)
             SELECT name, $2, $3, newest_version_id, $4 FROM games WHERE name = $1
             ON CONFLICT DO NOTHING",
            &[&terms.game, &terms.board, &start, &seed.0.cast_signed()],
        )?;
        Self::find(sql, terms)?.ok_or_else(|| StoreError::new("a challenge's game is gone"))
    }

    pub fn attempts_used(&self, sql: &Sql, player: PlayerId) -> StoreResult<u32> {
        sql.value(
            "SELECT coalesce(max(attempt), 0) FROM (
                 SELECT attempt FROM tickets WHERE player_id = $1 AND round_id = $2
                 UNION ALL
                 SELECT attempt FROM past_attempts WHERE player_id = $1 AND round_id = $2
             ) AS drawn",
            &[&player.0, &self.id.0],
        )
    }
}

impl RoundName {
    /// Reads `board, period`, which are null for a ticket of no challenge.
    pub fn take(row: &mut Row) -> StoreResult<Option<Self>> {
        let named = row.take::<Option<String>>()?.zip(row.take()?);
        Ok(named.map(|(board, period)| Self { board, period }))
    }
}
