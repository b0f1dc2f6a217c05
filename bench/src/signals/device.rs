//! A device that plays with the SDK's own stopwatch, over a network that delays and loses.

use reprise_protocol::{Stopwatch, Timeline};

use super::{dice::Dice, run::Run};

const JITTER_MILLIS: f64 = 500.0;
const LOSS: f64 = 0.01;

pub struct Device {
    /// Its clock's speed, over the server's.
    pub clock: f64,
    /// The game's speed by that clock.
    speed: f64,
    pub pauses_per_minute: f64,
    /// Whether its clock stops in a pause, as that of some does in sleep.
    pub sleeps: bool,
    latency: f64,
}

impl Device {
    pub fn honest(dice: &mut Dice) -> Self {
        let (clock, latency) = (dice.within(0.995..1.005), dice.within(5.0..200.0));
        Self { clock, speed: 1.0, pauses_per_minute: 0.0, sleeps: false, latency }
    }

    pub fn at(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    pub fn play(&self, dice: &mut Dice, millis: f64) -> Run {
        let tick_rate = dice.pick(&[10, 30, 60, 120]);
        let mut run = Run::lasting(tick_rate, millis);
        // The device's clock is `now`, and the server's is `offset` ahead of that at true speed.
        let mut stopwatch = Stopwatch::start(tick_rate, 0);
        let (mut now, mut offset) = (dice.within(0.0..400.0), self.trip(dice));
        let mut stamped = 0;
        for frames in 1..=run.frames {
            now += run.millis_of(1) / self.speed;
            if stopwatch.frame(now as u64) && self.ask(dice, &mut run, frames, now, offset) {
                stamped = frames;
            }
            if frames % tick_rate == 0 {
                let (seen, unseen) = self.interruption(dice);
                (now, offset) = (now + seen, offset + unseen);
            }
        }
        let frames = run.frames;
        if stamped < frames {
            self.ask(dice, &mut run, frames, now, offset);
        }
        run.received_at = offset + now / self.clock + (0..3).map(|_| self.trip(dice)).sum::<f64>();
        run.timeline = Timeline { stamps: run.timeline.stamps, ..stopwatch.stop(now as u64) };
        run
    }

    fn ask(&self, dice: &mut Dice, run: &mut Run, frames: u32, now: f64, offset: f64) -> bool {
        let (there, back) = (self.trip(dice), self.trip(dice));
        let came = !dice.chance(LOSS) && there + back <= Stopwatch::STAMP_TIMEOUT_MILLIS as f64;
        if came {
            run.stamp(frames, offset + now / self.clock + there);
        }
        came
    }

    fn trip(&self, dice: &mut Dice) -> f64 {
        self.latency + dice.within(0.0..JITTER_MILLIS)
    }

    /// What one second loses: by the device's clock, and without its knowing.
    fn interruption(&self, dice: &mut Dice) -> (f64, f64) {
        if dice.chance(self.pauses_per_minute / 60.0) {
            let pause = dice.spread(1e3..600e3);
            return if self.sleeps { (1e3, pause) } else { (pause, 0.0) };
        }
        let dropped_frames = if dice.chance(0.05) { dice.within(0.0..100.0) } else { 0.0 };
        (dropped_frames, 0.0)
    }
}
