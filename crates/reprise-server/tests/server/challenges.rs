use std::time::Duration;

use futures_util::future::join_all;
use reprise_server::{Registry, replace_operator_token};
use reqwest::Method;
use serde_json::{Value, json};

use crate::util::{Reply, Run, TestApp, TestPlayer, Ticket, echo};

/// The tests' clock starts at 01:46:40 on this day.
const TODAY: &str = "2001-09-09T00:00:00Z";
const UNTIL_MIDNIGHT: Duration = Duration::from_secs(80_000);
const HOUR: Duration = Duration::from_hours(1);
const DAILY: &str = "[[boards]]\nname = 'main'\n\
    [[boards]]\nname = 'daily'\nperiod = 'daily'\nchallenge = { attempts = 2 }\n";
const CUP: &str = "[[boards]]\nname = 'cup'\nchallenge = { attempts = 2 }\n\
    starts = 2001-09-10T00:00:00Z\nends = 2001-09-10T01:00:00Z\n";

async fn serving(boards: &str) -> (TestApp, TestPlayer) {
    TestApp::with(vec![echo(boards)], |_| {}).await
}

async fn draw(app: &TestApp, player: &TestPlayer, board: &str) -> Reply {
    player.ask_for_ticket(app, "echo", json!({ "challenge": board })).await
}

async fn attempt(app: &TestApp, player: &TestPlayer, board: &str, score: i64) -> Reply {
    let ticket = draw(app, player, board).await.expect(201).parse();
    player.submit(app, &ticket, &Run::of(&[score])).await.expect(201)
}

async fn status(app: &TestApp, player: &TestPlayer, board: &str) -> Value {
    let path = format!("/v1/games/echo/boards/{board}/challenge");
    Reply::to(player.request(app, Method::GET, &path)).await.expect(200).json()
}

fn reasons(verdict: &Reply) -> Vec<Value> {
    verdict.json()["boards"].as_array().unwrap().iter().map(|it| it["reason"].clone()).collect()
}

#[tokio::test]
async fn everyone_gets_one_seed_on_every_server_and_each_period_has_another() {
    let (app, ada) = serving(DAILY).await;
    let (twin, bob) = (app.twin().await, app.player("Bob").await);
    let (first, second) = tokio::join!(draw(&app, &ada, "daily"), draw(&twin, &bob, "daily"));
    assert_eq!(first.field("seed"), second.field("seed"));
    assert_eq!(first.field("expires_at"), "2001-09-10T01:00:00Z");
    assert_ne!(first.field("seed"), ada.ticket(&app, "echo").await.seed);
    assert_eq!(status(&app, &ada, "daily").await["seed"], Value::Null);

    app.wait(UNTIL_MIDNIGHT);
    assert_ne!(draw(&app, &ada, "daily").await.field("seed"), first.field("seed"));
    let yesterday = format!("/v1/games/echo/boards/daily/challenge?period={TODAY}");
    assert_eq!(app.get(&yesterday).await.json()["seed"], Value::Null);
    app.wait(HOUR);
    assert_eq!(app.get(&yesterday).await.field("seed"), first.field("seed"));
}

#[tokio::test]
async fn racing_draws_get_no_more_than_the_attempts_and_tomorrow_brings_new_ones() {
    let (app, ada) = serving(DAILY).await;
    let twin = app.twin().await;
    assert_eq!(status(&app, &ada, "daily").await["attempts_left"], 2);
    let draws = join_all([&app, &twin].repeat(8).into_iter().map(|app| draw(app, &ada, "daily")));
    assert_eq!(draws.await.iter().filter(|reply| reply.status == 201).count(), 2);
    draw(&app, &ada, "daily").await.expect_problem(403, "no_attempts_left");
    assert_eq!(status(&app, &ada, "daily").await["attempts_left"], 0);
    assert_eq!(status(&app, &app.player("Bob").await, "daily").await["attempts_left"], 2);

    app.wait(UNTIL_MIDNIGHT);
    draw(&app, &ada, "daily").await.expect(201);
    assert_eq!(status(&app, &ada, "daily").await["attempts_left"], 1);
}

#[tokio::test]
async fn a_named_draw_is_answered_again_at_no_cost() {
    let (app, ada) = serving(DAILY).await;
    let named = |id: &str| json!({ "challenge": "daily", "draw": id });
    let first = ada.ask_for_ticket(&app, "echo", named("0123456789abcdef")).await.expect(201);
    draw(&app, &ada, "daily").await.expect(201);
    let again = ada.ask_for_ticket(&app, "echo", named("0123456789abcdef")).await.expect(200);
    assert_eq!(again.body, first.body);

    let bob = app.player("Bob").await;
    let bobs = bob.ask_for_ticket(&app, "echo", named("0123456789abcdef")).await.expect(201);
    assert_ne!(bobs.field("id"), first.field("id"));
    bob.ask_for_ticket(&app, "echo", named("short")).await.expect_problem(400, "invalid_input");
}

#[tokio::test]
async fn a_tournament_opens_closes_and_becomes_final_on_time() {
    let (app, ada) = serving(CUP).await;
    app.wait(UNTIL_MIDNIGHT - Duration::from_millis(1));
    let before = app.dump();
    draw(&app, &ada, "cup").await.expect_problem(403, "challenge_not_started");
    assert_eq!(status(&app, &ada, "cup").await["state"], "not_started");
    assert_eq!(app.dump(), before, "there is no seed yet");

    app.wait(Duration::from_millis(1));
    assert_eq!(status(&app, &ada, "cup").await["state"], "open");
    let in_time: Ticket = draw(&app, &ada, "cup").await.expect(201).parse();
    let late: Ticket = draw(&app, &ada, "cup").await.expect(201).parse();

    app.wait(HOUR);
    draw(&app, &app.player("Bob").await, "cup").await.expect_problem(410, "challenge_closed");
    assert_eq!(status(&app, &ada, "cup").await["state"], "closed");
    ada.submit(&app, &in_time, &Run::of(&[5])).await.expect(201);

    app.wait(HOUR);
    ada.submit(&app, &late, &Run::of(&[9])).await.expect_problem(410, "ticket_expired");
    assert_eq!(status(&app, &ada, "cup").await["state"], "final");
    assert_eq!(app.board("cup").await, ["1 Ada 5"]);
}

#[tokio::test]
async fn a_challenge_takes_its_own_runs_alone_and_no_other_board_takes_them() {
    let rival = "[[boards]]\nname = 'rival'\nperiod = 'daily'\nchallenge = { attempts = 1 }\n";
    let (app, ada) = serving(&format!("{DAILY}{rival}")).await;
    let verdict = attempt(&app, &ada, "daily", 9).await;
    assert_eq!(
        reasons(&verdict),
        [json!(null), json!("challenge_run"), json!("not_this_challenge")]
    );
    assert_eq!(verdict.field("level"), "offline");
    assert_eq!(reasons(&ada.play(&app, &[7]).await)[0], "not_this_challenge");

    let refilled = DAILY.replace("\nname", "\nkeep = 'sum'\nname");
    let app = app.restart(vec![echo(&refilled)]).await;
    assert_eq!([app.board("daily").await, app.board("main").await], [["1 Ada 9"], ["1 Ada 7"]]);

    let app =
        app.restart(vec![echo(&DAILY.replace("period = 'daily'", "period = 'weekly'"))]).await;
    assert_eq!(app.board("daily").await, [""; 0], "the week has another seed");
    draw(&app, &ada, "main").await.expect_problem(404, "challenge_not_found");
    draw(&app, &ada, "rival").await.expect_problem(404, "board_not_found");
}

#[tokio::test]
async fn a_period_stays_on_the_version_that_it_began_with() {
    let (app, ada) = serving(DAILY).await;
    let old = draw(&app, &ada, "daily").await.field("version");
    let newer = echo(&format!("tick_rate = 60\n{DAILY}"));
    let (new, app) = (newer.version(), app.restart(vec![newer]).await);
    let bob = app.player("Bob").await;

    let holding = |version: &str| json!({ "challenge": "daily", "version": version });
    let refused = bob.ask_for_ticket(&app, "echo", holding(&new)).await;
    refused.expect_problem(409, "challenge_version_differs");
    let seen = status(&app, &bob, "daily").await;
    assert_eq!((&seen["version"], &seen["attempts_left"]), (&json!(old), &json!(2)));
    assert_eq!(draw(&app, &bob, "daily").await.field("version"), old);

    Registry::open(&app.config)
        .unwrap()
        .retire("echo".into(), old.clone(), Default::default())
        .await
        .unwrap();
    draw(&app, &bob, "daily").await.expect_problem(410, "version_retired");
    app.wait(UNTIL_MIDNIGHT);
    let refused = bob.ask_for_ticket(&app, "echo", holding(&old)).await;
    refused.expect_problem(409, "challenge_version_differs");
    bob.ask_for_ticket(&app, "echo", holding(&new)).await.expect(201);
}

#[tokio::test]
async fn a_replay_is_its_players_and_the_operators_until_the_grace_is_over() {
    let (app, ada) = serving(DAILY).await;
    let (bob, operator) = (app.player("Bob").await, replace_operator_token(&app.config).await);
    let path = format!("/v1/runs/{}/replay", attempt(&app, &ada, "daily", 9).await.field("id"));
    let with = |token: &str| Reply::to(app.request(Method::GET, &path).bearer_auth(token));

    app.wait(UNTIL_MIDNIGHT + HOUR - Duration::from_millis(1));
    app.get(&path).await.expect_problem(403, "replay_hidden");
    with(&bob.token).await.expect_problem(403, "replay_hidden");
    with("unknown").await.expect_problem(403, "replay_hidden");
    with(&ada.token).await.expect(200);
    with(&operator.unwrap()).await.expect(200);

    app.wait(Duration::from_millis(1));
    app.get(&path).await.expect(200);
    with("unknown").await.expect(200);
}

#[tokio::test]
async fn a_replay_stays_hidden_when_its_board_is_dropped_or_made_longer() {
    let (app, ada) = serving(CUP).await;
    app.wait(UNTIL_MIDNIGHT);
    let path = format!("/v1/runs/{}/replay", attempt(&app, &ada, "cup", 9).await.field("id"));
    let app = app.restart(vec![echo("")]).await;
    app.get(&path).await.expect_problem(403, "replay_hidden");

    let app = app.restart(vec![echo(&CUP.replace("T01:", "T09:"))]).await;
    app.wait(5 * HOUR);
    app.get(&path).await.expect_problem(403, "replay_hidden");
    assert_eq!(app.board("cup").await, ["1 Ada 9"]);
}
