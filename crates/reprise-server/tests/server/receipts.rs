use std::time::Duration;

use reprise_protocol::Level;
use reprise_receipt::{PublicKeys, Receipt, ReceiptError};
use reprise_replay::Seed;
use reprise_server::{ReceiptKeys, replace_operator_token};
use reqwest::Method;
use serde_json::json;

use crate::util::{Reply, Run, Scratch, TestApp};

async fn keys_of(app: &TestApp) -> PublicKeys {
    PublicKeys::from_json(&app.get("/v1/server").await.expect(200).text()).unwrap()
}

#[tokio::test]
async fn a_receipt_is_signed_by_the_published_key_and_says_all_of_the_run_exactly() {
    let (app, player) = TestApp::with_player().await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&[i64::MAX - 1, Run::FINISH]));
    app.wait(Duration::from_secs(5));
    let signed = player.submit(&app, &ticket, &run).await.expect(201).field("receipt");

    let replay = app.get(&format!("/v1/runs/{}/replay", ticket.id)).await;
    assert_eq!([replay.field("receipt"), replay.field("level")], [&signed, "online"]);
    let expected = Receipt {
        run: ticket.id,
        player: player.id,
        game: "echo".into(),
        version: ticket.version,
        seed: Seed(ticket.seed.parse().unwrap()),
        frames: 2,
        sha256: run.0["sha256"].as_str().unwrap().into(),
        finished: true,
        stats: [("score".into(), i64::MAX - 1), ("moves".into(), 1)].into(),
        level: Level::Online,
        stocked: false,
        challenge: None,
        issued_at_ms: app.now().as_millis() as i64 - 5_000,
        arrived_at_ms: app.now().as_millis() as i64,
    };
    assert_eq!(keys_of(&app).await.open(&signed).unwrap(), expected);
}

#[tokio::test]
async fn the_keys_are_the_databases_and_no_other_servers() {
    let ((app, _), (other, _)) = (TestApp::with_player().await, TestApp::with_player().await);
    let published = app.get("/v1/server").await.json();
    assert!(published["address"].as_str().unwrap().parse::<reprise_seal::Address>().is_ok());
    assert_eq!(app.twin().await.get("/v1/server").await.json(), published);
    assert_eq!(app.restart(vec![]).await.get("/v1/server").await.json(), published);

    let others = other.get("/v1/server").await.json();
    assert_ne!(others["address"], published["address"]);
    assert_ne!(others["receipt_keys"], published["receipt_keys"]);
}

#[cfg(unix)]
#[tokio::test]
async fn only_its_owner_can_read_the_database_that_holds_them() {
    use std::os::unix::fs::PermissionsExt;

    let (app, _) = TestApp::on(Scratch::on(None), vec![], |_| {}).await;
    for suffix in ["", "-wal"] {
        let file = std::fs::metadata(format!("{}{suffix}", app.config.database)).unwrap();
        assert_eq!(file.permissions().mode() & 0o777, 0o600, "{suffix}");
    }
}

#[tokio::test]
async fn every_server_takes_up_a_new_key_in_a_second_and_receipts_outlive_the_old_secret() {
    let (app, player) = TestApp::with_player().await;
    let (ticket, run, twin) = (player.ticket(&app, "echo").await, Run::of(&[5]), app.twin().await);
    let (first, old_keys) = (player.submit(&app, &ticket, &run).await, keys_of(&app).await);
    player.play(&twin, &[1]).await.expect(201);
    let address = app.get("/v1/server").await.field("address");

    let operator = ReceiptKeys::open(&app.config).unwrap();
    let id = operator.rotate("yearly".parse().unwrap()).await.unwrap();
    let meanwhile = player.play(&twin, &[2]).await.expect(201).field("receipt");
    app.wait(Duration::from_secs(1));
    for server in [&app, &twin] {
        assert_eq!(player.submit(server, &ticket, &run).await.expect(200).body, first.body);
        let (later, keys) =
            (player.play(server, &[6]).await.field("receipt"), keys_of(server).await);
        for receipt in [&first.field("receipt"), &meanwhile, &later] {
            assert!(keys.open(receipt).is_ok());
        }
        assert!(old_keys.lack_key_of(&later) && !keys.lack_key_of(&later));
        assert_eq!(server.get("/v1/server").await.field("address"), address);
    }
    let listed = operator.list().await.unwrap();
    let listed: Vec<_> = listed.iter().map(|key| (key.id == id, key.signs)).collect();
    assert_eq!(listed, [(true, true), (false, false)]);

    let token = replace_operator_token(&app.config).await.unwrap();
    let log = Reply::to(app.request(Method::GET, "/v1/admin/log").bearer_auth(token)).await.json();
    assert_eq!(log["entries"][1]["action"], json!({ "type": "new_receipt_key", "key": id }));
    assert_eq!(log["entries"][1]["reason"], "yearly");
    player.play(&app.restart(vec![]).await, &[7]).await.expect(201);
}

#[tokio::test]
async fn a_row_that_was_changed_is_not_signed_again() {
    let (app, player) = TestApp::with_player().await;
    let id = player.play(&app, &[5]).await.field("id");
    app.database().execute("UPDATE runs SET verdict = replace(verdict, '5', '9')");

    let replay = app.get(&format!("/v1/runs/{id}/replay")).await;
    assert_eq!(replay.json()["stats"]["score"], 9);
    let opened = keys_of(&app).await.open(&replay.field("receipt"));
    assert!(matches!(opened, Err(ReceiptError::Forged)));
}
