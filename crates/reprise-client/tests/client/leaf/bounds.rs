//! What a leaf has room for, and how often a phone speaks to one that is silent.

use reprise_client::{Message, Refusal, SendError};
use reprise_leaf::Error;

use super::{
    openmls::OpenMls,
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

/// Begins a frame of each size, oldest first, and says which of them the leaf can still complete.
/// It answers a whole frame that makes no sense with a challenge, and a part of one with nothing.
fn frames_kept(mut world: World, sizes: &[usize]) -> Vec<bool> {
    world.talk();
    let start = |(tag, &size)| [vec![0x81, tag, 0, 0, 0, 0], vec![0; size]].concat();
    assert!(world.tell_leaf((0..).zip(sizes).map(start).collect()).is_empty());
    // From the newest, since the end of a frame that was dropped takes room too.
    let ends = (0..sizes.len() as u8).rev().map(|tag| vec![0xc1, tag, 0, 1, 0, 0, 0]);
    let mut kept: Vec<_> = ends.map(|end| !world.tell_leaf(vec![end]).is_empty()).collect();
    kept.reverse();
    kept
}

#[test]
fn a_leaf_keeps_the_fragments_of_8_frames_and_more_bytes_with_a_connection() {
    let unpaired: fn(Plan) -> World = World::new;
    for (world, bytes) in [(unpaired, 512), (World::paired, 2_048 * 9 / 8 + 2_560)] {
        let kept = |sizes: &[usize]| frames_kept(world(Plan::at(DATES[1])), sizes);
        assert_eq!(kept(&[20; 9]), [false, true, true, true, true, true, true, true, true]);
        assert_eq!(kept(&[20, bytes - 20]), [true, true]);
        assert_eq!(kept(&[20, bytes - 19]), [false, true]);
    }
}

#[test]
fn a_leaf_opens_a_message_of_the_conversation_before_and_of_no_earlier_one() {
    let mut world = World::<OpenMls>::paired(Plan::at(OpenMls::dates()[0]));
    world.update_keys();
    world.update_keys();
    let read = [1, 2].map(|conversations| {
        world.phone.send_in_past(conversations, Message::new("late"));
        let packets = world.phone.exchange(world.now, vec![]);
        world.tell_leaf(packets);
        (world.read().len(), world.leaf.take_refusal())
    });
    assert_eq!(read, [(1, None), (0, Some(Refusal::OutOfStep))]);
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
