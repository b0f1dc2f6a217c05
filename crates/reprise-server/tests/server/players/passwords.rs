use serde_json::json;

use super::{PASSWORD, is_signed_in, me, new_recovery_code, set_password, with_password};
use crate::util::{TestApp, TestPlayer};

#[tokio::test]
async fn a_password_reaches_the_same_player_from_another_server() {
    let (app, ada) = TestApp::with_player().await;
    ada.play(&app, &[5]).await.expect(201);
    let chosen = json!({ "login": "Zoe\u{308}", "new_password": "caf\u{e9} au lait" });
    assert_eq!(me(&app, &ada, "PUT /password", chosen).await.field("login"), "zo\u{eb}");

    let twin = app.twin().await;
    let laptop: TestPlayer =
        with_password(&twin, " ZO\u{cb} ", "cafe\u{301} au lait").await.expect(201).parse();
    laptop.play(&twin, &[9]).await.expect(201);
    assert_eq!(app.board("main").await, ["1 Ada 9"]);
    assert!(is_signed_in(&app, &ada).await);

    let stored = app.dump().concat();
    assert!(stored.contains("$argon2id$v=19$m=19456,t=2,p=1$") && !stored.contains("au lait"));
}

#[tokio::test]
async fn an_unknown_login_costs_and_answers_what_a_wrong_password_does() {
    let (app, ada) = TestApp::with_player().await;
    set_password(&app, &ada, "ada").await.expect(200);
    let mut answers = Vec::new();
    for (login, hashes) in [("ada", 2.0), ("nobody", 3.0)] {
        let reply = with_password(&app, login, "a wrong guess").await;
        answers.push(reply.expect_problem(403, "wrong_credentials").text());
        assert_eq!(app.sample("reprise_players_password_hashes_total").await, hashes);
    }
    assert_eq!(answers[0], answers[1]);
}

#[tokio::test]
async fn a_login_is_one_players_and_both_parts_have_rules() {
    let (app, ada) = TestApp::with_player().await;
    let bob = app.player("Bob").await;
    set_password(&app, &ada, "ada").await.expect(200);
    set_password(&app, &bob, "ADA").await.expect_problem(409, "login_taken");
    for (login, password, cause) in [
        ("bo", PASSWORD, "login has 2 characters"),
        ("bob b", PASSWORD, "a space"),
        ("bob\u{200b}", PASSWORD, "unseen"),
        ("bob", "1234567", "password has 7 characters"),
        ("bob", &"x".repeat(257), "password has 257 characters"),
        ("bob-the-great", "Bob-The-Great", "the same as the login"),
    ] {
        let body = json!({ "login": login, "new_password": password });
        let detail = me(&app, &bob, "PUT /password", body).await.expect(400).field("detail");
        assert!(detail.contains(cause), "{detail}");
    }
}

#[tokio::test]
async fn a_token_alone_cannot_take_over_a_player_who_has_a_password() {
    let (app, ada) = TestApp::with_player().await;
    set_password(&app, &ada, "ada").await.expect(200);
    new_recovery_code(&app, &ada).await;
    let others_code = new_recovery_code(&app, &app.player("Bob").await).await;
    let before = app.dump();
    for call in ["PUT /password", "POST /recovery-code", "DELETE"] {
        for (field, value, code) in [
            ("nothing", "", "proof_required"),
            ("password", "a wrong guess", "wrong_credentials"),
            ("recovery_code", &others_code, "wrong_credentials"),
        ] {
            let body = json!({ "login": "thief", "new_password": "all mine now", field: value });
            me(&app, &ada, call, body).await.expect_problem(403, code);
        }
    }
    assert_eq!(app.dump(), before);
}

#[tokio::test]
async fn changing_the_password_ends_the_old_one_and_the_other_tokens() {
    let (app, ada) = TestApp::with_player().await;
    set_password(&app, &ada, "ada").await.expect(200);
    let laptop = with_password(&app, "ada", PASSWORD).await.expect(201).parse();
    let change = json!({ "login": "ada", "new_password": "battery staple", "password": PASSWORD });
    me(&app, &ada, "PUT /password", change).await.expect(200);

    assert!(is_signed_in(&app, &ada).await && !is_signed_in(&app, &laptop).await);
    with_password(&app, "ada", PASSWORD).await.expect(403);
    with_password(&app, "ada", "battery staple").await.expect(201);
}

#[tokio::test]
async fn a_recovery_code_replaces_a_forgotten_password_once() {
    let (app, ada) = TestApp::with_player().await;
    set_password(&app, &ada, "ada").await.expect(200);
    set_password(&app, &app.player("Bob").await, "bob").await.expect(200);
    let change = async |login: &str, code: &str| {
        let body =
            json!({ "login": login, "new_password": "battery staple", "recovery_code": code });
        me(&app, &ada, "PUT /password", body).await
    };
    let code = new_recovery_code(&app, &ada).await;
    change("bob", &code).await.expect(409);
    let next = change("ada", &code).await.expect(200).field("recovery_code");
    change("ada", &code).await.expect(403);
    change("ada", &next).await.expect(200);
    with_password(&app, "ada", "battery staple").await.expect(201);
}
