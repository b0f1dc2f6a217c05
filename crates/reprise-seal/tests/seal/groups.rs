use reprise_seal::*;

use crate::{NOW, device};

fn three() -> ([Address; 3], [Group; 3]) {
    let devices = [1, 2, 3].map(device);
    let mut keyrings: [Keyring; 2] = Default::default();
    let packages = [0, 1].map(|at| keyrings[at].one_time(&devices[at + 1], NOW).unwrap());
    let mut first = Group::create(&devices[0], b"ours", NOW).unwrap();
    let welcome = first.commit(NOW, &packages, &[]).unwrap().welcome.unwrap();
    let mut join = |at: usize| Group::join(&devices[at + 1], &mut keyrings[at], &welcome, NOW);
    let ((second, _), (third, _)) = (join(0).unwrap(), join(1).unwrap());
    assert_eq!(join(0).unwrap_err(), Refusal::KeyPackageUnknown);
    (devices.map(|device| device.address()), [first, second, third])
}

#[test]
fn a_member_cannot_pass_off_anothers_message_or_commit_as_its_own() {
    let ([alice, bob, _], [mut at_alice, _, mut at_carol]) = three();
    assert_eq!(at_carol.open(bob, &at_alice.seal(b"hi").unwrap(), NOW), Err(Refusal::Forged));

    let Commit { commit, .. } = at_alice.commit(NOW, &[], &[]).unwrap();
    assert_eq!(at_carol.apply(bob, &commit, NOW), Err(Refusal::Forged));
    assert_eq!(at_carol.open(alice, &commit, NOW), Err(Refusal::Invalid));
    assert_eq!(at_carol.apply(alice, &commit, NOW), Ok(true), "the refusals changed nothing");
}

#[test]
fn a_removed_member_cannot_follow_the_commit_into_the_next_epoch() {
    let ([alice, bob, _], [mut at_alice, mut at_bob, _]) = three();
    let Commit { commit, .. } = at_alice.commit(NOW, &[], &[bob]).unwrap();
    assert_eq!(at_bob.apply(alice, &commit, NOW), Ok(false));
    assert_eq!(at_bob.epoch() + 1, at_alice.epoch());
    assert_eq!(at_bob.open(alice, &at_alice.seal(b"hi").unwrap(), NOW), Err(Refusal::OutOfStep));
}

#[test]
fn a_thief_of_the_saved_state_cannot_open_what_was_read() {
    let ([alice, ..], [mut at_alice, mut at_bob, _]) = three();
    let sealed = at_alice.seal(b"hi").unwrap();
    at_bob.open(alice, &sealed, NOW).unwrap();
    let mut stolen = Group::restore(&device(2), at_bob.save().unwrap()).unwrap();
    assert_eq!(stolen.open(alice, &sealed, NOW), Err(Refusal::KeyGone));
}

#[test]
fn a_key_package_with_any_byte_altered_is_refused() {
    let package = Keyring::default().one_time(&device(1), NOW).unwrap();
    let bytes = package.as_bytes();
    assert_eq!(KeyPackage::read(bytes).as_ref(), Ok(&package));
    for at in 0..bytes.len() {
        let altered = [&bytes[..at], &[bytes[at] ^ 1], &bytes[at + 1..]].concat();
        assert!(KeyPackage::read(&altered).is_err(), "byte {at}");
    }
}
