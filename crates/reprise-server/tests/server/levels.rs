use std::time::Duration;

use serde_json::{Value, json};

use crate::util::{Reply, Run, TestApp, TestPlayer, echo};

const SECOND: Duration = Duration::from_secs(1);
const TWO_BOARDS: &str = "tick_rate = 1
    boards = [{ name = 'main', allowance_secs = 600 }, { name = 'live', min_level = 'online' }]";

async fn with_game(manifest: &str) -> (TestApp, TestPlayer) {
    TestApp::with(vec![echo(manifest)], |_| {}).await
}

/// Submits `frames` of the echo game, `time` after drawing their ticket.
async fn play_for(app: &TestApp, player: &TestPlayer, frames: usize, time: Duration) -> Reply {
    let ticket = player.ticket(app, "echo").await;
    app.wait(time);
    player.submit(app, &ticket, &Run::of(&vec![7; frames])).await.expect(201)
}

/// The levels of a board's entries.
async fn levels(app: &TestApp, board: &str) -> Vec<Value> {
    let page = app.get(&format!("/v1/games/echo/boards/{board}")).await.expect(200).json();
    page["entries"].as_array().unwrap().iter().map(|entry| entry["level"].clone()).collect()
}

fn placed(board: &str, rank: u64, improved: bool) -> Value {
    json!({ "board": board, "standing": { "rank": rank, "improved": improved }, "reason": null })
}

fn left_off(board: &str, reason: &str) -> Value {
    json!({ "board": board, "standing": null, "reason": reason })
}

#[tokio::test]
async fn a_run_is_online_within_its_length_and_the_allowance_and_never_refused_for_being_late() {
    let (app, player) = with_game("tick_rate = 10").await;
    for (frames, time, level) in [
        (600, 60 * SECOND, "online"),
        (600, 120 * SECOND, "online"),
        (600, 120 * SECOND + Duration::from_millis(1), "offline"),
        (600, 3_660 * SECOND, "offline"),
        (200, 320 * SECOND, "offline"),
    ] {
        let run = play_for(&app, &player, frames, time).await;
        assert_eq!(run.field("level"), level, "{frames} frames in {time:?}");
    }
}

#[tokio::test]
async fn a_turn_based_run_has_no_length_and_an_hour() {
    let (app, player) = with_game("").await;
    for (secs, level) in [(3_600, "online"), (3_601, "offline")] {
        assert_eq!(play_for(&app, &player, 500, secs * SECOND).await.field("level"), level);
    }
}

#[tokio::test]
async fn a_run_on_a_stocked_ticket_is_offline_however_soon_it_comes() {
    let (app, player) = with_game(TWO_BOARDS).await;
    let ticket = &player.book(&app, "a", 0).await[0];
    let run = player.submit(&app, ticket, &Run::of(&[5])).await.expect(201).json();
    assert_eq!(run["level"], "offline");
    assert_eq!(run["boards"], json!([left_off("live", "level_too_low"), placed("main", 1, true)]));
    assert_eq!(app.board("live").await, [""; 0]);
}

#[tokio::test]
async fn opening_the_request_early_and_sending_the_tape_late_is_not_online() {
    let (app, player) = with_game("tick_rate = 1").await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&[5]));
    let slow = player.submit_slowly(&app, &ticket, &run).await;
    app.wait(62 * SECOND);
    assert_eq!(slow.await, 201);
    assert_eq!(player.submit(&app, &ticket, &run).await.field("level"), "offline");
}

#[tokio::test]
async fn each_board_has_its_own_allowance_and_the_run_has_the_strictest() {
    let (app, player) = with_game(TWO_BOARDS).await;
    let run = play_for(&app, &player, 1, 300 * SECOND).await;
    assert_eq!(run.field("level"), "offline");
    assert_eq!(run.json()["boards"][0], left_off("live", "level_too_low"));
    assert_eq!(levels(&app, "main").await, ["online"]);
    assert_eq!(app.board("main?level=online").await, ["1 Ada 7"]);
}

#[tokio::test]
async fn a_better_offline_run_ranks_and_the_worse_online_one_still_stands_among_its_kind() {
    let (app, ada) = with_game(TWO_BOARDS).await;
    let waiting = &ada.book(&app, "a", 0).await[0];
    app.player("Bo").await.play(&app, &[6]).await.expect(201);
    let worse = ada.play(&app, &[4]).await.expect(201);
    assert_eq!(worse.json()["boards"], json!([placed("live", 2, true), placed("main", 2, true)]));
    let better = ada.submit(&app, waiting, &Run::of(&[9])).await.expect(201);
    assert_eq!(better.json()["boards"][1], placed("main", 1, true));

    for board in ["main", "main?level=", "main?level=offline"] {
        assert_eq!(app.board(board).await, ["1 Ada 9", "2 Bo 6"]);
        assert_eq!(levels(&app, board).await, ["offline", "online"]);
    }
    for board in ["main?level=online", "live", "live?level=offline"] {
        assert_eq!(app.board(board).await, ["1 Bo 6", "2 Ada 4"]);
    }
    let path = format!("/v1/games/echo/boards/main/players/{}?level=online", ada.id);
    let entry = app.get(&path).await.expect(200);
    assert_eq!((&entry.json()["rank"], entry.field("run")), (&json!(2), worse.field("id")));

    let between = ada.play(&app, &[7]).await.json();
    assert_eq!(between["boards"], json!([placed("live", 1, true), placed("main", 1, false)]));
    assert_eq!(app.board("main?level=online").await, ["1 Ada 7", "2 Bo 6"]);
}

#[tokio::test]
async fn a_changed_allowance_ranks_stored_runs_anew_and_leaves_their_verdicts() {
    let (app, player) = with_game("tick_rate = 1").await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&[5]));
    app.wait(300 * SECOND);
    let first = player.submit(&app, &ticket, &run).await.expect(201);
    assert_eq!(app.board("main?level=online").await, [""; 0]);
    app.player("Bo").await.play(&app, &[8]).await.expect(201);

    let lenient = echo("tick_rate = 1\nboards = [{ name = 'main', allowance_secs = 600 }]");
    let app = app.restart(vec![lenient]).await;
    assert_eq!(app.board("main?level=online").await, ["1 Bo 8", "2 Ada 5"]);
    assert_eq!(player.submit(&app, &ticket, &run).await.expect(200).body, first.body);
}

#[tokio::test]
async fn a_verdict_says_why_a_board_left_the_run_off() {
    let (app, player) = with_game("").await;
    let ticket = player.ticket(&app, "echo").await;
    let mut newer = echo(
        "boards = [{ name = 'a', where = { moves = 2 } }, { name = 'b', order = 'asc' },
                   { name = 'c' }]",
    );
    newer.manifest.stats.push("lives".into());
    newer.manifest.boards[2].stat = "lives".into();
    let app = app.restart(vec![newer]).await;

    let run = player.submit(&app, &ticket, &Run::of(&[5])).await.expect(201);
    let reasons = [("a", "stats_differ"), ("b", "not_finished"), ("c", "stat_missing")];
    assert_eq!(run.json()["boards"], json!(reasons.map(|(board, why)| left_off(board, why))));
}

#[tokio::test]
async fn an_unknown_level_is_named() {
    let (app, player) = TestApp::with_player().await;
    for path in [String::new(), format!("/players/{}", player.id)] {
        let reply = app.get(&format!("/v1/games/echo/boards/main{path}?level=high")).await;
        assert!(reply.expect_problem(400, "invalid_input").field("detail").contains("online"));
    }
}
