use super::*;

#[test]
fn thrust_carries_the_ship_over_the_edge_and_drag_stops_it() {
    let mut world = quiet_field();
    world.hold(Controls::THRUST, 120);
    assert!(world.ship.velocity().y < 0 && world.ship.place.y > 0, "{:?}", world.ship);
    world.wait(300);
    assert_eq!(world.ship.velocity(), Vector::ZERO);
}

#[test]
fn a_tap_turns_finely_and_a_hold_turns_fast() {
    let turned = |controls, frames| {
        let mut world = quiet_field();
        world.hold(controls, frames);
        world.ship.heading
    };
    assert_eq!(turned(Controls::LEFT, 3), Angle::UP.turned(-3));
    assert_eq!(turned(Controls::RIGHT, 30), Angle::UP.turned(102));
    assert_eq!(turned(Controls::LEFT | Controls::RIGHT, 30), Angle::UP);
}

#[test]
fn a_shot_splits_a_rock_and_scores() {
    let cases = [(Size::Large, [0, 3], 20), (Size::Medium, [3, 1], 30), (Size::Small, [0, 1], 50)];
    for (size, small_and_medium, points) in cases {
        let mut world = quiet_field();
        world.still_rock(size, AHEAD);
        world.hold(Controls::FIRE, 1);
        world.wait(20);
        assert_eq!([world.count(Size::Small), world.count(Size::Medium)], small_and_medium);
        assert_eq!((world.count(Size::Large), world.shots.len()), (0, 0));
        assert_eq!(world.player.score, points);
    }
}

#[test]
fn a_shot_that_misses_is_spent() {
    let mut world = quiet_field();
    assert_eq!(world.shots_fired_in(1), 1);
    world.wait(crate::SHOT_FRAMES);
    assert_eq!(world.shots.len(), 0);
}

#[test]
fn the_checksum_sees_a_difference_that_no_other_stat_does() {
    let (mut still, mut turned) = (quiet_field(), quiet_field());
    still.wait(1);
    turned.hold(Controls::LEFT, 1);
    let differs = |index| still.stat(index) != turned.stat(index);
    assert_eq!([0, 1, 2, 3, 4, 5].map(differs), [false, false, false, false, false, true]);
}
