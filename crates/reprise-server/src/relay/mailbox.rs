//! The server's own use of its relay. It has a mailbox as any device does, and needs no connection.

use reprise_seal::Address;

use super::queries::mail::{self, NewMail};
use crate::{
    RelayConfig, StoreError,
    config::Millis,
    store::{Sql, StoreResult},
};

/// A packet may have a mebibyte.
const BUNDLE_PACKETS: u32 = 16;

/// One sender's packets that were deposited together.
pub(crate) struct Bundle {
    pub arrived_at: Millis,
    pub ids: Vec<i64>,
    pub packets: Vec<Vec<u8>>,
}

/// Those who have mail waiting for `owner`, in the order of their addresses.
pub(crate) fn senders(
    sql: &Sql,
    owner: Address,
    after: Option<Address>,
    limit: u32,
    now: Millis,
) -> StoreResult<Vec<Address>> {
    sql.all(
        "SELECT DISTINCT sender FROM relay_mail
         WHERE recipient = $1 AND sender > $2 AND expires_at > $3 ORDER BY sender LIMIT $4",
        &[&owner.to_bytes(), &after.map_or([0; 32], Address::to_bytes), &now, &limit],
        |row| Address::from_bytes(row.take()?).map_err(StoreError::new),
    )
}

pub(crate) fn oldest(
    sql: &Sql,
    owner: Address,
    sender: Address,
    now: Millis,
) -> StoreResult<Option<Bundle>> {
    let rows: Vec<(Millis, i64, Vec<u8>)> = sql.all(
        "SELECT arrived_at, id, packet FROM relay_mail WHERE id IN (
             SELECT id FROM relay_mail
             WHERE recipient = $1 AND sender = $2 AND expires_at > $3 ORDER BY id LIMIT $4
         ) ORDER BY id",
        &[&owner.to_bytes(), &sender.to_bytes(), &now, &BUNDLE_PACKETS],
        |row| Ok((row.take()?, row.take()?, row.take()?)),
    )?;
    let Some(&(arrived_at, ..)) = rows.first() else { return Ok(None) };
    let together = rows.into_iter().take_while(|&(at, ..)| at == arrived_at);
    let (ids, packets) = together.map(|(_, id, packet)| (id, packet)).unzip();
    Ok(Some(Bundle { arrived_at, ids, packets }))
}

pub(crate) fn remove(sql: &Sql, owner: Address, ids: &[i64]) -> StoreResult<()> {
    ids.iter().try_for_each(|&id| mail::remove(sql, &owner.to_bytes(), id).map(drop))
}

/// What the quotas have no room for is dropped. Ring the recipient's doorbell after the commit.
pub(crate) fn deposit(
    sql: &Sql,
    config: &RelayConfig,
    (from, to): (Address, Address),
    packets: &[Vec<u8>],
    now: Millis,
) -> StoreResult<()> {
    let expires_at = now + config.lifetime.as_millis() as Millis;
    packets.iter().try_for_each(|packet| {
        let mail = NewMail::new(to.to_bytes(), from.to_bytes(), expires_at, packet.clone());
        mail::deposit(sql, &config.quotas, &mail, now).map(drop)
    })
}
