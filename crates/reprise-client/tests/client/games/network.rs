use std::time::{Duration, Instant};

use reprise_client::games::{Ending, Error, Games, Options, Start};

use super::world::*;
use crate::support::*;

fn problem(status: u16, code: &str) -> Network {
    let head = format!("{status} No\r\ncontent-type: application/problem+json");
    Network::Answers(head, format!(r#"{{"code": "{code}", "detail": "so there"}}"#))
}

fn portal(head: &str) -> Network {
    Network::Answers(format!("{head}\r\ncontent-type: text/html"), "<h1>Sign in</h1>".into())
}

#[test]
fn a_lost_answer_is_asked_for_again_and_the_run_ranks_once() {
    let world = World::new();
    let device = world.device();
    let mut run = device.record(10);
    device.proxy.set(Network::Deaf);
    run.submit([].into()).unwrap();
    device.await_setback();
    assert_eq!(world.device().board(), [run.ticket().unwrap()]);

    device.reconnect();
    assert!(device.accepted().boards[0].standing.is_some_and(|it| it.rank == 1 && it.improved));
    assert_eq!(device.proxy.requests("/run").len(), 2);
    device.assert_no_runs();
}

#[test]
fn only_a_verdict_or_a_final_refusal_settles_a_run() {
    let world = World::new();
    let device = world.offline_device();
    let ticket = device.play(10);
    device.await_setback();
    let json = |head: &str, body: &str| {
        Network::Answers(format!("{head}\r\ncontent-type: application/json"), body.into())
    };
    let anothers = r#"{"id": "other", "frames": 1, "finished": true, "stats": {},
        "level": "online", "boards": [], "receipt": ""}"#;
    for network in [
        portal("200 OK"),
        portal("302 Found\r\nlocation: /login"),
        portal("404 Not Found"),
        portal("413 Too Large"),
        portal("422 No"),
        portal("429 Slow Down"),
        portal("502 Bad Gateway"),
        json("200 OK", "{}"),
        json("201 Created", anothers),
        json("404 Not Found", r#"{"code": "ticket_not_found", "detail": ""}"#),
        problem(401, "unauthenticated"),
        problem(403, "too_fast"),
        problem(404, "not_found"),
        problem(429, "rate_limited"),
        problem(503, "timed_out"),
        problem(503, "worker_failed"),
    ] {
        device.proxy.set(network.clone());
        let tries = device.proxy.requests("/run").len();
        world.time.pass(Duration::from_secs(600), &device.client);
        until(|| device.proxy.requests("/run").len() > tries);
        device.await_rest();
        assert_eq!(device.games.waiting().unwrap().len(), 1, "{network:?}");
    }
    device.proxy.set(Network::Up);
    world.time.pass(Duration::from_secs(600), &device.client);
    assert_eq!(device.accepted().id, ticket);

    for (status, code) in [(404, "ticket_not_found"), (410, "ticket_expired"), (422, "unheard_of")]
    {
        device.proxy.set(problem(status, code));
        device.play(1);
        let refused = Ending::Refused { code: code.into(), detail: "so there".into() };
        assert_eq!(device.verdict().ending, refused);
    }
}

#[test]
fn behind_a_captive_portal_play_goes_on_from_what_is_stored() {
    let world = World::new();
    let device = world.offline_device();
    device.proxy.set(portal("200 OK"));
    let device = device.restart();
    assert_eq!(device.record(0).start(), Start::Stocked);
    assert!(matches!(device.games.module(&device.game), Err(Error::Unreachable(_))));
    assert!(matches!(device.games.rename("Bob"), Err(Error::Unreachable(_))));

    device.reconnect();
    assert_eq!(device.games.module(&device.game).unwrap(), walker().module);
}

#[test]
fn a_portal_cannot_make_the_device_believe_that_it_is_bound() {
    let world = World::new();
    let client = in_memory(alice());
    let proxy = Proxy::to(&world.url);
    proxy.spoil("/devices/", portal("200 OK"));
    let games = open_games(&client, &proxy.url);
    let game = games.game("walker").unwrap();
    assert!(matches!(games.stock_up(&game), Err(Error::Unreachable(_))));
    assert_eq!(games.tickets_left(&game).unwrap(), 10);
}

#[test]
fn a_busy_server_is_left_alone_for_as_long_as_it_asks() {
    let world = World::with(|config| config.slot_wait = Duration::ZERO);
    let device = world.device();
    let slot = (world.take_slot)().unwrap();
    device.play(10);
    until(|| device.proxy.requests("/run").len() == 1);
    device.await_rest();
    drop(slot);
    world.time.pass(Duration::from_millis(999), &device.client);
    device.await_rest();
    assert_eq!(
        (device.games.waiting().unwrap().len(), device.proxy.requests("/run").len()),
        (1, 1)
    );

    world.time.pass(Duration::from_secs(2), &device.client);
    device.accepted();
    assert_eq!(device.proxy.requests("/run").len(), 2);
}

#[test]
fn waiting_runs_go_on_one_connection() {
    let world = World::new();
    let device = world.offline_device();
    let tickets = [1, 2, 3, 4].map(|frames| device.play(frames));
    device.await_setback();
    let connections = device.proxy.connections();
    device.reconnect();

    let mut settled = tickets.clone().map(|_| device.accepted().id);
    settled.sort_by_key(|id| tickets.iter().position(|ticket| ticket == id));
    assert_eq!(settled, tickets);
    assert!(device.proxy.connections() <= connections + 1);
}

#[test]
fn a_network_that_swallows_requests_holds_up_neither_play_nor_closing() {
    let world = World::new();
    let Device { client, games, game, proxy, .. } = world.offline_device();
    drop(games);
    proxy.set(Network::Silent);
    let (quick_timeout, timeout) = (Duration::from_millis(50), DAY);
    let options =
        usual(|it: &mut Options| (it.quick_timeout, it.timeout) = (quick_timeout, timeout));
    let games = Games::open_with(&client, &proxy.url, options).unwrap();

    let mut run = games.start(&games.game(&game.name).unwrap()).unwrap();
    assert_eq!(run.start(), Start::Stocked);
    run.submit([].into()).unwrap();
    until(|| !proxy.requests("/run").is_empty());
    client.close();
}

#[test]
fn https_takes_only_a_certificate_that_is_trusted() {
    let (world, client) = (World::new(), in_memory(alice()));
    let (url, certificate) = with_tls(&world.url);
    let open = |roots| Games::open_with(&client, &url, usual(|it: &mut Options| it.roots = roots));
    let refused = open(None).unwrap().player().unwrap_err().to_string();
    assert!(refused.contains("certificate"), "{refused}");
    assert!(matches!(open(Some("none".into())), Err(Error::InvalidInput(_))));
    open(Some(certificate)).unwrap().player().unwrap();
}

#[test]
fn a_sign_up_that_fails_halfway_is_not_tried_again_at_once() {
    let world = World::new();
    let device = world.device();
    device.proxy.spoil("/players", portal("502 Bad Gateway"));
    let began = Instant::now();
    assert_eq!(device.record(0).start(), Start::Practice);
    until(|| device.proxy.requests("/players").len() >= 4);
    assert!(began.elapsed() >= Duration::from_millis(500));
}
