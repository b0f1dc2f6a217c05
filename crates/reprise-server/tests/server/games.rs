use std::collections::HashSet;

use reprise_server::{Registry, RetireError};
use serde_json::json;

use crate::util::{Run, TestApp, Ticket, echo};

#[tokio::test]
async fn a_version_serves_its_manifest_module_and_view() {
    let game = echo("title = 'Echo'\nview = 'view.js'\ntick_rate = 30");
    let (app, _) = TestApp::with(vec![game.clone()], |_| {}).await;
    let listed = &app.get("/v1/games").await.json()["games"];
    assert_eq!(*listed, json!([app.get("/v1/games/echo").await.json()]));
    assert_eq!(listed[0]["version"], game.version());

    let path = format!("/v1/games/echo/versions/{}", game.version());
    let manifest = app.get(&path).await.expect(200).json();
    let shown =
        ["name", "title", "tick_rate", "input_bits", "stats", "has_view"].map(|key| &manifest[key]);
    assert_eq!(json!(shown), json!(["echo", "Echo", 30, 64, ["score", "moves"], true]));
    let module = app.get(&format!("{path}/module")).await;
    assert_eq!((module.header("content-type"), &module.body), ("application/wasm", &game.module));
    assert_eq!(Some(app.get(&format!("{path}/view")).await.body), game.view);
}

#[tokio::test]
async fn an_old_version_keeps_its_rules_and_its_place_on_the_boards() {
    let (old, new) = (echo(""), echo("limits.max_frames = 1"));
    let (app, player) = TestApp::with(vec![old.clone()], |_| {}).await;
    let app = app.restart(vec![new.clone()]).await;
    let two_frames = Run::of(&[1, 2]);

    let newest = player.ticket(&app, "echo").await;
    assert_eq!(newest.version, new.version());
    player.submit(&app, &newest, &two_frames).await.expect_problem(400, "invalid_input");

    for _ in 0..3 {
        let held = player.ask_for_ticket(&app, "echo", json!({ "version": old.version() })).await;
        player.submit(&app, &held.expect(201).parse::<Ticket>(), &two_frames).await.expect(201);
    }
    assert_eq!(app.board("main").await, ["1 Ada 2"]);
    assert_eq!(app.metric("compilations_total").await, 2.0, "once for each version");
}

#[tokio::test]
async fn a_version_that_does_not_fit_the_cache_is_compiled_again() {
    let (app, player) = TestApp::with(vec![echo("")], |config| config.module_cache_bytes = 1).await;
    player.play(&app, &[1]).await.expect(201);
    assert_eq!(app.metric("compilations_total").await, 2.0);
}

#[tokio::test]
async fn a_retired_version_gives_no_ticket_and_honours_those_that_it_gave() {
    let (old, new) = (echo(""), echo("tick_rate = 1"));
    let (app, player) = TestApp::with(vec![old.clone()], |_| {}).await;
    let (ticket, registry) =
        (player.ticket(&app, "echo").await, Registry::open(&app.config).unwrap());
    let retire = || registry.retire("echo".into(), old.version(), Default::default());
    assert!(matches!(retire().await, Err(RetireError::Newest)));

    let app = app.restart(vec![new]).await;
    retire().await.unwrap();
    let ask = json!({ "version": old.version() });
    player.ask_for_ticket(&app, "echo", ask).await.expect_problem(410, "version_retired");
    player.submit(&app, &ticket, &Run::of(&[1])).await.expect(201);

    let rolled_back = app.restart(vec![old.clone()]).await;
    assert_eq!(player.ticket(&rolled_back, "echo").await.version, old.version());
}

#[tokio::test]
async fn seeds_use_all_their_bits_and_tickets_say_when_they_expire() {
    let (app, player) = TestApp::with_player().await;
    let mut seeds = HashSet::new();
    for _ in 0..64 {
        let ticket = player.ask_for_ticket(&app, "echo", json!({})).await;
        assert_eq!(ticket.field("expires_at"), "2001-09-10T01:46:40Z");
        assert!(seeds.insert(ticket.field("seed").parse::<u64>().unwrap()));
    }
    assert_eq!(seeds.iter().fold(0, |bits, seed| bits | seed), u64::MAX);
}

#[tokio::test]
async fn a_manifest_always_lists_its_hidden_stats() {
    for (line, hidden) in [("", json!([])), ("hidden_stats = ['moves']", json!(["moves"]))] {
        let (app, player) = TestApp::with(vec![echo(line)], |_| {}).await;
        let version = player.ticket(&app, "echo").await.version;
        let manifest = app.get(&format!("/v1/games/echo/versions/{version}")).await.json();
        assert_eq!(manifest["hidden_stats"], hidden);
    }
}
