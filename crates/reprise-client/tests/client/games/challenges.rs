use reprise_client::games::{Check, Replay};

use super::world::*;
use crate::support::*;

fn pass(from: &Device, to: &Device, replay: &Replay) -> Check {
    from.games.send_challenge(to.client.address(), replay).unwrap();
    let challenge = to.games.challenge(PATIENCE).unwrap().expect("no challenge came");
    to.games.confirm_challenge(challenge.id).unwrap();
    assert_eq!((challenge.from, &challenge.replay), (from.client.address(), replay));
    challenge.check
}

#[test]
fn a_friend_computes_what_the_server_did_and_names_what_is_false() {
    let world = World::new();
    let (device, friend) = (world.device(), world.device());
    join(&device.client, &friend.client);
    let mut run = device.record(40);
    run.submit([].into()).unwrap();
    let stats = device.accepted().stats;
    let honest = Replay { stats: stats.clone(), ..run.replay() };
    assert_eq!(pass(&device, &friend, &honest), Check::Verified { stats, finished: false });

    for (wanted, replay) in [
        ("result_mismatch", Replay { stats: [("score".into(), 9_999)].into(), ..honest.clone() }),
        ("result_mismatch", Replay { seed: !honest.seed, ..honest.clone() }),
        ("invalid_input", Replay { frames: u32::MAX, ..honest.clone() }),
        ("frames_after_end", Replay { tape: vec![0xff; 20], ..honest.clone() }),
        ("version_not_found", Replay { version: "../../..".into(), ..honest.clone() }),
        ("version_not_found", Replay { game: "é".repeat(5_000), ..honest.clone() }),
    ] {
        let check = pass(&device, &friend, &replay);
        assert!(matches!(&check, Check::Disproved { code, .. } if code == wanted), "{check:?}");
    }
}

#[test]
fn with_no_network_a_challenge_is_verified_only_if_the_module_is_stored() {
    let world = World::new();
    let (device, friend) = (world.offline_device(), world.offline_device());
    join(&device.client, &friend.client);
    let mut practice = device.games.practice(&device.game, 1);
    [1, 2, 3].into_iter().for_each(|input| practice.record(input).unwrap());
    assert!(matches!(pass(&device, &friend, &practice.replay()), Check::Unchecked { .. }));

    friend.reconnect();
    friend.games.module(&friend.game).unwrap();
    friend.proxy.set(Network::Down);
    let friend = friend.restart();
    join(&device.client, &friend.client);
    let check = pass(&device, &friend, &practice.replay());
    assert!(matches!(check, Check::Verified { stats, .. } if stats["score"] == 108));
}
