use std::time::Duration;

use crate::util::{Run, TestApp, echo, walker};

const REASONS: &str = "invalid_input ticket_spent ticket_expired too_fast busy invalid_encoding \
    hash_mismatch trapped out_of_fuel frames_after_end result_mismatch timed_out worker_failed";

async fn assert_every_reason_counts(app: &TestApp, count: u32) {
    let metrics = app.metrics().await;
    let counted: Vec<_> =
        metrics.lines().filter(|line| line.starts_with("reprise_replay_rejections")).collect();
    let line = |reason| format!("reprise_replay_rejections_total{{reason=\"{reason}\"}} {count}");
    let mut expected: Vec<_> = REASONS.split(' ').map(line).collect();
    expected.sort();
    assert_eq!(counted, expected);
}

#[tokio::test]
async fn every_family_is_there_from_the_start_and_only_on_its_own_listener() {
    let (app, player) = TestApp::with_player().await;
    assert_every_reason_counts(&app, 0).await;
    let metrics = app.metrics().await;
    let families = metrics.lines().filter_map(|line| line.strip_prefix("# TYPE reprise_replay_"));
    assert_eq!(
        families.collect::<Vec<_>>(),
        [
            "accepted_total counter",
            "body_bytes gauge",
            "compilations_total counter",
            "frames histogram",
            "fuel histogram",
            "rejections_total counter",
            "slots gauge",
            "slots_in_use gauge",
            "verification_seconds histogram",
            "waiting gauge",
        ]
    );
    app.get("/metrics").await.expect(404);

    player.play(&app, &[1, 2, 3]).await.expect(201);
    for (sample, value) in
        [("accepted_total", 1.0), ("frames_sum", 3.0), ("verification_seconds_count", 1.0)]
    {
        assert_eq!(app.metric(sample).await, value);
    }
    assert!(app.metric("fuel_sum").await > 0.0);
}

#[tokio::test]
async fn each_rejection_counts_once_under_its_reason() {
    let game = echo("tick_rate = 60\nlimits.fuel_per_frame = 1000000");
    let (app, player) = TestApp::with(vec![game, walker("walker")], |config| {
        (config.slot_wait, config.backstop) = (Duration::ZERO, Duration::ZERO);
    })
    .await;
    let app = app.restart(vec![]).await;
    let expired = player.ticket(&app, "echo").await;
    app.wait(app.config.tickets.fresh_lifetime);
    let one = Run::of(&[1]);
    player.submit(&app, &expired, &one).await.expect(410);

    let trapped = player.ticket(&app, "echo").await;
    for (run, status) in
        [(Run::of(&[Run::TRAP]), 422), (Run::of(&[Run::TRAP]), 422), (one.clone(), 409)]
    {
        player.submit(&app, &trapped, &run).await.expect(status);
    }
    for run in [
        one.clone().with("frames", 2),
        Run::of(&[1; 200]),
        one.clone().with("tape", "***********="),
        one.clone().with("sha256", "0".repeat(64)),
        Run::of(&[Run::SPIN]),
        Run::of(&[Run::SPIN; 100]),
        Run::of(&[Run::FINISH, 1]),
        one.clone().claiming(2),
    ] {
        player.submit(&app, &player.ticket(&app, "echo").await, &run).await;
    }

    let zero = app.database().blob(&[0]);
    app.database().execute(&format!("UPDATE versions SET module = {zero} WHERE game = 'walker'"));
    let broken = player.submit(&app, &player.ticket(&app, "walker").await, &Run::idle(1)).await;
    assert_eq!(broken.expect_problem(503, "worker_failed").header("retry-after"), "1");

    let _held = app.hold_every_slot();
    player.play(&app, &[1]).await.expect(503);
    assert_every_reason_counts(&app, 1).await;
}
