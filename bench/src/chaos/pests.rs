//! Clients that misbehave, for as long as the honest ones take to get some way on beside them.

use std::{
    io::Write,
    net::{Shutdown, TcpStream},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use fastrand::Rng;
use serde_json::Value;

use super::{
    caller::{Caller, PATIENCE},
    game,
    scene::{Scene, pause},
};
use crate::http::render;

const HONEST_OPERATIONS: u64 = 200;
const DAWDLERS_OF_A_KIND: usize = 40;
const TRICKLE: Duration = Duration::from_millis(100);
const FLOODERS: usize = 8;

const HALF_A_HEAD: &str = "GET /v1/games HTTP/1.1\r\nhost: localhost\r\nx-slow: ";
const HALF_A_BODY: &str =
    "POST /v1/players HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9999\r\n\r\n{";
const LARGE_ANSWER: &str = "GET /openapi.json HTTP/1.1\r\nhost: localhost\r\n\r\n";
const NO_LOGIN: &str = "GET /v1/relay HTTP/1.1\r\nhost: localhost\r\nconnection: upgrade\r\n\
    upgrade: websocket\r\nsec-websocket-version: 13\r\n\
    sec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

/// They say nothing, trickle, close one direction in the middle of a request, or never read.
pub fn dawdle(scene: &Scene, rng: Rng) -> Result<()> {
    let mut caller = Caller::new(scene, rng);
    let mut open = |opening: &str| -> Result<TcpStream> {
        let mut stream = caller.connect(PATIENCE)?;
        stream.write_all(opening.as_bytes())?;
        Ok(stream)
    };
    let (mut silent, mut trickling) = (vec![open(&LARGE_ANSWER.repeat(100))?], Vec::new());
    for _ in 0..DAWDLERS_OF_A_KIND {
        let half_closed = open(HALF_A_BODY)?;
        half_closed.shutdown(Shutdown::Write)?;
        silent.extend([half_closed, open("")?, open(HALF_A_BODY)?, open(NO_LOGIN)?]);
        trickling.extend([open(HALF_A_HEAD)?, open(HALF_A_BODY)?]);
    }
    let trickle = move || {
        trickling.retain_mut(|stream| stream.write_all(b" ").is_ok());
        pause(TRICKLE)
    };
    beside_the_honest(scene, vec![trickle])
}

pub fn flood(scene: &Scene, mut rng: Rng) -> Result<()> {
    let mut patient = Caller::new(scene, rng.fork());
    let requests = &invalid_requests(&mut patient)?;
    // A flooder lets a lost answer pass, so each kind is first followed to its answer.
    for (request, right) in requests {
        let answer = patient.call(request)?;
        if answer.status != *right {
            scene.note_wrong_answer(&format!("{right} was due: {}", answer.text()));
        }
    }
    let flooder = |_| {
        let mut caller = Caller::new(scene, rng.fork());
        move || {
            let (request, right) = &requests[caller.rng.usize(..requests.len())];
            // The server may have closed the connection after the last one.
            if let Ok(answer) = caller.try_once(request, PATIENCE)
                && ![*right, 503].contains(&answer.status)
            {
                scene.note_wrong_answer(&format!("{right} was due: {}", answer.text()));
            }
            Ok(())
        }
    };
    beside_the_honest(scene, (0..FLOODERS).map(flooder).collect())
}

/// Each with the status that refuses it.
fn invalid_requests(caller: &mut Caller) -> Result<Vec<(Vec<u8>, u16)>> {
    let mut create = |path: &str, token: &str, field: &str| -> Result<String> {
        let made: Value = caller.call(&render(&format!("POST {path}"), token, "{}"))?.parse()?;
        Ok(made[field].as_str().with_context(|| format!("{path}: {made}"))?.into())
    };
    let token = create("/v1/players", "", "token")?;
    let ticket = create(&format!("{}/tickets", game::PATH), &token, "id")?;
    let (submit, run) = (format!("PUT /v1/tickets/{ticket}/run"), game::submission(b"abc", 0));
    Ok(vec![
        (b"\x16\x03\x01 not HTTP\r\n\r\n".into(), 400),
        (render(&submit, "unknown", &run), 401),
        (render("PUT /v1/tickets/unknown/run", &token, &run), 404),
        (render(&submit, &token, &run[..run.len() / 2]), 400),
        (render(&submit, &token, &run.replace("YWJj", "YWJk")), 400),
        (render("POST /v1/players", "", &" ".repeat(20_000)), 413),
        (render("POST /v1/telemetry", "unknown", "{}"), 401),
        (render("GET /v1/games/%ff%00/boards/best", "", ""), 404),
        (render(&format!("GET {}/boards/best?cursor=%21", game::PATH), "", ""), 400),
    ])
}

/// Repeats each of `pests` on a thread of its own.
fn beside_the_honest(scene: &Scene, pests: Vec<impl FnMut() -> Result<()> + Send>) -> Result<()> {
    let is_over = &AtomicBool::new(false);
    thread::scope(|scope| {
        for mut pest in pests {
            scope.spawn(move || while !is_over.load(Relaxed) && pest().is_ok() {});
        }
        let progress = scene.await_progress(HONEST_OPERATIONS);
        is_over.store(true, Relaxed);
        progress
    })
}
