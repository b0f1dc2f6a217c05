use reprise_seal::KeyPackage;

use super::{Key, usage};
use crate::{
    RelayQuotas,
    config::Millis,
    store::{Sql, StoreResult},
};

/// For each device. The oldest make way for new ones.
pub(crate) const MAX_ONE_TIME: usize = 100;

const ONE_TIME: u32 = 0;
const LAST_RESORT: u32 = 1;

pub(crate) struct NewPackage {
    pub bytes: Vec<u8>,
    pub expires_at: Millis,
}

pub(crate) struct Publication {
    pub one_time: Vec<NewPackage>,
    pub last_resort: Option<NewPackage>,
    pub replace: bool,
}

pub(crate) struct Stock {
    pub one_time: u32,
    pub last_resort: Option<Vec<u8>>,
}

/// What the relay has no room for is left out, as the stock will show.
pub(crate) fn publish(
    sql: &Sql,
    quotas: &RelayQuotas,
    owner: &Key,
    Publication { one_time, last_resort, replace }: &Publication,
) -> StoreResult<()> {
    if *replace {
        keep_newest(sql, owner, ONE_TIME, 0)?;
    }
    if *replace || last_resort.is_some() {
        keep_newest(sql, owner, LAST_RESORT, 0)?;
    }
    last_resort.iter().try_for_each(|package| insert(sql, quotas, owner, LAST_RESORT, package))?;
    one_time.iter().try_for_each(|package| insert(sql, quotas, owner, ONE_TIME, package))?;
    keep_newest(sql, owner, ONE_TIME, MAX_ONE_TIME as u32)
}

/// `may_use_one_up` is asked only if there is a one-time package to give.
pub(crate) fn claim(
    sql: &Sql,
    owner: &Key,
    now: Millis,
    may_use_one_up: impl FnOnce() -> bool,
) -> StoreResult<Option<Vec<u8>>> {
    let Some((id, package)) = newest(sql, owner, ONE_TIME, now)?.filter(|_| may_use_one_up())
    else {
        return Ok(newest(sql, owner, LAST_RESORT, now)?.map(|(_, package)| package));
    };
    sql.run("DELETE FROM relay_key_packages WHERE id = $1", &[&id])?;
    refund(sql, &[package.len() as i64]).map(|()| Some(package))
}

pub(crate) fn stock(sql: &Sql, owner: &Key, now: Millis) -> StoreResult<Stock> {
    let one_time = sql.value(
        "SELECT count(*) FROM relay_key_packages
         WHERE owner = $1 AND last_resort = $2 AND expires_at > $3",
        &[owner, &ONE_TIME, &(now + KeyPackage::FRESH_FOR.as_millis() as Millis)],
    )?;
    let last_resort = newest(sql, owner, LAST_RESORT, now)?.map(|(_, package)| package);
    Ok(Stock { one_time, last_resort })
}

pub(crate) fn remove_expired(sql: &Sql, now: Millis, limit: u32) -> StoreResult<()> {
    let lengths = sql.all(
        "DELETE FROM relay_key_packages
         WHERE id IN (SELECT id FROM relay_key_packages WHERE expires_at <= $1 LIMIT $2)
         RETURNING length(package)",
        &[&now, &limit],
        |row| row.take(),
    )?;
    refund(sql, &lengths)
}

fn insert(
    sql: &Sql,
    quotas: &RelayQuotas,
    owner: &Key,
    kind: u32,
    NewPackage { bytes, expires_at }: &NewPackage,
) -> StoreResult<()> {
    let weight = usage::weight(bytes.len() as i64);
    if (usage::total(sql)? + weight).unsigned_abs() > quotas.total {
        return Ok(());
    }
    let inserted = sql.execute(
        "INSERT INTO relay_key_packages (owner, last_resort, expires_at, package)
         SELECT $1, $2, $3, $4 WHERE NOT EXISTS (
             SELECT 1 FROM relay_key_packages
             WHERE owner = $1 AND last_resort = $2 AND package = $4
         )",
        &[owner, &kind, expires_at, bytes],
    )?;
    usage::add_to_total(sql, inserted as i64 * weight)
}

fn newest(sql: &Sql, owner: &Key, kind: u32, now: Millis) -> StoreResult<Option<(i64, Vec<u8>)>> {
    sql.optional(
        "SELECT id, package FROM relay_key_packages
         WHERE owner = $1 AND last_resort = $2 AND expires_at > $3 ORDER BY id DESC LIMIT 1",
        &[owner, &kind, &now],
        |row| Ok((row.take()?, row.take()?)),
    )
}

fn keep_newest(sql: &Sql, owner: &Key, kind: u32, count: u32) -> StoreResult<()> {
    let lengths = sql.all(
        "DELETE FROM relay_key_packages WHERE owner = $1 AND last_resort = $2 AND id NOT IN (
             SELECT id FROM relay_key_packages
             WHERE owner = $1 AND last_resort = $2 ORDER BY id DESC LIMIT $3
         )
         RETURNING length(package)",
        &[owner, &kind, &count],
        |row| row.take(),
    )?;
    refund(sql, &lengths)
}

fn refund(sql: &Sql, lengths: &[i64]) -> StoreResult<()> {
    usage::add_to_total(sql, -lengths.iter().copied().map(usage::weight).sum::<i64>())
}
