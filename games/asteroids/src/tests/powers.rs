use super::*;

#[test]
fn a_shield_takes_one_hit() {
    let mut world = quiet_field();
    world.pick_up(Power::Shield);
    world.crash();
    assert_eq!((world.player.lives, world.player.shielded), (3, false));
    world.wait(SAFE_FRAMES);
    world.crash();
    assert_eq!(world.player.lives, 2);
}

#[test]
fn spread_and_rapid_fire_add_up_and_wear_off() {
    let mut world = quiet_field();
    assert_eq!(world.shots_fired_in(30), 3);
    world.pick_up(Power::Rapid);
    assert_eq!(world.shots_fired_in(30), 5);
    world.pick_up(Power::Spread);
    assert_eq!(world.shots_fired_in(30), 15);
    world.wait(POWER_FRAMES);
    assert_eq!(world.shots_fired_in(30), 3);
}

#[test]
fn a_nova_clears_bolts_raiders_and_small_rocks() {
    let mut world = quiet_field();
    world.still_rock(Size::Small, AHEAD);
    world.launch_bolt(AHEAD, Vector::ZERO);
    world.add_enemy(Kind::Pulsar, AHEAD);
    world.pick_up(Power::Nova);
    assert_eq!((world.bolts.len(), world.enemies.len(), world.count(Size::Small)), (0, 0, 0));
    assert_eq!(world.count(Size::Medium), 1);
}

#[test]
fn a_power_up_that_is_left_alone_disappears() {
    let mut world = quiet_field();
    world.drop_power(Power::Life, FAR_CORNER);
    world.wait(590);
    assert_eq!(world.pickups.len(), 1);
    world.wait(10 + CHORE_FRAMES);
    assert_eq!((world.pickups.len(), world.player.lives), (0, 3));
}
