use alloc::vec::Vec;

use crate::{Pause, Timeline, Timings};

/// Two stamps in a row can be lost, and the gap is still one that the server allows.
const STAMP_EVERY_SECS: u32 = 3;
/// A game that runs faster than its pace must not ask faster than the server answers.
const MIN_STAMP_SPACING_MILLIS: u64 = 1_000;
/// A frame that is this late was not merely slow.
const MIN_PAUSE_MILLIS: u64 = 500;

/// Times a run's frames, notices its pauses, and says when to ask for a stamp. It is told the time,
/// in milliseconds of any clock that does not jump.
#[derive(Debug, Clone)]
pub struct Stopwatch {
    tick_rate: u32,
    frames: u32,
    last_frame_at: u64,
    lap_millis: u32,
    next_stamp_frames: u32,
    next_stamp_at: u64,
    pauses: Vec<Pause>,
    timings: Timings,
}

impl Stopwatch {
    /// A stamp that takes longer may bear a time that spoils the run, so it is not waited for.
    pub const STAMP_TIMEOUT_MILLIS: u64 = 1_500;

    /// Start it as the ticket arrives.
    pub fn start(tick_rate: u32, now: u64) -> Self {
        let tick_rate = tick_rate.max(1);
        Self {
            tick_rate,
            frames: 0,
            last_frame_at: now,
            lap_millis: 0,
            next_stamp_frames: tick_rate,
            next_stamp_at: now + MIN_STAMP_SPACING_MILLIS,
            pauses: Vec::new(),
            timings: Timings { lap_frames: tick_rate, millis: Vec::new() },
        }
    }

    /// Counts a frame, and says whether a stamp for the tape so far is due.
    pub fn frame(&mut self, now: u64) -> bool {
        self.pass_time(now);
        self.frames += 1;
        if self.frames.is_multiple_of(self.timings.lap_frames) {
            self.end_lap();
        }
        let is_due = self.frames >= self.next_stamp_frames && now >= self.next_stamp_at;
        if is_due {
            self.next_stamp_frames = self.frames + STAMP_EVERY_SECS * self.tick_rate;
            self.next_stamp_at = now + MIN_STAMP_SPACING_MILLIS;
        }
        is_due
    }

    /// The run's timeline if it ends now, without its stamps.
    pub fn stop(mut self, now: u64) -> Timeline {
        self.pass_time(now);
        Timeline { stamps: Vec::new(), pauses: self.pauses, timings: self.timings }
    }

    fn pass_time(&mut self, now: u64) {
        let passed = now.saturating_sub(self.last_frame_at);
        let late = passed.saturating_sub((1_000 / self.tick_rate).into());
        let is_pause = late >= MIN_PAUSE_MILLIS && self.pauses.len() < Timeline::MAX_PAUSES;
        let narrow = |millis: u64| millis.try_into().unwrap_or(u32::MAX);
        if is_pause {
            self.pauses.push(Pause { after: self.frames, millis: narrow(late) });
        }
        let played = if is_pause { passed - late } else { passed };
        self.lap_millis = self.lap_millis.saturating_add(narrow(played));
        self.last_frame_at = now;
    }

    fn end_lap(&mut self) {
        let Timings { lap_frames, millis } = &mut self.timings;
        millis.push(core::mem::take(&mut self.lap_millis));
        if millis.len() == Timeline::MAX_LAPS {
            *millis = millis.as_chunks().0.iter().map(|[a, b]| a.saturating_add(*b)).collect();
            *lap_frames *= 2;
        }
    }
}
