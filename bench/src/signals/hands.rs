//! A model of hands, and of the programs that stand in for them.

use super::{dice::Dice, run::Run, share};

const LEFT: u64 = 1;
const RIGHT: u64 = 2;
const THRUST: u64 = 4;
const FIRE: u64 = 8;

pub fn figures(runs: u64) -> [(&'static str, f64); 4] {
    let is_flagged = |run: Run| run.is_flagged("inhuman_input");
    let bot = |dice: &mut Dice| {
        let played =
            asteroids_bot::play(dice.below(1 << 30) as u64, dice.spread(900.0..7_200.0) as u32);
        Run { frames: played.frames, tape: played.tape, ..Run::of(Some(60), 4, &[]) }
    };
    [
        ("inhuman_input_bot_caught", share(runs / 20, |dice| is_flagged(bot(dice)))),
        ("inhuman_input_caught", share(runs, |dice| is_flagged(aided(dice)))),
        ("inhuman_input_false", share(runs, |dice| is_flagged(honest(dice)))),
        ("inhuman_input_analog_false", share(runs / 4, |dice| is_flagged(steered(dice)))),
    ]
}

/// Turns one way or the other, thrusts, and either holds the trigger or taps it as fast as it can.
pub fn buttons(dice: &mut Dice, tick_rate: u32, secs: f64) -> Vec<u64> {
    let mut pad = Pad::new(tick_rate, secs);
    let (turn, rest) = (dice.spread(80.0..300.0), dice.spread(100.0..600.0));
    // No finger is off a key in less than 30 ms.
    pad.press(|| {
        (
            dice.pick(&[LEFT, RIGHT]),
            30.0 + dice.around(turn - 30.0, 0.7),
            30.0 + dice.around(rest, 0.8),
        )
    });
    pad.press(|| (THRUST, dice.around(350.0, 0.7), dice.around(1_500.0, 0.8)));
    if dice.chance(0.3) {
        pad.press(|| (FIRE, dice.around(3_000.0, 0.8), dice.around(500.0, 0.8)));
    } else {
        let (period, variation) = (1e3 / dice.within(4.0..12.0), dice.within(0.06..0.25));
        let down = dice.within(0.35..0.55);
        let mut part = |share: f64| dice.around(period * share, variation);
        pad.press(|| (FIRE, part(down), part(1.0 - down)));
    }
    pad.inputs
}

fn honest(dice: &mut Dice) -> Run {
    let (tick_rate, secs) = (dice.pick(&[20, 30, 60, 120]), dice.spread(20.0..600.0));
    Run::of(Some(tick_rate), 4, &buttons(dice, tick_rate, secs))
}

/// Buttons, and a trembling stick of 6 or 8 bits, which half of the manifests do not declare.
fn steered(dice: &mut Dice) -> Run {
    let (bits, secs) = (dice.pick(&[6, 8]), dice.spread(20.0..300.0));
    let (mut stick, mut aim) = (0.5, 0.5);
    let mut inputs = buttons(dice, 60, secs);
    for input in &mut inputs {
        aim = if dice.chance(0.02) { dice.within(0.0..1.0) } else { aim };
        stick += (aim - stick) * 0.15;
        let reading = (stick + dice.within(-0.005..0.005)).clamp(0.0, 0.999);
        *input |= ((reading * f64::from(1 << bits)) as u64) << 4;
    }
    let analog_mask = if dice.chance(0.5) { !0xf } else { 0 };
    Run { analog_mask, ..Run::of(Some(60), 4 + bits, &inputs) }
}

/// Hands steer, and the trigger is a turbo button, or a script that taps for one frame.
fn aided(dice: &mut Dice) -> Run {
    let (tick_rate, secs) = (dice.pick(&[60, 120]), dice.spread(20.0..300.0));
    let mut inputs = buttons(dice, tick_rate, secs);
    let (is_turbo, period) = (dice.chance(0.5), 2 + dice.below(tick_rate as usize / 5));
    for (frame, input) in inputs.iter_mut().enumerate() {
        let fires = if is_turbo { frame % period < period / 2 } else { dice.chance(0.08) };
        *input = *input & !FIRE | if fires { FIRE } else { 0 };
    }
    Run::of(Some(tick_rate), 4, &inputs)
}

struct Pad {
    frame_millis: f64,
    inputs: Vec<u64>,
}

impl Pad {
    fn new(tick_rate: u32, secs: f64) -> Self {
        let rate = f64::from(tick_rate);
        Self { frame_millis: 1e3 / rate, inputs: vec![0; (secs * rate) as usize] }
    }

    /// Each stroke is a button, and the milliseconds down and then up. The game samples it once a
    /// frame, and misses no tap.
    fn press(&mut self, mut stroke: impl FnMut() -> (u64, f64, f64)) {
        let mut now = 0.0;
        while now < self.inputs.len() as f64 * self.frame_millis {
            let (button, down, up) = stroke();
            let [from, until] =
                [now + up, now + up + down].map(|at| (at / self.frame_millis) as usize);
            let held = self.inputs.iter_mut().skip(from).take((until - from).max(1));
            held.for_each(|input| *input |= button);
            now += up + down;
        }
    }
}
