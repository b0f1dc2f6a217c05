use reprise_seal::Address;

use super::{Device, DeviceId};
use crate::{
    StoreError,
    config::Millis,
    players::PlayerId,
    store::{Sql, StoreResult},
};

/// Past it the one that was used longest ago is unbound, so that reinstalling never locks one out.
const MAX_PER_PLAYER: u32 = 16;

pub(crate) fn find(sql: &Sql, address: Address) -> StoreResult<Option<Device>> {
    sql.optional(
        "SELECT id, player_id, version FROM devices WHERE address = $1",
        &[&address.to_bytes()],
        |row| {
            let (id, player) = (DeviceId(row.take()?), PlayerId(row.take()?));
            Ok(Device { id, player, version: row.take()? })
        },
    )
}

/// Takes the device's next version. False if another has taken it, or the device is unbound.
pub(crate) fn advance(sql: &Sql, device: Device, now: Millis) -> StoreResult<bool> {
    let changed = sql.execute(
        "UPDATE devices SET version = version + 1, used_at = $3 WHERE id = $1 AND version = $2",
        &[&device.id.0, &device.version, &now],
    )?;
    Ok(changed == 1)
}

pub(super) fn public_id(sql: &Sql, player: PlayerId) -> StoreResult<String> {
    sql.value("SELECT public_id FROM players WHERE id = $1", &[&player.0])
}

/// Returns when it became this player's, and whether that is news. `None` if the device has signed
/// for another player since.
pub(super) fn bind(
    sql: &Sql,
    player: PlayerId,
    address: Address,
    signed_at: Millis,
    now: Millis,
) -> StoreResult<Option<(Millis, bool)>> {
    let address = address.to_bytes();
    let earlier = sql.optional(
        "UPDATE devices
         SET used_at = $3, signed_at = CASE WHEN signed_at < $4 THEN $4 ELSE signed_at END
         WHERE player_id = $1 AND address = $2 RETURNING bound_at",
        &[&player.0, &address, &now, &signed_at],
        |row| row.take(),
    )?;
    if let Some(bound_at) = earlier {
        return Ok(Some((bound_at, false)));
    }
    let changed = sql.execute(
        "INSERT INTO devices (player_id, address, bound_at, used_at, signed_at)
         VALUES ($1, $2, $3, $3, $4)
         ON CONFLICT (address) DO UPDATE
         SET player_id = $1, bound_at = $3, used_at = $3, signed_at = $4
         WHERE devices.signed_at <= $4",
        &[&player.0, &address, &now, &signed_at],
    )?;
    if changed == 0 {
        return Ok(None);
    }
    sql.run(
        "DELETE FROM devices WHERE player_id = $1 AND address <> $2 AND id NOT IN (
             SELECT id FROM devices WHERE player_id = $1 AND address <> $2
             ORDER BY used_at DESC, id DESC LIMIT $3
         )",
        &[&player.0, &address, &(MAX_PER_PLAYER - 1)],
    )?;
    Ok(Some((now, true)))
}

/// Returns whether it was the player's.
pub(super) fn unbind(sql: &Sql, player: PlayerId, address: Address) -> StoreResult<bool> {
    let query = "DELETE FROM devices WHERE player_id = $1 AND address = $2";
    Ok(sql.execute(query, &[&player.0, &address.to_bytes()])? == 1)
}

/// Each with the time of its binding, oldest first.
pub(super) fn of(sql: &Sql, player: PlayerId) -> StoreResult<Vec<(Address, Millis)>> {
    sql.all(
        "SELECT address, bound_at FROM devices WHERE player_id = $1 ORDER BY bound_at, id",
        &[&player.0],
        |row| Ok((Address::from_bytes(row.take()?).map_err(StoreError::new)?, row.take()?)),
    )
}
