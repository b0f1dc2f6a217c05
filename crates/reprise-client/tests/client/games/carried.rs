use reprise_client::{
    Carry, Carrying, Notice,
    games::{Ending, Level, Progress},
    link::Link,
};

use super::world::*;
use crate::support::*;

/// One that has never reached the server, and so has no key package to offer.
fn carrier(world: &World) -> Device {
    let mut carrier = world.device();
    carrier.proxy.set(Network::Down);
    carrier.config.carry = Some(Carry::default());
    carrier.restart()
}

fn hand_over(device: &Device, carrier: &Device) {
    let meeting = join(&device.client, &carrier.client);
    until(|| device.games.waiting().unwrap()[0].progress == Progress::Carried);
    meeting.iter().for_each(Link::close);
}

/// Until it has given the server the run, and holds the verdict.
fn visit_server(carrier: &Device) {
    carrier.reconnect();
    let handed_over = Notice::Carrying(Carrying::HandedOver);
    await_notice(&carrier.client, |notice| (notice == handed_over).then_some(()));
}

#[test]
fn a_device_that_never_reaches_the_server_gets_its_verdict_from_a_carrier() {
    let world = World::new();
    let (device, carrier) = (world.offline_device(), carrier(&world));
    let ticket = device.play(50);
    hand_over(&device, &carrier);

    let (device, carrier) = (device.restart(), carrier.restart());
    visit_server(&carrier);
    until(|| carrier.board() == [ticket.clone()]);
    assert_eq!(device.games.waiting().unwrap().len(), 1);

    join(&device.client, &carrier.client);
    let run = device.accepted();
    assert_eq!((&run.id, run.level, run.frames), (&ticket, Level::Offline, 50));
    let player = device.games.player().unwrap().id;
    assert_eq!(carrier.games.entry("walker", "main", &player, None).unwrap().unwrap().run, ticket);
    carrier.assert_no_runs();
    device.restart().assert_no_runs();
}

#[test]
fn a_run_that_goes_by_a_carrier_and_by_http_settles_once() {
    let world = World::new();
    let (device, carrier) = (world.offline_device(), carrier(&world));
    let ticket = device.play(50);
    device.await_setback();
    hand_over(&device, &carrier);
    visit_server(&carrier);
    until(|| !carrier.board().is_empty() && carrier.client.stats().unwrap().carrying.count > 0);

    device.reconnect();
    assert_eq!(device.accepted().id, ticket);
    join(&device.client, &carrier.client);
    until(|| carrier.client.stats().unwrap().carrying.count == 0);
    device.assert_no_runs();
    assert_eq!(device.board(), [ticket]);
}

#[test]
fn a_run_goes_by_the_relay_when_http_is_blocked() {
    let world = World::new();
    let device = world.offline_device();
    let ticket = device.play(50);
    device.client.use_relay(&world.url).unwrap();
    assert_eq!(device.accepted().id, ticket);

    device.record(3).submit([("score".into(), -1)].into()).unwrap();
    let ending = device.verdict().ending;
    assert!(matches!(ending, Ending::Refused { code, .. } if code == "result_mismatch"));
}

#[test]
fn the_server_is_met_once_a_week_and_never_to_submit() {
    let world = World::new();
    let device = world.device();
    for (days, meetings) in [(0, 1), (6, 1), (1, 2)] {
        world.time.pass(days * DAY, &device.client);
        device.games.stock_up(&device.game).unwrap();
        device.play(1);
        device.accepted();
        assert_eq!(device.proxy.requests("/v1/courier").len(), meetings);
    }
}

#[test]
fn a_run_too_long_to_be_carried_waits_for_http() {
    let world = World::new();
    let mut device = world.device();
    device.game = device.games.game_version("walker", &older_walker().version()).unwrap();
    let device = device.gone_offline();
    let (long, short) = (device.play(100_000), device.play(1));
    device.await_setback();
    device.client.use_server(&world.url).unwrap();
    assert_eq!(device.accepted().id, short);
    assert_eq!(device.games.waiting().unwrap()[0].progress, Progress::Waiting);

    device.reconnect();
    assert_eq!(device.accepted().id, long);
}
