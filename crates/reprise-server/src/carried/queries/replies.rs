//! The ways by which each device was lately heard, and the replies that wait to go back by them.
//! A reply that is dropped loses nothing: its device asks again.

use reprise_seal::Address;

use crate::{
    StoreError,
    carried::Packet,
    config::Millis,
    devices::DeviceId,
    store::{Row, Sql, StoreResult},
};

/// Its own connection, the relay and two carriers.
const MAX_WAYS: u32 = 4;
/// "Not yet" and a verdict for each message of a full inbox.
const MAX_PER_WAY: u32 = 1_024;
/// For each transaction, so that other writers get their turn.
const SWEPT_WAYS: u32 = 16;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Way {
    id: i64,
    pub via: Address,
}

pub(crate) struct Reply {
    pub id: i64,
    pub to: Address,
    pub packet: Packet,
}

pub(crate) fn note_way(sql: &Sql, device: DeviceId, via: Address, now: Millis) -> StoreResult<Way> {
    let id: i64 = sql.value(
        "INSERT INTO courier_ways (device_id, via, heard_at) VALUES ($1, $2, $3)
         ON CONFLICT (device_id, via) DO UPDATE SET heard_at = $3 RETURNING id",
        &[&device.0, &via.to_bytes(), &now],
    )?;
    sql.run(
        "DELETE FROM courier_ways WHERE device_id = $1 AND id NOT IN (
             SELECT id FROM courier_ways WHERE device_id = $1
             ORDER BY id = $2 DESC, heard_at DESC, id DESC LIMIT $3
         )",
        &[&device.0, &id, &MAX_WAYS],
    )?;
    Ok(Way { id, via })
}

pub(crate) fn ways(sql: &Sql, device: DeviceId) -> StoreResult<Vec<Way>> {
    let query = "SELECT id, via FROM courier_ways WHERE device_id = $1";
    sql.all(query, &[&device.0], |row| Ok(Way { id: row.take()?, via: address(row)? }))
}

pub(crate) fn any_way_before(sql: &Sql, time: Millis) -> StoreResult<bool> {
    sql.value("SELECT EXISTS (SELECT 1 FROM courier_ways WHERE heard_at < $1)", &[&time])
}

pub(crate) fn forget_ways(sql: &Sql, before: Millis) -> StoreResult<()> {
    let deleted = sql.execute(
        "DELETE FROM courier_ways
         WHERE id IN (SELECT id FROM courier_ways WHERE heard_at < $1 LIMIT $2)",
        &[&before, &SWEPT_WAYS],
    );
    deleted.map(drop)
}

pub(crate) fn post(sql: &Sql, way: Way, packets: &[Packet]) -> StoreResult<()> {
    for packet in packets {
        let query = "INSERT INTO courier_replies (way_id, packet) VALUES ($1, $2)";
        sql.run(query, &[&way.id, packet])?;
    }
    let trimmed = sql.execute(
        "DELETE FROM courier_replies WHERE way_id = $1 AND id <= (
             SELECT id FROM courier_replies WHERE way_id = $1 ORDER BY id DESC LIMIT 1 OFFSET $2
         )",
        &[&way.id, &MAX_PER_WAY],
    );
    trimmed.map(drop)
}

pub(crate) fn next(sql: &Sql, via: Address, after: i64) -> StoreResult<Option<Reply>> {
    sql.optional(
        "SELECT reply.id, address, packet FROM courier_replies AS reply
         JOIN courier_ways AS way ON way.id = way_id JOIN devices ON devices.id = device_id
         WHERE reply.id = (
             SELECT min((SELECT min(id) FROM courier_replies WHERE way_id = own.id AND id > $2))
             FROM courier_ways AS own WHERE own.via = $1
         )",
        &[&via.to_bytes(), &after],
        |row| Ok(Reply { id: row.take()?, to: address(row)?, packet: row.take()? }),
    )
}

/// Returns how many were there, and were waiting for `via`.
pub(crate) fn remove(sql: &Sql, via: Address, ids: &[i64]) -> StoreResult<usize> {
    let query = "DELETE FROM courier_replies
                 WHERE id = $1 AND (SELECT via FROM courier_ways WHERE id = way_id) = $2";
    ids.iter().map(|id| sql.execute(query, &[id, &via.to_bytes()])).sum()
}

fn address(row: &mut Row) -> StoreResult<Address> {
    Address::from_bytes(row.take()?).map_err(StoreError::new)
}
