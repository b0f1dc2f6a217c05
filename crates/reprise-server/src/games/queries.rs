use reprise_replay::{Manifest, Package};

use super::{
    Version, VersionId, VersionStatus,
    choice::Standing,
    release::{Candidate, Chosen},
};
use crate::{
    boards::{self, Season},
    config::Millis,
    store::{Json, Sql, StoreResult},
};

/// A known version keeps its season, and renews what its hash does not cover.
pub(super) fn store_version(
    sql: &Sql,
    candidate: &Candidate,
    season: Season,
    now: Millis,
) -> StoreResult<VersionId> {
    let Package { manifest, module, view } = &candidate.package;
    sql.value(
        "INSERT INTO versions (game, hash, season, published_at, manifest, script, module)
         VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (game, hash) DO UPDATE
         SET manifest = excluded.manifest, script = excluded.script
         RETURNING id",
        &[&manifest.name, &candidate.version, &season.0, &now, &Json(manifest), view, module],
    )
    .map(VersionId)
}

/// Notes which version `id` is about to replace as the newest, unless it is that itself.
pub(super) fn note_replaced(sql: &Sql, id: VersionId) -> StoreResult<()> {
    sql.run(
        "UPDATE versions SET replaced_id = g.newest_version_id FROM games g
         WHERE id = $1 AND g.name = game AND g.newest_version_id <> id",
        &[&id.0],
    )
}

/// A retired version comes back.
pub(super) fn make_newest(
    sql: &Sql,
    id: VersionId,
    chosen: Chosen,
    now: Millis,
) -> StoreResult<()> {
    sql.run(
        "INSERT INTO season_exits (game, season, left_at)
         SELECT g.name, g.season, $2 FROM versions v JOIN games g ON g.name = v.game
         WHERE v.id = $1 AND v.season <> g.season",
        &[&id.0, &now],
    )?;
    sql.run("UPDATE versions SET retired_at = NULL WHERE id = $1", &[&id.0])?;
    sql.run(
        "INSERT INTO games (name, newest_version_id, season, chosen_live)
         SELECT game, id, season, $2 FROM versions WHERE id = $1
         ON CONFLICT (name) DO UPDATE
         SET newest_version_id = excluded.newest_version_id, season = excluded.season,
             chosen_live = excluded.chosen_live",
        &[&id.0, &u32::from(chosen == Chosen::Live)],
    )
}

/// There is none for a game that the server does not have.
pub(super) fn standing(sql: &Sql, candidate: &Candidate) -> StoreResult<Option<Standing>> {
    let Package { manifest, view, .. } = &candidate.package;
    sql.optional(
        "SELECT g.season, (SELECT max(season) FROM versions WHERE game = $1), v.season,
                v.id IS NOT DISTINCT FROM g.newest_version_id AND v.manifest = $3
                    AND v.script IS NOT DISTINCT FROM $4,
                NOT EXISTS (SELECT 1 FROM versions WHERE game = $1 AND season = v.season AND id < v.id)
         FROM games g LEFT JOIN versions v ON v.game = g.name AND v.hash = $2 WHERE g.name = $1",
        &[&manifest.name, &candidate.version, &Json(manifest), view],
        |row| {
            Ok(Standing {
                season: Season(row.take()?),
                last_season: Season(row.take()?),
                season_of_version: row.take::<Option<_>>()?.map(Season),
                is_served: row.take()?,
                began_season: row.take()?,
            })
        },
    )
}

pub(super) fn was_chosen_live(sql: &Sql, game: &str) -> StoreResult<bool> {
    sql.value("SELECT chosen_live = 1 FROM games WHERE name = $1", &[&game])
}

pub(super) fn season(sql: &Sql, id: VersionId) -> StoreResult<Season> {
    sql.value("SELECT season FROM versions WHERE id = $1", &[&id.0]).map(Season)
}

pub(super) fn newest_hash(sql: &Sql, game: &str) -> StoreResult<Option<String>> {
    sql.optional(
        "SELECT v.hash FROM games g JOIN versions v ON v.id = g.newest_version_id WHERE g.name = $1",
        &[&game],
        |row| row.take(),
    )
}

pub(super) fn version(sql: &Sql, game: &str, hash: &str) -> StoreResult<Option<Version>> {
    sql.optional(
        "SELECT id, hash, retired_at IS NOT NULL FROM versions WHERE game = $1 AND hash = $2",
        &[&game, &hash],
        |row| Ok(Version { id: VersionId(row.take()?), hash: row.take()?, retired: row.take()? }),
    )
}

/// The newest version of each game, as its hash and its manifest [`with_past_boards`].
pub(crate) fn newest_of_each(sql: &Sql) -> StoreResult<Vec<(String, Manifest)>> {
    sql.all(
        "SELECT v.hash, v.manifest FROM games g JOIN versions v ON v.id = g.newest_version_id
         ORDER BY g.name",
        &[],
        |row| Ok((row.take()?, with_past_boards(sql, row.take_json()?)?)),
    )
}

/// Adds the boards of its game's other seasons after its own.
pub(super) fn with_past_boards(sql: &Sql, mut manifest: Manifest) -> StoreResult<Manifest> {
    manifest.boards.extend(boards::past(sql, &manifest.name)?);
    Ok(manifest)
}

pub(super) fn manifest(sql: &Sql, id: VersionId) -> StoreResult<Manifest> {
    sql.value("SELECT manifest FROM versions WHERE id = $1", &[&id.0]).map(|Json(found)| found)
}

pub(super) fn module(sql: &Sql, id: VersionId) -> StoreResult<Vec<u8>> {
    sql.value("SELECT module FROM versions WHERE id = $1", &[&id.0])
}

pub(super) fn view(sql: &Sql, id: VersionId) -> StoreResult<Option<Vec<u8>>> {
    sql.value("SELECT script FROM versions WHERE id = $1", &[&id.0])
}

pub(super) fn has_view(sql: &Sql, id: VersionId) -> StoreResult<bool> {
    sql.value("SELECT script IS NOT NULL FROM versions WHERE id = $1", &[&id.0])
}

pub(super) fn statuses(sql: &Sql) -> StoreResult<Vec<VersionStatus>> {
    sql.all(
        "SELECT v.game, v.hash, v.id = g.newest_version_id, v.retired_at IS NOT NULL
         FROM versions v JOIN games g ON g.name = v.game ORDER BY v.game, v.id",
        &[],
        |row| {
            let (game, version) = (row.take()?, row.take()?);
            Ok(VersionStatus { game, version, newest: row.take()?, retired: row.take()? })
        },
    )
}

pub(super) fn retire(sql: &Sql, id: VersionId, now: Millis) -> StoreResult<()> {
    sql.run("UPDATE versions SET retired_at = $2 WHERE id = $1", &[&id.0, &now])
}
