//! Ways to play slowly and still look on time. These cheats have written their own clients, and have
//! a network with no delay.

use reprise_protocol::Pause;

use super::{dice::Dice, run::Run};

/// Makes a run that took `wall` milliseconds look as good as it can.
pub type Cheat = fn(&mut Dice, &mut Run, f64);

pub const ALL: [Cheat; 8] = [
    asks_at_once,
    keeps_the_best_of_many,
    leaves_a_gap,
    declares_pauses,
    banks_time,
    rewinds,
    finishes_slowly,
    stamps_a_decoy,
];

/// Asks for each stamp the moment that its frames exist, which no cheat can better at an even speed.
fn asks_at_once(dice: &mut Dice, run: &mut Run, wall: f64) {
    let secs = dice.pick(&[1, 3, 10]);
    stamp_evenly(run, secs, wall);
}

/// Has a stamp for every second, and sends those that are least behind.
fn keeps_the_best_of_many(dice: &mut Dice, run: &mut Run, wall: f64) {
    stamp_evenly(run, 1, wall);
    let stamps = &mut run.timeline.stamps;
    let last = stamps.pop();
    stamps.truncate(1 + dice.below(stamps.len()));
    stamps.extend(last.filter(|_| dice.chance(0.5)));
}

/// Plays a second at full speed, and is next heard of at the end.
fn leaves_a_gap(_: &mut Dice, run: &mut Run, wall: f64) {
    run.stamp(second(run), 1e3);
    run.stamp(run.frames, wall);
}

/// Calls all the time lost a pause: once at the start, or a little before each stamp.
fn declares_pauses(dice: &mut Dice, run: &mut Run, wall: f64) {
    stamp_evenly(run, 10, wall);
    let count = dice.pick(&[1, run.timeline.stamps.len() as u32]);
    let millis = (wall - run.millis_of(run.frames)) as u32 / count;
    let pauses = (0..count).map(|at| Pause { after: at * 10 * second(run), millis });
    run.timeline.pauses = pauses.collect();
}

/// Races through the start, holds those stamps back until they are due, and then slows down.
fn banks_time(dice: &mut Dice, run: &mut Run, wall: f64) {
    let length = run.millis_of(run.frames);
    let easy = length * dice.within(0.1..0.9);
    let raced = easy / dice.within(1.0..4.0);
    let slope = (wall - raced) / (length - easy);
    stamp_when(run, 10, |played| (raced + (played - easy) * slope).max(played + 3e3));
}

/// Plays at full speed, goes back now and then, and drops the stamps of what was undone.
fn rewinds(dice: &mut Dice, run: &mut Run, wall: f64) {
    let length = run.millis_of(run.frames);
    let points: Vec<_> = (0..=dice.below(30)).map(|_| dice.within(0.0..length)).collect();
    let each = (wall - length) / points.len() as f64;
    let lost = |played| points.iter().filter(|&&point| point < played).count() as f64 * each;
    stamp_when(run, dice.pick(&[3, 10]), |played| played + lost(played));
}

/// Is on time at every stamp, and spends all the rest on the frames after the last.
fn finishes_slowly(dice: &mut Dice, run: &mut Run, _: f64) {
    stamp_when(run, dice.pick(&[3, 10]), |played| played);
    run.timeline.stamps.pop();
}

/// Has a tape stamped on time, while playing another that differs in one frame.
fn stamps_a_decoy(dice: &mut Dice, run: &mut Run, _: f64) {
    stamp_when(run, 3, |played| played);
    let frame = dice.below(run.tape.len());
    run.tape[frame] ^= 1;
}

fn stamp_evenly(run: &mut Run, secs: u32, wall: f64) {
    let slowdown = wall / run.millis_of(run.frames);
    stamp_when(run, secs, |played| played * slowdown);
}

/// A stamp for every few seconds of play and for the end, at the time that `when` gives that play.
pub fn stamp_when(run: &mut Run, secs: u32, when: impl Fn(f64) -> f64) {
    let step = secs * second(run);
    for frames in (step..run.frames).step_by(step as usize).chain([run.frames]) {
        run.stamp(frames, when(run.millis_of(frames)));
    }
}

fn second(run: &Run) -> u32 {
    run.tick_rate.unwrap_or(1)
}
