//! One period's way to the receiver. A server claims it by putting off its next try, so one that
//! dies in mid-request only delays it.

use super::{Webhook, announcement::Announcement, sender};
use crate::{
    app::App,
    config::{Millis, instant},
    store::{Sql, StoreResult},
};

/// How long a claim outlasts its request's timeout.
const CLAIM_MARGIN: Millis = 45_000;
/// How often standings that are not ready are looked at again.
const NEXT_LOOK: Millis = 10_000;
const FIRST_BACKOFF: Millis = 5_000;
const LONGEST_BACKOFF: Millis = 3_600_000;

struct Delivery {
    id: String,
    period: Millis,
    tries: u32,
    body: Option<String>,
}

/// Tries the delivery that has been due the longest, and says whether to go on to the next.
pub(super) async fn send_next(app: &App, hook: &Webhook) -> StoreResult<bool> {
    let (now, sought) = (app.config.clock.now(), hook.clone());
    let Some(due) = app.store.lookup(move |sql| Delivery::due(sql, &sought, now)).await? else {
        return Ok(false);
    };
    let (id, period, tries, claimant) = (due.id.clone(), due.period, due.tries + 1, hook.clone());
    let Some(body) = app.store.write(move |sql| due.claim(sql, &claimant, now)).await? else {
        return Ok(true);
    };

    let sent = sender::post(hook, &id, instant(app.config.clock.now()), body).await;
    let (Webhook { game, board, .. }, period) = (hook, instant(period));
    match sent {
        Ok(()) => {
            tracing::info!(game, board, %period, id, tries, "a webhook was taken");
            app.store.write(move |sql| forget(sql, &id)).await?;
            app.metrics.webhooks.taken.inc();
            Ok(true)
        }
        Err(cause) => {
            let wait = backoff(tries);
            let retry_secs = wait / 1_000;
            tracing::warn!(game, board, %period, id, tries, retry_secs, cause, "a webhook failed");
            let until = app.config.clock.now() + wait;
            app.store.write(move |sql| put_off(sql, &id, tries, until)).await?;
            app.metrics.webhooks.failures.inc();
            Ok(false)
        }
    }
}

impl Delivery {
    fn due(sql: &Sql, hook: &Webhook, now: Millis) -> StoreResult<Option<Self>> {
        sql.optional(
            "SELECT public_id, period, tries, body FROM deliveries
             WHERE game = $1 AND board = $2 AND due_at <= $3 ORDER BY due_at, period LIMIT 1",
            &[&hook.game, &hook.board, &now],
            |row| {
                let (id, period) = (row.take()?, row.take()?);
                Ok(Self { id, period, tries: row.take()?, body: row.take()? })
            },
        )
    }

    /// The body to send, unless it is not ready or another server has claimed this try.
    fn claim(self, sql: &Sql, hook: &Webhook, now: Millis) -> StoreResult<Option<String>> {
        let Self { id, period, tries, body } = self;
        let announcement = match body {
            Some(body) => Announcement::Ready(body),
            None => Announcement::of(sql, hook, instant(period), instant(now))?,
        };
        let body = match announcement {
            Announcement::Ready(body) => body,
            Announcement::NotYet => {
                return put_off(sql, &id, tries, now + NEXT_LOOK).map(|()| None);
            }
            Announcement::Void => {
                tracing::warn!(id, "dropped a webhook, since its board no longer has that period");
                return forget(sql, &id).map(|()| None);
            }
        };
        let until = now + hook.timeout.as_millis() as Millis + CLAIM_MARGIN;
        let claimed = sql.execute(
            "UPDATE deliveries SET tries = tries + 1, due_at = $3, body = $4
             WHERE public_id = $1 AND tries = $2",
            &[&id, &tries, &until, &body],
        )?;
        Ok((claimed > 0).then_some(body))
    }
}

fn put_off(sql: &Sql, id: &str, tries: u32, until: Millis) -> StoreResult<()> {
    let query = "UPDATE deliveries SET due_at = $3 WHERE public_id = $1 AND tries = $2";
    sql.run(query, &[&id, &tries, &until])
}

fn forget(sql: &Sql, id: &str) -> StoreResult<()> {
    sql.run("DELETE FROM deliveries WHERE public_id = $1", &[&id])
}

fn backoff(tries: u32) -> Millis {
    FIRST_BACKOFF.saturating_mul(2i64.saturating_pow(tries - 1)).min(LONGEST_BACKOFF)
}
