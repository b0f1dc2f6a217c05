use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use crate::util::{Reply, Run, TestApp, TestPlayer, Ticket, echo};

const SECOND: Duration = Duration::from_secs(1);

async fn with_game(boards: &str) -> (TestApp, TestPlayer) {
    TestApp::with(vec![echo(&format!("tick_rate = 1\n{boards}"))], |_| {}).await
}

async fn ask_for_stamp(app: &TestApp, ticket: &Ticket, run: &Run) -> Reply {
    let body = json!({ "frames": run.0["frames"], "sha256": run.0["sha256"] });
    let path = format!("/v1/tickets/{}/stamps", ticket.id);
    Reply::to(app.request(Method::POST, &path).json(&body)).await
}

/// Plays three frames of a second each in each of `secs`, with a stamp after every three.
pub async fn play(app: &TestApp, ticket: &Ticket, score: i64, secs: &[u32]) -> Run {
    let (mut inputs, mut stamps) = (Vec::new(), Vec::new());
    for &secs in secs {
        inputs.extend([score; 3]);
        app.wait(secs * SECOND);
        stamps.push(ask_for_stamp(app, ticket, &Run::of(&inputs)).await.expect(200).field("stamp"));
    }
    Run::of(&inputs).with("timeline", json!({ "stamps": stamps }))
}

fn paused(mut run: Run, after: u32, millis: u32) -> Run {
    run.0["timeline"]["pauses"] = json!([{ "after": after, "millis": millis }]);
    run
}

async fn judged(app: &TestApp, player: &TestPlayer, ticket: &Ticket, run: &Run) -> Value {
    let verdict = player.submit(app, ticket, run).await.expect(201).json();
    json!([verdict["level"], verdict["not_witnessed"]])
}

#[tokio::test]
async fn a_run_that_kept_its_pace_is_witnessed_everywhere_and_its_stamps_cost_no_write() {
    let (app, ada) = with_game("").await;
    app.player("Bo").await.play(&app, &[9]).await.expect(201);
    let (ticket, twin) = (ada.ticket(&app, "echo").await, app.twin().await);
    let before = app.dump();
    let run = play(&twin, &ticket, 5, &[3; 4]).await;
    assert_eq!(app.dump(), before);

    let verdict = ada.submit(&app, &ticket, &run).await.expect(201);
    assert_eq!(verdict.field("level"), "witnessed");
    assert_eq!(verdict.json()["not_witnessed"], Value::Null);
    assert_eq!(app.board("main?level=online").await, ["1 Bo 9", "2 Ada 5"]);
    assert_eq!(app.board("main?level=witnessed").await, ["1 Ada 5"]);
    assert_eq!(
        app.get(&format!("/v1/runs/{}/replay", ticket.id)).await.field("level"),
        "witnessed"
    );

    let bare = run.with("timeline", Value::Null);
    assert_eq!(ada.submit(&app, &ticket, &bare).await.expect(200).body, verdict.body);
}

#[tokio::test]
async fn slow_motion_is_only_online_and_the_verdict_always_says_why() {
    let (app, player) = with_game("").await;
    let ticket = player.ticket(&app, "echo").await;
    let run = play(&app, &ticket, 5, &[4; 6]).await;
    assert_eq!(judged(&app, &player, &ticket, &run).await, json!(["online", "too_slow"]));
    assert_eq!(player.submit(&app, &ticket, &run).await.field("not_witnessed"), "too_slow");
}

#[tokio::test]
async fn no_timeline_is_bad_enough_to_refuse_a_run() {
    let (app, player) = with_game("").await;
    let other = play(&app, &player.ticket(&app, "echo").await, 5, &[3]).await;
    for (timeline, why) in [
        (Value::Null, "no_stamps"),
        (json!({}), "no_stamps"),
        (json!("text"), "bad_timeline"),
        (json!({ "pauses": [{ "after": -1 }] }), "bad_timeline"),
        (json!({ "stamps": vec![""; 100_000] }), "bad_timeline"),
        (json!({ "stamps": ["é"] }), "bad_stamp"),
        (other.0["timeline"].clone(), "bad_stamp"),
    ] {
        let (ticket, run) = (player.ticket(&app, "echo").await, other.clone());
        app.wait(3 * SECOND);
        let level = judged(&app, &player, &ticket, &run.with("timeline", timeline)).await;
        assert_eq!(level, json!(["online", why]));
    }
}

#[tokio::test]
async fn each_board_budgets_pauses_and_a_changed_budget_ranks_stored_runs_anew() {
    let boards = |secs| {
        format!(
            "boards = [{{ name = 'a', pause_budget_secs = {secs} }}, {{ name = 'b', pause_budget_secs = 20 }}]"
        )
    };
    let (app, player) = with_game(&boards(19)).await;
    let ticket = player.ticket(&app, "echo").await;
    let run = paused(play(&app, &ticket, 5, &[3, 23, 3]).await, 4, 20_000);
    assert_eq!(judged(&app, &player, &ticket, &run).await, json!(["online", "paused_too_long"]));
    assert_eq!(app.board("a?level=witnessed").await, [""; 0]);
    assert_eq!(app.board("b?level=witnessed").await, ["1 Ada 5"]);

    let app = app.restart(vec![echo(&format!("tick_rate = 1\n{}", boards(20)))]).await;
    crate::util::until(async || app.board("a?level=witnessed").await == ["1 Ada 5"]).await;
    let ticket = player.ticket(&app, "echo").await;
    let run = paused(play(&app, &ticket, 5, &[3, 23, 3]).await, 4, 20_000);
    assert_eq!(judged(&app, &player, &ticket, &run).await, json!(["witnessed", null]));
}

#[tokio::test]
async fn the_default_allowance_has_room_for_the_whole_pause_budget() {
    let (app, player) = with_game("boards = [{ name = 'main', pause_budget_secs = 300 }]").await;
    let ticket = player.ticket(&app, "echo").await;
    let run = paused(play(&app, &ticket, 5, &[3, 303, 3]).await, 4, 300_000);
    assert_eq!(judged(&app, &player, &ticket, &run).await, json!(["witnessed", null]));
}

#[tokio::test]
async fn a_challenge_lowers_no_run_of_the_boards_beside_it() {
    let daily = "{ name = 'daily', period = 'daily', challenge = { attempts = 1 } }";
    for (beside, expected) in [
        ("{ name = 'main', pause_budget_secs = 20 }", json!(["witnessed", null])),
        ("", json!(["online", "paused_too_long"])),
    ] {
        let (app, player) = with_game(&format!("boards = [{daily}, {beside}]")).await;
        let ticket = player.ticket(&app, "echo").await;
        let run = paused(play(&app, &ticket, 5, &[3, 23, 3]).await, 4, 20_000);
        assert_eq!(judged(&app, &player, &ticket, &run).await, expected);
    }
}

#[test]
#[should_panic(expected = "no run is without a tick_rate")]
fn a_turn_based_game_cannot_have_a_board_of_witnessed_runs() {
    echo("boards = [{ name = 'main', min_level = 'witnessed' }]");
}

#[tokio::test]
async fn a_run_that_is_late_or_stocked_or_turn_based_is_never_witnessed() {
    let (app, player) = with_game("").await;
    let ticket = player.ticket(&app, "echo").await;
    let run = play(&app, &ticket, 5, &[3, 3]).await;
    app.wait(61 * SECOND);
    assert_eq!(judged(&app, &player, &ticket, &run).await, json!(["offline", "late"]));

    let stocked = &player.book(&app, "a", 0).await[0];
    let run = play(&app, stocked, 5, &[3, 3]).await;
    assert_eq!(judged(&app, &player, stocked, &run).await, json!(["offline", "seed_known"]));

    let (app, player) = TestApp::with_player().await;
    let ticket = player.ticket(&app, "echo").await;
    let run = play(&app, &ticket, 5, &[3, 3]).await;
    assert_eq!(judged(&app, &player, &ticket, &run).await, json!(["online", "turn_based"]));
}

#[tokio::test]
async fn the_longest_tape_has_room_for_its_timeline() {
    let (app, player) = with_game("limits = { max_frames = 900 }").await;
    let ticket = player.ticket(&app, "echo").await;
    let mut run = play(&app, &ticket, 5, &[3; 300]).await;
    run.0["timeline"]["pauses"] = vec![json!({ "after": 900, "millis": u32::MAX }); 256].into();
    assert_eq!(judged(&app, &player, &ticket, &run).await, json!(["witnessed", null]));
}

#[tokio::test]
async fn stamps_have_a_rate_of_their_own_which_a_spent_ticket_does_not_touch() {
    let (app, player) = TestApp::with(vec![echo("")], |config| config.rate_limits = true).await;
    let (spent, ticket) = (player.ticket(&app, "echo").await, player.ticket(&app, "echo").await);
    let run = Run::of(&[1]);
    player.submit(&app, &spent, &run).await.expect(201);
    for _ in 0..40 {
        ask_for_stamp(&app, &spent, &run).await.expect_problem(409, "ticket_spent");
    }
    ask_for_stamp(&app, &Ticket::named("x"), &run).await.expect_problem(404, "ticket_not_found");
    let misspelt = run.clone().with("sha256", "ab");
    ask_for_stamp(&app, &ticket, &misspelt).await.expect_problem(400, "invalid_input");

    let is_refused =
        async || ask_for_stamp(&app, &ticket, &run).await.json()["code"] == "rate_limited";
    crate::util::until(is_refused).await;
    player.submit(&app, &ticket, &run).await.expect(201);
}
