use reqwest::Method;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::util::{Reply, TestApp, echo};

#[tokio::test]
async fn a_name_is_kept_as_typed_in_any_script() {
    let (app, _) = TestApp::with_player().await;
    for name in
        ["Zoë", "李雷", "مريم", "👩‍👩‍👧‍👦", "<b>'; DROP TABLE players; --", "=1+1", &"🚀".repeat(64)]
    {
        let player = app.player(name).await;
        let me = Reply::to(player.request(&app, Method::GET, "/v1/players/me")).await;
        assert_eq!(me.json(), json!({ "id": player.id, "name": name }));
    }
    for name in
        [json!(""), json!("  "), json!("a\nb"), json!("a\0"), json!("a".repeat(65)), json!(7)]
    {
        app.sign_up(json!({ "name": name })).await.expect_problem(400, "invalid_input");
    }
    let unseen = ["\u{200b}", "\u{200d} \u{fe0f}", "\u{3164}", "\u{115f}", "\u{2800}", "\u{301}"];
    for name in unseen.into_iter().chain(["a\u{202e}b", "a\u{2066}b"]) {
        app.sign_up(json!({ "name": name })).await.expect_problem(400, "invalid_input");
    }
    app.sign_up(json!({ "name": "a".repeat(20_000) })).await.expect_problem(413, "too_large");
}

#[tokio::test]
async fn a_player_needs_no_name_and_can_take_one_later() {
    let (app, ada) = TestApp::with_player().await;
    let nameless = Reply::to(app.request(Method::POST, "/v1/players")).await.expect(201);
    assert!(nameless.field("name").starts_with("Player "));

    ada.play(&app, &[1]).await.expect(201);
    let rename =
        ada.request(&app, Method::PATCH, "/v1/players/me").json(&json!({ "name": " Bo " }));
    Reply::to(rename).await.expect(200);
    assert_eq!(app.board("main").await, ["1 Bo 1"]);
}

#[tokio::test]
async fn only_a_tokens_hash_is_stored() {
    let (app, player) = TestApp::with_player().await;
    let stored: Vec<u8> =
        app.database().query_one("SELECT sha256 FROM tokens", [], |row| row.get(0)).unwrap();
    assert_eq!(stored, Sha256::digest(&player.token)[..]);
    assert!(!app.dump().concat().contains(&player.token));
}

#[tokio::test]
async fn a_flood_is_told_when_to_come_back_and_others_are_not_held_up() {
    let (app, flooder) = TestApp::with(vec![echo("")], |config| config.rate_limits = true).await;
    let other = app.player("Bo").await;
    let me = || flooder.request(&app, Method::GET, "/v1/players/me");
    let sign_up = || app.request(Method::POST, "/v1/players");
    for request in [&me as &dyn Fn() -> _, &sign_up] {
        let mut replies = Vec::new();
        while replies.last().is_none_or(|reply: &Reply| reply.status < 300) && replies.len() < 900 {
            replies.push(Reply::to(request()).await);
        }
        assert!(replies.len() > 90, "a burst is allowed");
        let refused = replies.pop().unwrap().expect_problem(429, "rate_limited");
        assert_eq!(refused.header("retry-after"), "1");
    }
    other.play(&app, &[1]).await.expect(201);
}
