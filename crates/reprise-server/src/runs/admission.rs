//! The checks above the contract's line, in its order. They are pure, so they cost no slot, write
//! nothing, and answer the same on a saturated server.

use std::time::Duration;

use reprise_protocol::Timeline;
use reprise_replay::{CheckedRun, Manifest, Submission};

use super::{Fingerprint, HeldRun, Lateness, Verdict, source::Received};
use crate::{
    config::Millis,
    http::{Code, Problem},
    players::PlayerId,
    tickets::Ticket,
};

/// Room for the field names, the digest and a pretty-printer's white space.
const ENVELOPE_BYTES: u64 = 4 << 10;
/// A client's clock may run a little fast, and it may start before the ticket's answer is in.
const SLACK_MILLIS: i128 = 2_000;
const SLACK_PERCENT: i128 = 2;

/// A submission that is well formed for its game.
pub(super) struct Candidate {
    pub fingerprint: Fingerprint,
    pub arrived_at: Millis,
    pub received_at: Millis,
    pub lateness: Lateness,
    pub run: CheckedRun,
    pub timeline: Vec<u8>,
    tick_rate: Option<u32>,
}

pub(super) enum Admission {
    /// The ticket already holds this run.
    Repeat(Verdict),
    Admitted(Admitted),
}

/// A run that may take a slot. Only [`check`] makes one.
pub(super) struct Admitted {
    pub ticket: Ticket,
    pub candidate: Candidate,
    _checked: (),
}

pub(super) fn own_ticket(ticket: Option<Ticket>, player: PlayerId) -> Result<Ticket, Problem> {
    match ticket {
        None => {
            Err(Code::TicketNotFound
                .because("there is no ticket with this id; old ones are deleted"))
        }
        Some(ticket) if ticket.player == player => Ok(ticket),
        Some(_) => Err(Code::NotYourTicket.because("the ticket was issued to another player")),
    }
}

/// The body that this game's longest tape needs, with every stat claimed under an escaped name.
pub(super) fn body_limit(manifest: &Manifest) -> u64 {
    let claims: usize = manifest.stats.iter().map(|stat| 6 * stat.len() + 32).sum();
    Submission::tape_chars(manifest, manifest.limits.max_frames) + claims as u64 + ENVELOPE_BYTES
}

/// What the timeline of that tape adds to it.
pub(super) fn timeline_limit(manifest: &Manifest) -> u64 {
    let frames = manifest.limits.max_frames;
    manifest.tick_rate.map_or(0, |rate| Timeline::max_bytes(frames, rate) as u64)
}

pub(super) fn well_formed(
    manifest: &Manifest,
    ticket: &Ticket,
    Received { submission, timeline }: Received,
    arrived_at: Millis,
    received_at: Millis,
) -> Result<Candidate, Problem> {
    let sha256 =
        submission.sha256.ok_or_else(|| Code::InvalidInput.because("sha256 is missing"))?;
    let run = submission.check(manifest)?;
    let fingerprint = Fingerprint { frames: run.frames(), sha256 };
    let lateness = Lateness::of(ticket, run.frames(), manifest.tick_rate, received_at);
    Ok(Candidate {
        fingerprint,
        arrived_at,
        received_at,
        lateness,
        run,
        timeline,
        tick_rate: manifest.tick_rate,
    })
}

/// `ticket` and `held` are as they were at `read_at`.
pub(super) fn check(
    ticket: Ticket,
    held: Option<HeldRun>,
    read_at: Millis,
    candidate: Candidate,
) -> Result<Admission, Problem> {
    let Candidate { fingerprint, arrived_at, tick_rate, .. } = candidate;
    if let Some(held) = held {
        return first_verdict(held, fingerprint).map(Admission::Repeat);
    }
    check_expiry(&ticket, arrived_at)?;
    if let Some(tick_rate) = tick_rate {
        check_pace(fingerprint.frames, tick_rate, arrived_at - ticket.issued_at)?;
    }
    check_cool_off(&ticket, read_at)?;
    Ok(Admission::Admitted(Admitted { ticket, candidate, _checked: () }))
}

/// What a spent ticket says to a submission.
pub(super) fn first_verdict(held: HeldRun, submitted: Fingerprint) -> Result<Verdict, Problem> {
    if held.fingerprint == submitted {
        return Ok(held.verdict);
    }
    Err(Code::TicketSpent.because("the ticket already holds another run"))
}

fn check_expiry(ticket: &Ticket, now: Millis) -> Result<(), Problem> {
    if now < ticket.expires_at {
        return Ok(());
    }
    let seconds = (now - ticket.expires_at) / 1_000;
    Err(Code::TicketExpired.because(format!("the ticket expired {seconds} s ago")))
}

/// One-sided: a run that took longer than its frames was paused, and that is no fault.
fn check_pace(frames: u32, tick_rate: u32, elapsed: Millis) -> Result<(), Problem> {
    let elapsed = elapsed.max(0);
    let allowed_millis = i128::from(elapsed) * (100 + SLACK_PERCENT) / 100 + SLACK_MILLIS;
    if i128::from(frames) * 1_000 <= allowed_millis * i128::from(tick_rate) {
        return Ok(());
    }
    Err(Code::TooFast.because(format!(
        "the run lasts {:.1} s, and its ticket was issued {:.1} s ago",
        f64::from(frames) / f64::from(tick_rate),
        elapsed as f64 / 1e3,
    )))
}

fn check_cool_off(ticket: &Ticket, now: Millis) -> Result<(), Problem> {
    match u64::try_from(ticket.cooling_until - now) {
        Ok(left @ 1..) => Err(Code::TimedOut
            .because("this ticket's last replay timed out, and it is cooling off")
            .retry_after(Duration::from_millis(left))),
        _ => Ok(()),
    }
}
