use reprise_game::tape::{InputBits, Tape};
use reprise_protocol::Timeline;

use crate::{
    Key, Millis, NotWitnessed,
    signals::{self, Flag, Sketch, Thresholds},
    witness,
};

/// A run that the replay has accepted, and what the server knows of its making.
#[derive(Debug, Clone, Copy)]
pub struct Play<'a> {
    /// Its ticket's public id.
    pub ticket: &'a str,
    /// When the ticket was issued.
    pub issued_at: Millis,
    /// When the submission's last byte came.
    pub received_at: Millis,
    /// Whether nobody could know the seed before the ticket was issued, just as play began.
    pub is_fresh: bool,
    /// The seed, if other tickets have it too.
    pub shared_seed: Option<u64>,
    /// A turn-based game has none.
    pub tick_rate: Option<u32>,
    /// The width of a frame.
    pub input_bits: InputBits,
    /// The bits of a frame that are not buttons.
    pub analog_mask: u64,
    /// The length of the tape.
    pub frames: u32,
    /// The tape's bytes.
    pub tape: &'a [u8],
    /// The JSON of a [`Timeline`] as it was submitted, or nothing.
    pub timeline: &'a [u8],
}

/// All that can be told from one run alone.
#[derive(Debug, Clone)]
pub struct Inspection {
    /// The pause budget that the run needs to be `witnessed`, or why none would do.
    pub paused: Result<Millis, NotWitnessed>,
    /// What the signals noticed.
    pub flags: Vec<Flag>,
    /// What to compare with other runs on a shared seed.
    pub sketch: Option<Sketch>,
}

impl Play<'_> {
    /// Takes time in proportion to the tape and the timeline.
    pub fn inspect(&self, key: &Key, thresholds: &Thresholds) -> Inspection {
        let mut flags = Vec::from_iter(signals::inhuman_input(self, thresholds));
        let sketch = self.shared_seed.and_then(|seed| Sketch::of(self, key.salt(seed)));
        let paused = self.tick_rate.ok_or(NotWitnessed::TurnBased).and_then(|tick_rate| {
            let timeline = self.read_timeline(tick_rate)?;
            let seen = witness::read_chain(key, self, &timeline.stamps);
            let trusted = seen.as_deref().unwrap_or_default();
            flags.extend(signals::timing_drift(tick_rate, &timeline, trusted, thresholds));
            witness::check_pace(self, tick_rate, &seen?, &timeline.pauses)
        });
        let can_be_witnessed = self.is_fresh || self.tick_rate.is_none();
        let paused = if can_be_witnessed { paused } else { Err(NotWitnessed::SeedKnown) };
        Inspection { paused, flags, sketch }
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = u64> {
        let tape = Tape::new(self.input_bits, self.frames, self.tape);
        tape.unwrap_or_else(|error| panic!("an accepted run has a tape: {error}")).inputs()
    }

    fn read_timeline(&self, tick_rate: u32) -> Result<Timeline, NotWitnessed> {
        let is_valid = |Timeline { stamps, pauses, timings }: &Timeline| {
            stamps.len() <= Timeline::MAX_STAMPS
                && pauses.len() <= Timeline::MAX_PAUSES
                && pauses.is_sorted_by_key(|pause| pause.after)
                && timings.millis.len() <= Timeline::MAX_LAPS
        };
        match self.timeline.len() {
            0 => Err(NotWitnessed::NoStamps),
            // Parsed, it could take up many times its size.
            bytes if bytes > Timeline::max_bytes(u32::MAX, tick_rate) => {
                Err(NotWitnessed::BadTimeline)
            }
            _ => {
                let timeline = serde_json::from_slice(self.timeline).ok();
                timeline.filter(is_valid).ok_or(NotWitnessed::BadTimeline)
            }
        }
    }
}
