//! The running totals that quotas are checked against.

use super::Key;
use crate::{
    RelayQuotas,
    config::Millis,
    relay::fate::Fate,
    store::{Sql, StoreResult},
};

/// About what a row, its indexes and its totals take on disk, so that empty packets are not free.
const ROW_BYTES: i64 = 512;
/// A sender with no more than this in a mailbox may use the last quarter of the mailbox, and of the
/// relay. So waiting files leave room for everyone's messages.
const FEW_BYTES: i64 = 1 << 20;
/// Half a file's chunk. Longer packets leave the last 1/128 of a sender's own room in a mailbox.
const SHORT_BYTES: i64 = 8 << 10;
const EVERYONE: &[u8] = &[];

pub(crate) fn total(sql: &Sql) -> StoreResult<i64> {
    held(sql, (EVERYONE, EVERYONE))
}

pub(crate) fn any_expired(sql: &Sql, now: Millis) -> StoreResult<bool> {
    sql.value(
        "SELECT EXISTS (SELECT 1 FROM relay_mail WHERE expires_at <= $1)
             OR EXISTS (SELECT 1 FROM relay_key_packages WHERE expires_at <= $1)",
        &[&now],
    )
}

pub(super) fn weight(length: i64) -> i64 {
    length + ROW_BYTES
}

/// Names the first quota that `more` would pass.
pub(super) fn refusal(
    sql: &Sql,
    quotas: &RelayQuotas,
    recipient: &Key,
    sender: &Key,
    more: i64,
) -> StoreResult<Option<Fate>> {
    let [pair, sent, mailbox, total] =
        accounts(recipient, sender).map(|account| held(sql, account));
    let pair = pair?;
    let shared = |quota: u64| if pair + more <= FEW_BYTES { quota } else { quota / 4 * 3 };
    let own = if more <= SHORT_BYTES { quotas.pair } else { quotas.pair - quotas.pair / 128 };
    let limits = [
        (pair, own, Fate::PairQuota),
        (sent?, quotas.sender, Fate::SenderQuota),
        (mailbox?, shared(quotas.mailbox), Fate::MailboxFull),
        (total?, shared(quotas.total), Fate::RelayFull),
    ];
    let passed = limits.into_iter().find(|&(held, quota, _)| (held + more).unsigned_abs() > quota);
    Ok(passed.map(|(.., refusal)| refusal))
}

pub(super) fn add_mail(sql: &Sql, recipient: &Key, sender: &Key, bytes: i64) -> StoreResult<()> {
    accounts(recipient, sender).into_iter().try_for_each(|account| add(sql, account, bytes))
}

pub(super) fn add_to_total(sql: &Sql, bytes: i64) -> StoreResult<()> {
    add(sql, (EVERYONE, EVERYONE), bytes)
}

/// A recipient and a sender.
type Account<'a> = (&'a [u8], &'a [u8]);

fn accounts<'a>(recipient: &'a [u8], sender: &'a [u8]) -> [Account<'a>; 4] {
    [(recipient, sender), (EVERYONE, sender), (recipient, EVERYONE), (EVERYONE, EVERYONE)]
}

fn held(sql: &Sql, (recipient, sender): Account) -> StoreResult<i64> {
    let query = "SELECT bytes FROM relay_usage WHERE recipient = $1 AND sender = $2";
    Ok(sql.optional(query, &[&recipient, &sender], |row| row.take())?.unwrap_or(0))
}

fn add(sql: &Sql, (recipient, sender): Account, bytes: i64) -> StoreResult<()> {
    let left: i64 = sql.value(
        "INSERT INTO relay_usage (recipient, sender, bytes) VALUES ($1, $2, $3)
         ON CONFLICT (recipient, sender) DO UPDATE SET bytes = relay_usage.bytes + excluded.bytes
         RETURNING bytes",
        &[&recipient, &sender, &bytes],
    )?;
    if left == 0 {
        let query = "DELETE FROM relay_usage WHERE recipient = $1 AND sender = $2";
        sql.run(query, &[&recipient, &sender])?;
    }
    Ok(())
}
