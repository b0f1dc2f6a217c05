//! Pairing, parting and starting again, with the client itself.

use std::{cell::Cell, rc::Rc, thread, time::Duration};

use reprise_client::{
    Client, Config, Error, Failure::Cancelled, LeafError, Message, MessageId, Named, Notice,
    Pairing, Rebuff, Report, SendError,
};
use reprise_leaf::{Store, Time};

use super::{
    phone::Phone,
    world::{Air, DATES, DAY, DELIVERED, Plan, SECOND, World, failed, secrets, wrong_label},
};
use crate::failing_store::broken;

fn new() -> World {
    World::new(Plan::at(DATES[1]))
}

fn paired() -> World {
    World::paired(Plan::at(DATES[1]))
}

/// Makes a call that blocks, while the two talk.
fn waiting<T: Send>(world: &mut World, call: impl FnOnce(&Client) -> T + Send) -> T {
    let client = world.phone.client.clone();
    thread::scope(|scope| {
        let caller = scope.spawn(move || call(&client));
        while !caller.is_finished() {
            world.talk();
        }
        caller.join().unwrap()
    })
}

#[track_caller]
fn rebuff<T: std::fmt::Debug>(result: Result<T, Error>) -> Rebuff {
    match result {
        Err(Error::Leaf(LeafError::Rebuffed(why))) => why,
        other => panic!("{other:?}"),
    }
}

/// A message is queued at each end, and neither arrives.
fn strand_messages(world: &mut World) -> MessageId {
    let id = world.send("for the phone");
    world.apart(|world| world.phone.send(world.now, Message::new("for the leaf")));
    id
}

fn stored_bytes(world: &mut World) -> usize {
    let phone = world.phone.address().peer();
    world.leaf.store().records_of(phone).unwrap().iter().map(|(_, record)| record.len()).sum()
}

#[test]
fn pair_returns_once_the_leaf_has_confirmed_and_probe_asks_how_it_stands() {
    let mut world = new();
    let (label, leaf) = (world.label.clone(), world.label.address());
    assert_eq!(rebuff(world.phone.client.probe(leaf, Duration::MAX)), Rebuff::NotPaired);
    waiting(&mut world, |client| client.pair(&label, Duration::MAX)).unwrap();
    assert!(world.phone.notices().contains(&Notice::Paired(leaf)));
    assert!(world.phone.client.leaves().unwrap()[0].is_connected);

    world.phone.send(world.now, Message::new("unread"));
    world.talk();
    let writes = world.flash.operations();
    let report = waiting(&mut world, |client| client.probe(leaf, Duration::MAX)).unwrap();
    assert_eq!(report, Report { date: Time(world.now.0 / 1_000), phones: 1, outbox: 0, inbox: 1 });
    assert_eq!(world.flash.operations(), writes);

    let unheard = world.phone.client.probe(leaf, Duration::from_millis(1));
    assert!(matches!(unheard, Err(Error::Leaf(LeafError::Unanswered))));
}

#[test]
fn a_label_with_another_secret_pairs_nothing_and_spoils_no_pairing() {
    let mut world = new();
    let wrong = wrong_label();
    for pairings in [vec![], vec![Pairing::Paired]] {
        let writes = world.flash.operations();
        let refused = waiting(&mut world, |client| client.pair(&wrong, Duration::MAX));
        assert_eq!((rebuff(refused), world.flash.operations()), (Rebuff::WrongSecret, writes));
        assert_eq!(world.phone.pairings(), pairings);
        if pairings.is_empty() {
            world.pair();
        }
        world.converse(1);
    }
}

fn letting_through(budget: Rc<Cell<usize>>) -> Air {
    Box::new(move |mut packets| {
        packets.truncate(budget.get());
        budget.set(budget.get() - packets.len());
        packets
    })
}

#[test]
fn a_pairing_outlasts_the_loss_of_any_packet_and_a_restart_there_of_either_end() {
    let faults: [fn(&mut World); 3] = [|_| {}, World::reboot, |world| world.phone.restart()];
    let packets = paired().recorded.concat().len();
    for (passed, fault) in (0..packets).flat_map(|passed| faults.map(|fault| (passed, fault))) {
        let (mut world, left) = (new(), Rc::new(Cell::new(passed)));
        world.air = letting_through(left.clone());
        world.phone.pair(world.now, &world.label);
        world.talk();
        fault(&mut world);
        left.set(usize::MAX);

        world.until(|world| world.phone.is_paired());
        world.converse(1);
        assert_eq!(world.leaf.phones().count(), 1, "{passed}");
    }
}

#[test]
fn a_pairing_outlasts_a_failure_of_either_commit_at_the_phone() {
    for (mut left, lands) in (0..2).flat_map(|nth| [(nth, false), (nth, true)]) {
        let mut world = new();
        world.phone.pair(world.now, &world.label);
        world.phone.store.commit_with(move |store, batch| {
            left -= 1;
            if left != -1 || lands {
                store.commit(batch)?;
            }
            if left == -1 { Err(broken()) } else { Ok(()) }
        });
        world.until(|world| world.phone.is_paired());
        world.converse(1);
        let notices = world.phone.notices();
        assert!(notices.contains(&Notice::StoreFailed(broken())));
        assert!(!notices.iter().any(|notice| matches!(notice, Notice::Refused { .. })));
    }
}

#[test]
fn pairing_again_changes_the_keys_and_delivers_what_was_pending_once() {
    let mut world = paired();
    world.update_keys();
    let before = world.leaf.conversation();
    let id = world.send("for the phone");
    world.phone.send(world.now, Message::new("for the leaf"));
    let from_phone = world.phone.exchange(world.now, vec![]);
    world.tell_leaf(from_phone);

    world.pair();
    assert_eq!([world.read(), world.phone.read()], [["for the leaf"], ["for the phone"]]);
    assert_eq!((world.events(), world.phone.outcomes()), (vec![(id, DELIVERED)], vec![DELIVERED]));
    assert_ne!(world.leaf.conversation(), before);
}

#[test]
fn a_key_update_outlasts_the_loss_of_any_packet_and_a_restart_there_of_either_end() {
    let faults: [fn(&mut World); 3] = [|_| {}, World::reboot, |world| world.phone.restart()];
    for (passed, fault) in (0..8).flat_map(|passed| faults.map(|fault| (passed, fault))) {
        let (mut world, left) = (paired(), Rc::new(Cell::new(passed)));
        let before = world.leaf.conversation();
        world.leave_in_a_drawer(2 * DAY);
        world.talk();
        world.air = letting_through(left.clone());
        let id = world.send("asks for new keys");
        world.talk();
        fault(&mut world);
        left.set(usize::MAX);

        world.until(|world| world.leaf.outbox().next().is_none());
        assert_eq!((world.events(), world.phone.read().len()), (vec![(id, DELIVERED)], 1));
        world.converse(1);
        world.until(|world| world.leaf.conversation().is_some_and(|id| Some(id) != before));
        world.update_keys();
        world.converse(1);
    }
}

#[test]
fn unpairing_at_either_end_ends_what_was_pending_at_both() {
    for (by_leaf, is_away) in [(true, true), (true, false), (false, true), (false, false)] {
        let mut world = paired();
        world.converse(1);
        let (id, phone) = (strand_messages(&mut world), world.phone.address());
        let unpair = |world: &mut World| match by_leaf {
            true => world.leaf.unpair(phone).unwrap(),
            false => world.phone.client.unpair(world.label.address()).unwrap(),
        };
        if is_away {
            world.apart(unpair);
            world.reboot();
            world.phone.restart();
            assert_eq!(
                world.phone.pairings(),
                [if by_leaf { Pairing::Paired } else { Pairing::Ending }]
            );
        } else {
            unpair(&mut world);
        }
        world.talk();

        assert_eq!(
            (world.phone.pairings(), world.phone.rebuffs()),
            (vec![], vec![Rebuff::NotPaired])
        );
        assert_eq!(world.events(), [(id, failed(Cancelled, true))]);
        assert_eq!(world.phone.outcomes(), [failed(Cancelled, true)]);
        assert_eq!((world.leaf.phones().count(), stored_bytes(&mut world)), (0, 0));
        let refused = world.leaf.send(world.uptime, phone, Message::new("too late"));
        assert_eq!(refused, Err(SendError::UnknownRecipient.into()));

        world.pair();
        world.converse(2);
    }
}

#[test]
fn a_reset_keeps_the_label_and_the_events_and_uses_no_number_again() {
    let mut world = paired();
    world.converse(1);
    world.phone.send(world.now, Message::new("arrived, with its ACK lost"));
    let from_phone = world.phone.exchange(world.now, vec![]);
    world.tell_leaf(from_phone);
    let id = world.send("pending");
    world.apart(|world| world.leaf.reset().unwrap());
    world.reboot();

    assert_eq!((world.leaf.address(), world.leaf.date()), (world.label.address(), Time(0)));
    assert_eq!((world.events(), world.read()), (vec![(id, failed(Cancelled, true))], vec![]));
    assert_eq!((world.leaf.stats().key_packages, stored_bytes(&mut world)), (0, 0));

    // The phone has not heard of the reset, and still knows the numbers from before it.
    world.pair();
    assert_eq!((world.phone.outcomes(), world.read()), (vec![failed(Cancelled, true)], vec![]));
    world.converse(2);
}

#[test]
fn four_phones_take_turns_and_a_fifth_waits_for_a_place() {
    let (mut world, mut phones) = (new(), Vec::new());
    for _ in 0..4 {
        world.pair();
        phones.push(world.swap(world.another_phone()));
    }
    world.phone.pair(world.now, &world.label);
    world.talk_for(3);
    assert_eq!(
        (world.phone.pairings(), world.phone.rebuffs()),
        (vec![], vec![Rebuff::TooManyPhones])
    );

    for phone in phones.iter().map(Phone::address) {
        world.call(|leaf, uptime| leaf.send(uptime, phone, Message::new(phone.to_string())));
    }
    let (first, fifth) = (phones[0].address(), world.another_phone());
    for phone in phones {
        world.swap(phone);
        world.until(|world| world.events().len() == 1);
        assert_eq!(world.phone.read(), [world.phone.address().to_string()]);
        world.converse(1);
    }

    world.leaf.unpair(first).unwrap();
    world.swap(fifth);
    world.pair();
    world.converse(1);
    assert_eq!(world.leaf.stats().courier.loaded_peers, 1);

    // The default caps, all reached at once, fit in the world's 64 KiB of flash.
    let [one, other] = ["x", "y"].map(|letter| letter.repeat(2 << 10));
    world.phone.send(world.now, Message::new(&*one));
    world.phone.send(world.now, Message::new(&other[..1_700]));
    world.talk();
    let ids = [world.send(&one), world.send(&other)];
    world.talk();
    assert_eq!((world.read().len(), world.events()), (2, ids.map(|id| (id, DELIVERED)).into()));
}

#[test]
fn a_phone_seals_only_a_few_messages_ahead_of_a_leaf() {
    let mut world = paired();
    world.apart(|world| (0..50).for_each(|_| world.phone.send(world.now, Message::new("x"))));
    assert_eq!(world.phone.client.stats().unwrap().sealed, 4);

    let mut read = 0;
    world.until(|world| {
        read += world.read().len();
        read == 50
    });
    assert_eq!(world.phone.outcomes(), vec![DELIVERED; 50]);
    assert!(stored_bytes(&mut world) < 3 << 10, "one conversation did for all");
}

#[test]
fn a_leaf_keeps_no_key_for_each_of_many_messages_that_were_given_up() {
    let mut world = paired();
    (0..8).for_each(|_| world.phone.send(world.now, Message::new("fills the inbox")));
    world.talk();
    for _ in 0..250 {
        world.phone.send(world.now, Message::new("turned away").lifetime(SECOND));
        world.talk_for(1);
    }
    world.talk();
    assert_eq!((world.read().len(), world.phone.outcomes().len()), (8, 258));

    world.converse(1);
    let bytes = stored_bytes(&mut world);
    assert!(bytes < 7 << 10, "{bytes}");
}

#[test]
fn a_client_knows_a_bounded_number_of_leaves() {
    let client = Client::in_memory(Config::default()).unwrap();
    let begin = |seed| client.pair(&secrets(seed).label(), Duration::ZERO).unwrap_err().to_string();
    (0..256).for_each(|seed| assert_eq!(begin(seed), LeafError::Unanswered.to_string()));
    assert_eq!(begin(256), LeafError::TooMany.to_string());

    client.unpair(secrets(0).label().address()).unwrap();
    assert_eq!(begin(256), LeafError::Unanswered.to_string());
}
