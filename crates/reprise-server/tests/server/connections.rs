use std::time::Duration;

use reprise_replay::Package;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};

use crate::util::{BOUND, Run, TestApp, echo, status, until};

async fn answer(mut stream: TcpStream) -> String {
    let mut answer = String::new();
    timeout(BOUND, stream.read_to_string(&mut answer)).await.unwrap().unwrap();
    answer
}

#[tokio::test]
async fn a_body_over_the_limit_is_refused_before_it_has_arrived() {
    let (app, player) = TestApp::with(vec![echo("limits.max_frames = 9")], |_| {}).await;
    let ticket = player.ticket(&app, "echo").await;
    let declared = player.begin_submitting(&app, &ticket, "content-length: 10000").await;
    assert!(answer(declared).await.starts_with("HTTP/1.1 413"));

    let mut endless = player.begin_submitting(&app, &ticket, "transfer-encoding: chunked").await;
    endless.write_all(format!("ffffff\r\n{}", " ".repeat(10_000)).as_bytes()).await.unwrap();
    assert!(answer(endless).await.starts_with("HTTP/1.1 413"));
}

#[tokio::test]
async fn a_client_that_reads_only_after_sending_everything_still_gets_its_refusal() {
    let (app, player) = TestApp::with_player().await;
    let ticket = player.ticket(&app, "echo").await;
    let mut stream = player.begin_submitting(&app, &ticket, "content-length: 30000000").await;
    stream.write_all(&vec![b' '; 30_000_000]).await.unwrap();
    assert!(answer(stream).await.starts_with("HTTP/1.1 413"));
}

#[tokio::test]
async fn a_sender_that_stalls_is_timed_out() {
    let (mut app, player) = TestApp::with_player().await;
    let ticket = player.ticket(&app, "echo").await;
    app.config.read_timeout = Duration::from_millis(300);
    let app = app.restart(vec![]).await;

    let mut in_body = player.begin_submitting(&app, &ticket, "content-length: 100").await;
    in_body.write_all(b"{").await.unwrap();
    assert!(answer(in_body).await.starts_with("HTTP/1.1 408"));

    let mut in_head = TcpStream::connect(app.address).await.unwrap();
    in_head.write_all(b"GET /healthz HT").await.unwrap();
    assert_eq!(answer(in_head).await, "");
}

#[tokio::test]
async fn bodies_in_flight_are_bounded_in_all_and_for_each_player() {
    const SHARE: usize = 100_000;
    let (app, _) = TestApp::with(vec![echo("")], |c| c.body_bytes = 4 * SHARE as u64).await;
    let (late, large) = (app.player("Late").await, [1; 4_000]);
    let mut uploads = Vec::new();
    for count in 1..=4 {
        late.play(&app, &large).await.expect(201);
        let player = app.player("Slow").await;
        let ticket = player.ticket(&app, "echo").await;
        let mut upload = player.begin_submitting(&app, &ticket, "content-length: 999999").await;
        upload.write_all(&vec![b' '; SHARE + (16 << 10)]).await.unwrap();
        until(async || app.metric("body_bytes").await == (count * SHARE) as f64).await;
        player.play(&app, &large).await.expect_problem(503, "busy");
        uploads.push(upload);
    }
    late.play(&app, &large).await.expect_problem(503, "busy");
    late.play(&app, &[1]).await.expect(201);

    drop(uploads);
    until(async || app.metric("body_bytes").await == 0.0).await;
    late.play(&app, &large).await.expect(201);
}

#[tokio::test]
async fn shutting_down_answers_the_runs_under_way() {
    let (mut app, player) = TestApp::with_player().await;
    let (ticket, held) = (player.ticket(&app, "echo").await, app.hold_every_slot());
    let under_way = tokio::spawn(player.submit(&app, &ticket, &Run::of(&[4])));
    app.until_waiting(1).await;

    app.begin_shutdown();
    until(async || TcpStream::connect(app.address).await.is_err()).await;
    assert!(!app.has_stopped());
    drop(held);
    under_way.await.unwrap().expect(201);
    assert_eq!(app.restart(vec![]).await.board("main").await, ["1 Ada 4"]);
}

#[tokio::test]
async fn a_stop_gives_up_on_a_request_after_15_s() {
    let (mut app, player) =
        TestApp::with(vec![echo("")], |config| config.read_timeout = Duration::from_hours(1)).await;
    let ticket = player.ticket(&app, "echo").await;
    let _never_sent = player.submit_slowly(&app, &ticket, &Run::of(&[1])).await;
    assert_eq!(app.virtual_seconds_to_stop().await, 15);
}

#[tokio::test]
async fn a_burst_buys_no_time_to_trickle() {
    let (mut app, player) = TestApp::with_player().await;
    let ticket = player.ticket(&app, "echo").await;
    app.config.read_timeout = Duration::from_millis(500);
    let app = app.restart(vec![]).await;

    let mut upload = player.begin_submitting(&app, &ticket, "content-length: 2000000").await;
    upload.write_all(&vec![b' '; 1_800_000]).await.unwrap();
    until(async || {
        upload.write_all(b" ").await.unwrap();
        timeout(Duration::from_millis(20), upload.peek(&mut [0])).await.is_ok()
    })
    .await;
    assert!(answer(upload).await.starts_with("HTTP/1.1 408"));
}

#[tokio::test]
async fn a_ticket_that_was_spent_while_a_body_arrived_takes_no_slot() {
    let (app, player) = TestApp::with_player().await;
    let ticket = player.ticket(&app, "echo").await;
    let late = player.submit_slowly(&app, &ticket, &Run::of(&[1])).await;
    player.submit(&app, &ticket, &Run::of(&[2])).await.expect(201);
    assert_eq!(late.await, 409);
    assert_eq!(app.metric("verification_seconds_count").await, 1.0);
}

#[tokio::test]
async fn large_answers_are_bounded_and_a_client_that_stops_reading_is_dropped() {
    const VIEW_BYTES: usize = 16 << 20;
    let game = Package { view: Some(vec![b' '; VIEW_BYTES]), ..echo("") };
    let path = format!("/v1/games/echo/versions/{}/view", game.version());
    let (mut app, _) = TestApp::with(vec![game], |config| {
        (config.answer_bytes, config.write_timeout) = (VIEW_BYTES, Duration::from_hours(1));
    })
    .await;
    let stall = async |app: &TestApp| {
        let mut stream = TcpStream::connect(app.address).await.unwrap();
        stream.write_all(format!("GET {path} HTTP/1.1\r\n\r\n").as_bytes()).await.unwrap();
        assert_eq!(status(&mut stream).await, 200);
        stream
    };

    let stalled = stall(&app).await;
    app.get(&path).await.expect_problem(503, "busy");
    app.get("/v1/games").await.expect(200);
    drop(stalled);
    until(async || app.get(&path).await.status == 200).await;

    app.config.write_timeout = Duration::from_millis(500);
    let app = app.restart(vec![]).await;
    let _stalled = stall(&app).await;
    until(async || app.get(&path).await.status == 200).await;
}
