//! The one way from a submission to a verdict, whatever brought it.

use std::{future::poll_fn, pin::pin, sync::Arc};

use reprise_protocol::Accepted;
use tokio::time::{Instant, timeout_at};

use super::{
    Room, Source, Verdict,
    admission::{self, Admission},
    judge::judge,
    queries,
    settling::Settled,
};
use crate::{
    app::App,
    http::{Code, Problem},
    players::PlayerId,
    tickets,
};

/// Admits, replays and ranks a run, and says whether it is new. The player is taken on trust, so
/// the caller has authenticated them, and charged their rate.
pub(crate) async fn submit(
    app: &Arc<App>,
    player: PlayerId,
    ticket_id: &str,
    source: impl Source,
) -> Result<(bool, Accepted), Problem> {
    let (is_new, verdict) = match settle(app, player, ticket_id, source).await? {
        Settled::Now(verdict) => (true, verdict),
        Settled::Earlier(verdict) => (false, verdict),
    };
    match verdict {
        Verdict::Accepted(run) => Ok((is_new, run)),
        Verdict::Rejected { code, detail } => Err(code.because(detail)),
    }
}

async fn settle(
    app: &Arc<App>,
    player: PlayerId,
    ticket_id: &str,
    source: impl Source,
) -> Result<Settled, Problem> {
    let count = |problem: &Problem| app.metrics.reject(problem.code);
    let read_ticket = async || {
        let now = app.config.clock.now();
        let ticket = tickets::find(&app.store, ticket_id).await?;
        admission::own_ticket(ticket, player).map(|ticket| (ticket, now))
    };
    // Timed before the body is read, so that sending slowly buys a run no time.
    let (mut ticket, mut read_at) = read_ticket().await?;
    let held_since = source.held_since();
    let arrived_at = held_since.unwrap_or(read_at);
    let manifest = app.catalog.manifest(ticket.version).await?;

    let mut room = Room::new(&manifest, app.config.read_timeout, app.body_bytes.lease(player));
    let (submission, mut waited) = noting_waits(source.receive(&mut room)).await;
    let submission = submission.inspect_err(count)?;
    let received_at = held_since.unwrap_or_else(|| app.config.clock.now());
    let mut candidate =
        admission::well_formed(&manifest, &ticket, submission, arrived_at, received_at)
            .inspect_err(count)?;

    let mut deadline = None;
    loop {
        if waited {
            (ticket, read_at) = read_ticket().await?;
        }
        let held = app.store.lookup(move |sql| queries::held_by(sql, ticket.id));
        let held = if ticket.spent { Some(held.await?) } else { None };
        let admitted =
            match admission::check(ticket, held, read_at, candidate).inspect_err(count)? {
                Admission::Repeat(verdict) => return Ok(Settled::Earlier(verdict)),
                Admission::Admitted(admitted) => admitted,
            };
        let earlier_run = match app.turns.take(ticket.id) {
            Ok(turn) => return judge(app, ticket_id, admitted, room.memory, turn).await,
            Err(earlier_run) => earlier_run,
        };
        let _place = app.slots.place(player).inspect_err(count)?;
        let deadline = *deadline.get_or_insert_with(|| Instant::now() + app.config.slot_wait);
        let busy = |_| Code::Busy.because("an earlier run for this ticket is still being judged");
        timeout_at(deadline, earlier_run).await.map_err(busy).inspect_err(count)?;
        (candidate, waited) = (admitted.candidate, true);
    }
}

/// Also says whether `work` had to wait, which leaves what was read before it out of date.
async fn noting_waits<T>(work: impl Future<Output = T>) -> (T, bool) {
    let (mut work, mut polls) = (pin!(work), 0u64);
    let done = poll_fn(|context| {
        polls += 1;
        work.as_mut().poll(context)
    });
    (done.await, polls > 1)
}
