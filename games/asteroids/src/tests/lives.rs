use super::*;

#[test]
fn a_lost_ship_returns_protected_for_a_while() {
    let mut world = quiet_field();
    world.still_rock(Size::Small, world.ship.place);
    world.wait(1);
    assert!(world.ship().is_none());
    world.wait(WRECK_FRAMES);
    world.still_rock(Size::Small, world.ship.place);
    world.wait(SAFE_FRAMES - 1);
    assert_eq!((world.ship().is_some(), world.player.lives), (true, 2));
    world.wait(1);
    assert_eq!(world.player.lives, 1);
}

#[test]
fn the_run_ends_after_the_last_wreck_whatever_is_scored_meanwhile() {
    let mut world = quiet_field();
    world.player.lives = 1;
    world.crash();
    world.score(10_000, Vector::ZERO);
    world.wait(WRECK_FRAMES - 1);
    assert_eq!(world.step(0), Step::Over);
}

#[test]
fn points_earn_ships_up_to_a_limit() {
    let mut world = quiet_field();
    world.score(9_999, Vector::ZERO);
    assert_eq!(world.player.lives, 3);
    world.score(1, Vector::ZERO);
    assert_eq!(world.player.lives, 4);
    (0..9).for_each(|_| world.score(10_000, Vector::ZERO));
    assert_eq!(world.player.lives, MAX_LIVES);
}

#[test]
fn a_streak_multiplies_points_until_a_ship_is_lost() {
    let mut world = quiet_field();
    (0..KILLS_PER_MULTIPLIER).for_each(|_| world.score_kill(0, Vector::ZERO));
    world.score_kill(50, Vector::ZERO);
    world.crash();
    world.score_kill(7, Vector::ZERO);
    assert_eq!(world.player.score, 107);
}

#[test]
fn an_idle_or_spinning_player_is_out_within_a_minute() {
    for seed in 0..50 {
        for controls in [0, Controls::FIRE, Controls::LEFT | Controls::FIRE] {
            let mut world = World::new(seed, &RULES);
            let over = (0..3600).any(|_| world.step(controls.into()) == Step::Over);
            assert!(over, "seed {seed}, controls {controls}");
        }
    }
}

#[test]
fn any_rules_and_any_inputs_can_be_played() {
    let extremes: [&[i64]; 4] =
        [&[], &[i64::MIN; 8], &[i64::MAX; 8], &[6, 1, 1_000_000, 1000, 1, 1, 1, 1_000_000]];
    for (seed, rules) in (0..).zip(extremes) {
        let mut world = World::new(seed, rules);
        for frame in 0..50_000 {
            if world.step(crate::random::mix(frame / 20)) == Step::Over {
                break;
            }
            assert!(world.player.lives <= MAX_LIVES, "seed {seed}");
        }
    }
}
