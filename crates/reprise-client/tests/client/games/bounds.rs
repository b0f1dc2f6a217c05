//! What a device keeps of many versions, and takes from a server.

use std::time::Duration;

use reprise_client::games::{Error, Game};

use super::world::*;
use crate::support::*;

fn version(device: &Device, number: usize) -> Game {
    let mut game = device.game.clone();
    game.version = number.to_string();
    game
}

fn module_of(bytes: usize) -> Network {
    Network::Answers("200 OK".into(), format!("\0asm{}", " ".repeat(bytes - 4)))
}

#[test]
fn a_ninth_module_takes_the_place_of_the_first() {
    let world = World::new();
    let device = world.device();
    let has_module = |number| device.games.module(&version(&device, number)).is_ok();
    device.proxy.spoil("/module", module_of(8));
    assert!((0..9).all(has_module));
    device.proxy.set(Network::Down);
    assert!(!has_module(0) && (1..9).all(has_module));
}

#[test]
fn a_sixty_fifth_stock_takes_the_place_of_the_first() {
    let world = World::new();
    let device = world.offline_device();
    let now = jiff::Timestamp::from_millisecond(world.time.now().0 as i64).unwrap();
    let tickets_left = |game: &Game| device.games.tickets_left(game).unwrap();
    for number in 1..=64 {
        assert_eq!(tickets_left(&device.game), 10);
        let book = format!(
            r#"{{"size": 1, "renew_after_secs": 86400, "tickets":
                [{{"id": "{number}", "seed": "1", "issued_at": "{now}", "expires_at": "{}"}}]}}"#,
            now + 30 * DAY
        );
        device.proxy.spoil("books/", Network::Answers("201 Created".into(), book));
        device.games.stock_up(&version(&device, number)).unwrap();
    }
    assert_eq!(tickets_left(&device.game), 0);
    assert!((1..=64).all(|number| tickets_left(&version(&device, number)) > 0));
}

#[test]
fn an_answer_of_over_17_mib_is_not_taken() {
    let world = World::new();
    let device = world.device();
    device.proxy.spoil("/module", module_of((17 << 20) + 1));
    let Some(Error::Unreachable(why)) = device.games.module(&device.game).err() else { panic!() };
    assert!(why.contains(&(17 << 20).to_string()), "{why}");
}

#[test]
fn a_retry_after_of_weeks_is_obeyed_for_an_hour() {
    let world = World::new();
    let device = world.offline_device();
    let head = "503 No\r\ncontent-type: application/problem+json\r\nretry-after: 4000000";
    device.proxy.set(Network::Answers(head.into(), r#"{"code": "busy", "detail": ""}"#.into()));
    device.play(10);
    until(|| device.proxy.requests("/run").len() == 1);
    device.await_rest();
    device.proxy.set(Network::Up);
    world.time.pass(Duration::from_mins(59), &device.client);
    device.await_rest();
    assert_eq!(device.proxy.requests("/run").len(), 1);

    // With room for jitter.
    world.time.pass(Duration::from_mins(62), &device.client);
    device.accepted();
}
