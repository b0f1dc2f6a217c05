use std::{sync::mpsc, time::Duration};

use tokio::{sync::oneshot, time::timeout};

use crate::util::{BOUND, Run, TestApp, Ticket, echo, until};

const ENDLESS_FUEL: &str =
    "limits = { fuel_per_frame = 9000000000000000000, fuel_per_run = 9000000000000000000 }";

#[tokio::test]
async fn with_every_slot_held_a_run_is_busy_and_nothing_is_written() {
    let short_wait = Duration::from_millis(20);
    let (app, player) = TestApp::with(vec![echo("")], |config| config.slot_wait = short_wait).await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&[7]));
    let stranger = app.player("Eve").await;
    let before = app.dump();

    let held = app.hold_every_slot();
    let busy = player.submit(&app, &ticket, &run).await.expect_problem(503, "busy");
    assert_eq!(busy.header("retry-after"), "1");
    player.submit(&app, &Ticket::named("nope"), &run).await.expect(404);
    stranger.submit(&app, &ticket, &run).await.expect(403);
    player.submit(&app, &ticket, &run.clone().with("frames", 2)).await.expect(400);
    assert_eq!(app.dump(), before);

    drop(held);
    player.submit(&app, &ticket, &run).await.expect(201);
    assert_ne!(app.dump(), before);
}

#[tokio::test]
async fn one_player_cannot_fill_the_queue() {
    let (app, greedy) = TestApp::with_player().await;
    let (other, run) = (app.player("Bo").await, Run::of(&[1]));
    let held = app.hold_every_slot();
    let mut waiting = Vec::new();
    for _ in 0..4 {
        waiting.push(tokio::spawn(greedy.submit(&app, &greedy.ticket(&app, "echo").await, &run)));
    }
    until(async || app.slots.waiting() == 4).await;

    greedy.play(&app, &[1]).await.expect_problem(503, "busy");
    waiting.push(tokio::spawn(other.submit(&app, &other.ticket(&app, "echo").await, &run)));
    until(async || app.slots.waiting() == 5).await;

    drop(held);
    for submission in waiting {
        submission.await.unwrap().expect(201);
    }
}

#[tokio::test]
async fn a_cancelled_callers_slot_comes_back_when_its_worker_stops_and_no_sooner() {
    let (app, _) = TestApp::with_player().await;
    let ((started, has_started), (finish, may_finish)) =
        (oneshot::channel(), mpsc::channel::<()>());
    let caller = tokio::spawn(app.slots.try_take().unwrap().run(move || {
        started.send(()).unwrap();
        may_finish.recv().unwrap_err()
    }));
    timeout(BOUND, has_started).await.unwrap().unwrap();
    caller.abort();
    assert!(caller.await.unwrap_err().is_cancelled());
    assert_eq!(app.metric("slots_in_use").await, 1.0);

    drop(finish);
    until(async || app.slots.in_use() == 0).await;
}

#[tokio::test]
async fn a_panicked_workers_slot_comes_back() {
    let (app, player) = TestApp::with_player().await;
    for slot in app.hold_every_slot() {
        assert!(timeout(BOUND, slot.run(|| panic!("a bug"))).await.unwrap().is_err());
    }
    until(async || app.slots.in_use() == 0).await;
    player.play(&app, &[1]).await.expect(201);
}

#[tokio::test]
async fn hanging_up_in_mid_replay_dodges_no_cool_off() {
    let backstop = Duration::from_millis(500);
    let (app, player) = TestApp::with(vec![echo(ENDLESS_FUEL)], |c| c.backstop = backstop).await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&[Run::SPIN]));
    let held = app.hold_every_slot();
    let client = tokio::spawn(player.submit(&app, &ticket, &run));
    until(async || app.slots.waiting() == 1).await;
    drop(held);
    until(async || app.slots.waiting() == 0).await;
    client.abort();

    until(async || app.metric(r#"rejections_total{reason="timed_out"}"#).await == 1.0).await;
    let _all_came_back = app.hold_every_slot();
    player.submit(&app, &ticket, &run).await.expect_problem(503, "timed_out");
}

#[tokio::test]
async fn a_ticket_that_times_out_cools_off_for_longer_each_time_and_is_not_spent() {
    let (app, player) =
        TestApp::with(vec![echo(ENDLESS_FUEL)], |c| c.backstop = Duration::ZERO).await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&[Run::SPIN]));
    for seconds in [10, 20, 40] {
        let timed_out = player.submit(&app, &ticket, &run).await.expect_problem(503, "timed_out");
        assert_eq!(timed_out.header("retry-after"), "1");

        let _held = app.hold_every_slot();
        let cooling = player.submit(&app, &ticket, &run).await.expect_problem(503, "timed_out");
        assert_eq!(cooling.header("retry-after"), seconds.to_string());
        app.wait(Duration::from_secs(seconds));
    }
    player.submit(&app, &ticket, &Run::of(&[1])).await.expect(201);
}
