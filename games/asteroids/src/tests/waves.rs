use super::*;

#[test]
fn a_run_opens_with_a_few_large_rocks_far_from_the_ship() {
    for seed in 0..200 {
        let world = World::new(seed, &RULES);
        assert_eq!((world.count(Size::Large), world.live_objects()), (4, 5), "seed {seed}");
        assert_eq!(world.rocks.touching(world.ship.place, 80), None, "seed {seed}");
    }
}

#[test]
fn clearing_a_wave_scores_and_brings_a_larger_one() {
    let mut world = quiet_field();
    world.player.safe_until = u32::MAX;
    world.clear_wave();
    world.wait(10 * CHORE_FRAMES);
    assert_eq!((world.wave.number, world.count(Size::Large), world.player.score), (2, 6, 250));
}

#[test]
fn the_fourth_wave_lasts_until_its_boss_is_dead_and_leaves_a_life() {
    let mut world = quiet_field();
    (0..6).for_each(|_| world.clear_wave());
    assert_eq!((world.wave.number, world.boss().is_some()), (4, true));

    world.damage_enemy(0, 40);
    assert!(world.pickups.iter().map(|(_, pickup)| pickup.power).eq([Power::Life]));
    world.clear_wave();
    assert_eq!((world.wave.number, world.tally.bosses), (5, 1));
    assert_eq!(world.full_health(Kind::Boss), 60);
}
