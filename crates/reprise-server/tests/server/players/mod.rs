mod data;
mod names;
mod origins;
mod passwords;
mod rates;
mod recovery;
mod schema;
mod studios;
mod tokens;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::util::{Reply, TestApp, TestPlayer};

const PASSWORD: &str = "correct horse";

/// Calls what is under `/v1/players/me`, as in `"PUT /password"`.
async fn me(app: &TestApp, player: &TestPlayer, call: &str, body: Value) -> Reply {
    let (method, path) = call.split_once(' ').unwrap_or((call, ""));
    let request = player.request(app, method.parse().unwrap(), &format!("/v1/players/me{path}"));
    Reply::to(request.json(&body)).await
}

async fn is_signed_in(app: &TestApp, player: &TestPlayer) -> bool {
    me(app, player, "GET", json!({})).await.status == 200
}

fn login(app: &TestApp, way: &str, body: Value) -> RequestBuilder {
    app.request(Method::POST, &format!("/v1/logins/{way}")).json(&body)
}

async fn with_password(app: &TestApp, name: &str, password: &str) -> Reply {
    Reply::to(login(app, "password", json!({ "login": name, "password": password }))).await
}

async fn set_password(app: &TestApp, player: &TestPlayer, login: &str) -> Reply {
    me(app, player, "PUT /password", json!({ "login": login, "new_password": PASSWORD })).await
}

async fn new_recovery_code(app: &TestApp, player: &TestPlayer) -> String {
    let made = me(app, player, "POST /recovery-code", json!({ "password": PASSWORD })).await;
    made.expect(201).field("recovery_code")
}

/// For a player who is on no board.
fn mark_banned(app: &TestApp, player: &TestPlayer) {
    app.database()
        .execute(&format!("UPDATE players SET banned_at = 1 WHERE public_id = '{}'", player.id));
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
    let stored: Vec<u8> = app.database().value("SELECT sha256 FROM tokens");
    assert_eq!(stored, Sha256::digest(&player.token)[..]);
    assert!(!app.dump().concat().contains(&player.token));
}
