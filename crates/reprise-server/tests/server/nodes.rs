//! Several servers on one database.

use std::time::Duration;

use jiff::Timestamp;
use reprise_server::Clock;
use serde_json::json;

use crate::util::{Run, TestApp, echo, walker};

const SECOND: Duration = Duration::from_secs(1);

#[tokio::test]
async fn a_game_that_is_published_on_one_is_played_on_another() {
    let (app, ada) = TestApp::with_player().await;
    let other = app.twin().await;
    ada.play(&other, &[5]).await.expect(201);
    ada.ask_for_ticket(&other, "walker", json!({})).await.expect(404);

    let newer = echo("limits.max_frames = 9\nboards = [{ name = 'main' }, { name = 'added' }]");
    let app = app.restart(vec![walker("walker"), newer.clone()]).await;
    ada.submit(&other, &ada.ticket(&other, "walker").await, &Run::idle(3)).await.expect(201);
    let ticket = ada.ticket(&other, "echo").await;
    assert_eq!(ticket.version, newer.version());
    ada.submit(&other, &ticket, &Run::of(&[7; 10])).await.expect_problem(400, "invalid_input");
    ada.submit(&other, &ticket, &Run::of(&[7])).await.expect(201);
    assert_eq!([app.board("added").await, other.board("main").await], [["1 Ada 7"]; 2]);
}

#[tokio::test]
async fn what_is_published_anew_within_a_version_reaches_the_others_in_a_second() {
    let game = |more: &str| echo(&format!("tick_rate = 60\n{more}"));
    let tapping: Vec<_> = (0..90).map(|at| i64::from(at % 3 == 0)).collect();
    let (app, ada) = TestApp::with(vec![game("")], |_| {}).await;
    let other = app.twin().await;
    let flags = || other.database().count("flags");
    ada.play(&other, &tapping).await.expect(201);
    assert_eq!(flags(), 1);

    let amended = game("analog_bits = [0]\ntitle = 'Echo II'");
    let _app = app.restart(vec![amended]).await;
    assert_eq!(other.get("/v1/games/echo").await.field("title"), "Echo II");
    other.wait(SECOND);
    ada.play(&other, &tapping).await.expect(201);
    assert_eq!((flags(), other.metric("compilations_total").await), (1, 1.0));
}

#[tokio::test]
async fn a_server_whose_clock_is_seconds_behind_delays_a_run_and_loses_none() {
    let (mut app, ada) = TestApp::with(vec![echo("tick_rate = 1")], |_| {}).await;
    let stopped = Timestamp::from_millisecond((app.now() - 5 * SECOND).as_millis() as i64).unwrap();
    let clock = std::sync::Arc::new(parking_lot::Mutex::new(stopped));
    let read = clock.clone();
    app.config.clock = Clock::new(move || *read.lock());
    let behind = app.twin().await;
    let wait = |time| {
        app.wait(time);
        *clock.lock() += time;
    };

    let (ticket, run) = (ada.ticket(&app, "echo").await, Run::of(&[7; 10]));
    wait(10 * SECOND);
    ada.submit(&behind, &ticket, &run).await.expect_problem(403, "too_fast");
    wait(3 * SECOND);
    let verdict = ada.submit(&behind, &ticket, &run).await.expect(201);
    assert_eq!(verdict.field("level"), "online");
    assert_eq!(ada.submit(&app, &ticket, &run).await.expect(200).body, verdict.body);

    let ticket = ada.ticket(&behind, "echo").await;
    wait(10 * SECOND);
    let verdict = ada.submit(&app, &ticket, &Run::of(&[8; 10])).await.expect(201);
    assert_eq!(verdict.field("level"), "online");
    assert_eq!([app.board("main").await, behind.board("main").await], [["1 Ada 8"]; 2]);
}

#[tokio::test]
async fn a_period_closes_at_one_instant_on_all() {
    let board = "boards = [{ name = 'main', period = 'daily', grace_secs = 60 }]";
    let (app, ada) = TestApp::with(vec![echo(board)], |_| {}).await;
    let other = app.twin().await;
    let (in_time, late) = (ada.ticket(&app, "echo").await, ada.ticket(&app, "echo").await);
    // The clock starts 80,000 s before midnight.
    app.wait(80_059 * SECOND);
    ada.submit(&other, &in_time, &Run::of(&[5])).await.expect(201);
    app.wait(SECOND);
    let verdict = ada.submit(&other, &late, &Run::of(&[9])).await.expect(201);
    assert_eq!(verdict.json()["boards"][0]["reason"], "period_final");
    for server in [&app, &other] {
        let page = server.get("/v1/games/echo/boards/main?period=2001-09-09T00:00:00Z").await;
        assert!(page.json()["final"] == true && page.entries() == ["1 Ada 5"]);
    }
}
