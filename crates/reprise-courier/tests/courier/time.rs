use reprise_courier::*;

use crate::util::*;

const DAY_MS: u64 = 86_400_000;

#[test]
fn clocks_that_differ_by_a_day_either_way_do_not_matter() {
    let (mut alice, mut bob) = pair(|config| config.lifetime = 60 * SECOND);
    bob.now.0 += DAY_MS;
    let ids = (alice.say("from behind"), bob.say("from ahead"));
    talk(&mut alice, &mut bob);
    assert_eq!([alice.events(), bob.events()], [[(ids.0, delivered())], [(ids.1, delivered())]]);
}

#[test]
fn a_clock_set_back_stalls_no_retry_and_lengthens_no_lifetime() {
    let (mut alice, _) = pair(|_| {});
    let id = alice.send(Message::new("").lifetime(100 * SECOND));
    alice.wait(5 * SECOND);
    alice.handle(Input::Tick);
    alice.now.0 -= 365 * DAY_MS;
    alice.handle(Input::Tick);
    assert_eq!(alice.courier.next_deadline(), Some(Timestamp(alice.now.0 + 5_000)));

    alice.wait(5 * SECOND);
    alice.restart();
    assert_eq!(alice.pending(id).expires_at, Timestamp(alice.now.0 + 90_000));
    alice.now.0 -= 365 * DAY_MS;
    alice.restart();
    alice.wait(90 * SECOND);
    assert_eq!(alice.events(), [(id, failed(Failure::Expired, true))]);
}

#[test]
fn a_clock_set_forward_costs_one_attempt_and_loses_nothing_silently() {
    let (mut alice, _) = pair(|config| config.window = 10.try_into().unwrap());
    numbers(0..100).into_iter().for_each(|text| _ = alice.say(text));
    alice.packets();
    alice.now.0 += DAY_MS;
    alice.handle(Input::Tick);
    assert_eq!(alice.packets().len(), 10);
    assert!(alice.courier.outbox().all(|pending| pending.attempts <= 1));

    alice.now.0 += 365 * DAY_MS;
    alice.handle(Input::Tick);
    assert_eq!((alice.packets().len(), alice.events().len()), (0, 100));
}

#[test]
fn what_has_expired_takes_no_room_from_a_send() {
    let mut alice = Node::new(peer(2), |config| {
        (config.outbox.count, config.when_full) = (1, WhenFull::Refuse)
    });
    let old = alice.say("old");
    alice.now.0 += 8 * DAY_MS;
    alice.say("new");
    assert_eq!(alice.events(), [(old, failed(Failure::Expired, false))]);
}

#[test]
fn a_clock_that_restarts_in_1970_and_is_then_put_right_expires_nothing() {
    let mut alice = Node::new(peer(2), |_| {});
    let (id, sent_at) = (alice.say("precious"), alice.now.0);
    alice.now = Timestamp(0);
    alice.restart();
    alice.wait(30 * SECOND);
    alice.handle(Input::Tick);
    alice.now = Timestamp(sent_at + 60_000);
    alice.handle(Input::Tick);
    assert_eq!(alice.pending(id).expires_at, Timestamp(sent_at + 7 * DAY_MS));
}
