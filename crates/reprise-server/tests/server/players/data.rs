use reqwest::Method;
use serde_json::{Value, json};

use super::{PASSWORD, is_signed_in, me, new_recovery_code, set_password, with_password};
use crate::util::{Reply, Run, TestApp, echo};

#[tokio::test]
async fn an_export_has_all_of_one_player_and_no_secret() {
    let (app, ada) = TestApp::with_player().await;
    let bob = app.player("Bob").await;
    let empty = me(&app, &ada, "GET /export", json!({})).await.json();
    assert_eq!((&empty["format"], &empty["tickets"]), (&json!(1), &json!([])));

    set_password(&app, &ada, "ada").await.expect(200);
    let played = ada.ticket(&app, "echo").await;
    ada.submit(&app, &played, &Run::of(&[3, 7])).await.expect(201);
    let others_run = bob.play(&app, &[8]).await.expect(201).field("id");
    ada.play(&app, &[Run::TRAP]).await.expect(422);
    ada.ticket(&app, "echo").await;

    let reply = me(&app, &ada, "GET /export", json!({})).await.expect(200);
    let export = reply.json();
    let player = json!({
        "id": ada.id, "name": "Ada", "created_at": "2001-09-09T01:46:40Z", "banned_at": null,
    });
    assert_eq!((&export["player"], &export["password"]), (&player, &json!({ "login": "ada" })));
    let [accepted, rejected, unplayed] = &export["tickets"].as_array().unwrap()[..] else {
        panic!("{export:#}");
    };
    assert_eq!(accepted["ticket"]["seed"], played.seed);
    assert_eq!(accepted["run"]["tape"], Run::of(&[3, 7]).tape());
    assert_eq!(accepted["run"]["verdict"]["accepted"]["stats"]["score"], 7);
    assert_eq!(rejected["run"]["verdict"]["rejected"]["code"], "trapped");
    assert_eq!(unplayed["run"], Value::Null);
    for absent in [&*ada.token, "argon2", &bob.id, &others_run] {
        assert!(!reply.text().contains(absent), "{absent}");
    }
}

#[tokio::test]
async fn an_export_may_be_larger_than_the_memory_for_all_answers() {
    let (app, ada) = TestApp::with(vec![echo("")], |config| config.answer_bytes = 1 << 20).await;
    let runs: Vec<_> = (0..24).map(|score| Run::of(&[score; 8_000])).collect();
    for run in &runs {
        ada.submit(&app, &ada.ticket(&app, "echo").await, run).await.expect(201);
    }
    let reply = Reply::to(ada.request(&app, Method::GET, "/v1/players/me/export")).await;
    assert!(reply.body.len() > app.config.answer_bytes);
    assert_eq!(reply.header("transfer-encoding"), "chunked");
    let export = reply.json();
    let tapes = export["tickets"].as_array().unwrap().iter().map(|it| &it["run"]["tape"]);
    assert!(tapes.eq(runs.iter().map(Run::tape)));
}

#[tokio::test]
async fn a_deleted_player_leaves_nothing_and_the_ranks_close_up() {
    let (app, ada) = TestApp::with_player().await;
    let (bob, eve) = (app.player("Bob").await, app.player("Eve").await);
    ada.play(&app, &[9]).await.expect(201);
    bob.play(&app, &[1]).await.expect(201);
    let rows_before = super::schema::rows_of_players(&app).await;

    set_password(&app, &eve, "eve").await.expect(200);
    new_recovery_code(&app, &eve).await;
    let run = eve.play(&app, &[5]).await.expect(201).field("id");
    eve.play(&app, &[Run::TRAP]).await.expect(422);
    eve.ticket(&app, "echo").await;
    assert_eq!(app.board("main").await, ["1 Ada 9", "2 Eve 5", "3 Bob 1"]);

    me(&app, &eve, "DELETE", json!({ "password": PASSWORD })).await.expect(204);
    assert_eq!(app.board("main").await, ["1 Ada 9", "2 Bob 1"]);
    assert_eq!(
        super::schema::rows_of_players(&app).await,
        rows_before - 2,
        "her row and her token"
    );
    let left = app.dump().concat();
    assert!(!left.contains(&eve.id) && !left.contains(&run) && !left.contains("Eve"));
    assert!(!is_signed_in(&app, &eve).await);
    with_password(&app, "eve", PASSWORD).await.expect(403);
    app.get(&format!("/v1/runs/{run}/replay")).await.expect(404);
}

#[tokio::test]
async fn a_run_that_is_waiting_when_its_player_goes_becomes_nobody_elses() {
    let (app, _) = TestApp::with_player().await;
    let eve = app.player("Eve").await;
    let ticket = eve.ticket(&app, "echo").await;
    let slots = app.hold_every_slot();
    let waiting = tokio::spawn(eve.submit(&app, &ticket, &Run::of(&[9])));
    app.until_waiting(1).await;
    me(&app, &eve, "DELETE", json!({})).await.expect(204);
    let bob = app.player("Bob").await;
    let bobs = bob.ticket(&app, "echo").await;

    drop(slots);
    assert!(waiting.await.unwrap().status >= 400);
    bob.submit(&app, &bobs, &Run::of(&[1])).await.expect(201);
    assert_eq!(app.board("main").await, ["1 Bob 1"]);
}
