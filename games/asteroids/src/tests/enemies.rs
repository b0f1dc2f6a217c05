use super::*;

fn facing(kind: Kind) -> World {
    let mut world = quiet_field();
    world.add_enemy(kind, AHEAD);
    world.enemies.steer(0, Vector::ZERO);
    world
}

#[test]
fn a_seeker_rams_a_ship_that_sits_still() {
    let mut world = facing(Kind::Seeker);
    world.wait(180);
    assert_eq!((world.player.lives, world.enemies.len(), world.bolts.len()), (2, 0, 0));
}

#[test]
fn a_gunner_holds_its_fire_at_first_and_then_hits_a_ship_that_sits_still() {
    let mut world = facing(Kind::Gunner);
    world.wait(49);
    assert_eq!(world.bolts.len(), 0);
    world.wait(70);
    assert_eq!((world.player.lives, world.enemies.len()), (2, 1));
}

#[test]
fn a_pulsar_fires_evenly_in_every_direction() {
    let mut world = facing(Kind::Pulsar);
    world.wait(50);
    let sum = world.bolts.iter().fold(Vector::ZERO, |sum, (bolt, _)| sum + bolt.velocity);
    assert_eq!((world.bolts.len(), sum), (8, Vector::ZERO));
}

#[test]
fn each_kind_takes_its_own_number_of_shots() {
    for (kind, shots) in [(Kind::Seeker, 1), (Kind::Gunner, 2), (Kind::Pulsar, 4), (Kind::Boss, 40)]
    {
        let mut world = facing(kind);
        world.enemies[0].acts_at = u32::MAX;
        for _ in 0..shots {
            assert_eq!(world.enemies.len(), 1, "{kind:?}");
            world.hold(Controls::FIRE, 1);
            world.wait(20);
        }
        assert_eq!(world.enemies.len(), 0, "{kind:?}");
    }
}

#[test]
fn a_boss_fires_more_when_hurt_and_launches_seekers() {
    let bolts_at = |health| {
        let mut world = facing(Kind::Boss);
        world.player.safe_until = u32::MAX;
        world.enemies[0].health = health;
        world.wait(200);
        let bolts = world.bolts.len();
        world.wait(100);
        assert_eq!(world.enemies[1].kind, Kind::Seeker);
        bolts
    };
    assert_eq!([bolts_at(21), bolts_at(20)], [16, 24]);
}
