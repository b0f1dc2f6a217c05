use reprise_courier::*;

use crate::util::*;

#[test]
fn a_message_waits_to_be_sealed_and_every_retry_sends_those_bytes() {
    let (mut alice, mut bob) = pair(|_| {});
    let id = alice.send(Message::new("secret").needs_sealing());
    alice.wait(DAY);
    assert_eq!((alice.packets().len(), alice.pending(id).stage), (0, Stage::Unsealed));
    assert!(alice.courier.unsealed().eq([(id, &b"secret"[..])]));

    assert_eq!(alice.call(|courier, _| courier.seal(id, "sealed".into())), Ok(true));
    assert_eq!(alice.call(|courier, _| courier.seal(id, "twice".into())), Ok(false));
    let first = alice.packets();
    alice.restart();
    alice.connect();
    assert_eq!(alice.packets()[0].bytes, first[0].bytes);

    assert!(alice.call(|courier, _| courier.unseal(id)));
    assert!(alice.courier.unsealed().eq([(id, &b"secret"[..])]));
    alice.call(|courier, _| courier.seal(id, "anew".into())).unwrap();
    talk(&mut alice, &mut bob);
    assert_eq!(bob.read(), ["anew"]);
    let staged = |record: &Vec<u8>| record.windows(6).any(|text| text == b"secret");
    assert!(!alice.store.records.values().any(staged), "settling drops what was staged");
}

#[test]
fn custody_suspends_attempts_but_neither_the_ack_nor_the_lifetime() {
    let (mut alice, mut bob) = pair(|_| {});
    let ids =
        ["carried", "mislaid", "returned"].map(|text| alice.send(Message::new(text).unordered()));
    let at_relay = alice.packets();
    assert!(ids.iter().all(|&id| alice.call(|courier, _| courier.set_in_custody(id, true))));
    alice.restart();
    alice.connect();
    alice.wait(6 * DAY);
    assert_eq!((alice.packets().len(), alice.pending(ids[0]).stage), (0, Stage::InCustody));

    bob.receive(&at_relay[..1]);
    alice.call(|courier, _| courier.set_in_custody(ids[2], false));
    talk(&mut alice, &mut bob);
    alice.wait(DAY);
    let expected =
        [(ids[0], delivered()), (ids[2], delivered()), (ids[1], failed(Failure::Expired, true))];
    assert_eq!(alice.events(), expected);
}
