//! From the queue to an answer, by the same [`submit`] as a run over HTTP.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use reprise_courier::{Answer, MessageId};
use reprise_protocol::{Accepted, Letter, Verdict};
use reprise_seal::Address;
use strum::{EnumIter, IntoStaticStr};
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use super::{
    LIFETIME, LOOK_EVERY,
    queries::queue::{self, Claim, Queued},
    stopped,
    visit::{look, visit},
};
use crate::{
    app::App,
    config::Millis,
    devices::DeviceId,
    http::{Code, Problem},
    players::PlayerId,
    runs::{CarriedRun, submit},
    store::StoreResult,
};

/// They share a load of the device's records, and a commit of their answers.
const RUNS_PER_CLAIM: u32 = 16;
/// How long the runs of a server that has crashed wait for another, or for its restart.
const CLAIM: Duration = Duration::from_secs(30);
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// How one try at a message ended. Its name is a label in the metrics.
#[derive(Debug, Clone, Copy, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Outcome {
    Accepted,
    Refused,
    NotYet,
}

/// What is to be written for a claim.
#[derive(Default)]
struct Rulings {
    answers: Vec<(MessageId, Answer)>,
    /// Each with the time when it is next due.
    put_off: Vec<(Queued, Millis)>,
    /// Until then none of the device's runs would fare any better.
    hold_until: Option<Millis>,
}

/// Judges one run at a time. At the stop it gives back what it has claimed and not judged.
pub(super) async fn work(app: &Arc<App>, stopping: watch::Receiver<bool>) {
    let mut queued = app.courier.queued.subscribe();
    while !*stopping.borrow() {
        let judged = judge_next_claim(app, &stopping).await;
        let pause = async {
            match judged {
                Ok(true) => {}
                Ok(false) => drop(timeout(LOOK_EVERY, queued.changed()).await),
                Err(error) => {
                    tracing::error!(%error, "cannot judge the carried runs");
                    sleep(FIRST_WAIT).await;
                }
            }
        };
        tokio::select! {
            () = pause => {}
            () = stopped(stopping.clone()) => {}
        }
    }
}

/// Returns whether anything was due.
async fn judge_next_claim(app: &Arc<App>, stopping: &watch::Receiver<bool>) -> StoreResult<bool> {
    let now = app.config.clock.now();
    if app.store.lookup(move |sql| queue::first_due(sql, now)).await?.is_none() {
        return Ok(false);
    }
    let until = after(now, CLAIM);
    let claim = app.store.write(move |sql| queue::claim(sql, now, until, RUNS_PER_CLAIM));
    let Some(Claim { device: address, queued }) = claim.await? else { return Ok(false) };
    let inbox = look(app, address, |engine| engine.inbox().map(|it| (it.id, it.payload)).collect());
    let Some((device, mut inbox)): Option<(_, BTreeMap<_, _>)> = inbox.await? else {
        return Ok(true);
    };

    let mut rulings = Rulings::default();
    for queued in queued {
        if rulings.hold_until.is_none() {
            // One that is gone was answered by another server, and this answer goes nowhere.
            let payload = inbox.remove(&queued.message).unwrap_or_default();
            tokio::select! {
                biased;
                () = stopped(stopping.clone()) => rulings.hold_until = Some(now),
                judged = judge(app, device.player, queued.arrived_at, &payload) => {
                    app.metrics.carried.count_run(rulings.add(queued, judged, app.config.clock.now()));
                }
            }
        }
        rulings.put_off.extend(rulings.hold_until.map(|until| (queued, until)));
    }
    rulings.store(app, address, device.id).await.map(|()| true)
}

impl Rulings {
    fn add(&mut self, queued: Queued, judged: Result<Accepted, Problem>, now: Millis) -> Outcome {
        let encode = |verdict: Verdict| verdict.encode_within(Answer::MAX_BYTES);
        let (outcome, answer) = match judged {
            Ok(run) => (Outcome::Accepted, Answer::Accept(encode(Verdict::Accepted(run)))),
            Err(Problem { code, detail, .. }) if is_final(code) => {
                let refusal =
                    Verdict::Refused { code: code.as_str().into(), detail: detail.into() };
                let answer = if may_differ_by_http(code) { Answer::Reject } else { Answer::Accept };
                (Outcome::Refused, answer(encode(refusal)))
            }
            Err(problem) => {
                self.put_off(queued, &problem, now);
                return Outcome::NotYet;
            }
        };
        self.answers.push((queued.message, answer));
        outcome
    }

    fn put_off(&mut self, queued: Queued, problem: &Problem, now: Millis) {
        let asked = problem.wait().unwrap_or(FIRST_WAIT);
        let backoff = FIRST_WAIT.saturating_mul(2u32.saturating_pow(queued.tries));
        let due_at = after(now, asked.max(backoff.min(LONGEST_WAIT)));
        let arrived_at = match problem.code {
            Code::Busy | Code::RateLimited => {
                self.hold_until = Some(after(now, asked));
                return;
            }
            // It will always have been too fast for its first arrival, so it counts as sent again.
            Code::TooFast => due_at,
            // So that a run which always times out does meet its ticket's expiry.
            _ => queued.arrived_at.max(now - LIFETIME.as_millis() as Millis),
        };
        let tries = queued.tries.saturating_add(1);
        self.put_off.push((Queued { arrived_at, tries, ..queued }, due_at));
    }

    async fn store(self, app: &Arc<App>, address: Address, device: DeviceId) -> StoreResult<()> {
        let Self { answers, put_off, hold_until } = self;
        if !put_off.is_empty() {
            let stored = app.store.write(move |sql| {
                put_off.iter().try_for_each(|&(queued, at)| queue::put_off(sql, queued, at))?;
                hold_until.map_or(Ok(()), |until| queue::hold(sql, device, until))
            });
            stored.await?;
        }
        if !answers.is_empty() {
            let answered = visit(app, address, None, move |engine| {
                answers.iter().for_each(|(id, answer)| engine.answer(*id, answer.clone()));
            });
            answered.await?;
        }
        Ok(())
    }
}

async fn judge(
    app: &Arc<App>,
    player: PlayerId,
    arrived_at: Millis,
    payload: &[u8],
) -> Result<Accepted, Problem> {
    let run = match Letter::decode(payload) {
        Ok(Letter::Run(run)) => run,
        Ok(_) => return Err(Code::InvalidInput.because("the server takes only runs")),
        Err(error) => return Err(Code::InvalidInput.because(format!("it is not a run: {error}"))),
    };
    app.rate_limits.player_call(player)?;
    let ticket = run.ticket.id.clone();
    let (_, accepted) = submit(app, player, &ticket, CarriedRun { run, arrived_at }).await?;
    Ok(accepted)
}

/// Any other may pass, so it never ends a run.
fn is_final(code: Code) -> bool {
    use Code::*;
    let is_about_the_ticket =
        matches!(code, TicketNotFound | NotYourTicket | TicketSpent | TicketExpired);
    let is_about_the_form =
        matches!(code, TooLarge | InvalidInput | InvalidEncoding | HashMismatch);
    let is_about_the_play = matches!(code, Trapped | OutOfFuel | FramesAfterEnd | ResultMismatch);
    is_about_the_ticket || is_about_the_form || is_about_the_play
}

/// The device may be bound to another player than the ticket's, or write a newer format. So these
/// reject the message, which leaves its sender free to call, and are no verdict on the run.
fn may_differ_by_http(code: Code) -> bool {
    matches!(code, Code::NotYourTicket | Code::InvalidInput)
}

fn after(time: Millis, wait: Duration) -> Millis {
    time + wait.as_millis() as Millis
}
