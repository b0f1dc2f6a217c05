use std::time::Duration;

use reprise_server::{BoardConfig, Config};
use reqwest::{Method, Response};
use tokio::time::Instant;

use super::{HOUR, read};
use crate::util::{TestApp, TestPlayer, echo, until};

const SOON: Duration = Duration::from_millis(5);
const LIVE: &str = "/v1/games/echo/boards/main/live";

async fn with(boards: BoardConfig) -> (TestApp, TestPlayer) {
    let adjust = |config: &mut Config| (config.boards, config.rate_limits) = (boards, true);
    TestApp::with(vec![echo("boards = [{ name = 'main', period = 'daily' }]")], adjust).await
}

fn waiting(least_wait: Duration, longest_wait: Duration) -> BoardConfig {
    BoardConfig { least_wait, longest_wait, ..BoardConfig::default() }
}

/// Returns after the first event, which comes at once.
pub async fn watch(app: &TestApp) -> Response {
    let mut stream = app.request(Method::GET, LIVE).send().await.unwrap();
    assert_eq!(stream.headers()["content-type"], "text/event-stream");
    assert!(has_changed(&mut stream).await);
    stream
}

/// False when the stream ends.
pub async fn has_changed(stream: &mut Response) -> bool {
    while let Some(chunk) = stream.chunk().await.unwrap() {
        if !chunk.starts_with(b":") {
            assert_eq!(chunk, "event: changed\ndata: {}\n\n");
            return true;
        }
    }
    false
}

#[tokio::test]
async fn a_run_that_changes_the_board_rings_and_shutdown_ends_the_stream() {
    let (mut app, ada) = with(waiting(Duration::ZERO, HOUR)).await;
    let mut stream = watch(&app).await;
    ada.play(&app, &[5]).await.expect(201);
    assert!(has_changed(&mut stream).await);

    for no_better in [4, 5] {
        ada.play(&app, &[no_better]).await.expect(201);
    }
    app.begin_shutdown();
    assert!(!has_changed(&mut stream).await);
    until(async || app.has_stopped()).await;
}

#[tokio::test]
async fn another_servers_run_and_a_new_period_are_seen_on_the_timer() {
    let (app, ada) = with(waiting(SOON, SOON)).await;
    let (mut stream, twin) = (watch(&app).await, app.twin().await);
    ada.play(&twin, &[5]).await.expect(201);
    assert!(has_changed(&mut stream).await);
    app.wait(24 * HOUR);
    assert!(has_changed(&mut stream).await);
}

#[tokio::test]
async fn events_are_never_closer_than_the_least_wait() {
    let least_wait = Duration::from_millis(400);
    let (app, ada) = with(waiting(least_wait, HOUR)).await;
    let start = Instant::now();
    let mut stream = watch(&app).await;
    for score in 1..=3 {
        ada.play(&app, &[score]).await.expect(201);
        assert!(has_changed(&mut stream).await);
    }
    assert!(start.elapsed() >= 3 * least_wait);
}

#[tokio::test]
async fn streams_are_bounded_and_one_that_hangs_up_gives_its_place_back() {
    let usual = BoardConfig::default();
    let (in_all, for_one) = (
        BoardConfig { live_streams: 2, ..usual },
        BoardConfig { live_streams_per_address: 2, ..usual },
    );
    for bounds in [in_all, for_one] {
        let (app, _) = with(bounds).await;
        let (first, _second) = (watch(&app).await, watch(&app).await);
        read(&app, "main/live").await.expect_problem(503, "busy");
        drop(first);
        until(async || app.request(Method::GET, LIVE).send().await.unwrap().status() == 200).await;
    }
}
