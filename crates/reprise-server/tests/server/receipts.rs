use std::time::Duration;

use reprise_protocol::Level;
use reprise_receipt::{PublicKeys, Receipt, ReceiptError, SecretKey};
use reprise_replay::Seed;

use crate::util::{Run, Scratch, TestApp};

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
async fn a_receipt_outlives_its_secret_key() {
    let (app, player) = TestApp::with_player().await;
    let (ticket, run) = (player.ticket(&app, "echo").await, Run::of(&[5]));
    let (first, old_keys) = (player.submit(&app, &ticket, &run).await, keys_of(&app).await);

    let (secret, database) = ([7; 32], app.database());
    let public = SecretKey::from_secret(&secret).unwrap().public();
    database.execute("UPDATE server_keys SET secret = NULL WHERE purpose = 'receipts'");
    database.execute(&format!(
        "INSERT INTO server_keys (purpose, generation, public_key, secret, created_at)
         VALUES ('receipts', 2, {}, {}, 0)",
        database.blob(&public.0),
        database.blob(&secret)
    ));
    let app = app.restart(vec![]).await;

    assert_eq!(player.submit(&app, &ticket, &run).await.expect(200).body, first.body);
    let (later, keys) = (player.play(&app, &[6]).await.field("receipt"), keys_of(&app).await);
    assert!(keys.open(&first.field("receipt")).is_ok() && keys.open(&later).is_ok());
    assert!(matches!(old_keys.open(&later), Err(ReceiptError::UnknownKey)));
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
