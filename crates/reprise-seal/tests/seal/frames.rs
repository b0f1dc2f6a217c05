use std::time::Duration;

use reprise_seal::*;

use crate::{NOW, device};

const WEEK: Duration = Duration::from_hours(7 * 24);

#[test]
fn an_envelope_opens_for_its_recipient_alone_and_is_as_documented() {
    let [alice, bob, carol] = [1, 2, 3].map(device);
    let between = |me: &Device, peer: &Device| Envelope::between(me.identity(), peer.address());
    let packet = between(&alice, &bob).wrap(b"hi");

    assert_eq!(between(&bob, &alice).open(&packet), Ok(b"hi".into()));
    for wrong in [between(&alice, &bob), between(&carol, &alice), between(&bob, &carol)] {
        assert_eq!(wrong.open(&packet), Err(Refusal::Forged));
    }
    let documented = include_str!("../../../../docs/sealed-wire.md");
    assert!(documented.contains(&hex::encode(&packet)), "{}", hex::encode(&packet));
}

#[test]
fn a_control_frame_is_good_for_one_recipient_and_one_stamp() {
    let [alice, bob, carol] = [1, 2, 3].map(device);
    let frame = Signed::new(alice.identity(), bob.address(), NOW, b"hi".into());
    let admit = |frame: &Signed, to: &Device| {
        Guard::default().admit(frame, (alice.address(), to.address()), NOW, WEEK)
    };
    assert_eq!((admit(&frame, &bob), admit(&frame, &carol)), (Ok(()), Err(Refusal::Forged)));
    let mut restamped = frame;
    restamped.stamp.0 += 1;
    assert_eq!(admit(&restamped, &bob), Err(Refusal::Forged));
}

#[test]
fn what_a_guard_has_no_room_to_remember_is_still_never_taken_twice() {
    let ([alice, bob], mut guard) = ([1, 2].map(device), Guard::default());
    let sign = |second| Signed::new(alice.identity(), bob.address(), Time(NOW.0 + second), vec![]);
    let frames: Vec<_> = (0..100).map(sign).collect();
    let mut admit = |frame| guard.admit(frame, (alice.address(), bob.address()), NOW, WEEK);
    assert!(frames.iter().all(|frame| admit(frame).is_ok()));
    assert!(frames.iter().all(|frame| admit(frame).is_err()));
}
