//! Has an accepted run's stamps and tape looked at, in its worker.

use reprise_integrity::{Inspection, NotWitnessed, Play};
use reprise_protocol::Level;
use reprise_replay::Manifest;

use super::queries::Arrival;
use crate::{app::App, config::Millis, integrity::Findings, store::StoreResult, tickets::Ticket};

/// The pause budget that the run needs to be `witnessed`, and what the signals found.
pub(super) fn inspect(
    app: &App,
    manifest: &Manifest,
    ticket: &Ticket,
    ticket_id: &str,
    arrival: Arrival,
    tape: &[u8],
    timeline: &[u8],
) -> StoreResult<(Result<Millis, NotWitnessed>, Findings)> {
    let tick_rate = manifest.tick_rate;
    let play = Play {
        ticket: ticket_id,
        issued_at: ticket.issued_at,
        received_at: arrival.received_at,
        is_fresh: arrival.lateness.is_fresh(),
        shared_seed: ticket.on_challenge.then_some(ticket.seed),
        tick_rate,
        input_bits: manifest.input_bits,
        analog_mask: app.catalog.analog_mask(ticket.version, app.config.clock.now())?,
        frames: arrival.fingerprint.frames,
        tape,
        timeline,
    };
    let thresholds = app.config.signals;
    let Inspection { paused, flags, sketch } = play.inspect(&app.keys.integrity, &thresholds);
    Ok((paused, Findings { flags, sketch, tick_rate, thresholds }))
}

pub(super) fn why_not_witnessed(
    paused: Result<Millis, NotWitnessed>,
    level: Level,
) -> Option<NotWitnessed> {
    paused.err().or(match level {
        Level::Offline => Some(NotWitnessed::Late),
        Level::Online => Some(NotWitnessed::PausedTooLong),
        Level::Witnessed => None,
    })
}
