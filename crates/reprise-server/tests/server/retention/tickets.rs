use std::num::NonZeroU16;

use reqwest::Method;
use serde_json::json;

use super::*;
use crate::util::{Reply, Run};

#[tokio::test]
async fn a_late_run_is_told_that_its_ticket_expired_and_then_that_there_is_none() {
    let (app, ada) = with("", |_| {}).await;
    let (fresh, stocked) = (ada.ticket(&app, "echo").await, ada.book(&app, "a", 0).await);
    let run = Run::of(&[5]);
    pass(&app, 31 * DAY).await;
    ada.submit(&app, &fresh, &run).await.expect_problem(410, "ticket_expired");

    pass(&app, TICK).await;
    ada.submit(&app, &fresh, &run).await.expect_problem(404, "ticket_not_found");
    ada.submit(&app, &stocked[0], &run).await.expect_problem(410, "ticket_expired");
    pass(&app, 29 * DAY).await;
    assert_eq!(rows(&app, "tickets"), 0);
}

#[tokio::test]
async fn a_verdict_outlasts_its_tape_and_that_of_an_entry_lasts() {
    let (app, ada) = with("", |config| config.retention.runners_up = 0).await;
    let mut sent = Vec::new();
    for run in [5, 9, Run::TRAP].map(|input| Run::of(&[input])) {
        let ticket = ada.ticket(&app, "echo").await;
        let verdict = ada.submit(&app, &ticket, &run).await.body;
        sent.push((ticket, run, verdict));
    }
    pass(&app, 90 * DAY).await;
    assert_eq!(deleted(&app, "tape").await, 1.0);
    for (ticket, run, verdict) in &sent {
        assert_eq!(&ada.submit(&app, ticket, run).await.body, verdict);
        ada.submit(&app, ticket, &Run::of(&[99])).await.expect_problem(409, "ticket_spent");
    }
    let export = Reply::to(ada.request(&app, Method::GET, "/v1/players/me/export")).await.json();
    let tapeless = &export["tickets"][0]["run"];
    assert!(tapeless["tape"].is_null() && tapeless["verdict"]["accepted"]["stats"]["score"] == 5);

    pass(&app, TICK).await;
    for ((ticket, run, _), status) in sent.iter().zip([404, 200, 404]) {
        ada.submit(&app, ticket, run).await.expect(status);
    }
    assert_eq!(app.board("main").await, ["1 Ada 9"]);
}

#[tokio::test]
async fn the_shortest_retention_refills_no_book_early() {
    let (app, ada) = with("", |config| {
        config.rate_limits = true;
        (config.tickets.stocked_per_day, config.tickets.stocked_lifetime) = (10, DAY / 24);
        config.retention.ticket_days = Some(NonZeroU16::MIN);
        config.retention.verdict_days = Some(NonZeroU16::MIN);
    })
    .await;
    let book = ada.book(&app, "a", 0).await;
    ada.submit(&app, &book[0], &Run::of(&[Run::TRAP])).await.expect(422);
    pass(&app, DAY - TICK).await;
    assert_eq!(ada.book(&app, "b", 0).await.len(), 0);
    pass(&app, DAY).await;
    assert_eq!((rows(&app, "tickets"), ada.book(&app, "b", 0).await.len()), (0, 10));
}

#[tokio::test]
async fn a_challenge_that_opens_again_gives_no_attempt_twice() {
    let cup = |end: &str| {
        format!(
            "[[boards]]\nname = 'cup'\nchallenge = {{ attempts = 3 }}\n\
             starts = 2001-09-09T00:00:00Z\nends = {end}T00:00:00Z"
        )
    };
    let draw = async |app: &TestApp, player: &TestPlayer| {
        player.ask_for_ticket(app, "echo", json!({ "challenge": "cup" })).await
    };
    let (app, ada) = with(&cup("2001-09-10"), |_| {}).await;
    // The first attempt is deleted last.
    let first = draw(&app, &ada).await.parse();
    ada.submit(&app, &first, &Run::of(&[Run::TRAP])).await.expect(422);
    draw(&app, &ada).await.expect(201);
    pass(&app, 100 * DAY).await;
    assert_eq!(rows(&app, "tickets"), 0);

    let app = app.restart(vec![echo(&cup("2003-01-01"))]).await;
    draw(&app, &ada).await.expect(201);
    draw(&app, &ada).await.expect_problem(403, "no_attempts_left");
    let export = Reply::to(ada.request(&app, Method::GET, "/v1/players/me/export")).await.json();
    assert_eq!(export["past_attempts"][0]["attempts"], 2);
}
