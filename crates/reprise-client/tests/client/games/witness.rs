use std::time::Duration;

use reprise_client::games::{Level, Recording};

use super::world::*;
use crate::support::*;

/// Three frames of the game last 50 ms.
fn play(world: &World, device: &Device, run: &mut Recording, frames: u32, millis_for_three: u64) {
    for _ in 0..frames / 3 {
        world.time.pass(Duration::from_millis(millis_for_three), &device.client);
        (0..3).for_each(|_| run.record(0).unwrap());
        let due = (run.frames() as usize + 117) / 180;
        until(|| run.stamps() >= due);
    }
}

fn level(device: &Device) -> (Level, Option<String>) {
    let accepted = device.accepted();
    (accepted.level, accepted.not_witnessed)
}

#[test]
fn a_run_at_its_pace_is_witnessed_though_it_waits_in_the_outbox_through_a_restart() {
    let world = World::new();
    let device = world.device();
    let mut run = device.record(0);
    play(&world, &device, &mut run, 480, 50);
    device.proxy.spoil("/run", Network::Down);
    run.submit([].into()).unwrap();
    assert_eq!(run.stamps(), 4);
    device.await_setback();
    drop(run);

    world.time.pass(Duration::from_secs(30), &device.client);
    device.await_rest();
    device.kill();
    device.proxy.set(Network::Up);
    let device = device.restart();
    device.reconnect();
    assert_eq!(level(&device), (Level::Witnessed, None));
}

#[test]
fn slow_motion_and_a_pause_past_the_budget_lose_the_level() {
    let world = World::new();
    let device = world.device();
    for (millis_for_three, pause_secs, why) in [(100, 0, "too_slow"), (50, 20, "paused_too_long")] {
        let mut run = device.record(0);
        play(&world, &device, &mut run, 120, millis_for_three);
        world.time.pass(Duration::from_secs(pause_secs), &device.client);
        play(&world, &device, &mut run, 240, millis_for_three);
        run.submit([].into()).unwrap();
        assert_eq!(level(&device), (Level::Online, Some(why.into())));
    }
}
