//! The room in a leaf's queues, and how often a phone speaks to one that is silent.

use reprise_client::{Message, SendError};
use reprise_leaf::Error;

use super::{
    phone::Phone,
    world::{DATES, Plan, SECOND, World},
};

#[test]
fn a_leafs_outbox_holds_16_messages_or_4_kib() {
    for (room, bytes) in [(16, 1), (3, 1_025)] {
        let mut world: World = World::paired(Plan::at(DATES[1]));
        let (phone, message) = (world.phone.address(), Message::new(vec![0; bytes]).pinned());
        let mut send = || world.leaf.send(world.uptime, phone, message.clone());
        (0..room).for_each(|_| _ = send().unwrap());
        assert_eq!(send(), Err(Error::Refused(SendError::OutboxFull)));
    }
}

#[test]
fn a_leafs_inbox_holds_8_messages_or_4_kib_and_the_next_waits() {
    for (room, bytes) in [(8, 1), (3, 1_025)] {
        let mut world: World = World::paired(Plan::at(DATES[1]));
        (0..=room).for_each(|_| world.phone.send(world.now, Message::new("a".repeat(bytes))));
        world.talk_for(30);
        assert_eq!(world.read().len(), room);
        world.until(|world| world.read().len() == 1);
    }
}

/// The seconds in which the phone speaks, when it hears nothing.
fn speaks_at(world: &mut World, seconds: u32) -> Vec<u32> {
    let speaks = |_: &u32| {
        world.pass(SECOND);
        !world.phone.exchange(world.now, vec![]).is_empty()
    };
    (1..=seconds).filter(speaks).collect()
}

#[test]
fn a_phone_knocks_ever_more_slowly_and_repeats_its_hello_every_two_seconds() {
    let mut world: World = World::new(Plan::at(DATES[1]));
    world.phone.pair(world.now, &world.label);
    let knock = world.phone.exchange(world.now, vec![]);
    assert_eq!(speaks_at(&mut world, 45), [2, 6, 14, 29, 44]);

    let challenge = world.tell_leaf(knock);
    assert!(!world.phone.exchange(world.now, challenge).is_empty());
    assert_eq!(speaks_at(&mut world, 7), [2, 4, 6]);
}
