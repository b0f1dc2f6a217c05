use std::time::Duration;

use crate::util::{Run, TestApp, Ticket, echo, until};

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
    app.until_waiting(4).await;

    greedy.play(&app, &[1]).await.expect_problem(503, "busy");
    waiting.push(tokio::spawn(other.submit(&app, &other.ticket(&app, "echo").await, &run)));
    app.until_waiting(5).await;

    drop(held);
    for submission in waiting {
        submission.await.unwrap().expect(201);
    }
}

#[tokio::test]
async fn a_ticket_sent_many_times_at_once_is_replayed_once() {
    let (app, player) = TestApp::with_player().await;
    let (ticket, held) = (player.ticket(&app, "echo").await, app.hold_every_slot());
    let mut sent = Vec::new();
    for (waiting, score, status) in [(1, 5, 201), (2, 5, 200), (3, 6, 409), (4, 5, 200)] {
        sent.push((tokio::spawn(player.submit(&app, &ticket, &Run::of(&[score]))), status));
        app.until_waiting(waiting).await;
    }
    player.submit(&app, &ticket, &Run::of(&[5])).await.expect_problem(503, "busy");

    drop(held);
    for (submission, status) in sent {
        submission.await.unwrap().expect(status);
    }
    assert_eq!(app.metric("verification_seconds_count").await, 1.0);
}

#[tokio::test]
async fn the_wait_for_a_tickets_earlier_run_is_bounded() {
    let (app, player) = TestApp::with(vec![echo("")], |c| c.slot_wait = Duration::ZERO).await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&[5]));
    let lock = app.database().lock();
    let first = tokio::spawn(player.submit(&app, &ticket, &run));
    until(async || app.metric("verification_seconds_count").await == 1.0).await;
    player.submit(&app, &ticket, &run).await.expect_problem(503, "busy");
    drop(lock);
    first.await.unwrap().expect(201);
}

#[tokio::test]
async fn a_run_that_waited_for_its_ticket_meets_the_cool_off() {
    let (app, player) =
        TestApp::with(vec![echo(ENDLESS_FUEL)], |c| c.backstop = Duration::ZERO).await;
    let (ticket, held) = (player.ticket(&app, "echo").await, app.hold_every_slot());
    let both = [(); 2].map(|()| tokio::spawn(player.submit(&app, &ticket, &Run::of(&[Run::SPIN]))));
    app.until_waiting(2).await;
    drop(held);
    for submission in both {
        submission.await.unwrap().expect_problem(503, "timed_out");
    }
    assert_eq!(app.metric("verification_seconds_count").await, 1.0);
}

#[tokio::test]
async fn hanging_up_in_mid_replay_dodges_no_cool_off() {
    let backstop = Duration::from_millis(500);
    let (app, player) = TestApp::with(vec![echo(ENDLESS_FUEL)], |c| c.backstop = backstop).await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&[Run::SPIN]));
    let held = app.hold_every_slot();
    let client = tokio::spawn(player.submit(&app, &ticket, &run));
    app.until_waiting(1).await;
    drop(held);
    app.until_waiting(0).await;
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
