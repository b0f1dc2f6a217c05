use reprise_integrity::signals::Flag;

use crate::run::{Run, numbers};

/// Presses bit 2. Each stroke is frames down, then frames up.
fn pressing(strokes: impl IntoIterator<Item = (u64, u64)>) -> Vec<u64> {
    let frames = |(down, up)| (0..down + up).map(move |frame| if frame < down { 4 } else { 0 });
    strokes.into_iter().flat_map(frames).collect()
}

fn by_hand(strokes: usize) -> Vec<u64> {
    pressing(numbers(1).take(strokes).map(|number| (3 + number % 3, 3 + number / 3 % 4)))
}

fn flags(tick_rate: u32, inputs: Vec<u64>) -> Vec<Flag> {
    Run::of(Some(tick_rate), 8, inputs).inspect().flags
}

#[test]
fn a_bot_that_is_switched_on_late_in_a_long_run_is_flagged() {
    let mut inputs = by_hand(2_000);
    assert_eq!(flags(60, inputs.clone()), []);
    inputs.resize(21_600, 0);
    inputs.extend(pressing(numbers(2).take(30).map(|number| (1, 5 + number % 9))));
    let flag = Flag::QuickPresses { bit: 2, from_frame: 21_600, presses: 30, quick_presses: 29 };
    assert_eq!(flags(60, inputs), [flag]);
}

#[test]
fn a_turbo_button_is_too_even_unless_frames_are_long() {
    assert_eq!(flags(60, pressing([(4, 4); 40])), []);
    let flag = Flag::EvenPresses { bit: 2, until_frame: 320, even_presses: 40, period_frames: 8 };
    assert_eq!(flags(60, pressing([(4, 4); 41])), [flag]);
    assert_eq!(flags(10, pressing([(1, 1); 500])), []);
}

#[test]
fn an_axis_that_was_not_declared_is_not_taken_for_buttons() {
    let sweep = (0..3_600).map(|frame| (128.0 + 90.0 * (f64::from(frame) / 50.0).sin()) as u64);
    assert_eq!(flags(60, sweep.collect()), []);
}

#[test]
fn a_turn_based_run_is_judged_by_the_servers_clock_alone() {
    let run = Run::of(None, 8, pressing([(1, 1); 100]));
    assert_eq!(run.clone().received_at(60_000).inspect().flags, []);
    let flag = Flag::QuickMoves { moves: 200, millis: 5_000 };
    assert_eq!(run.received_at(5_000).inspect().flags, [flag]);
}
