use reprise_courier::*;

use crate::util::*;

#[test]
fn a_message_waits_to_be_sealed_and_every_retry_sends_those_bytes() {
    let (mut alice, mut bob) = pair(|_| {});
    let id = alice.send(Message::new("secret").needs_sealing());
    alice.wait(DAY);
    assert_eq!((alice.packets().len(), alice.pending(id).stage), (0, Stage::Unsealed));
    assert!(alice.courier.unsealed(id.peer()).eq([(id, &b"secret"[..])]));

    assert_eq!(alice.call(|courier, _| courier.seal(id, "sealed".into())), Ok(true));
    assert_eq!(alice.call(|courier, _| courier.seal(id, "twice".into())), Ok(false));
    let first = alice.packets();
    alice.restart();
    alice.connect();
    assert_eq!(alice.packets()[0].bytes, first[0].bytes);

    alice.call(|courier, _| courier.unseal(id.peer(), |sealed| sealed == b"sealed"));
    assert!(alice.courier.unsealed(id.peer()).eq([(id, &b"secret"[..])]));
    alice.call(|courier, _| courier.seal(id, "anew".into())).unwrap();
    talk(&mut alice, &mut bob);
    assert_eq!(bob.read(), ["anew"]);
    let staged = |record: &Vec<u8>| record.windows(6).any(|text| text == b"secret");
    assert!(!alice.store.records.values().any(staged), "settling drops what was staged");
}
