use std::{
    collections::BTreeSet,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::SeqCst},
    },
};

use reprise_client::{
    Client, Clock, Message,
    games::{Login, Proof},
    link::Link,
};
use reprise_protocol::{Letter, Run, Ticket, Verdict};

use super::world::*;
use crate::support::*;

/// A client that writes what a leaf would.
struct Leaf(Client);

impl Leaf {
    fn of(world: &World, phone: &Device) -> Self {
        let leaf = Client::in_memory(world.config()).unwrap();
        join(&leaf, &phone.client);
        phone.games.serve_leaf(leaf.address()).unwrap();
        Self(leaf)
    }

    fn write(&self, phone: &Device, letter: Letter) {
        self.0.send(phone.client.address(), Message::new(letter.encode())).unwrap();
    }

    fn want(&self, phone: &Device, count: u8) {
        let (game, version) = (phone.game.name.clone(), phone.game.version.clone());
        self.write(phone, Letter::WantTickets { game, version, count });
    }

    fn play(&self, phone: &Device, ticket: &Ticket) {
        let run = Run {
            ticket: ticket.clone(),
            frames: 2,
            tape: vec![0x21],
            claimed: [].into(),
            timeline: vec![],
        };
        self.write(phone, Letter::Run(run));
    }

    fn read(&self) -> Letter {
        let message = self.0.receive(PATIENCE).unwrap().expect("no letter came");
        self.0.confirm(message.id).unwrap();
        assert!(message.payload.len() <= 512 || !message.payload.starts_with(&[0xb1, 4]));
        Letter::decode(&message.payload).unwrap()
    }

    fn tickets(&self) -> Vec<Ticket> {
        let Letter::Tickets(tickets) = self.read() else { panic!("not tickets") };
        tickets
    }

    fn verdict(&self, of: &Ticket) -> Verdict {
        let Letter::Verdict { ticket, verdict } = self.read() else { panic!("not a verdict") };
        assert_eq!(ticket, of.id);
        verdict
    }
}

#[test]
fn a_phone_shares_its_stock_and_brings_a_leaf_its_verdict() {
    let world = World::new();
    let phone = world.offline_device();
    let leaf = Leaf::of(&world, &phone);
    leaf.want(&phone, 200);
    let tickets = leaf.tickets();
    assert_eq!((tickets.len(), phone.games.tickets_left(&phone.game).unwrap()), (5, 5));

    leaf.play(&phone, &tickets[0]);
    phone.await_setback();
    phone.reconnect();
    let Verdict::Accepted(run) = leaf.verdict(&tickets[0]) else { panic!() };
    assert_eq!(run.boards[0].standing.unwrap().rank, 1);
    let player = phone.games.player().unwrap().id;
    assert_eq!(phone.games.entry("walker", "main", &player, None).unwrap().unwrap().run, run.id);
    phone.assert_no_runs();
    assert!(phone.client.wait(10, NO_WAIT).unwrap().is_empty());
}

#[test]
fn a_phone_whose_clock_leaps_years_ahead_loses_no_run_and_no_verdict() {
    let (world, years_ahead) = (World::new(), Arc::new(AtomicU32::new(0)));
    let (mut config, time, years) = (world.config(), world.time.clone(), years_ahead.clone());
    config.clock = Clock::new(move || time.now().after(years.load(SeqCst) * 365 * DAY));
    let leap_to = |years, phone: &Device| {
        years_ahead.store(years, SeqCst);
        world.time.pass(NO_WAIT, &phone.client);
    };
    let phone = world.device_with(config).gone_offline();
    let leaf = Leaf(Client::in_memory(world.config()).unwrap());
    let meeting = join(&leaf.0, &phone.client);
    phone.games.serve_leaf(leaf.0.address()).unwrap();
    leaf.want(&phone, 1);
    let (ticket, own) = (leaf.tickets().remove(0), phone.play(10));
    leaf.play(&phone, &ticket);
    until(|| phone.games.waiting().unwrap().len() == 2);
    meeting.iter().for_each(Link::close);

    leap_to(10, &phone);
    let phone = phone.restart();
    phone.await_setback();
    phone.reconnect();
    assert_eq!(phone.accepted().id, own);
    until(|| {
        phone.games.waiting().unwrap().is_empty() && !phone.client.outbox().unwrap().is_empty()
    });

    leap_to(20, &phone);
    leap_to(0, &phone);
    join(&leaf.0, &phone.client);
    assert!(matches!(leaf.verdict(&ticket), Verdict::Accepted(_)));
}

#[test]
fn a_leaf_gets_tickets_as_soon_as_its_phone_has_any() {
    let world = World::new();
    let phone = world.device();
    phone.proxy.set(Network::Down);
    let leaf = Leaf::of(&world, &phone);
    leaf.want(&phone, 2);
    until(|| !phone.proxy.requests("/server").is_empty());

    let phone = phone.restart();
    join(&leaf.0, &phone.client);
    phone.reconnect();
    assert_eq!(leaf.tickets().len(), 2);
}

#[test]
fn with_no_stock_to_be_had_a_leaf_gets_a_fresh_ticket_or_is_told_of_none() {
    let world =
        World::with(|config| (config.rate_limits, config.tickets.stocked_per_day) = (true, 0));
    let phone = world.device();
    let leaf = Leaf::of(&world, &phone);
    leaf.want(&phone, 3);
    let tickets = leaf.tickets();
    assert_eq!(tickets.len(), 1);

    leaf.write(&phone, Letter::WantTickets { game: "chess".into(), version: "1".into(), count: 1 });
    assert_eq!(leaf.tickets(), []);
    for id in ["made/up", ""] {
        let forged = Ticket { id: id.into(), expires_at: i64::MAX, ..tickets[0].clone() };
        leaf.play(&phone, &forged);
        let verdict = leaf.verdict(&forged);
        assert!(matches!(verdict, Verdict::Refused { code, .. } if code == "ticket_not_found"));
    }
}

#[test]
fn the_letters_of_a_device_that_is_not_served_are_the_apps() {
    let world = World::new();
    let phone = world.offline_device();
    let leaf = Leaf::of(&world, &phone);
    phone.games.stop_serving_leaf(leaf.0.address()).unwrap();
    leaf.want(&phone, 1);
    assert!(phone.client.receive(PATIENCE).unwrap().is_some());
    assert_eq!(phone.games.tickets_left(&phone.game).unwrap(), 10);

    phone.games.serve_leaf(leaf.0.address()).unwrap();
    assert_eq!(leaf.tickets().len(), 1);
}

#[test]
fn a_phone_killed_at_any_commit_loses_no_run_and_gives_no_ticket_twice() {
    let world = World::new();
    for commits in 0.. {
        let mut phone = world.device();
        phone.games.stock_up(&phone.game).unwrap();
        let leaf = Leaf::of(&world, &phone);
        let mut was_killed = false;
        phone.store.die_after(commits);
        let mut await_letter = |phone: &mut Device| {
            until(|| {
                if phone.store.has_died() {
                    (*phone, was_killed) = (phone.restart(), true);
                    join(&leaf.0, &phone.client);
                }
                leaf.0.receive(NO_WAIT).unwrap().is_some()
            });
        };
        leaf.want(&phone, 2);
        await_letter(&mut phone);
        let tickets = leaf.tickets();
        leaf.play(&phone, &tickets[0]);
        await_letter(&mut phone);
        assert!(matches!(leaf.verdict(&tickets[0]), Verdict::Accepted(_)), "{commits}");

        phone.proxy.set(Network::Down);
        let phone = phone.restart();
        join(&leaf.0, &phone.client);
        until(|| phone.client.outbox().unwrap().is_empty());
        assert_eq!(leaf.0.receive(NO_WAIT).unwrap(), None, "{commits}");
        let own = std::iter::from_fn(|| phone.record(0).ticket().map(String::from));
        let all: Vec<_> = own.chain(tickets.into_iter().map(|ticket| ticket.id)).collect();
        assert_eq!((all.len(), BTreeSet::from_iter(&all).len()), (10, 10), "{commits}");
        if !was_killed {
            return assert!(commits >= 5, "only {commits} commits were tried");
        }
    }
}

#[test]
fn a_leafs_ticket_is_still_good_when_its_phone_has_another_player() {
    let world = World::new();
    let phone = world.device();
    phone.games.stock_up(&phone.game).unwrap();
    let leaf = Leaf::of(&world, &phone);
    leaf.want(&phone, 1);
    let ticket = leaf.tickets().remove(0);

    let code = world.device().games.new_recovery_code(Proof::None).unwrap();
    phone.games.sign_in(Login::RecoveryCode(&code)).unwrap();
    leaf.play(&phone, &ticket);
    assert!(matches!(leaf.verdict(&ticket), Verdict::Accepted(_)));
}

#[test]
fn a_former_players_run_that_the_server_turns_away_sealed_still_goes_by_http() {
    let world = World::new();
    let phone = world.device();
    phone.games.stock_up(&phone.game).unwrap();
    let leaf = Leaf::of(&world, &phone);
    leaf.want(&phone, 1);
    let ticket = leaf.tickets().remove(0);
    let code = world.device().games.new_recovery_code(Proof::None).unwrap();
    phone.games.sign_in(Login::RecoveryCode(&code)).unwrap();

    let phone = phone.gone_offline();
    leaf.play(&phone, &ticket);
    phone.await_setback();
    phone.client.use_server(&world.url).unwrap();
    // The server judges in order, so the leaf's run has had its answer when this one has.
    let own = phone.play(10);
    assert_eq!(phone.accepted().id, own);
    phone.reconnect();
    assert!(matches!(leaf.verdict(&ticket), Verdict::Accepted(_)));
}

#[test]
fn a_phone_serves_256_leaves() {
    let world = World::new();
    let phone = world.device();
    let serves = |number: u16| phone.games.serve_leaf(identity(1_000 + number).address()).is_ok();
    assert!((0..256).all(serves) && !serves(256) && serves(0));
}

#[test]
fn a_leaf_that_awaits_tickets_for_four_versions_is_given_none_for_a_fifth() {
    let world = World::new();
    let phone = world.offline_device();
    let leaf = Leaf::of(&world, &phone);
    for (awaited, given) in [(0..3, 1), (3..4, 0)] {
        for number in awaited {
            let (game, version) = (format!("game-{number}"), "1".into());
            leaf.write(&phone, Letter::WantTickets { game, version, count: 1 });
        }
        leaf.want(&phone, 1);
        assert_eq!(leaf.tickets().len(), given);
    }
}

#[test]
fn tickets_wait_thirty_days_for_their_leaf() {
    let world = World::new();
    let phone = world.device();
    phone.proxy.set(Network::Down);
    let leaf = Leaf(Client::in_memory(world.config()).unwrap());
    let meeting = join(&leaf.0, &phone.client);
    phone.games.serve_leaf(leaf.0.address()).unwrap();
    leaf.want(&phone, 1);
    until(|| !phone.proxy.requests("/server").is_empty());
    meeting.iter().for_each(Link::close);
    phone.proxy.set(Network::Up);
    phone.games.stock_up(&phone.game).unwrap();
    let is_waiting = || !phone.client.outbox().unwrap().is_empty();
    until(is_waiting);

    phone.proxy.set(Network::Down);
    world.time.pass(30 * DAY - DAY / 24, &phone.client);
    assert!(is_waiting());
    world.time.pass(DAY / 12, &phone.client);
    until(|| !is_waiting());
}
