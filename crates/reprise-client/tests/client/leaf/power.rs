//! The power is cut at every write and erase of a whole story.

use std::collections::BTreeSet;

use reprise_client::{Notice, Refusal};
use reprise_leaf::flash::{SimulatedFlash, Tear};

use super::{
    phone::Production,
    wiretap::{Plaintext, ciphertexts, hellos},
    world::{DATES, Plan, World},
};

/// Returns whether the story lasted until the cut.
///
/// All that the leaf sends is recorded, also from just before a cut. The phone opens each message,
/// and deletes the key that does it. So if each had one ciphertext, no key made two.
fn story(cut_after: u64, tear: Tear) -> bool {
    // Few pages, so that the story goes round them.
    let plan = Plan { flash: SimulatedFlash::new(5), ..Plan::at(DATES[1]) };
    let mut world = World::<Production>::new(plan);
    world.flash.cut_power_after(cut_after, tear);

    world.pair();
    for _ in 0..2 {
        world.until(|world| world.leaf.connected().is_some());
        world.update_keys();
    }
    // Two in a row, so that nothing but sealing the first has stored the ratchet for the second.
    world.until(|world| world.leaf.connected().is_some());
    world.converse(2);

    let sealed = ciphertexts(&world);
    assert_eq!(sealed.keys().filter(|it| matches!(it, Plaintext::Message(_))).count(), 4);
    for (plaintext, ciphertexts) in sealed {
        assert_eq!(ciphertexts.len(), 1, "{plaintext:?} left under more than one");
    }
    assert_eq!(world.leaf.take_refusal().filter(|&why| why != Refusal::Replayed), None);
    let is_refusal = |notice: &Notice| matches!(notice, Notice::Refused { why, .. } if *why != Refusal::Replayed);
    assert_eq!(world.phone.notices().into_iter().find(is_refusal), None);
    assert_eq!((world.leaf.outbox().count(), world.events(), world.read()), (0, vec![], vec![]));
    let hellos = BTreeSet::from_iter(hellos(&world).iter().map(|it| (it.challenge, it.nonce)));
    let answered = BTreeSet::from_iter(hellos.iter().map(|&(challenge, _)| challenge));
    assert_eq!(answered.len(), hellos.len(), "a challenge was given for two connections");
    assert!(world.flash.erases().iter().sum::<u32>() > 0);
    world.boots > 0
}

#[test]
fn a_cut_at_any_write_reuses_no_key_and_loses_nothing() {
    // The phone's keys are random, so one story may take a few writes more than another.
    let cuts = (0..).zip(Tear::ALL.into_iter().cycle()).take_while(|&(after, tear)| {
        println!("cut after {after}, {tear:?}");
        story(after, tear)
    });
    assert!(cuts.count() > 100);
}
