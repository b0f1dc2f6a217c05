use std::{collections::VecDeque, sync::Arc, time::Duration};

use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use reprise_server::{Ladders, Webhook, replace_operator_token};
use reqwest::Method;
use serde_json::{Value, json};
use sha2::Sha256;
use tokio::{
    io::{AsyncWriteExt, copy, sink},
    net::{TcpListener, TcpStream},
    time::timeout,
};

use crate::util::{BOUND, Reply, Run, TestApp, TestPlayer, echo, until};

const KEY: [u8; 32] = [7; 32];
const DAILY: &str = "[[boards]]\nname = 'daily'\nperiod = 'daily'\n";
/// From where the tests' clock starts: to midnight, the grace, and the last replays.
const UNTIL_SENT: Duration = Duration::from_secs(80_000 + 3_600 + 60);
const DAY: Duration = Duration::from_hours(24);
const TICK: Duration = Duration::from_millis(1);
/// In place of a status.
const SILENCE: u16 = 0;

/// Gives each of its statuses once, and then 204.
#[derive(Clone)]
struct Receiver {
    url: String,
    calls: Arc<Mutex<Vec<Call>>>,
}

#[derive(Clone)]
struct Call {
    path: String,
    headers: HeaderMap,
    body: String,
}

impl Receiver {
    /// It leaves the answers to the test.
    async fn bare() -> (Self, TcpListener) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        (Self { url, calls: Arc::default() }, listener)
    }

    async fn answering(statuses: &[u16]) -> Self {
        let (receiver, listener) = Self::bare().await;
        let statuses = Arc::new(Mutex::new(VecDeque::from(statuses.to_vec())));
        let calls = receiver.calls.clone();
        let answer = async move |uri: Uri, headers: HeaderMap, body: String| {
            calls.lock().push(Call { path: uri.path().into(), headers, body });
            let status = statuses.lock().pop_front().unwrap_or(204);
            if status == SILENCE {
                std::future::pending::<()>().await;
            }
            (StatusCode::from_u16(status).unwrap(), [("location", "/elsewhere")])
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        receiver
    }

    fn hook(&self) -> Webhook {
        let secret = format!("whsec_{}", BASE64_STANDARD.encode(KEY));
        Webhook::new("echo", "daily", &self.url, &secret).unwrap()
    }

    async fn follows_a_board(&self, timeout: Duration) -> (TestApp, TestPlayer) {
        let mut hook = self.hook();
        hook.timeout = timeout;
        let (app, player) = TestApp::with(vec![echo(DAILY)], |config| {
            config.webhooks = vec![hook];
            config.boards.least_wait = 5 * TICK;
        })
        .await;
        until(async || number(&app, "SELECT count(*) FROM webhooks") == 1).await;
        (app, player)
    }

    fn calls(&self) -> Vec<Call> {
        self.calls.lock().clone()
    }
}

impl Call {
    fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    /// What it says, if its signature holds.
    fn data(&self) -> Value {
        let (id, time) = (self.header("webhook-id"), self.header("webhook-timestamp"));
        let mac = Hmac::<Sha256>::new_from_slice(&KEY).unwrap();
        let mac = mac.chain_update([id, time, &self.body].join(".")).finalize().into_bytes();
        assert_eq!(self.header("webhook-signature"), format!("v1,{}", BASE64_STANDARD.encode(mac)));
        serde_json::from_str::<Value>(&self.body).unwrap()["data"].take()
    }
}

fn number(app: &TestApp, query: &str) -> i64 {
    app.database().value(query)
}

/// Zero while nothing is put off.
fn next_try_in(app: &TestApp) -> Duration {
    let due_at = number(app, "SELECT coalesce(min(due_at), 0) FROM deliveries");
    Duration::from_millis(due_at as u64).saturating_sub(app.now())
}

async fn until_counted(app: &TestApp, counter: &str, count: u32) {
    let name = format!("reprise_webhook_{counter}_total");
    until(async || app.sample(&name).await == f64::from(count)).await;
}

#[tokio::test]
async fn the_final_standings_are_signed_and_bounded_and_lead_to_the_rest() {
    let receiver = Receiver::answering(&[]).await;
    let (app, ada) = receiver.follows_a_board(BOUND).await;
    for score in 0..100 {
        app.player("Bob").await.play(&app, &[score]).await.expect(201);
    }
    let ticket = ada.ticket(&app, "echo").await;
    app.wait(Duration::from_secs(80_000 + 3_600) - TICK);
    ada.submit(&app, &ticket, &Run::of(&[500])).await.expect(201);
    app.wait(Duration::from_secs(60) + TICK);
    until_counted(&app, "taken", 1).await;

    let [call] = &receiver.calls()[..] else { panic!("not one call") };
    assert_eq!(call.header("webhook-timestamp"), app.now().as_secs().to_string());
    let data = call.data();
    let (entries, next) = (data["entries"].as_array().unwrap(), data["next"].as_str().unwrap());
    assert_eq!((entries.len(), &data["total"]), (100, &json!(101)));
    assert_eq!((&entries[0]["player"]["name"], &entries[0]["value"]), (&json!("Ada"), &json!(500)));
    let period = data["period"]["start"].as_str().unwrap();
    assert_eq!(app.board(&format!("daily?period={period}&cursor={next}")).await, ["101 Bob 0"]);
    assert_eq!(app.sample("reprise_webhook_waiting").await, 0.0);
}

#[tokio::test]
async fn it_is_sent_unchanged_with_backoff_and_across_restarts_until_a_2xx() {
    let receiver = Receiver::answering(&[500, 307, 404]).await;
    let (mut app, ada) = receiver.follows_a_board(BOUND).await;
    ada.play(&app, &[5]).await.expect(201);
    app.wait(UNTIL_SENT);
    for backoff in [5, 10, 20].map(Duration::from_secs) {
        until_counted(&app, "failures", 1).await;
        assert_eq!(next_try_in(&app), backoff);
        app.database().execute("UPDATE players SET name = name || '!'");
        app = app.restart(vec![]).await;
        app.wait(backoff);
    }
    until_counted(&app, "taken", 1).await;

    let calls = receiver.calls();
    assert_eq!(calls.len(), 4);
    for call in &calls {
        assert_eq!((&*call.path, call.data()), ("/hook", calls[0].data()));
        assert_eq!(call.header("webhook-id"), calls[0].header("webhook-id"));
    }
}

#[tokio::test]
async fn a_receiver_that_never_answers_is_given_up_on() {
    let receiver = Receiver::answering(&[SILENCE]).await;
    assert_eq!(receiver.hook().timeout, Duration::from_secs(15));
    let (app, _) = receiver.follows_a_board(Duration::from_millis(200)).await;
    app.wait(UNTIL_SENT);
    until_counted(&app, "failures", 1).await;
    assert_eq!(app.sample("reprise_webhook_waiting").await, 1.0);
}

async fn next_request(listener: &TcpListener) -> TcpStream {
    timeout(BOUND, listener.accept()).await.unwrap().unwrap().0
}

/// Answers 200 with a head of so many bytes, and never sends the body that it promises.
async fn answer_with_head(mut request: TcpStream, bytes: usize) {
    let start = "HTTP/1.1 200 OK\r\ncontent-length: 1\r\nfiller: ";
    let head = format!("{start:x<width$}\r\n\r\n", width = bytes - 4);
    request.write_all(head.as_bytes()).await.unwrap();
    let _hung_up = copy(&mut request, &mut sink()).await;
}

#[tokio::test]
async fn an_answer_may_have_16_kib_of_headers_and_its_body_is_not_waited_for() {
    let (receiver, listener) = Receiver::bare().await;
    let (app, _) = receiver.follows_a_board(BOUND).await;
    app.wait(UNTIL_SENT);
    answer_with_head(next_request(&listener).await, (16 << 10) + 1).await;
    until_counted(&app, "failures", 1).await;

    app.wait(next_try_in(&app));
    answer_with_head(next_request(&listener).await, 16 << 10).await;
    until_counted(&app, "taken", 1).await;
}

#[tokio::test]
async fn no_period_is_sent_while_another_has_no_answer() {
    let (receiver, listener) = Receiver::bare().await;
    let (app, ada) = receiver.follows_a_board(BOUND).await;
    app.wait(UNTIL_SENT + 2 * DAY);
    for waiting in [3, 2, 1] {
        let request = next_request(&listener).await;
        // Its commits come after any claim that was under way.
        ada.play(&app, &[5]).await.expect(201);
        let counts = ["deliveries", "deliveries WHERE tries > 0"];
        assert_eq!(counts.map(|rows| app.database().count(rows)), [waiting, 1]);
        answer_with_head(request, 100).await;
    }
    until_counted(&app, "taken", 3).await;
}

#[tokio::test]
async fn each_period_that_passed_meanwhile_is_sent_once_by_one_of_several_servers() {
    let receiver = Receiver::answering(&[]).await;
    let (mut app, _) = receiver.follows_a_board(BOUND).await;
    app.begin_shutdown();
    until(async || app.has_stopped()).await;
    app.wait(UNTIL_SENT + 30 * DAY - TICK);
    let servers = [app.twin().await, app.twin().await, app.twin().await];
    until(async || receiver.calls().len() >= 30).await;
    until(async || number(&app, "SELECT count(*) FROM deliveries") == 0).await;
    drop(servers);

    let start = |call: &Call| call.data()["period"]["start"].as_str().unwrap().to_owned();
    let mut starts: Vec<_> = receiver.calls().iter().map(start).collect();
    starts.sort();
    assert!(starts.is_sorted_by(|a, b| a < b), "{starts:?}");
    assert_eq!(
        [&starts[0], &starts[starts.len() - 1]],
        ["2001-09-09T00:00:00Z", "2001-10-08T00:00:00Z"]
    );
}

#[tokio::test]
async fn held_runs_hold_it_back_until_they_are_reviewed_or_a_day_has_passed() {
    for (review, wait, held_runs) in [("ranked", Duration::from_secs(10), 0), ("held", DAY, 1)] {
        let receiver = Receiver::answering(&[]).await;
        let (app, ada) = receiver.follows_a_board(BOUND).await;
        ada.play(&app, &[5]).await.expect(201);
        app.database().execute("UPDATE runs SET status = 'held'");
        app.wait(UNTIL_SENT);
        until(async || !next_try_in(&app).is_zero() || !receiver.calls().is_empty()).await;
        assert_eq!(number(&app, "SELECT tries FROM deliveries"), 0);

        app.database().execute(&format!("UPDATE runs SET status = '{review}'"));
        app.wait(wait);
        until(async || !receiver.calls().is_empty()).await;
        assert_eq!(receiver.calls()[0].data()["held_runs"], held_runs);
    }
}

/// A final period whose standings wait for the review of its one run.
async fn held_back(receiver: &Receiver) -> TestApp {
    let (app, ada) = receiver.follows_a_board(BOUND).await;
    ada.play(&app, &[5]).await.expect(201);
    app.database().execute("UPDATE runs SET status = 'held'");
    app.wait(UNTIL_SENT);
    until(async || !next_try_in(&app).is_zero()).await;
    app
}

/// Lets the standings be looked at again, and says how many periods still wait after that.
async fn waiting_after_a_look(app: &TestApp) -> i64 {
    let waiting = || number(app, "SELECT count(*) FROM deliveries");
    app.wait(next_try_in(app));
    let is_put_off = || number(app, "SELECT count(*) FROM deliveries WHERE tries = 0") > 0;
    until(async || !next_try_in(app).is_zero() && is_put_off() || waiting() == 0).await;
    waiting()
}

#[tokio::test]
async fn a_longer_grace_delays_standings_that_were_waiting_and_does_not_lose_them() {
    let receiver = Receiver::answering(&[]).await;
    let app = held_back(&receiver).await;
    app.database().execute("UPDATE runs SET status = 'ranked'");
    let app = app.restart(vec![echo(&format!("{DAILY}grace_secs = 7200"))]).await;
    assert_eq!(waiting_after_a_look(&app).await, 1);
    assert!(receiver.calls().is_empty());

    app.wait(Duration::from_hours(1));
    until_counted(&app, "taken", 1).await;
    assert_eq!(receiver.calls()[0].data()["entries"][0]["value"], 5);
}

#[tokio::test]
async fn a_held_run_that_was_wiped_holds_nothing_back() {
    let receiver = Receiver::answering(&[]).await;
    let app = held_back(&receiver).await;
    let ladders = Ladders::open(&app.config).unwrap();
    let yesterday = (app.now() - UNTIL_SENT).as_millis() as i64;
    ladders.wipe("echo".into(), "daily".into(), yesterday).await.unwrap();
    assert_eq!(waiting_after_a_look(&app).await, 0);
    assert_eq!(receiver.calls()[0].data()["held_runs"], 0);
}

#[tokio::test]
async fn a_webhook_that_was_taken_out_of_the_settings_is_not_counted_as_waiting() {
    let mut app = held_back(&Receiver::answering(&[]).await).await;
    assert_eq!(app.sample("reprise_webhook_waiting").await, 1.0);
    app.config.webhooks.clear();
    assert_eq!(app.restart(vec![]).await.sample("reprise_webhook_waiting").await, 0.0);
}

#[tokio::test]
async fn a_period_is_sent_from_the_season_that_it_ended_in() {
    let receiver = Receiver::answering(&[]).await;
    let (app, ada) = receiver.follows_a_board(BOUND).await;
    ada.play(&app, &[5]).await.expect(201);
    let until_midnight = Duration::from_secs(80_000);
    app.wait(until_midnight);

    let next = echo(&format!("tick_rate = 30\n{DAILY}"));
    let module = BASE64_STANDARD.encode(&next.module);
    let upload = json!({ "manifest": next.manifest, "module": module, "boards": "new" });
    let token = replace_operator_token(&app.config).await.unwrap();
    let request = app.request(Method::POST, "/v1/admin/games").bearer_auth(token);
    Reply::to(request.json(&upload)).await.expect(200);
    ada.play(&app, &[3]).await.expect(201);

    for (wait, season, score) in [(UNTIL_SENT - until_midnight, 1, 5), (DAY, 2, 3)] {
        app.wait(wait);
        until_counted(&app, "taken", season).await;
        let data = receiver.calls().last().unwrap().data();
        let told = json!([data["board"], data["season"], data["entries"][0]["value"]]);
        assert_eq!(told, json!(["daily", season, score]));
    }
}
