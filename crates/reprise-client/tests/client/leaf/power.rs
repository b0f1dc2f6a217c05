//! The power is cut at every write and erase of a whole story.

use std::{cell::RefCell, collections::BTreeSet, rc::Rc};

use reprise_client::{Notice, Refusal};
use reprise_leaf::{
    flash::{SimulatedFlash, Tear},
    wire::Greeting,
};

use super::{
    phone::Production,
    world::{DATES, DAY, Plan, SECOND, World},
};

/// Returns whether the story lasted until the cut.
///
/// All that the leaf sends reaches the phone, also from just before a cut. A key that sealed two
/// messages would be refused there as gone, and a number that named two would lose one, which
/// `converse` would notice, as it would a message that was read or ended twice or never.
fn story(cut_after: u64, tear: Tear) -> bool {
    // Few pages, so that the story goes round them.
    let plan = Plan { flash: SimulatedFlash::new(5), ..Plan::at(DATES[1]) };
    let mut world = World::<Production>::new(plan);
    world.flash.cut_power_after(cut_after, tear);
    let challenges = Rc::new(RefCell::new(Vec::new()));
    let heard = challenges.clone();
    world.air = Box::new(move |packets| {
        for greeting in packets.iter().filter_map(|packet| Greeting::decode(packet)) {
            if let Greeting::Hello(hello, _) = greeting {
                heard.borrow_mut().push((hello.challenge, hello.nonce));
            }
        }
        packets
    });

    world.pair();
    // The leaf updates its keys on the second day, and the phone on the third.
    for epoch in [2, 3] {
        world.pass(DAY + 60 * SECOND);
        world.converse(1);
        world.until(|world| world.leaf.connected().is_some());
        assert_eq!(world.leaf.epoch(), Some(epoch), "no conversation had to be mended");
    }

    assert_eq!(world.leaf.take_refusal().filter(|&why| why != Refusal::Replayed), None);
    let is_refusal = |notice: &Notice| matches!(notice, Notice::Refused { why, .. } if *why != Refusal::Replayed);
    assert_eq!(world.phone.notices().into_iter().find(is_refusal), None);
    assert_eq!((world.leaf.outbox().count(), world.events(), world.read()), (0, vec![], vec![]));
    let hellos = BTreeSet::from_iter(challenges.take());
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
