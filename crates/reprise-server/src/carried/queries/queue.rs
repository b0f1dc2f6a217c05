//! When each unanswered message arrived, and when it is next to be judged.

use reprise_courier::MessageId;
use reprise_seal::Address;

use crate::{
    StoreError,
    config::Millis,
    devices::DeviceId,
    store::{Sql, StoreResult},
};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Queued {
    pub message: MessageId,
    pub arrived_at: Millis,
    pub tries: u32,
}

/// Messages of one device that this server is to judge.
pub(crate) struct Claim {
    pub device: Address,
    /// In order of arrival.
    pub queued: Vec<Queued>,
}

pub(crate) fn add(sql: &Sql, device: DeviceId, id: MessageId, at: Millis) -> StoreResult<()> {
    let added = sql.execute(
        "INSERT INTO courier_queue (device_id, message, arrived_at, due_at) VALUES ($1, $2, $3, $3)
         ON CONFLICT (message) DO NOTHING",
        &[&device.0, &id.to_bytes().as_slice(), &at],
    );
    added.map(drop)
}

pub(crate) fn remove(sql: &Sql, id: MessageId) -> StoreResult<()> {
    let query = "DELETE FROM courier_queue WHERE message = $1";
    sql.run(query, &[&id.to_bytes().as_slice()])
}

pub(crate) fn forget(sql: &Sql, device: DeviceId) -> StoreResult<()> {
    sql.run("DELETE FROM courier_queue WHERE device_id = $1", &[&device.0])
}

pub(crate) fn length(sql: &Sql) -> StoreResult<i64> {
    sql.value("SELECT count(*) FROM courier_queue", &[])
}

/// The device whose message has been due the longest.
pub(crate) fn first_due(sql: &Sql, now: Millis) -> StoreResult<Option<(DeviceId, Address)>> {
    sql.optional(
        "SELECT device_id, address FROM courier_queue JOIN devices ON devices.id = device_id
         WHERE due_at <= $1 ORDER BY due_at LIMIT 1",
        &[&now],
        |row| {
            Ok((DeviceId(row.take()?), Address::from_bytes(row.take()?).map_err(StoreError::new)?))
        },
    )
}

/// Keeps others from them `until` then. If this server has not answered by that time, any may.
pub(crate) fn claim(
    sql: &Sql,
    now: Millis,
    until: Millis,
    most: u32,
) -> StoreResult<Option<Claim>> {
    let Some((id, device)) = first_due(sql, now)? else { return Ok(None) };
    let mut rows = sql.all(
        "UPDATE courier_queue SET due_at = $3 WHERE due_at <= $2 AND id IN (
             SELECT id FROM courier_queue
             WHERE device_id = $1 AND due_at <= $2 ORDER BY due_at, id LIMIT $4
         )
         RETURNING id, message, arrived_at, tries",
        &[&id.0, &now, &until, &most],
        |row| {
            let (order, message) =
                (row.take::<i64>()?, MessageId::from_bytes(&row.take::<Vec<u8>>()?));
            let message =
                message.ok_or_else(|| StoreError::new("a queued message's id is damaged"))?;
            Ok((order, Queued { message, arrived_at: row.take()?, tries: row.take()? }))
        },
    )?;
    rows.sort_by_key(|&(order, _)| order);
    Ok(Some(Claim { device, queued: rows.into_iter().map(|(_, queued)| queued).collect() }))
}

pub(crate) fn put_off(sql: &Sql, queued: Queued, due_at: Millis) -> StoreResult<()> {
    let changed = sql.execute(
        "UPDATE courier_queue SET arrived_at = $2, tries = $3, due_at = $4 WHERE message = $1",
        &[&queued.message.to_bytes().as_slice(), &queued.arrived_at, &queued.tries, &due_at],
    );
    changed.map(drop)
}

/// Nothing of the device's is due before `until`.
pub(crate) fn hold(sql: &Sql, device: DeviceId, until: Millis) -> StoreResult<()> {
    let query = "UPDATE courier_queue SET due_at = $2 WHERE device_id = $1 AND due_at < $2";
    sql.run(query, &[&device.0, &until])
}
