use std::time::Duration;

use reprise_replay::ReplayFile;
use serde_json::json;

use crate::util::{Run, TestApp};

#[tokio::test]
async fn a_bots_game_is_verified_ranked_and_given_back() {
    let (app, player) = TestApp::with(reprise_server::bundled_games().unwrap(), |_| {}).await;
    let ticket = player.ticket(&app, "asteroids").await;
    let played = asteroids_bot::play(ticket.seed.parse().unwrap(), 1_800);
    let run = Run::of_tape(played.frames, &played.tape).claiming(played.stats[0]);
    app.wait(Duration::from_secs(30));

    let accepted = player.submit(&app, &ticket, &run).await.expect(201);
    for (name, value) in asteroids_bot::STATS.iter().zip(&played.stats) {
        assert_eq!(accepted.json()["stats"][name], *value, "{name}, seed {}", ticket.seed);
    }
    let entry = &app.get("/v1/games/asteroids/boards/main").await.json()["entries"][0];
    let player = json!({ "id": player.id, "name": "Ada" });
    let id = accepted.field("id");
    let value = played.stats[0];
    let expected = json!({
        "rank": 1, "percentile": 100.0, "player": player, "value": value, "values": [value],
        "run": id, "arrived_at": "2001-09-09T01:47:10Z", "level": "online",
    });
    assert_eq!(*entry, expected);

    let replay = app.get(&format!("/v1/runs/{id}/replay")).await.expect(200);
    assert_eq!([replay.field("game"), replay.field("seed")], ["asteroids", &ticket.seed]);
    assert_eq!([replay.field("tape"), replay.field("version")], [run.tape(), &ticket.version]);
    assert_eq!(replay.json()["stats"], accepted.json()["stats"]);
    assert!(ReplayFile::read(&replay.body[..]).is_ok());
}

#[tokio::test]
async fn sending_again_gives_the_first_verdict_even_after_a_restart_and_the_expiry() {
    let (app, player) = TestApp::with_player().await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&[7, Run::FINISH]));
    let first = player.submit(&app, &ticket, &run).await.expect(201);
    assert_eq!(first.json()["finished"], true);

    let app = app.restart(vec![]).await;
    app.wait(Duration::from_hours(100));
    let _held = app.hold_every_slot();
    assert_eq!(player.submit(&app, &ticket, &run).await.expect(200).body, first.body);
    player.submit(&app, &ticket, &Run::of(&[8])).await.expect_problem(409, "ticket_spent");
    assert_eq!(app.board("main").await, ["1 Ada 7"]);
}

#[tokio::test]
async fn a_rejection_spends_the_ticket_and_ranks_nothing() {
    let (app, player) = TestApp::with_player().await;
    for (run, code) in [
        (Run::of(&[5]).claiming(9_999), "result_mismatch"),
        (Run::of(&[5, Run::TRAP]), "trapped"),
        (Run::of(&[5, Run::SPIN]), "out_of_fuel"),
        (Run::of(&[Run::FINISH, 5]), "frames_after_end"),
    ] {
        let ticket = player.ticket(&app, "echo").await;
        let first = player.submit(&app, &ticket, &run).await.expect_problem(422, code);
        let again = player.submit(&app, &ticket, &run.claiming(5)).await.expect(422);
        assert_eq!(again.body, first.body);
        player.submit(&app, &ticket, &Run::of(&[6])).await.expect_problem(409, "ticket_spent");
        app.get(&format!("/v1/runs/{}/replay", ticket.id))
            .await
            .expect_problem(404, "run_not_found");
    }
    assert_eq!(app.board("main").await, [""; 0]);
}

#[tokio::test]
async fn a_damaged_tape_leaves_the_ticket_unspent() {
    let (app, player) = TestApp::with_player().await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&[0]));
    for (damaged, code) in [
        (run.clone().with("tape", "AAAA*AAAAAA="), "invalid_encoding"),
        (run.clone().with("tape", "AAAAAAAAAAB="), "invalid_encoding"),
        (run.clone().with("tape", Run::of(&[1]).tape()), "hash_mismatch"),
    ] {
        player.submit(&app, &ticket, &damaged).await.expect_problem(400, code);
    }
    player.submit(&app, &ticket, &run).await.expect(201);
}

#[tokio::test]
async fn the_longest_tape_is_taken_stored_compressed_and_given_back() {
    let (app, player) = TestApp::with_player().await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&vec![3; 1 << 20]));
    let id = player.submit(&app, &ticket, &run).await.expect(201).field("id");
    let stored: i64 = app.database().value("SELECT length(tape) FROM runs");
    assert!(stored < 1 << 20, "{stored}");
    assert!(app.get(&format!("/v1/runs/{id}/replay")).await.field("tape") == run.tape());
}
