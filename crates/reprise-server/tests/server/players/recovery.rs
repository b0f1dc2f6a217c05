use serde_json::json;

use super::{login, me, new_recovery_code};
use crate::util::{Reply, TestApp};

async fn recover(app: &TestApp, code: &str, retry_key: Option<&str>) -> Reply {
    let body = json!({ "recovery_code": code, "retry_key": retry_key });
    Reply::to(login(app, "recovery-code", body)).await
}

#[tokio::test]
async fn a_code_works_once_however_it_is_copied_and_only_its_hash_is_stored() {
    let (app, ada) = TestApp::with_player().await;
    let replaced = new_recovery_code(&app, &ada).await;
    let code = new_recovery_code(&app, &ada).await;
    assert!(!app.dump().concat().contains(&code.replace('-', "")));
    recover(&app, &replaced, None).await.expect_problem(403, "wrong_credentials");
    recover(&app, &code[1..], None).await.expect_problem(400, "invalid_input");

    let copied = code.to_lowercase().replace('-', " ").replace('0', "O").replace('1', "l");
    let recovered = recover(&app, &copied, None).await.expect(201);
    let account = me(&app, &recovered.parse(), "GET /account", json!({})).await.json();
    assert_eq!((&account["id"], &account["has_recovery_code"]), (&json!(ada.id), &json!(true)));
    recover(&app, &code, None).await.expect(403);
    recover(&app, &recovered.field("recovery_code"), None).await.expect(201);
}

#[tokio::test]
async fn of_two_who_race_with_a_code_one_gets_in() {
    let (app, ada) = TestApp::with_player().await;
    let (code, twin) = (new_recovery_code(&app, &ada).await, app.twin().await);
    let (one, other) = tokio::join!(recover(&app, &code, None), recover(&twin, &code, None));
    assert_eq!((one.status.min(other.status), one.status.max(other.status)), (201, 403));
}

#[tokio::test]
async fn a_lost_answer_does_not_lose_the_player() {
    let (app, ada) = TestApp::with_player().await;
    let (code, key) = (new_recovery_code(&app, &ada).await, Some("sixteen or more characters"));
    recover(&app, &code, Some("short")).await.expect(400);
    let lost = recover(&app, &code, key).await.expect(201).field("recovery_code");
    recover(&app, &code, Some("the key of someone else")).await.expect(403);
    assert_eq!(recover(&app, &code, key).await.expect(201).field("id"), ada.id);
    recover(&app, &lost, None).await.expect(403);

    new_recovery_code(&app, &ada).await;
    recover(&app, &code, key).await.expect(403);
}
