use reprise_node::hop::{Hop, NotHeld, check_login};

use crate::util::*;

#[test]
fn text_and_a_file_wait_at_the_relay_and_being_held_is_not_delivery() {
    let mut net = Net::new();
    net.visit_relay(BOB);
    let (bob, file) = (net[BOB].address, net[ALICE].file(&[7; 2_000_000]));
    let ids = [net.say(ALICE, BOB, "a secret"), net[ALICE].send(bob, file)];
    net.visit_relay(ALICE);
    assert_eq!(ids.map(|id| net[ALICE].stage(id)), [Stage::InCustody; 2]);
    assert!(ids.iter().all(|&id| net[ALICE].notices.contains(&Notice::Held { id, link: RELAY })));
    assert_eq!(net[ALICE].outcomes(), []);

    net.skip(3 * DAY);
    net.visit_relay(BOB);
    assert_eq!(net[BOB].received_file().map(<[u8]>::len), Some(2_000_000));
    assert_eq!(net[BOB].read(), ["a secret", "a file"]);
    assert!(net.relay.mail.len() <= 5, "replies are not one for each chunk");
    net.visit_relay(ALICE);
    assert_eq!(net[ALICE].outcomes(), ids.map(|id| (id, delivered())));
    assert!(!net.overheard.iter().any(|it| contains(it, b"secret") || contains(it, &[7; 32])));
}

#[test]
fn what_a_relay_says_it_holds_and_drops_is_deposited_again() {
    let mut net = Net::new();
    net.visit_relay(BOB);
    net.go_online(ALICE);
    let id = net.say(ALICE, BOB, "hello");
    net.run();
    net.relay.mail.clear();
    net.go_online(BOB);
    net.wait(2 * MINUTE);
    assert_eq!(net[ALICE].outcomes(), [(id, delivered())]);
}

#[test]
fn a_full_mailbox_is_named_and_uses_up_no_attempts() {
    let mut net = Net::new();
    net.visit_relay(BOB);
    net.go_online(ALICE);
    net.relay.is_full = true;
    let id = net.say(ALICE, BOB, "hello");
    net.wait(2 * DAY);
    let refused =
        Notice::NotHeld { peer: net[BOB].address, link: RELAY, why: NotHeld::MailboxFull };
    assert!(net[ALICE].notices.contains(&refused));

    net.relay.is_full = false;
    net.go_online(BOB);
    net.wait(HOUR);
    assert_eq!(net[ALICE].outcomes(), [(id, delivered())]);
}

#[test]
fn mail_that_could_not_be_stored_is_not_taken_and_comes_again() {
    let mut net = Net::new();
    net.all_go_online([ALICE, BOB]);
    net.exchange(ALICE, BOB);
    net.say(ALICE, BOB, "hello");
    net[BOB].commits_to_fail = 1;
    net.run();
    [ALICE, BOB].into_iter().for_each(|who| net.go_offline(who));
    assert_eq!((net[BOB].hang_ups, net.relay.mail.len()), (1, 1));
    net.skip(MINUTE);
    net.go_online(BOB);
    assert_eq!(net[BOB].read(), ["hello"]);
}

#[test]
fn a_login_is_good_for_one_relay_and_one_challenge() {
    let net = Net::new();
    let Hop::Login { address, signature } = Hop::login(&net[ALICE].identity, "A.test:1", &[1; 32])
    else {
        panic!()
    };
    assert_eq!(check_login(address, "a.test:1", &[1; 32], &signature), Ok(()));
    assert!(check_login(address, "b.test:1", &[1; 32], &signature).is_err());
    assert!(check_login(address, "a.test:1", &[2; 32], &signature).is_err());
}

#[test]
fn mail_that_there_is_no_room_for_stays_at_the_relay_though_its_sender_has_gone() {
    let mut net = Net::with(|_, config| config.delivery.inbox.count = 4);
    net.visit_relay(BOB);
    let (bob, file) = (net[BOB].address, net[ALICE].file(&[7; 100_000]));
    (0..6).for_each(|number| _ = net.say(ALICE, BOB, number));
    net[ALICE].send(bob, file);
    net.visit_relay(ALICE);

    net.go_online(BOB);
    net.wait(HOUR);
    assert_eq!(net[BOB].hang_ups, 0, "fetching again is no use until the app has read");
    assert!(net[BOB].received_file().is_some());
    assert_eq!(net[BOB].read()[..4], numbers(0..4));
    net.wait(MINUTE);
    assert_eq!(net[BOB].hang_ups, 1);
    net.go_online(BOB);
    assert_eq!(net[BOB].read(), numbers(4..6));
}

#[test]
fn a_file_that_comes_just_after_a_failed_write_stays_at_the_relay() {
    let mut net = Net::new();
    net.visit_relay(BOB);
    let (bob, file) = (net[BOB].address, net[ALICE].file(&[7; 100_000]));
    net[ALICE].send(bob, file);
    net.visit_relay(ALICE);
    net[BOB].commits_to_fail = 1;
    net.say(BOB, CAROL, "no room for this");

    net.go_online(BOB);
    net.wait(MINUTE);
    assert_eq!((net[BOB].received_file(), net[BOB].hang_ups), (None, 1));
    net.go_online(BOB);
    assert!(net[BOB].received_file().is_some());
}

#[test]
fn a_file_that_the_relay_has_no_room_for_holds_up_no_text() {
    let mut net = Net::new();
    net.visit_relay(BOB);
    net.go_online(ALICE);
    net.relay.refuses_chunks = true;
    let (bob, file) = (net[BOB].address, net[ALICE].file(&[7; 100_000]));
    let file = net[ALICE].send(bob, file);
    net.wait(DAY);
    let text = net.say(ALICE, BOB, "hello");
    net.run();
    assert_eq!([file, text].map(|id| net[ALICE].stage(id)), [Stage::BackingOff, Stage::InCustody]);

    net.relay.refuses_chunks = false;
    net.go_online(BOB);
    net.wait(2 * DAY);
    assert!(net[BOB].received_file().is_some());
}

#[test]
fn mail_that_waits_for_a_lost_packet_does_not_clog_the_mailbox() {
    let mut net = Net::with(|_, config| config.delivery.inbox.count = 4);
    net.visit_relay(BOB);
    (0..6).for_each(|number| _ = net.say(ALICE, BOB, number));
    net.visit_relay(ALICE);
    net.relay.mail.pop_first();
    net.go_online(BOB);
    assert!(net.relay.mail.values().all(|&(_, to, _)| to == net[ALICE].address));
}

#[test]
fn a_control_frame_that_a_relay_hands_over_twice_is_answered_once_and_is_no_refusal() {
    let mut net = Net::new();
    net.go_online(ALICE);
    net.say(ALICE, BOB, "hello");
    net.run();
    net.go_offline(ALICE);
    let request_for_keys = net.relay.mail.clone();
    assert_eq!(request_for_keys.len(), 1);
    net.visit_relay(BOB);
    let answers = net.relay.mail.clone();

    net.relay.mail.extend(request_for_keys);
    net.visit_relay(BOB);
    assert_eq!((net[BOB].refusals(), &net.relay.mail), (vec![], &answers));
}
