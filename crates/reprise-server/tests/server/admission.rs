use std::time::Duration;

use reqwest::Method;
use serde_json::{Value, json};

use crate::util::{Reply, Run, TestApp, TestPlayer, Ticket, walker};

async fn walker_app() -> (TestApp, TestPlayer) {
    let games = vec![walker("walker"), walker("walker-capped")];
    TestApp::with(games, |config| config.slot_wait = Duration::ZERO).await
}

/// Starts from a request that is wrong in every way, and mends one fault at a time.
#[tokio::test]
async fn the_first_check_that_fails_answers() {
    let (app, player) = walker_app().await;
    let spent = player.ticket(&app, "walker").await;
    player.submit(&app, &spent, &Run::idle(1)).await.expect(201);
    let expired = player.ticket(&app, "walker").await;
    app.wait(app.config.tickets.fresh_lifetime);
    let fresh = player.ticket(&app, "walker").await;
    let (stranger, unknown) = (app.player("Eve").await, Ticket::named("nope"));
    let impostor = TestPlayer { token: "nope".into(), ..player.clone() };
    let held = app.hold_every_slot();

    let garbled = Run::idle(3_000_000).with("sha256", "0".repeat(64));
    let misshapen = garbled.clone().with("frames", 1);
    let huge = misshapen.clone().with("padding", " ".repeat(100_000));
    let short = Run::idle(2).with("sha256", "0".repeat(64));
    for (who, ticket, run, status, code) in [
        (&impostor, &unknown, &huge, 401, "unauthenticated"),
        (&stranger, &unknown, &huge, 404, "ticket_not_found"),
        (&stranger, &spent, &huge, 403, "not_your_ticket"),
        (&player, &spent, &huge, 413, "too_large"),
        (&player, &spent, &misshapen, 400, "invalid_input"),
        (&player, &spent, &garbled, 409, "ticket_spent"),
        (&player, &expired, &garbled.clone(), 410, "ticket_expired"),
        (&player, &fresh, &garbled, 403, "too_fast"),
        (&player, &fresh, &short.clone().with("tape", "**=="), 503, "busy"),
    ] {
        who.submit(&app, ticket, run).await.expect_problem(status, code);
    }
    drop(held);
    let unreadable = short.clone().with("tape", "**==");
    player.submit(&app, &fresh, &unreadable).await.expect_problem(400, "invalid_encoding");
    player.submit(&app, &fresh, &short).await.expect_problem(400, "hash_mismatch");
}

#[tokio::test]
async fn only_the_exact_length_gets_as_far_as_a_slot() {
    let (app, player) = walker_app().await;
    let (long, capped) =
        (player.ticket(&app, "walker").await, player.ticket(&app, "walker-capped").await);
    app.wait(Duration::from_hours(20));
    let _held = app.hold_every_slot();

    let counts = [0, 1, 2, 3, 4, 5, 6, 7, 3_000_000].map(|frames| (&long, frames));
    for (ticket, frames) in counts.into_iter().chain([(&capped, 4)]) {
        let run = Run::idle(frames);
        player.submit(&app, ticket, &run).await.expect_problem(503, "busy");
        let (longer, shorter) = (format!("A{}", run.tape()), run.tape().get(1..).map(String::from));
        for tape in [Some(longer), shorter].into_iter().flatten() {
            let run = run.clone().with("tape", tape);
            player.submit(&app, ticket, &run).await.expect_problem(400, "invalid_input");
        }
    }
    for (ticket, run) in [
        (&long, Run::idle(3).with("tape", "AAAA")),
        (&long, Run::idle(3).with("tape", "AA==")),
        (&long, Run::idle(3_000_001)),
        (&capped, Run::idle(5)),
    ] {
        player.submit(&app, ticket, &run).await.expect_problem(400, "invalid_input");
    }
}

#[tokio::test]
async fn a_body_that_is_not_the_contracts_json_is_invalid_input() {
    let (app, player) = walker_app().await;
    let (ticket, run) = (player.ticket(&app, "walker").await, Run::idle(2));
    let digest = run.0["sha256"].as_str().unwrap();
    let wrong_fields = [
        ("frames", json!(-1)),
        ("frames", json!(2.5)),
        ("frames", json!("2")),
        ("frames", json!((1u64 << 32) + 2)),
        ("tape", Value::Null),
        ("sha256", Value::Null),
        ("sha256", json!("abc")),
        ("sha256", json!(digest.to_uppercase())),
        ("claimed", json!({ "luck": 1 })),
        ("claimed", json!({ "score": "1" })),
    ];
    let wrong_fields =
        wrong_fields.map(|(field, value)| run.clone().with(field, value).0.to_string());
    let nested = format!(r#"{{"extra": {}"#, "[".repeat(100_000));
    let others = [String::new(), "{".into(), json!([2, "AA==", digest, null]).to_string(), nested];
    for body in wrong_fields.into_iter().chain(others) {
        Reply::to(player.put(&app, &ticket).body(body)).await.expect_problem(400, "invalid_input");
    }
    player.submit(&app, &ticket, &run.with("future_field", 1)).await.expect(201);
}

#[tokio::test]
async fn a_run_longer_than_its_tickets_age_is_too_fast() {
    let (app, player) = walker_app().await;
    let ticket = player.ticket(&app, "walker").await;
    app.wait(Duration::from_secs(100));
    let longest = (100 + 2 + 2) * 60;
    player.submit(&app, &ticket, &Run::idle(longest + 1)).await.expect_problem(403, "too_fast");
    player.submit(&app, &ticket, &Run::idle(longest)).await.expect(201);
}

#[tokio::test]
async fn taking_longer_than_the_frames_is_no_fault() {
    let (app, player) = walker_app().await;
    let title_screen = Duration::from_mins(5) + Duration::from_secs(20);
    for (waited, seconds_played) in [(title_screen, 20), (Duration::from_mins(61), 60)] {
        let ticket = player.ticket(&app, "walker").await;
        app.wait(waited);
        player.submit(&app, &ticket, &Run::idle(seconds_played * 60)).await.expect(201);
    }
}

#[tokio::test]
async fn an_unknown_id_is_not_found_however_it_is_spelled() {
    let (app, player) = walker_app().await;
    for id in ["1", "-1", "%FF", "%00", "%F0%9F%9A%80", "'%20OR%201=1", "a%2Fb", &"9".repeat(5_000)]
    {
        let run = Run::idle(1);
        player.submit(&app, &Ticket::named(id), &run).await.expect_problem(404, "ticket_not_found");
        Reply::to(app.request(Method::PUT, &format!("/v1/tickets/{id}/run"))).await.expect(401);
        player.ask_for_ticket(&app, id, json!({})).await.expect_problem(404, "game_not_found");
        for path in [
            format!("/v1/runs/{id}/replay"),
            format!("/v1/games/{id}/boards/main"),
            format!("/v1/games/walker/boards/{id}"),
            format!("/v1/games/walker/boards/main/players/{id}"),
            format!("/v1/games/walker/versions/{id}"),
            format!("/v1/games/walker/versions/{id}/module"),
            format!("/{id}"),
        ] {
            let reply = app.get(&path).await.expect(404);
            assert!(reply.field("code").ends_with("not_found"), "{path}");
        }
    }
}
