//! A stamp can be held back and never brought forward. So all that binds a cheat is how late each
//! frame may be since the ticket's issue: `START + SLIP`, and `DRIFT_PERCENT` of the play so far.
//! Holding every other window to `SLIP` catches those who do not also lie about when they ask.

use reprise_protocol::Pause;

use super::{NotWitnessed, Seen};
use crate::{Millis, Play};

/// The most play between two stamps, before the first or after the last.
const MAX_GAP: Millis = 10_000;
/// For the ticket to reach the device, and the game to start.
const START: Millis = 3_000;
/// What a run may lose in any window: a stamp's time on the way, and a few dropped frames.
const SLIP: Millis = 2_000;
/// Clocks differ by far less, but a game that is paced by its display can be this slow.
const DRIFT_PERCENT: Millis = 1;

/// How long `frames` last.
pub(crate) fn millis_of(frames: u32, tick_rate: u32) -> Millis {
    i64::from(frames) * 1_000 / i64::from(tick_rate)
}

/// The pause budget that the run needs. Pauses cost nothing if it keeps its pace without them.
pub(crate) fn check_pace(
    play: &Play,
    tick_rate: u32,
    stamped: &[Seen],
    pauses: &[Pause],
) -> Result<Millis, NotWitnessed> {
    let last = stamped.last().ok_or(NotWitnessed::NoStamps)?;
    // Otherwise the frames after the last stamp could be played at leisure.
    let arrival = Seen { frames: play.frames, at: play.received_at };
    let seen = stamped.iter().copied().chain((last.frames < play.frames).then_some(arrival));

    let pace = Pace { issued_at: play.issued_at, tick_rate };
    let with_pauses = |_| {
        pace.check(seen.clone(), pauses)?;
        Ok(pauses.iter().map(|pause| i64::from(pause.millis)).sum())
    };
    pace.check(seen.clone(), &[]).map(|()| 0).or_else(with_pauses)
}

struct Pace {
    issued_at: Millis,
    tick_rate: u32,
}

impl Pace {
    fn check(
        &self,
        seen: impl Iterator<Item = Seen>,
        pauses: &[Pause],
    ) -> Result<(), NotWitnessed> {
        let (mut ahead, mut paused) = (pauses.iter().peekable(), 0);
        let (mut last_played, mut least_lag) = (0, START);
        for Seen { frames, at } in seen {
            let (played, elapsed) = (millis_of(frames, self.tick_rate), at - self.issued_at);
            let drift = played * DRIFT_PERCENT / 100;
            if played - last_played > MAX_GAP {
                return Err(NotWitnessed::Gap);
            }
            if played - drift - elapsed > SLIP {
                return Err(NotWitnessed::TooFast);
            }
            while let Some(pause) = ahead.next_if(|pause| pause.after < frames) {
                paused += i64::from(pause.millis);
            }
            // A pause right after the stamp's last frame may have come before it or after.
            let adjoining = ahead.peek().filter(|pause| pause.after == frames);
            let lag = elapsed - played - drift - paused;
            if lag - adjoining.map_or(0, |pause| i64::from(pause.millis)) - least_lag > SLIP {
                return Err(NotWitnessed::TooSlow);
            }
            (last_played, least_lag) = (played, least_lag.min(lag));
        }
        Ok(())
    }
}
