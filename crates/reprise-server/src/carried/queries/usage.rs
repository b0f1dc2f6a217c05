//! The bound on what is kept for all devices together. A device that is forgotten to keep it loses
//! only time: its runs are in its outbox until they are answered.

use super::{queue, records};
use crate::{
    config::Millis,
    devices::DeviceId,
    store::{Sql, StoreResult},
};

/// What a row costs beyond its record or its packet.
pub(crate) const ROW_BYTES: usize = 256;

pub(crate) fn total(sql: &Sql) -> StoreResult<i64> {
    sql.value("SELECT coalesce(max(bytes), 0) FROM courier_usage WHERE device = 0", &[])
}

/// Counts a device's replies with its records, and forgets the devices that have been quiet the
/// longest until all fit in `room`. Returns how many those were.
pub(crate) fn note(
    sql: &Sql,
    device: DeviceId,
    record_bytes: usize,
    room: u64,
    now: Millis,
) -> StoreResult<u64> {
    let reply_bytes: i64 = sql.value(
        "SELECT CAST(coalesce(sum(length(packet)), 0) AS BIGINT) + count(*) * $2
         FROM courier_ways AS way JOIN courier_replies ON way_id = way.id WHERE device_id = $1",
        &[&device.0, &(ROW_BYTES as i64)],
    )?;
    let bytes = (record_bytes + ROW_BYTES) as i64 + reply_bytes;
    let change = bytes - remove(sql, device)?;
    add(sql, device.0, bytes, now)?;
    let (mut total, mut forgotten) = (add(sql, 0, change, now)?, 0);
    while total.unsigned_abs() > room {
        let Some(quietest) = quietest_but(sql, device)? else { break };
        forget(sql, quietest)?;
        total = add(sql, 0, -remove(sql, quietest)?, now)?;
        forgotten += 1;
    }
    Ok(forgotten)
}

/// Returns what the row then has.
fn add(sql: &Sql, device: i64, bytes: i64, now: Millis) -> StoreResult<i64> {
    sql.value(
        "INSERT INTO courier_usage (device, bytes, changed_at) VALUES ($1, $2, $3)
         ON CONFLICT (device) DO UPDATE SET bytes = courier_usage.bytes + excluded.bytes
         RETURNING bytes",
        &[&device, &bytes, &now],
    )
}

/// Returns what the row had.
fn remove(sql: &Sql, device: DeviceId) -> StoreResult<i64> {
    let query = "DELETE FROM courier_usage WHERE device = $1 RETURNING bytes";
    Ok(sql.optional(query, &[&device.0], |row| row.take())?.unwrap_or_default())
}

fn quietest_but(sql: &Sql, device: DeviceId) -> StoreResult<Option<DeviceId>> {
    let query = "SELECT device FROM courier_usage WHERE device > 0 AND device <> $1
                 ORDER BY changed_at, device LIMIT 1";
    sql.optional(query, &[&device.0], |row| row.take().map(DeviceId))
}

/// It stays bound. Its version moves on, so that no visit commits on the records that are gone.
fn forget(sql: &Sql, device: DeviceId) -> StoreResult<()> {
    sql.execute("UPDATE devices SET version = version + 1 WHERE id = $1", &[&device.0])?;
    sql.execute("DELETE FROM courier_ways WHERE device_id = $1", &[&device.0])?;
    records::forget(sql, device)?;
    queue::forget(sql, device)
}
