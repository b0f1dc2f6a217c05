use sha2::{Digest, Sha256};

use super::{Key, usage};
use crate::{
    RelayQuotas,
    config::Millis,
    relay::fate::Fate,
    store::{Row, Sql, StoreResult},
};

pub(crate) struct NewMail {
    recipient: Key,
    sender: Key,
    sha256: [u8; 32],
    expires_at: Millis,
    packet: Vec<u8>,
}

impl NewMail {
    pub fn new(recipient: Key, sender: Key, expires_at: Millis, packet: Vec<u8>) -> Self {
        Self { recipient, sender, sha256: Sha256::digest(&packet).into(), expires_at, packet }
    }
}

pub(crate) struct Mail {
    pub id: i64,
    pub sender: Key,
    pub packet: Vec<u8>,
}

pub(crate) fn deposit(
    sql: &Sql,
    quotas: &RelayQuotas,
    mail: &NewMail,
    now: Millis,
) -> StoreResult<Fate> {
    let NewMail { recipient, sender, sha256, expires_at, packet } = mail;
    let copy = sql.optional(
        "SELECT id, expires_at FROM relay_mail WHERE recipient = $1 AND sender = $2 AND sha256 = $3",
        &[recipient, sender, sha256],
        |row| Ok((row.take::<i64>()?, row.take::<Millis>()?)),
    )?;
    match copy {
        // Its recipient's connection may have passed over it, so it goes to the back.
        Some((id, held_until)) if held_until <= now => drop(remove(sql, recipient, id)?),
        Some((id, _)) => {
            let query = "UPDATE relay_mail SET expires_at = $2 WHERE id = $1 AND expires_at < $2";
            return sql.execute(query, &[&id, expires_at]).map(|_| Fate::AlreadyHeld);
        }
        None => {}
    }

    let weight = usage::weight(packet.len() as i64);
    if let Some(refusal) = usage::refusal(sql, quotas, recipient, sender, weight)? {
        return Ok(refusal);
    }
    usage::add_mail(sql, recipient, sender, weight)?;
    sql.run(
        "INSERT INTO relay_mail (recipient, sender, sha256, arrived_at, expires_at, packet)
         VALUES ($1, $2, $3, $4, $5, $6)",
        &[recipient, sender, sha256, &now, expires_at, packet],
    )?;
    Ok(Fate::Stored)
}

pub(crate) fn next(sql: &Sql, owner: &Key, after: i64, now: Millis) -> StoreResult<Option<Mail>> {
    sql.optional(
        "SELECT id, sender, packet FROM relay_mail
         WHERE recipient = $1 AND id > $2 AND expires_at > $3 ORDER BY id LIMIT 1",
        &[owner, &after, &now],
        |row| Ok(Mail { id: row.take()?, sender: row.take()?, packet: row.take()? }),
    )
}

/// Returns whether it was still there.
pub(crate) fn remove(sql: &Sql, owner: &Key, id: i64) -> StoreResult<bool> {
    let removed = sql.all(
        "DELETE FROM relay_mail WHERE recipient = $1 AND id = $2
         RETURNING recipient, sender, length(packet)",
        &[owner, &id],
        Removed::read,
    )?;
    Ok(refund(sql, &removed)? > 0)
}

pub(crate) fn remove_expired(sql: &Sql, now: Millis, limit: u32) -> StoreResult<usize> {
    let removed = sql.all(
        "DELETE FROM relay_mail
         WHERE id IN (SELECT id FROM relay_mail WHERE expires_at <= $1 LIMIT $2)
         RETURNING recipient, sender, length(packet)",
        &[&now, &limit],
        Removed::read,
    )?;
    refund(sql, &removed)
}

struct Removed {
    recipient: Key,
    sender: Key,
    length: i64,
}

impl Removed {
    fn read(row: &mut Row) -> StoreResult<Self> {
        Ok(Self { recipient: row.take()?, sender: row.take()?, length: row.take()? })
    }
}

fn refund(sql: &Sql, removed: &[Removed]) -> StoreResult<usize> {
    for Removed { recipient, sender, length } in removed {
        usage::add_mail(sql, recipient, sender, -usage::weight(*length))?;
    }
    Ok(removed.len())
}
