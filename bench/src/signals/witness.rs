use super::{cheats, device::Device, dice::Dice, run::Run, share};

const MINUTE: f64 = 60e3;

/// Half of these are the hardest case: just a minute by the wall clock, or just 80 %.
pub fn slow_motion_caught(runs: u64) -> f64 {
    share(runs, |dice| {
        let wall = if dice.chance(0.5) { MINUTE } else { dice.spread(MINUTE..10.0 * MINUTE) };
        let speed = if dice.chance(0.5) { 0.8 } else { dice.within(0.25..0.8) };
        let run = match cheats::ALL.get(dice.below(cheats::ALL.len() + 1)) {
            Some(cheat) => {
                let tick_rate = dice.pick(&[10, 30, 60, 120]);
                let mut run = Run { received_at: wall, ..Run::lasting(tick_rate, wall * speed) };
                cheat(dice, &mut run, wall);
                run
            }
            None => with_speed_hack(dice, speed).play(dice, wall * speed),
        };
        !run.is_witnessed()
    })
}

pub fn honest_demoted(runs: u64) -> f64 {
    share(runs, |dice| {
        let millis = dice.spread(10e3..20.0 * MINUTE);
        !Device::honest(dice).play(dice, millis).is_witnessed()
    })
}

/// The slowest that the best cheat can go: one who starts at once, and claims a slow start.
pub fn limits() -> [(&'static str, f64); 2] {
    let slowest = |millis: f64| {
        let passes = |&speed: &f64| {
            let (mut run, lost) = (Run::lasting(60, millis), millis / speed - millis);
            let allowed = |played: f64| lost - (millis - played) / 100.0;
            cheats::stamp_when(&mut run, 10, |played| {
                played + allowed(played).max(played * lost / millis)
            });
            run.is_witnessed()
        };
        (500..=1_000).map(|speed| f64::from(speed) / 1e3).find(passes).unwrap_or(f64::NAN)
    };
    [
        ("slowest_witnessed_minute", slowest(MINUTE)),
        ("slowest_witnessed_10_min", slowest(10.0 * MINUTE)),
    ]
}

pub fn drift(runs: u64) -> [(&'static str, f64); 2] {
    let is_flagged = |dice: &mut Dice, device: Device| {
        let millis = dice.spread(30e3..5.0 * MINUTE);
        let mut run = device.play(dice, millis);
        run.received_at += dice.pick(&[0.0, 0.0, MINUTE, 600.0 * MINUTE]);
        run.is_flagged("timing_drift")
    };
    let caught = share(runs, |dice| {
        let speed = dice.within(0.4..0.85);
        let device = match dice.chance(0.5) {
            true => with_speed_hack(dice, speed),
            false => Device::honest(dice).at(speed),
        };
        is_flagged(dice, device)
    });
    let false_alarms = share(runs, |dice| {
        let mut device = Device::honest(dice);
        (device.pauses_per_minute, device.sleeps) = (dice.within(0.0..2.0), dice.chance(0.3));
        // A few cannot quite keep up.
        let speed = if dice.chance(0.05) { dice.within(0.88..1.0) } else { 1.0 };
        is_flagged(dice, device.at(speed))
    });
    [("timing_drift_caught", caught), ("timing_drift_false", false_alarms)]
}

/// The SDK is untouched, and the clock that it reads is slowed.
fn with_speed_hack(dice: &mut Dice, speed: f64) -> Device {
    let mut device = Device::honest(dice);
    device.clock = speed;
    device
}
