use std::time::Duration;

use reprise_protocol::Accepted;

use super::{device::*, *};
use crate::util::Run;

/// To a first run: that the Welcome has come, "not yet", and the verdict.
const REPLIES: usize = 3;

#[tokio::test]
async fn a_device_that_never_reaches_the_server_again_gets_its_verdict_in_three_meetings() {
    let (app, ada) = TestApp::with_player().await;
    let (origin, carrier) = (Device::once_online(&app, &ada).await, Device::carrier(&app).await);
    let ticket = origin.play(&app, &ada, &[70]).await;

    origin.hand_to(&carrier).await;
    carrier.deliver(&app, REPLIES).await;
    assert!(!origin.has_settled());
    let run = accepted(origin.verdict_from(&carrier).await);

    assert_eq!((run.id, run.stats["score"]), (ticket.id, 70));
    assert_eq!(app.board("main").await, ["1 Ada 70"]);
    assert_eq!(metric(&app, r#"packets_total{fate="taken",way="carrier"}"#).await, 1.0);
}

#[tokio::test]
async fn a_carrier_that_has_met_the_server_passes_on_its_key_package() {
    let (app, ada) = TestApp::with_player().await;
    let (origin, carrier) = (Device::of(&app, &ada).await, Device::carrier(&app).await);
    carrier.visit(&app).await.stop();
    origin.play(&app, &ada, &[70]).await;

    origin.hand_to(&carrier).await;
    carrier.deliver(&app, REPLIES).await;
    accepted(origin.verdict_from(&carrier).await);
}

#[tokio::test]
async fn with_no_key_package_anywhere_it_takes_one_more_round() {
    let (app, ada) = TestApp::with_player().await;
    let (origin, carrier) = (Device::of(&app, &ada).await, Device::carrier(&app).await);
    origin.play(&app, &ada, &[70]).await;
    let meeting = origin.meet(&carrier);
    carrier.until_carrying(1).await;
    drop(meeting);
    carrier.deliver(&app, 1).await;

    origin.hand_to(&carrier).await;
    carrier.until_carrying(1).await;
    carrier.deliver(&app, REPLIES).await;
    accepted(origin.verdict_from(&carrier).await);
}

#[tokio::test]
async fn runs_go_through_the_relay_and_directly_and_refusals_come_back_too() {
    let (app, ada) = TestApp::with_player().await;
    let (by_relay, direct) = (Device::of(&app, &ada).await, Device::of(&app, &ada).await);
    by_relay.use_relay(&url(&app)).unwrap();
    direct.use_server(&url(&app)).unwrap();

    for (device, score) in [(by_relay, 5), (direct, 6)] {
        let ticket = device.play(&app, &ada, &[score]).await;
        assert_eq!(accepted(device.verdict().await).stats["score"], score);
        device.send_run(run_of(&ticket, &[99]));
        assert_eq!(refused(device.verdict().await), "ticket_spent");
        device.play(&app, &ada, &[Run::TRAP]).await;
        assert_eq!(refused(device.verdict().await), "trapped");
    }
    assert_eq!(app.board("main").await, ["1 Ada 6"]);
    until(async || {
        ["relay_mail", "courier_queue", "courier_replies"].map(|it| rows(&app, it)) == [0; 3]
    })
    .await;
}

#[tokio::test]
async fn one_run_by_http_and_by_two_carriers_ranks_once_with_one_verdict() {
    let (app, ada) = TestApp::with_player().await;
    let origin = Device::once_online(&app, &ada).await;
    let [first, second] = [Device::carrier(&app).await, Device::carrier(&app).await];
    let ticket = origin.play(&app, &ada, &[70]).await;
    origin.hand_to(&first).await;
    origin.hand_to(&second).await;

    let by_http: Accepted = ada.submit(&app, &ticket, &Run::of(&[70])).await.expect(201).parse();
    app.wait(Duration::from_hours(1));
    first.deliver(&app, REPLIES).await;
    second.deliver(&app, REPLIES - 1).await;

    assert_eq!(accepted(origin.verdict_from(&second).await), by_http);
    let _meeting = origin.meet(&first);
    first.until_carrying(0).await;
    assert!(!origin.has_settled());
    assert_eq!((rows(&app, "runs"), app.metric("verification_seconds_count").await), (1, 1.0));
}

#[tokio::test]
async fn a_carrier_that_sends_a_run_as_its_own_gains_nothing_and_spends_no_ticket() {
    let (app, ada) = TestApp::with_player().await;
    let (origin, carrier) = (Device::once_online(&app, &ada).await, Device::carrier(&app).await);
    carrier.bind(&app, &app.player("Eve").await).await.expect(201);
    let ticket = origin.play(&app, &ada, &[70]).await;

    let link = carrier.visit(&app).await;
    carrier.send_run(run_of(&ticket, &[70]));
    assert_eq!(refused(carrier.verdict().await), "not_your_ticket");
    accepted(origin.verdict_from(&carrier).await);
    link.stop();
    assert_eq!(app.board("main").await, ["1 Ada 70"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_servers_on_one_database_take_one_devices_runs_at_once() {
    const RUNS: i64 = 40;
    let (app, ada) = TestApp::with_player().await;
    let twin = app.twin().await;
    let origin = Device::once_online(&app, &ada).await;
    let carriers = [Device::carrier(&app).await, Device::carrier(&app).await];
    for score in 1..=RUNS {
        origin.play(&app, &ada, &[score]).await;
    }
    for carrier in &carriers {
        let _meeting = origin.meet(carrier);
        carrier.until_carrying(RUNS as usize).await;
    }

    carriers[0].use_server(&url(&app)).unwrap();
    carriers[1].use_server(&url(&twin)).unwrap();
    until(async || rows(&app, "runs") == RUNS && rows(&app, "courier_queue") == 0).await;
    origin.use_server(&url(&twin)).unwrap();
    let mut scores = Vec::new();
    for _ in 0..RUNS {
        scores.push(accepted(origin.verdict().await).stats["score"]);
    }
    scores.sort();
    assert_eq!(scores, Vec::from_iter(1..=RUNS));
    assert_eq!(app.board("main").await, ["1 Ada 40"]);
}

#[tokio::test]
async fn a_change_that_another_server_got_ahead_of_is_made_again() {
    let (app, ada) = TestApp::with_player().await;
    let (origin, carrier) = (Device::once_online(&app, &ada).await, Device::carrier(&app).await);
    origin.play(&app, &ada, &[70]).await;
    origin.hand_to(&carrier).await;
    let rival = "CREATE TRIGGER rival BEFORE UPDATE OF version ON devices WHEN old.version = 0
                 BEGIN UPDATE devices SET version = 1000; SELECT RAISE(IGNORE); END";
    let rival_on_postgres = "
        CREATE FUNCTION rival() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN UPDATE devices SET version = 1000; RETURN NULL; END $$;
        CREATE TRIGGER rival BEFORE UPDATE OF version ON devices FOR EACH ROW
        WHEN (old.version = 0 AND new.version = 1) EXECUTE FUNCTION rival()";
    app.database().execute(app.database().pick(rival, rival_on_postgres));

    carrier.deliver(&app, REPLIES).await;
    accepted(origin.verdict_from(&carrier).await);
    assert_eq!(metric(&app, "races_total").await, 1.0);
}

#[tokio::test]
async fn the_server_replaces_its_key_package_and_still_takes_a_run_sealed_with_the_old_one() {
    let (app, ada) = TestApp::with(vec![crate::util::echo("")], |config| {
        config.tickets.fresh_lifetime = Duration::from_hours(30 * 24);
    })
    .await;
    let (origin, carrier) = (Device::once_online(&app, &ada).await, Device::carrier(&app).await);
    origin.play(&app, &ada, &[70]).await;
    origin.hand_to(&carrier).await;

    app.wait(Duration::from_hours(20 * 24));
    let _link = carrier.visit(&app).await;
    accepted(origin.verdict_from(&carrier).await);
    assert_eq!(rows(&app, "courier_key_packages"), 2);
}
