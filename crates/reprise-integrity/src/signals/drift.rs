//! A speed hack slows the clock that the game reads, so the device's timings look perfect and only
//! the stamps disagree. When the run arrived is no evidence: it may have waited for a network.

use reprise_protocol::{Timeline, Timings};

use super::{Flag, Thresholds, thresholds::reaches};
use crate::{
    Millis,
    witness::{Seen, millis_of},
};

/// The network's jitter can account for a smaller difference.
const MIN_DIFFERENCE: Millis = 3_000;

pub(crate) fn timing_drift(
    tick_rate: u32,
    timeline: &Timeline,
    seen: &[Seen],
    thresholds: &Thresholds,
) -> Option<Flag> {
    let Timings { lap_frames, millis } = &timeline.timings;
    let frames = lap_frames.checked_mul(millis.len() as u32).filter(|&frames| frames > 0)?;
    let is_far = |difference: Millis, of: Millis| {
        difference >= MIN_DIFFERENCE
            && reaches(difference * 100 / of.max(1), thresholds.drift_percent)
    };

    let timed = &seen[..seen.partition_point(|seen| seen.frames <= frames)];
    let (device_millis, server_millis) = both_clocks(timeline, timed);
    if is_far((server_millis - device_millis).abs(), device_millis) {
        return Some(Flag::ClocksDiffer { device_millis, server_millis });
    }
    let device_millis = millis.iter().copied().map(i64::from).sum();
    let game_millis = millis_of(frames, tick_rate);
    is_far(device_millis - game_millis, game_millis)
        .then_some(Flag::PlayedSlowly { device_millis, game_millis })
}

/// The time from stamp to stamp by the device's clock and by the server's. Stretches with a pause are
/// left out, since a device's clock may stop while it sleeps; and so is the one that differs most,
/// since the device may not even have noticed.
fn both_clocks(timeline: &Timeline, seen: &[Seen]) -> (Millis, Millis) {
    let has_pause = |from: u32, to: u32| {
        let next = timeline.pauses.partition_point(|pause| pause.after < from);
        timeline.pauses.get(next).is_some_and(|pause| pause.after <= to)
    };
    let time_of = |frames| time_of(&timeline.timings, frames);
    let stretches = seen.array_windows().filter(|[from, to]| !has_pause(from.frames, to.frames));
    let stretches: Vec<_> = stretches
        .map(|[from, to]| (time_of(to.frames) - time_of(from.frames), to.at - from.at))
        .collect();
    let worst = stretches.iter().copied().max_by_key(|(device, server)| (server - device).abs());
    let (device, server) = worst.unwrap_or_default();
    stretches.iter().fold((-device, -server), |sum, it| (sum.0 + it.0, sum.1 + it.1))
}

/// When the device played a frame, if it kept an even pace within each lap.
fn time_of(Timings { lap_frames, millis }: &Timings, frames: u32) -> Millis {
    let (laps, rest) = ((frames / lap_frames) as usize, frames % lap_frames);
    let whole: Millis = millis.iter().take(laps).copied().map(i64::from).sum();
    let lap = millis.get(laps).copied().unwrap_or_default();
    whole + (u64::from(lap) * u64::from(rest) / u64::from(*lap_frames)) as Millis
}
