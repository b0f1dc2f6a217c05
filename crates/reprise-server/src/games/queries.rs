use reprise_replay::{Manifest, Package};

use super::{Version, VersionId, VersionStatus};
use crate::{
    config::Millis,
    store::{Json, Sql, StoreResult},
};

/// Publishing a known version again brings it back, and renews what its hash does not cover.
pub(super) fn make_newest(
    sql: &Sql,
    package: &Package,
    hash: &str,
    now: Millis,
) -> StoreResult<VersionId> {
    let Package { manifest, module, view } = package;
    let id: i64 = sql.value(
        "INSERT INTO versions (game, hash, published_at, manifest, script, module)
         VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (game, hash) DO UPDATE
         SET manifest = excluded.manifest, script = excluded.script, retired_at = NULL
         RETURNING id",
        &[&manifest.name, &hash, &now, &Json(manifest), view, module],
    )?;
    sql.execute(
        "INSERT INTO games (name, newest_version_id) VALUES ($1, $2)
         ON CONFLICT (name) DO UPDATE SET newest_version_id = excluded.newest_version_id",
        &[&manifest.name, &id],
    )?;
    Ok(VersionId(id))
}

/// Whether publishing it would change nothing, as at most starts of a server.
pub(super) fn is_newest(sql: &Sql, package: &Package, hash: &str) -> StoreResult<bool> {
    sql.value(
        "SELECT count(*) > 0 FROM games g JOIN versions v ON v.id = g.newest_version_id
         WHERE g.name = $1 AND v.hash = $2 AND v.manifest = $3 AND v.script IS NOT DISTINCT FROM $4",
        &[&package.manifest.name, &hash, &Json(&package.manifest), &package.view],
    )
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

/// The newest version of each game, as its hash and its manifest.
pub(crate) fn newest_of_each(sql: &Sql) -> StoreResult<Vec<(String, Manifest)>> {
    sql.all(
        "SELECT v.hash, v.manifest FROM games g JOIN versions v ON v.id = g.newest_version_id
         ORDER BY g.name",
        &[],
        |row| Ok((row.take()?, row.take_json()?)),
    )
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
    sql.execute("UPDATE versions SET retired_at = $2 WHERE id = $1", &[&id.0, &now]).map(drop)
}
