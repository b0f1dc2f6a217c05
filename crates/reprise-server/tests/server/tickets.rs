use std::{collections::HashSet, time::Duration};

use reprise_server::{Config, Registry};
use reqwest::Method;
use serde_json::json;
use tokio::task::JoinSet;

use crate::util::{Reply, Run, TestApp, TestPlayer, Ticket, echo, walker};

const HOUR: Duration = Duration::from_hours(1);
const DAY: Duration = Duration::from_hours(24);

async fn limited(adjust: impl FnOnce(&mut Config)) -> (TestApp, TestPlayer) {
    TestApp::with(vec![echo(""), walker("walker")], |config| {
        config.rate_limits = true;
        adjust(config);
    })
    .await
}

/// How many tickets a book has, and its `renew_after_secs`.
fn summary(book: &Reply) -> (usize, u64) {
    let book = book.json();
    (book["tickets"].as_array().unwrap().len(), book["renew_after_secs"].as_u64().unwrap())
}

#[tokio::test]
async fn a_book_tops_up_the_stock_and_always_brings_a_few_of_today() {
    let (app, player) = TestApp::with_player().await;
    let mut seeds = HashSet::new();
    for (held, issued) in [(0, 10), (5, 5), (8, 3), (10, 3), (u32::MAX, 3)] {
        let tickets = player.book(&app, &held.to_string(), held).await;
        assert_eq!(tickets.len(), issued, "holding {held}");
        assert!(tickets.into_iter().all(|ticket| seeds.insert(ticket.seed)));
    }
}

#[tokio::test]
async fn asking_again_gives_the_same_tickets_to_that_player_alone() {
    let (app, ada) = TestApp::with_player().await;
    let first = ada.ask_for_book(&app, "echo", "a", json!({})).await.expect(201);
    assert_eq!((summary(&first), &first.json()["size"]), ((10, 86_400), &json!(10)));

    let app = app.restart(vec![]).await;
    app.wait(HOUR);
    let again = ada.ask_for_book(&app, "echo", "a", json!({ "held": 9 })).await.expect(200);
    assert_eq!(again.json()["tickets"], first.json()["tickets"]);
    assert_eq!(summary(&again), (10, 82_800));

    let bo = app.player("Bo").await;
    let other = bo.ask_for_book(&app, "echo", "a", json!({})).await.expect(201);
    assert_ne!(other.json()["tickets"][0], first.json()["tickets"][0]);
    let adas = Ticket::named(first.json()["tickets"][0]["id"].as_str().unwrap());
    bo.submit(&app, &adas, &Run::of(&[1])).await.expect_problem(403, "not_your_ticket");
}

#[tokio::test]
async fn a_stocked_ticket_lasts_thirty_days() {
    let (app, player) = TestApp::with_player().await;
    let shown = &player.ask_for_book(&app, "echo", "a", json!({})).await.json()["tickets"][0];
    assert_eq!(shown["issued_at"], "2001-09-09T01:46:40Z");
    assert_eq!(shown["expires_at"], "2001-10-09T01:46:40Z");

    let tickets = player.book(&app, "a", 0).await;
    app.wait(30 * DAY - Duration::from_millis(1));
    player.submit(&app, &tickets[0], &Run::of(&[1])).await.expect(201);
    app.wait(Duration::from_millis(1));
    player.submit(&app, &tickets[1], &Run::of(&[1])).await.expect_problem(410, "ticket_expired");
}

#[tokio::test]
async fn the_daily_allowance_counts_played_tickets_and_says_when_it_comes_back() {
    let (app, player) = limited(|config| config.tickets.stocked_per_day = 14).await;
    for ticket in player.book(&app, "a", 0).await {
        player.submit(&app, &ticket, &Run::of(&[1])).await.expect(201);
    }
    app.wait(HOUR);
    let short = player.ask_for_book(&app, "echo", "b", json!({})).await.expect(201);
    assert_eq!(summary(&short), (4, 82_800));

    let before = app.dump();
    let empty = player.ask_for_book(&app, "echo", "c", json!({})).await.expect(200);
    assert_eq!((summary(&empty), app.dump()), ((0, 82_800), before));
    let other_game = player.ask_for_book(&app, "walker", "a", json!({})).await.expect(201);
    assert_eq!(summary(&other_game).0, 10);
    assert_eq!(app.player("Bo").await.book(&app, "a", 0).await.len(), 10);
    player.ticket(&app, "echo").await;

    app.wait(23 * HOUR);
    assert_eq!(player.book(&app, "d", 0).await.len(), 10);
}

#[tokio::test]
async fn skipped_tickets_count_until_they_are_played_or_expire_whatever_their_version() {
    let (app, player) = limited(|config| config.tickets.stocked_unspent = 12).await;
    let first = player.book(&app, "a", 0).await;
    let app = app.restart(vec![echo("limits.max_frames = 9")]).await;
    app.wait(2 * DAY);
    player.ticket(&app, "echo").await;
    assert_eq!(player.book(&app, "b", 0).await.len(), 2);

    player.submit(&app, &first[0], &Run::of(&[1])).await.expect(201);
    assert_eq!(player.book(&app, "c", 0).await.len(), 1);
    app.wait(28 * DAY);
    assert_eq!(player.book(&app, "d", 0).await.len(), 9);
}

#[tokio::test]
async fn requests_racing_on_two_servers_share_one_allowance_and_one_book() {
    let (app, player) = limited(|config| config.tickets.stocked_per_day = 25).await;
    let twin = app.twin().await;
    let mut requests = JoinSet::new();
    for book in 0..6 {
        for server in [&app, &twin] {
            let path = format!("/v1/games/echo/ticket-books/{book:016}");
            requests.spawn(Reply::to(player.request(server, Method::PUT, &path)));
        }
    }
    let replies = requests.join_all().await;
    let issued = |status| -> usize {
        replies.iter().filter(|reply| reply.status == status).map(|reply| summary(reply).0).sum()
    };
    assert_eq!((issued(201), issued(200)), (25, 25));
}

#[tokio::test]
async fn fresh_tickets_that_are_never_played_are_bounded() {
    let (app, player) = limited(|config| config.tickets.fresh_unspent = 2).await;
    let draw = async || player.ask_for_ticket(&app, "echo", json!({})).await;
    player.book(&app, "a", 0).await;
    draw().await.expect(201);
    app.wait(HOUR);
    let second = draw().await.expect(201).parse();
    assert_eq!(draw().await.expect_problem(429, "rate_limited").header("retry-after"), "82800");
    player.ticket(&app, "walker").await;
    app.player("Bo").await.ticket(&app, "echo").await;

    player.submit(&app, &second, &Run::of(&[1])).await.expect(201);
    draw().await.expect(201);
    draw().await.expect(429);
    app.wait(23 * HOUR);
    draw().await.expect(201);
}

#[tokio::test]
async fn with_no_rate_limits_only_a_books_size_holds() {
    let (app, player) = TestApp::with(vec![echo("")], |config| {
        let tickets = &mut config.tickets;
        (tickets.book_size, tickets.stocked_per_day) = (2, 1);
        (tickets.stocked_unspent, tickets.fresh_unspent) = (1, 1);
    })
    .await;
    for book in ["a", "b"] {
        assert_eq!(player.book(&app, book, 0).await.len(), 2);
        player.ticket(&app, "echo").await;
    }
}

#[tokio::test]
async fn a_retired_version_gives_no_new_book_and_honours_its_old_ones() {
    let old = echo("");
    let (app, player) = TestApp::with(vec![old.clone()], |_| {}).await;
    let tickets = player.book(&app, "a", 0).await;
    let app = app.restart(vec![echo("limits.max_frames = 1")]).await;
    Registry::open(&app.config)
        .unwrap()
        .retire("echo".into(), old.version(), Default::default())
        .await
        .unwrap();

    let ask = json!({ "version": old.version() });
    let refused = player.ask_for_book(&app, "echo", "b", ask.clone()).await;
    refused.expect_problem(410, "version_retired");
    assert_eq!(summary(&player.ask_for_book(&app, "echo", "a", ask).await.expect(200)).0, 10);
    player.submit(&app, &tickets[0], &Run::of(&[1, 2])).await.expect(201);
    assert_eq!(app.board("main").await, ["1 Ada 2"]);
}

#[tokio::test]
async fn a_bad_request_for_a_book_is_named() {
    let (app, player) = TestApp::with_player().await;
    let (valid, long) = ("a".repeat(64), "a".repeat(65));
    for (game, book, body, status, code) in [
        ("echo", "fifteen-letters", json!({}), 400, "invalid_input"),
        ("echo", &long, json!({}), 400, "invalid_input"),
        ("echo", "sixteen%20or%20more%20letters", json!({}), 400, "invalid_input"),
        ("echo", &valid, json!({ "held": -1 }), 400, "invalid_input"),
        ("echo", &valid, json!({ "version": "x" }), 404, "version_not_found"),
        ("none", &valid, json!({}), 404, "game_not_found"),
    ] {
        let path = format!("/v1/games/{game}/ticket-books/{book}");
        let request = player.request(&app, Method::PUT, &path).json(&body);
        Reply::to(request).await.expect_problem(status, code);
    }
    let path = format!("/v1/games/echo/ticket-books/{valid}");
    Reply::to(app.request(Method::PUT, &path)).await.expect_problem(401, "unauthenticated");
    player.ask_for_book(&app, "echo", &valid, json!({})).await.expect(201);
}
