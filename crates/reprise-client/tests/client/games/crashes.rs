use std::time::Duration;

use super::world::*;

#[test]
fn what_was_saved_of_a_run_is_submitted_after_a_crash() {
    let world = World::new();
    let device = world.device();
    let mut run = device.record(10);
    world.time.pass(Duration::from_secs(3), &device.client);
    (0..5).for_each(|_| run.record(1).unwrap());
    let paused = device.record(7);
    paused.save().unwrap();
    device.assert_no_runs();

    let device = device.restart();
    let settled = [device.accepted(), device.accepted()].map(|run| (run.id, run.frames));
    let ticket = |run: &reprise_client::games::Recording| run.ticket().unwrap().to_owned();
    assert_eq!(settled, [(ticket(&run), 11), (ticket(&paused), 7)]);
    device.restart().assert_no_runs();
}

#[test]
fn a_dropped_run_is_submitted_and_a_discarded_one_never_is() {
    let world = World::new();
    let device = world.device();
    drop(device.record(9));
    assert_eq!(device.accepted().frames, 9);

    device.record(8).discard().unwrap();
    device.restart().assert_no_runs();
}

#[test]
fn a_submit_that_fails_can_be_made_again_and_queues_one_run() {
    for did_land in [false, true] {
        let world = World::new();
        let device = world.offline_device();
        let mut run = device.record(10);
        run.save().unwrap();
        if did_land {
            device.store.fail_and_land()
        } else {
            device.store.die_after(0)
        }
        assert!(run.submit([].into()).is_err());

        device.store.heal();
        let id = run.submit([].into()).unwrap().unwrap();
        assert!(device.games.waiting().unwrap().iter().map(|run| run.id).eq([id]));
        device.await_setback();
        device.reconnect();
        assert_eq!(device.accepted().frames, 10);
        device.restart().assert_no_runs();
    }
}
