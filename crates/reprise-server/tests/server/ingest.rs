use std::{
    io::Write,
    process::{Command, Stdio},
    time::Duration,
};

use reprise_server::{AppQuota, TelemetryApps, replace_operator_token};
use reprise_telemetry::{
    Name,
    wire::{Batch, MAX_BYTES, MAX_COUNT, Rollup, Row, SeriesData, Span, Value},
};
use reqwest::Method;
use serde_json::{Value as Json, json};

use crate::util::{Reply, TestApp, TestPlayer, until};

/// The test server's clock, to the minute.
const NOW: u64 = 1_000_000_000 - 40;
const HOUR: u64 = 3_600;
const DAY: u64 = 24 * HOUR;

struct Ingest {
    app: TestApp,
    player: TestPlayer,
    key: String,
    operator: String,
}

impl Ingest {
    async fn new() -> Self {
        Self::with(AppQuota::default()).await
    }

    async fn with(quota: AppQuota) -> Self {
        let (app, player) = TestApp::with_player().await;
        let key = TelemetryApps::open(&app.config).unwrap().add("demo", quota).await.unwrap();
        Self { operator: replace_operator_token(&app.config).await.unwrap(), app, player, key }
    }

    async fn restart(self) -> Self {
        Self { app: self.app.restart(vec![]).await, ..self }
    }

    async fn post(&self, key: &str, body: Vec<u8>) -> Reply {
        Reply::to(self.app.request(Method::POST, "/v1/telemetry").bearer_auth(key).body(body)).await
    }

    async fn upload(&self, id: u8, mut series: Vec<SeriesData>) -> Reply {
        series.sort_by_key(|series| (series.kind, series.reason));
        self.post(&self.key, Batch { id: [id; 16], series }.encode()).await
    }

    async fn get(&self, token: &str, path: &str) -> Reply {
        let path = format!("/v1/telemetry/apps{path}");
        Reply::to(self.app.request(Method::GET, &path).bearer_auth(token)).await
    }

    async fn report(&self) -> Json {
        self.get(&self.operator, "/demo").await.expect(200).json()
    }

    async fn failures(&self) -> Json {
        self.report().await["sums"]["sends_failed_sum"].take()
    }

    async fn today(&self) -> Json {
        self.report().await["meter"].as_array_mut().unwrap().pop().unwrap()
    }
}

/// `events` in one minute, of which `rows` were not held back.
fn series(kind: &str, reason: &str, at: u64, events: u64, rows: usize) -> SeriesData {
    let (held_back, value) = (events - rows as u64, Value::new(7));
    let (start, span) = (Span::Minute.floor(at), Span::Minute);
    SeriesData {
        kind: Name::new(kind).unwrap(),
        reason: Name::new(reason).unwrap(),
        rows: vec![Row { at, value }; rows],
        rollups: vec![Rollup {
            start,
            span,
            count: events,
            held_back,
            peak: value,
            latency: vec![],
        }],
    }
}

pub fn failures(events: u64, rows: usize) -> Vec<SeriesData> {
    vec![series("sends_failed", "expired", NOW, events, rows)]
}

#[tokio::test]
async fn a_report_has_the_totals_over_time_the_latency_the_queues_and_the_meter() {
    let ingest = Ingest::new().await;
    let mut delivered = series("sends_delivered", "direct", NOW, 3, 0);
    delivered.rollups[0].latency = vec![0, 1, 2];
    let queue = series("queue_depth", "outbox", NOW, 0, 0);
    let earlier = series("sends_failed", "expired", NOW - 2 * HOUR, 900, 2);
    let other = series("sends_failed", "evicted", NOW, 1, 1);
    ingest.upload(1, vec![delivered, queue, earlier, other]).await.expect(204);
    ingest.upload(2, failures(5, 5)).await.expect(204);

    let report = ingest.get(&ingest.operator, "/demo?hours=2").await.expect(200).json();
    let hours = [2, 1, 0].map(|ago| Span::Hour.floor(NOW) - ago * HOUR);
    assert_eq!(report["steps"], json!(hours));
    assert_eq!(report["sums"], json!({ "sends_delivered_sum": 3, "sends_failed_sum": 906 }));
    let expired = json!({
        "kind": "sends_failed", "reason": "expired", "events": 905, "held_back": 898, "rows": 7,
        "last_held_back": hours[0], "over_time": [900, 0, 5],
    });
    assert_eq!(report["series"][2], expired);
    assert_eq!(report["queues"], json!({ "outbox": [0, 0, 7] }));
    assert_eq!(report["latency"]["sends_delivered"].as_array().unwrap()[..4], [0, 1, 2, 0]);
    let today = ingest.today().await;
    assert_eq!([&today["batches"], &today["rows"]], [2, 8]);

    let rows = ingest.get(&ingest.operator, "/demo/rows/sends_failed/expired").await.json();
    assert_eq!(rows["rows"][0], json!({ "at": NOW, "value": 7 }));
    assert_eq!(rows["rows"][6]["at"], NOW - 2 * HOUR);
    for hours in [97, 9_600] {
        let report = ingest.get(&ingest.operator, &format!("/demo?hours={hours}")).await.json();
        assert_eq!(report["sums"]["sends_failed_sum"], 906);
    }
}

#[tokio::test]
async fn a_batch_counts_once_however_often_and_wherever_it_comes() {
    let ingest = Ingest::new().await;
    let twin = ingest.app.twin().await;
    let body = Batch { id: [1; 16], series: failures(40, 4) }.encode();
    let at_twin = twin.request(Method::POST, "/v1/telemetry").bearer_auth(&ingest.key).body(body);
    let upload = || ingest.upload(1, failures(40, 4));
    let replies = tokio::join!(upload(), upload(), Reply::to(at_twin));
    assert_eq!([replies.0.status, replies.1.status, replies.2.status], [204; 3]);

    ingest.app.wait(Duration::from_hours(3));
    let ingest = ingest.restart().await;
    ingest.upload(1, failures(40, 4)).await.expect(204);
    let today = ingest.today().await;
    assert_eq!([&ingest.failures().await, &today["batches"], &today["rows"]], [40, 1, 4]);
}

#[tokio::test]
async fn a_key_only_writes_and_only_the_operator_reads() {
    let ingest = Ingest::new().await;
    for path in ["", "/demo", "/demo/rows/a/b", "/unknown"] {
        for token in [&ingest.key, &ingest.player.token, ""] {
            ingest.get(token, path).await.expect_problem(401, "unauthenticated");
        }
    }
    for token in [&ingest.operator, &ingest.player.token, ""] {
        ingest.post(token, Batch::default().encode()).await.expect_problem(401, "unauthenticated");
    }
    ingest.get(&ingest.operator, "/unknown").await.expect_problem(404, "app_not_found");
    for hours in ["0", "9601", "-1", "soon"] {
        let reply = ingest.get(&ingest.operator, &format!("/demo?hours={hours}")).await;
        reply.expect_problem(400, "invalid_input");
    }
}

#[tokio::test]
async fn apps_are_kept_apart_and_one_that_is_removed_leaves_nothing() {
    let ingest = Ingest::new().await;
    ingest.upload(1, failures(3, 3)).await.expect(204);
    let (apps, before) = (TelemetryApps::open(&ingest.app.config).unwrap(), ingest.app.dump());
    let key = apps.add("second", AppQuota::default()).await.unwrap();
    ingest.post(&key, Batch { id: [1; 16], series: failures(9, 9) }.encode()).await.expect(204);
    let second = ingest.get(&ingest.operator, "/second").await.json();
    assert_eq!([&ingest.failures().await, &second["sums"]["sends_failed_sum"]], [3, 9]);

    apps.remove("second".into()).await.unwrap();
    let forget = "DELETE FROM operator_log WHERE action LIKE '%second%'";
    ingest.app.database().execute(forget);
    assert_eq!(ingest.app.dump(), before);
}

#[tokio::test]
async fn a_bad_batch_is_refused_by_name_and_writes_nothing() {
    let ingest = Ingest::new().await;
    let before = ingest.app.dump();
    let batch = |series| Batch { id: [1; 16], series }.encode();
    let bomb = batch(failures(1_000_000, 1_000_000));
    assert!(bomb.len() < MAX_BYTES);
    let repeated = batch([failures(1, 1), failures(1, 1)].concat());
    for (body, status, code, words) in [
        (bomb, 413, "too_large", "decompresses to more"),
        (vec![1; MAX_BYTES + 1], 413, "too_large", "body is larger"),
        (repeated, 422, "invalid_batch", "repeated"),
        (vec![1, 2, 3], 422, "invalid_batch", "not zlib"),
        (vec![2], 400, "invalid_input", "format 2"),
    ] {
        let reply = ingest.post(&ingest.key, body).await.expect_problem(status, code);
        assert!(reply.field("detail").contains(words), "{}", reply.text());
    }
    assert_eq!(ingest.app.dump(), before);
}

#[tokio::test]
async fn past_the_quota_rows_are_discarded_and_then_batches_wait_for_the_next_day() {
    let ingest = Ingest::with(AppQuota { daily_rows: 10, daily_batches: 2 }).await;
    ingest.upload(1, failures(8, 8)).await.expect(204);
    ingest.upload(2, failures(8, 8)).await.expect(204);
    let today = ingest.today().await;
    assert_eq!([&ingest.failures().await, &today["rows"], &today["rows_over_quota"]], [16, 10, 6]);

    let refused = ingest.upload(3, failures(8, 8)).await.expect_problem(429, "rate_limited");
    ingest.upload(2, failures(8, 8)).await.expect(204);
    ingest.app.wait(Duration::from_secs(refused.header("retry-after").parse::<u64>().unwrap() - 1));
    ingest.upload(3, failures(8, 8)).await.expect(429);
    ingest.app.wait(Duration::from_secs(1));
    ingest.upload(3, failures(8, 8)).await.expect(204);
    assert_eq!([&ingest.failures().await, &ingest.today().await["rows"]], [24, 8]);
}

#[tokio::test]
async fn counts_from_a_wrong_clock_are_filed_under_now_and_absurd_ones_break_nothing() {
    let ingest = Ingest::new().await;
    for (id, at) in [(1, 0), (2, NOW + DAY), (3, u64::MAX)] {
        ingest.upload(id, vec![series("sends_failed", "expired", at, 2, 1)]).await.expect(204);
    }
    assert_eq!(ingest.report().await["series"][0]["over_time"][24], 6);

    let mut absurd = failures(MAX_COUNT, 0);
    absurd[0].rollups = vec![absurd[0].rollups[0].clone(); 2_000];
    for id in 4..30 {
        ingest.upload(id, absurd.clone()).await.expect(204);
    }
    assert_eq!(ingest.failures().await, MAX_COUNT);
}

#[tokio::test]
async fn old_counts_and_rows_are_deleted_and_a_batch_is_remembered_for_longer() {
    let mut ingest = Ingest::new().await;
    let (empty, mut old) = (ingest.app.dump(), series("old", "news", NOW - 2 * DAY, 6_000, 6_000));
    old.rollups[0].latency = vec![6_000];
    ingest.upload(1, [failures(1, 1), vec![old]].concat()).await.expect(204);

    ingest.app.wait(Duration::from_hours(29 * 24));
    ingest = ingest.restart().await;
    until(async || !ingest.app.dump().iter().any(|row| row.contains("news"))).await;
    ingest.upload(1, failures(1, 1)).await.expect(204);
    let report = ingest.get(&ingest.operator, "/demo?hours=9600").await.json();
    assert_eq!(
        [&report["sums"], &report["latency"]],
        [&json!({"sends_failed_sum": 1}), &json!({})]
    );

    ingest.app.wait(Duration::from_hours(372 * 24));
    ingest = ingest.restart().await;
    until(async || ingest.app.dump() == empty).await;
}

#[tokio::test]
async fn made_up_names_fill_neither_the_store_nor_the_metrics_which_promtool_passes() {
    let ingest = Ingest::new().await;
    ingest.upload(0, failures(900, 2)).await.expect(204);
    let many = (0..1_500).map(|n| series("noise", &format!("r{n}"), NOW, 1, 0));
    ingest.upload(1, many.collect()).await.expect(204);
    let known_after_new = [vec![series("noise", "late", NOW, 1, 0)], failures(100, 0)].concat();
    ingest.upload(2, known_after_new.clone()).await.expect(204);
    ingest.upload(2, known_after_new).await.expect(204);

    let report = ingest.report().await;
    assert_eq!(report["series"].as_array().unwrap().len(), 1_024 + 1);
    let sums = json!({ "noise_sum": 1_023, "other_sum": 478, "sends_failed_sum": 1_000 });
    assert_eq!(report["sums"], sums);

    let metrics = ingest.app.metrics().await;
    assert_eq!(metrics.matches("\nreprise_telemetry_events_total").count(), 500 + 1);
    for sample in [
        r#"events_total{app="demo",kind="sends_failed",reason="expired"} 1000"#,
        r#"held_back_total{app="demo",kind="sends_failed",reason="expired"} 998"#,
        r#"events_total{app="demo",kind="other",reason="other"} 1002"#,
        r#"batches_total{app="demo",outcome="repeated"} 1"#,
        r#"rows_total{app="demo",outcome="kept"} 2"#,
    ] {
        assert!(metrics.contains(&format!("reprise_telemetry_{sample}\n")), "no {sample}");
    }

    let mut promtool = Command::new(std::env::var_os("PROMTOOL").unwrap_or("promtool".into()))
        .args(["check", "metrics"])
        .stdin(Stdio::piped())
        .spawn()
        .expect("put promtool on the PATH or in PROMTOOL, or run `cargo xtask test`");
    promtool.stdin.take().unwrap().write_all(metrics.as_bytes()).unwrap();
    assert!(promtool.wait().unwrap().success());
}
