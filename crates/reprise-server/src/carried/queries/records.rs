//! The node's records, which only the node can read.

use reprise_courier::{PeerId, store::Key};

use crate::{
    StoreError,
    carried::engine::{Changes, Records},
    devices::DeviceId,
    store::{Row, Sql, StoreResult},
};

pub(crate) fn key_packages(sql: &Sql) -> StoreResult<Records> {
    sql.all("SELECT name, record FROM courier_key_packages", &[], |row| read(row, PeerId::NOBODY))
}

pub(crate) fn change_key_packages(sql: &Sql, changes: &Changes) -> StoreResult<()> {
    for (Key { name, .. }, record) in changes {
        let name = name.as_slice();
        match record {
            Some(record) => sql.execute(
                "INSERT INTO courier_key_packages (name, record) VALUES ($1, $2)",
                &[&name, record],
            ),
            None => sql.execute("DELETE FROM courier_key_packages WHERE name = $1", &[&name]),
        }?;
    }
    Ok(())
}

pub(crate) fn of(sql: &Sql, device: DeviceId, peer: PeerId) -> StoreResult<Records> {
    let query = "SELECT name, record FROM courier_records WHERE device_id = $1";
    sql.all(query, &[&device.0], |row| read(row, peer))
}

pub(crate) fn change(sql: &Sql, device: DeviceId, changes: &Changes) -> StoreResult<()> {
    for (Key { name, .. }, record) in changes {
        let name = name.as_slice();
        match record {
            Some(record) => sql.execute(
                "INSERT INTO courier_records (device_id, name, record) VALUES ($1, $2, $3)
                 ON CONFLICT (device_id, name) DO UPDATE SET record = excluded.record",
                &[&device.0, &name, record],
            ),
            None => sql.execute(
                "DELETE FROM courier_records WHERE device_id = $1 AND name = $2",
                &[&device.0, &name],
            ),
        }?;
    }
    Ok(())
}

pub(crate) fn forget(sql: &Sql, device: DeviceId) -> StoreResult<()> {
    sql.run("DELETE FROM courier_records WHERE device_id = $1", &[&device.0])
}

fn read(row: &mut Row, peer: PeerId) -> StoreResult<(Key, Vec<u8>)> {
    let name = row.take::<Vec<u8>>()?.try_into();
    let name = name.map_err(|_| StoreError::new("a courier record's name has the wrong length"))?;
    Ok((Key { peer, name }, row.take()?))
}
