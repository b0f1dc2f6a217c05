//! What is "not yet", and what the server then does by itself.

use std::time::Duration;

use reprise_client::{Message, Notice, Stage};
use reprise_protocol::{Letter, Level};

use super::{device::*, *};
use crate::util::{Fault, TestPlayer, echo};

const SECOND: Duration = Duration::from_secs(1);
/// To a first run that waits: that the Welcome has come, and "not yet".
const REPLIES: usize = 2;

async fn quick_to_be_busy() -> (TestApp, TestPlayer) {
    TestApp::with(vec![echo("")], |config| config.slot_wait = Duration::from_millis(5)).await
}

async fn pass_time_until(app: &TestApp, mut happened: impl AsyncFnMut() -> bool) {
    until(async || {
        app.wait(SECOND);
        happened().await
    })
    .await;
}

#[tokio::test]
async fn a_run_waits_out_full_slots_keeps_its_arrival_and_its_verdict_goes_by_a_later_meeting() {
    let (app, ada) = quick_to_be_busy().await;
    let (origin, carrier) = (Device::once_online(&app, &ada).await, Device::carrier(&app).await);
    origin.play(&app, &ada, &[70]).await;
    origin.hand_to(&carrier).await;
    let held = app.hold_every_slot();
    carrier.deliver(&app, REPLIES).await;
    until_runs(&app, "not_yet", 1).await;

    app.wait(app.config.tickets.fresh_lifetime * 2);
    drop(held);
    pass_time_until(&app, async || rows(&app, "courier_queue") == 0).await;
    assert_eq!(app.board("main").await, ["1 Ada 70"]);

    let link = carrier.visit(&app).await;
    carrier.until_carrying(REPLIES + 1).await;
    link.stop();
    assert_eq!(accepted(origin.verdict_from(&carrier).await).level, Level::Online);
}

#[tokio::test]
async fn a_restart_loses_neither_a_waiting_run_nor_the_conversation() {
    let (app, ada) = quick_to_be_busy().await;
    let origin = Device::of(&app, &ada).await;
    let held = app.hold_every_slot();
    let relay = origin.use_relay(&url(&app)).unwrap();
    origin.play(&app, &ada, &[70]).await;
    until_runs(&app, "not_yet", 1).await;
    relay.stop();

    let app = app.restart(vec![]).await;
    drop(held);
    pass_time_until(&app, async || rows(&app, "runs") == 1).await;
    origin.use_relay(&url(&app)).unwrap();
    accepted(origin.verdict().await);
    origin.play(&app, &ada, &[80]).await;
    accepted(origin.verdict().await);
    assert_eq!(origin.stats().unwrap().sealed, 2);
}

#[tokio::test]
async fn a_server_that_stops_while_a_run_waits_for_a_slot_leaves_it_to_the_next_at_once() {
    let (app, ada) = TestApp::with_player().await;
    let origin = Device::of(&app, &ada).await;
    let _held = app.hold_every_slot();
    let link = origin.visit(&app).await;
    origin.play(&app, &ada, &[70]).await;
    app.until_waiting(1).await;

    let app = app.restart(vec![]).await;
    link.stop();
    until_runs(&app, "accepted", 1).await;
    origin.visit(&app).await;
    accepted(origin.verdict().await);
}

#[tokio::test]
async fn a_run_that_is_too_fast_is_judged_once_it_could_have_been_played() {
    let (app, ada) = TestApp::with(vec![echo("tick_rate = 1")], |_| {}).await;
    let (origin, start) = (Device::of(&app, &ada).await, app.now());
    origin.visit(&app).await;
    origin.play(&app, &ada, &[7; 30]).await;
    until_runs(&app, "not_yet", 1).await;
    assert!(!origin.has_settled());

    pass_time_until(&app, async || origin.has_settled()).await;
    accepted(origin.verdict().await);
    let query = "SELECT arrived_at FROM runs";
    let arrived_at: i64 = app.database().value(query);
    assert!(Duration::from_millis(arrived_at as u64) - start >= 27 * SECOND);
}

#[tokio::test]
async fn sealed_runs_share_their_players_rate_and_wait_when_it_is_used_up() {
    let (app, ada) = TestApp::with(vec![echo("")], |config| config.rate_limits = true).await;
    let (origin, ticket) = (Device::of(&app, &ada).await, ada.ticket(&app, "echo").await);
    let copies = (0..200).map(|_| Message::new(Letter::Run(run_of(&ticket, &[70])).encode()));
    assert!(origin.send_all(origin.server, copies).iter().all(Result::is_ok));
    origin.visit(&app).await;

    until_runs(&app, "not_yet", 1).await;
    let before = metric(&app, r#"runs_total{outcome="accepted"}"#).await as u32;
    let has_gone_on =
        async || metric(&app, r#"runs_total{outcome="accepted"}"#).await as u32 > before;
    pass_time_until(&app, has_gone_on).await;
    assert_eq!(metric(&app, r#"runs_total{outcome="refused"}"#).await, 0.0);
}

#[tokio::test]
async fn a_failing_database_ends_no_run() {
    for table in ["courier_records", "runs"] {
        let (app, ada) = TestApp::with_player().await;
        let origin = Device::of(&app, &ada).await;
        origin.visit(&app).await;
        app.database().fail_inserts(table, Fault::Statement);
        origin.play(&app, &ada, &[70]).await;
        match table {
            "runs" => until_runs(&app, "not_yet", 1).await,
            _ => origin.until_notice(|it| matches!(it, Notice::LinkFailed { .. })).await,
        }
        assert!(!origin.has_settled());

        app.database().heal();
        pass_time_until(&app, async || origin.has_settled()).await;
        accepted(origin.verdict().await);
    }
}

#[tokio::test]
async fn mail_counts_as_arrived_when_the_relay_took_it() {
    let (app, ada) = TestApp::with_player().await;
    let origin = Device::of(&app, &ada).await;
    app.database().fail_inserts("courier_records", Fault::Statement);
    origin.use_relay(&url(&app)).unwrap();
    origin.play(&app, &ada, &[70]).await;
    origin.until_notice(|notice| matches!(notice, Notice::Held { .. })).await;

    app.wait(app.config.tickets.fresh_lifetime * 2);
    app.database().heal();
    assert_eq!(accepted(origin.verdict().await).level, Level::Online);
}

#[tokio::test]
async fn a_carrier_keeps_the_run_of_a_device_that_is_not_bound_until_it_is() {
    let (app, ada) = TestApp::with_player().await;
    let (origin, carrier) = (Device::new(&app).await, Device::carrier(&app).await);
    origin.visit(&app).await.stop();
    origin.play(&app, &ada, &[70]).await;
    origin.hand_to(&carrier).await;

    let before = app.dump();
    let link = carrier.visit(&app).await;
    until_metric(&app, r#"packets_total{fate="not_bound",way="carrier"}"#, 1).await;
    link.stop();
    assert_eq!(app.dump(), before);

    origin.bind(&app, &ada).await.expect(201);
    carrier.deliver(&app, REPLIES + 1).await;
    accepted(origin.verdict_from(&carrier).await);
}

#[tokio::test]
async fn a_device_that_is_not_bound_is_put_off_by_the_server_and_by_its_relay() {
    let (app, ada) = TestApp::with_player().await;
    let eager = |config: &mut reprise_client::Config| {
        config.delivery.max_backoff = Duration::from_millis(10);
    };
    let (direct, by_relay) = (Device::with(&app, eager).await, Device::new(&app).await);
    direct.visit(&app).await;
    let relay = by_relay.use_relay(&url(&app)).unwrap();
    direct.play(&app, &ada, &[5]).await;
    by_relay.play(&app, &ada, &[6]).await;

    // Its ACK timeout is an hour, so each of these follows a reply.
    until_metric(&app, r#"packets_total{fate="not_bound",way="direct"}"#, 30).await;
    by_relay.until_notice(|notice| matches!(notice, Notice::NotHeld { .. })).await;
    assert!(!direct.has_settled() && by_relay.outbox().unwrap()[0].stage != Stage::InCustody);
    let tables = ["relay_mail", "courier_records", "courier_ways"];
    assert_eq!(tables.map(|table| rows(&app, table)), [0; 3]);

    relay.stop();
    for device in [&direct, &by_relay] {
        device.bind(&app, &ada).await.expect(201);
    }
    by_relay.use_relay(&url(&app)).unwrap();
    accepted(direct.verdict().await);
    accepted(by_relay.verdict().await);
}

#[tokio::test]
async fn what_a_full_inbox_has_no_room_for_stays_with_its_holder_and_is_taken_later() {
    const RUNS: usize = 6;
    for by_relay in [true, false] {
        let (app, ada) = TestApp::with(vec![echo("")], |config| {
            config.slot_wait = Duration::from_millis(5);
            config.relay.ping_interval = SECOND;
        })
        .await;
        let (origin, carrier) =
            (Device::once_online(&app, &ada).await, Device::carrier(&app).await);
        let held = app.hold_every_slot();
        for _ in 0..RUNS {
            let run = run_of(&ada.ticket(&app, "echo").await, &[1; 100_000]);
            origin
                .send(origin.server, Message::new(Letter::Run(run).encode()).unordered())
                .unwrap();
        }
        let (way, link) = if by_relay {
            ("relay", origin.use_relay(&url(&app)).unwrap())
        } else {
            let _meeting = origin.meet(&carrier);
            carrier.until_carrying(RUNS).await;
            ("carrier", carrier.visit(&app).await)
        };
        until_metric(&app, &format!("packets_total{{fate=\"no_room\",way=\"{way}\"}}"), 1).await;
        assert_eq!(metric(&app, "waiting").await, 5.0);
        if by_relay {
            link.stop();
        }

        drop(held);
        pass_time_until(&app, async || rows(&app, "runs") == RUNS as i64).await;
    }
}
