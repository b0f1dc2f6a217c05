use std::iter::repeat_n;

use reprise_integrity::signals::{Flag, Thresholds, copied_tape, likeliest};

use crate::run::{Run, numbers};

fn played(player: u64) -> Run {
    let holds = numbers(player).flat_map(|number| repeat_n(number % 16, 3 + number as usize / 16));
    Run::of(Some(60), 4, holds.take(3_600))
}

fn edited(run: &Run, edit: impl FnOnce(&mut Vec<u64>)) -> Run {
    let mut copy = run.clone();
    edit(&mut copy.inputs);
    copy
}

/// The share of `later` that is found to be in `earlier`, by way of its marks.
fn shared(earlier: &Run, later: &Run, same_player: bool) -> Option<u32> {
    let (earlier, later) = (earlier.inspect().sketch?, later.inspect().sketch?);
    later.probes().find(|&probe| earlier.marks().any(|mark| mark == probe))?;
    match copied_tape(&later, &earlier.to_bytes(), "".into(), same_player, &Thresholds::default())?
    {
        Flag::CopiedTape { shared_percent, .. } => Some(shared_percent),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_copy_is_found_when_frames_are_changed_shifted_cut_or_appended() {
    let original = played(1);
    let copies = [
        (original.clone(), 100),
        (edited(&original, |it| (9..3_600).step_by(400).for_each(|at| it[at] ^= 1)), 65),
        (edited(&original, |it| it.insert(0, 0)), 99),
        (edited(&original, |it| it.truncate(900)), 100),
        (edited(&original, |it| it.extend((2..12).flat_map(|other| played(other).inputs))), 100),
    ];
    for (case, (copy, least)) in copies.iter().enumerate() {
        assert!(shared(&original, copy, true) >= Some(*least), "case {case}");
    }
}

#[test]
fn another_run_or_seed_or_a_tape_that_anyone_would_play_is_no_copy() {
    assert_eq!(shared(&played(1), &played(2), false), None);
    assert_eq!(shared(&played(1), &Run { seed: 2, ..played(1) }, false), None);
    let turbo = Run::of(Some(60), 4, (0..3_600).map(|frame| frame / 4 % 2));
    assert_eq!(shared(&turbo, &turbo, false), None);
}

#[test]
fn moves_may_repeat_an_opening_or_ones_own_last_try() {
    let solved = Run::of(None, 2, numbers(1).take(200));
    let opening = edited(&solved, |it| drop(it.splice(90.., numbers(2).take(110))));
    assert_eq!(shared(&solved, &solved, false), Some(100));
    assert_eq!(shared(&solved, &solved, true), None);
    assert_eq!(shared(&solved, &opening, false), None);
}

#[test]
fn the_runs_found_most_often_are_compared_and_the_earlier_first() {
    assert_eq!(likeliest(vec![9, 4, 7, 9, 2, 5]), [9, 2, 4]);
}
