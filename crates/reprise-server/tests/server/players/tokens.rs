use std::time::Duration;

use serde_json::{Value, json};

use super::{is_signed_in, login, mark_banned, me, new_recovery_code};
use crate::util::{Reply, Run, TestApp, TestPlayer};

async fn another_device(app: &TestApp, player: &TestPlayer, label: &str) -> Reply {
    app.wait(Duration::from_secs(1));
    let body = json!({ "recovery_code": new_recovery_code(app, player).await, "label": label });
    Reply::to(login(app, "recovery-code", body)).await
}

async fn listed(app: &TestApp, player: &TestPlayer) -> Vec<Value> {
    me(app, player, "GET /tokens", json!({})).await.json()["tokens"].as_array().unwrap().clone()
}

#[tokio::test]
async fn a_player_revokes_one_token_or_all_others_and_nobody_elses() {
    let (app, ada) = TestApp::with_player().await;
    let bob = app.player("Bob").await;
    let laptop = another_device(&app, &ada, "Laptop").await.parse();
    let phone = another_device(&app, &ada, "Phone").await.parse();
    another_device(&app, &ada, "a\nb").await.expect_problem(400, "invalid_input");
    let tokens = listed(&app, &laptop).await;
    let shown: Vec<_> = tokens.iter().map(|it| json!([it["label"], it["current"]])).collect();
    assert_eq!(json!(shown), json!([["Phone", false], ["Laptop", true], [null, false]]));

    let revoke_phone = format!("DELETE /tokens/{}", tokens[0]["id"].as_str().unwrap());
    me(&app, &bob, &revoke_phone, json!({})).await.expect_problem(404, "token_not_found");
    me(&app, &laptop, &revoke_phone, json!({})).await.expect(204);
    assert!(!is_signed_in(&app, &phone).await && is_signed_in(&app, &ada).await);

    me(&app, &laptop, "DELETE /tokens", json!({})).await.expect(204);
    assert!(!is_signed_in(&app, &ada).await && is_signed_in(&app, &laptop).await);
    me(&app, &laptop, "DELETE /tokens/current", json!({})).await.expect(204);
    assert!(!is_signed_in(&app, &laptop).await && is_signed_in(&app, &bob).await);
}

#[tokio::test]
async fn past_the_bound_the_oldest_token_goes() {
    let (app, first) = TestApp::with_player().await;
    let mut newest = first.clone();
    for _ in 0..32 {
        assert!(is_signed_in(&app, &first).await);
        newest = another_device(&app, &newest, "").await.expect(201).parse();
    }
    assert_eq!(listed(&app, &newest).await.len(), 32);
    assert!(!is_signed_in(&app, &first).await);
}

#[tokio::test]
async fn a_banned_player_begins_nothing_and_what_they_hold_still_settles() {
    let (app, ada) = TestApp::with_player().await;
    let held = ada.ticket(&app, "echo").await;
    mark_banned(&app, &ada);

    ada.ask_for_ticket(&app, "echo", json!({})).await.expect_problem(403, "banned");
    let book =
        ada.request(&app, reqwest::Method::PUT, "/v1/games/echo/ticket-books/0123456789abcdef");
    Reply::to(book).await.expect_problem(403, "banned");
    me(&app, &ada, "PATCH", json!({ "name": "Eve" })).await.expect_problem(403, "banned");

    let verdict = ada.submit(&app, &held, &Run::of(&[7])).await.expect(201).json();
    assert_eq!(verdict["boards"][0]["reason"], "player_banned");
    assert!(app.board("main").await.is_empty());
    assert_eq!(me(&app, &ada, "GET /account", json!({})).await.json()["banned"], true);
    let export = me(&app, &ada, "GET /export", json!({})).await.json();
    assert_eq!(export["tickets"][0]["run"]["status"], "ranked", "an unban finds it");
    me(&app, &ada, "DELETE", json!({})).await.expect(204);
}
