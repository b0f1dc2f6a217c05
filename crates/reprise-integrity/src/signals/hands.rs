//! Presses that are quicker, or more even, than a finger's.

use super::{Flag, Thresholds, thresholds::reaches};
use crate::{Millis, Play};

/// A key is down for 40 ms at the very least.
const QUICK_HOLD_MILLIS: u32 = 25;
/// Few can tap 15 times a second.
const QUICK_PERIOD_MILLIS: u32 = 67;
/// Fewer are a slip, or a switch that bounces.
const MIN_QUICK_PRESSES: u32 = 20;
/// Each is judged by itself, so that playing by hand for the rest of the run hides nothing.
const STRETCH_SECS: u32 = 30;
/// Longer frames round a steady hand's presses to the same length.
const MIN_TICK_RATE_FOR_EVENNESS: u32 = 30;
/// Buttons are held in few combinations. More are an axis that the manifest does not declare.
const MAX_COMBINATIONS: usize = 32;
/// A few moves may be typed ahead.
const MIN_MOVES: u32 = 50;

pub(crate) fn inhuman_input(play: &Play, thresholds: &Thresholds) -> Option<Flag> {
    match play.tick_rate {
        Some(tick_rate) => judge_presses(play, tick_rate, thresholds),
        None => judge_moves(play.frames, play.received_at - play.issued_at, thresholds),
    }
}

/// A turn-based tape holds no times, so there is only the server's clock.
fn judge_moves(moves: u32, millis: Millis, thresholds: &Thresholds) -> Option<Flag> {
    let per_second = i64::from(moves) * 1_000 / millis.max(1);
    (moves >= MIN_MOVES && reaches(per_second, thresholds.moves_per_second))
        .then_some(Flag::QuickMoves { moves, millis })
}

fn judge_presses(play: &Play, tick_rate: u32, thresholds: &Thresholds) -> Option<Flag> {
    let mut pad = Pad::new(play, tick_rate);
    let stretch = STRETCH_SECS * tick_rate;
    let mut inputs = play.inputs().map(|input| input & !play.analog_mask);
    for from_frame in (0..play.frames).step_by(stretch as usize) {
        for (frame, input) in (from_frame..from_frame + stretch).zip(&mut inputs) {
            if input != pad.held {
                pad.change(frame, input)?;
            }
        }
        let mut buttons = (0..).zip(&mut pad.buttons);
        let flag = buttons.find_map(|(bit, button)| button.judge(bit, from_frame, thresholds));
        if flag.is_some() {
            return flag;
        }
    }
    None
}

struct Pad {
    tick_rate: u32,
    held: u64,
    /// Not kept if the manifest says which bits are analog, since the rest are then buttons.
    combinations: Option<Vec<u64>>,
    buttons: Vec<Button>,
}

impl Pad {
    fn new(play: &Play, tick_rate: u32) -> Self {
        Self {
            tick_rate,
            held: 0,
            combinations: (play.analog_mask == 0).then(Vec::new),
            buttons: vec![Button::default(); play.input_bits.get().into()],
        }
    }

    /// `None` once the input cannot be buttons.
    fn change(&mut self, frame: u32, input: u64) -> Option<()> {
        if let Some(seen) = self.combinations.as_mut().filter(|seen| !seen.contains(&input)) {
            seen.push(input);
        }
        let mut changed = input ^ self.held;
        self.held = input;
        while changed != 0 {
            let bit = changed.trailing_zeros();
            changed &= changed - 1;
            let button = &mut self.buttons[bit as usize];
            if input >> bit & 1 == 1 {
                button.press(frame, self.tick_rate);
            } else {
                button.released_at = frame;
            }
        }
        self.combinations.as_ref().is_none_or(|seen| seen.len() <= MAX_COMBINATIONS).then_some(())
    }
}

/// In frames: how long a button was down, and how long until its next press.
#[derive(Clone, Copy, Default, PartialEq)]
struct Stroke {
    hold: u32,
    period: u32,
}

#[derive(Clone, Copy, Default)]
struct Streak {
    stroke: Stroke,
    length: u32,
    until_frame: u32,
}

#[derive(Clone, Default)]
struct Button {
    pressed_at: Option<u32>,
    released_at: u32,
    presses: u32,
    quick_presses: u32,
    streak: Streak,
    longest: Streak,
}

impl Button {
    /// Only now is the whole of the last stroke known.
    fn press(&mut self, frame: u32, tick_rate: u32) {
        let Some(last) = self.pressed_at.replace(frame) else { return };
        let stroke = Stroke { hold: self.released_at - last, period: frame - last };
        let is_under = |frames: u32, millis: u32| frames.saturating_mul(1_000) < millis * tick_rate;
        let is_quick = is_under(stroke.hold, QUICK_HOLD_MILLIS)
            || is_under(stroke.period, QUICK_PERIOD_MILLIS);
        self.presses += 1;
        self.quick_presses += u32::from(is_quick);

        let length = if stroke == self.streak.stroke { self.streak.length + 1 } else { 1 };
        self.streak = Streak { stroke, length, until_frame: frame };
        if length > self.longest.length && tick_rate >= MIN_TICK_RATE_FOR_EVENNESS {
            self.longest = self.streak;
        }
    }

    /// Ends the stretch that began at `from_frame`.
    fn judge(&mut self, bit: u32, from_frame: u32, thresholds: &Thresholds) -> Option<Flag> {
        let presses = std::mem::take(&mut self.presses);
        let quick_presses = std::mem::take(&mut self.quick_presses);
        if quick_presses >= MIN_QUICK_PRESSES
            && reaches(quick_presses * 100 / presses, thresholds.quick_percent)
        {
            return Some(Flag::QuickPresses { bit, from_frame, presses, quick_presses });
        }
        let Streak { stroke, length: even_presses, until_frame } = self.longest;
        let flag =
            Flag::EvenPresses { bit, until_frame, even_presses, period_frames: stroke.period };
        reaches(even_presses, thresholds.even_presses).then_some(flag)
    }
}
