use std::{
    collections::BTreeSet,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::SeqCst},
    },
    thread,
};

use parking_lot::Mutex;
use reprise_client::{
    Clock, Timestamp,
    games::{Error, Start},
};

use super::world::*;
use crate::support::*;

impl Device {
    fn tickets_left(&self) -> usize {
        self.games.tickets_left(&self.game).unwrap()
    }

    /// Starts a run and throws it away.
    fn skip(&self) -> Option<String> {
        self.record(0).ticket().map(Into::into)
    }
}

#[test]
fn no_ticket_is_used_twice_across_kills_and_then_it_is_practice() {
    let world = World::new();
    let (mut device, mut tickets) = (world.offline_device(), BTreeSet::new());
    for left in (0..10).rev() {
        let run = device.record(0);
        assert!(tickets.insert(run.ticket().unwrap().to_owned()));
        device = device.restart();
        assert_eq!(device.tickets_left(), left);
    }
    let mut practice = device.record(5);
    assert_eq!((practice.start(), practice.submit([].into()).unwrap()), (Start::Practice, None));
    device.assert_no_runs();
}

#[test]
fn the_stock_is_filled_and_refilled_in_the_background() {
    let world = World::new();
    let device = world.device();
    assert_eq!(device.proxy.requests("/players"), [""; 0]);
    assert_eq!(device.record(0).start(), Start::Fresh);
    until(|| device.tickets_left() == 10);

    device.proxy.spoil("/tickets", Network::Down);
    (0..4).for_each(|_| drop(device.skip()));
    assert_eq!(device.games.stock_up(&device.game).unwrap(), 6);
    device.skip();
    until(|| device.tickets_left() == 10);
    assert_eq!(device.proxy.requests("POST /v1/players").len(), 1);
}

#[test]
fn the_stock_is_renewed_daily_and_used_newest_first() {
    let world = World::new();
    let device = world.device();
    device.games.stock_up(&device.game).unwrap();
    world.time.pass(20 * DAY, &device.client);
    let device = device.gone_offline();
    device.skip();

    world.time.pass(9 * DAY, &device.client);
    assert_eq!(device.tickets_left(), 2);
}

#[test]
fn a_book_whose_answer_was_lost_costs_none_of_the_allowance() {
    let world =
        World::with(|config| (config.rate_limits, config.tickets.stocked_per_day) = (true, 10));
    let device = world.device();
    device.proxy.spoil("/ticket-books/", Network::Deaf);
    assert!(matches!(device.games.stock_up(&device.game), Err(Error::Unreachable(_))));

    let device = device.restart();
    device.reconnect();
    until(|| device.tickets_left() == 10);
    assert_eq!(BTreeSet::from_iter(device.proxy.requests("/ticket-books/")).len(), 1);
}

#[test]
fn a_book_that_is_answered_twice_is_stocked_once() {
    let (world, lock) = (World::new(), Arc::new(Mutex::new(())));
    let device = world.device();
    device.proxy.spoil("/ticket-books/", Network::Slow(lock.clone()));
    thread::scope(|scope| {
        let _held = lock.lock();
        scope.spawn(|| device.games.stock_up(&device.game).unwrap());
        // The background asks too.
        until(|| device.proxy.requests("/ticket-books/").len() == 2);
        device.proxy.spoil("/tickets", Network::Down);
        assert_eq!(device.games.stock_up(&device.game).unwrap(), 10);
        device.skip();
    });
    assert_eq!(device.tickets_left(), 9);
}

#[test]
fn after_a_short_book_the_device_waits_as_long_as_it_was_told() {
    let world =
        World::with(|config| (config.rate_limits, config.tickets.stocked_per_day) = (true, 4));
    let device = world.device();
    assert_eq!(device.games.stock_up(&device.game).unwrap(), 4);
    assert_eq!(device.games.stock_up(&device.game).unwrap(), 4);
    assert_eq!(BTreeSet::from_iter(device.proxy.requests("/ticket-books/")).len(), 1);

    world.time.pass(DAY + DAY / 24, &device.client);
    assert_eq!(device.games.stock_up(&device.game).unwrap(), 8);
}

#[test]
fn a_clock_that_is_wrong_or_is_put_wrong_costs_no_ticket_and_no_run() {
    for (at_first, later) in [(1, 1), (-1, -1), (0, 1), (0, -1), (400, 400), (-400, -400)] {
        let world = World::new();
        let (mut config, days_ahead) = (world.config(), Arc::new(AtomicI64::new(at_first)));
        let (time, ahead) = (world.time.clone(), days_ahead.clone());
        config.clock = Clock::new(move || {
            Timestamp(time.now().0.saturating_add_signed(ahead.load(SeqCst) * 86_400_000))
        });
        let device = world.device_with(config).gone_offline();
        world.time.pass(26 * DAY, &device.client);
        let ticket = device.play(10);

        days_ahead.store(later, SeqCst);
        assert_eq!(device.tickets_left(), 9, "{at_first} {later}");
        world.time.pass(4 * DAY - DAY / 24, &device.client);
        assert_eq!(device.tickets_left(), 0, "{at_first} {later}");
        let device = device.restart();
        device.await_setback();
        device.reconnect();
        assert_eq!(device.accepted().id, ticket);
    }
}

#[test]
fn an_older_version_keeps_its_tickets_and_gets_no_more() {
    let world = World::new();
    let mut device = world.device();
    let older = device.games.game_version("walker", &older_walker().version()).unwrap();
    device.games.stock_up(&older).unwrap();
    device.games.stock_up(&device.game).unwrap();
    let books =
        |device: &Device| BTreeSet::from_iter(device.proxy.requests("/ticket-books/")).len();
    world.time.pass(2 * DAY, &device.client);
    device.reconnect();
    until(|| books(&device) >= 3);
    device = device.gone_offline();
    assert_eq!(books(&device), 3);

    device = device.restart();
    device.game = device.games.game_version("walker", &older.version).unwrap();
    let ticket = device.play(3);
    device.await_setback();
    device.reconnect();
    assert_eq!(device.accepted().id, ticket);
    assert_eq!(device.games.replay(&ticket).unwrap().version, older.version);
}
