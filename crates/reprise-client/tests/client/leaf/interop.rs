//! The same stories with each phone, at each date that it can be given.

use fastrand::Rng;
use reprise_client::{Capacity, Failure, Message, Refusal, SendError};
use reprise_leaf::{
    Error, Mtu, Time,
    flash::{FlashError, SimulatedFlash},
};
use reprise_node::wire::Control;

use super::{
    openmls::OpenMls,
    phone::{Phone, Production},
    world::{Air, DAY, DELIVERED, Plan, SECOND, World, YEAR, failed},
};

macro_rules! with_each_phone {
    ($($story:ident),* $(,)?) => {$(
        mod $story {
            use super::*;

            #[test]
            fn production() {
                at_each_date::<Production>($story);
            }

            #[test]
            fn openmls() {
                at_each_date::<OpenMls>($story);
            }
        }
    )*};
}

with_each_phone!(
    they_pair_talk_and_update_their_keys,
    reordered_and_repeated_packets_change_nothing,
    altered_packets_are_lost_and_no_more,
    the_smallest_packets_do_with_a_fifth_lost,
    a_key_update_that_was_cut_short_goes_on_at_the_next_meeting,
    a_recording_of_everything_stores_nothing,
    a_message_expires_with_one_event_and_holds_up_no_other,
    either_end_restarts_with_messages_on_their_way,
    a_full_inbox_makes_the_phone_wait,
    full_flash_refuses_sends_and_drains,
    a_year_in_a_drawer_ends_no_message,
);

fn at_each_date<P: Phone>(story: fn(World<P>)) {
    for date in P::dates() {
        println!("at {date:?}");
        story(World::new(Plan::at(date)));
    }
}

fn seeded(mut air: impl FnMut(&mut Rng, &mut Vec<Vec<u8>>) + 'static) -> Air {
    let mut rng = Rng::with_seed(1);
    Box::new(move |mut packets| {
        air(&mut rng, &mut packets);
        packets
    })
}

fn they_pair_talk_and_update_their_keys<P: Phone>(mut world: World<P>) {
    world.pair();
    assert!(world.leaf.phones().eq([world.phone.address()]));
    assert_eq!(world.leaf.date(), Time(world.now.0 / 1_000));
    for _ in 0..3 {
        let conversation = world.leaf.conversation();
        world.converse(2);
        assert_eq!(world.leaf.conversation(), conversation);
        world.update_keys();
        assert_eq!(world.leaf.stats().key_packages, 1, "all but the last-resort one are spent");
    }
    world.converse(1);
    assert_eq!(world.leaf.take_refusal(), None);
}

fn reordered_and_repeated_packets_change_nothing<P: Phone>(mut world: World<P>) {
    world.air = seeded(|rng, packets| {
        packets.extend_from_within(rng.usize(..=packets.len())..);
        rng.shuffle(packets);
    });
    world.pair();
    world.converse(8);
}

fn altered_packets_are_lost_and_no_more<P: Phone>(mut world: World<P>) {
    world.air = seeded(|rng, packets| {
        for packet in packets {
            let (at, kind) = (rng.usize(..packet.len()), rng.u8(..8));
            match kind {
                0 | 1 => packet[at] ^= 1 << rng.u8(..8),
                2 => packet.truncate(at),
                _ => {}
            }
        }
    });
    world.pair();
    world.converse(5);
}

fn the_smallest_packets_do_with_a_fifth_lost<P: Phone>(world: World<P>) {
    let mut world = World::<P>::new(Plan { mtu: Mtu::MIN, ..Plan::at(world.now) });
    world.air = seeded(|rng, packets| packets.retain(|_| rng.u8(..5) != 0));
    world.pair();
    world.converse(5);
    world.update_keys();

    let largest = "x".repeat(2 << 10);
    let (id, mut outcomes) = (world.send(&largest), Vec::new());
    world.phone.send(world.now, Message::new(&*largest));
    world.until(|world| {
        outcomes.extend(world.phone.outcomes());
        !outcomes.is_empty() && world.leaf.settled().next().is_some()
    });
    assert_eq!((world.events(), outcomes), (vec![(id, DELIVERED)], vec![DELIVERED]));
    assert_eq!([world.read(), world.phone.read()], [[&*largest]; 2]);
}

fn a_key_update_that_was_cut_short_goes_on_at_the_next_meeting<P: Phone>(mut world: World<P>) {
    world.pair();
    world.converse(1);
    let before = world.leaf.conversation();
    world.pass(DAY + 60 * SECOND);
    world.talk_for(30);
    world.apart(|world| {
        world.send("sealed in the old keys");
        world.talk_for(600);
    });
    world.reboot();
    world.until(|world| world.leaf.conversation().is_some_and(|id| Some(id) != before));
}

fn a_recording_of_everything_stores_nothing<P: Phone>(mut world: World<P>) {
    world.pair();
    world.converse(2);
    world.pass(DAY + 60 * SECOND);
    world.converse(2);
    for restarts in [false, true] {
        if restarts {
            world.reboot();
        }
        let ([to_leaf, from_leaf], writes) = (world.recorded.clone(), world.flash.operations());
        world.tell_leaf([to_leaf, from_leaf.clone()].concat());
        assert_eq!((world.flash.operations(), world.read()), (writes, vec![]));
        assert_eq!(world.leaf.connected().is_none(), restarts);

        world.phone.exchange(world.now, from_leaf);
        assert_eq!((world.phone.read(), world.phone.outcomes()), (vec![], vec![]));
    }
    world.converse(2);
}

fn a_message_expires_with_one_event_and_holds_up_no_other<P: Phone>(mut world: World<P>) {
    world.pair();
    let (phone, brief) = (world.phone.address(), Message::new("brief").lifetime(20 * SECOND));
    world.apart(|world| {
        let id = world.call(|leaf, uptime| leaf.send(uptime, phone, brief.clone()));
        world.phone.send(world.now, brief.clone());
        world.talk_for(21);
        assert_eq!(world.events(), [(id, failed(Failure::Expired, true))]);
        assert_eq!(world.phone.outcomes(), [failed(Failure::Expired, true)]);
    });
    world.converse(2);
}

fn either_end_restarts_with_messages_on_their_way<P: Phone>(mut world: World<P>) {
    world.pair();
    for restart in [World::reboot, |world: &mut World<P>| world.phone.restart()] {
        let id = world.send("from the leaf");
        world.phone.send(world.now, Message::new("from the phone"));
        let (from_leaf, from_phone) =
            (world.tell_leaf(vec![]), world.phone.exchange(world.now, vec![]));
        let _lost_acks = (world.tell_leaf(from_phone), world.phone.exchange(world.now, from_leaf));
        assert_eq!((world.leaf.inbox().count(), world.leaf.outbox().count()), (1, 1));
        restart(&mut world);

        world.talk_for(5);
        assert_eq!([world.read(), world.phone.read()], [["from the phone"], ["from the leaf"]]);
        assert_eq!(
            (world.events(), world.phone.outcomes()),
            (vec![(id, DELIVERED)], vec![DELIVERED])
        );
    }
}

fn a_full_inbox_makes_the_phone_wait<P: Phone>(mut world: World<P>) {
    world.pair();
    let texts = Vec::from_iter((0..12).map(|n| n.to_string()));
    texts.iter().for_each(|text| world.phone.send(world.now, Message::new(&**text)));
    world.talk_for(30);
    assert_eq!((world.leaf.inbox().count(), world.phone.outcomes()), (8, vec![DELIVERED; 8]));

    let mut read = Vec::new();
    world.until(|world| {
        read.extend(world.read());
        read.len() == texts.len()
    });
    assert_eq!((read, world.phone.outcomes()), (texts, vec![DELIVERED; 4]));
}

fn full_flash_refuses_sends_and_drains<P: Phone>(world: World<P>) {
    let mut plan = Plan { flash: SimulatedFlash::new(6), ..Plan::at(world.now) };
    plan.config.delivery.outbox = Capacity { count: 500, bytes: 1 << 20 };
    let mut world = World::<P>::paired(plan);
    world.talk_for(1);
    world.leaf.disconnect();
    let (phone, mut sent) = (world.phone.address(), Vec::new());
    let refusal = loop {
        let text = format!("{:500}", sent.len());
        match world.leaf.send(world.uptime, phone, Message::new(&*text)) {
            Ok(id) => sent.push((text, (id, DELIVERED))),
            Err(error) => break error,
        }
    };
    assert!(refusal == Error::Store(FlashError::Full) && sent.len() > 4, "{refusal}");

    let ((texts, expected), mut events): ((Vec<_>, Vec<_>), _) = (sent.into_iter().unzip(), vec![]);
    world.until(|world| {
        events.extend(world.events());
        world.leaf.outbox().next().is_none()
    });
    assert_eq!((world.phone.read(), events), (texts, expected));
    world.converse(1);
}

fn a_year_in_a_drawer_ends_no_message<P: Phone>(mut world: World<P>) {
    world.pair();
    world.reboot();
    let id = world.send("a finished run");
    world.leave_in_a_drawer(YEAR);
    world.until(|world| world.leaf.outbox().next().is_none());
    assert_eq!(
        (world.events(), world.phone.read()),
        (vec![(id, DELIVERED)], vec!["a finished run".into()])
    );
    assert_eq!((world.leaf.date(), world.leaf.take_refusal()), (Time(world.now.0 / 1_000), None));
    world.converse(1);
}

#[test]
fn a_control_frame_is_taken_once_and_only_near_its_stamp() {
    let mut world = World::<OpenMls>::paired(Plan::at(OpenMls::dates()[0]));
    let (now, ask) = (world.leaf.date(), Control::Ask(1));
    let stamps = [
        (now.before(8 * DAY), Some(Refusal::Stale)),
        (now.after(3 * DAY), Some(Refusal::AheadOfClock)),
        (now, None),
        (now, Some(Refusal::Replayed)),
    ];
    for (stamp, refusal) in stamps {
        let writes = world.flash.operations();
        let answer = world.tell_leaf(world.phone.control(stamp, &ask));
        assert_eq!(world.leaf.take_refusal(), refusal);
        assert_eq!([answer.is_empty(), world.flash.operations() == writes], [refusal.is_some(); 2]);
    }
}

#[test]
fn a_key_update_that_went_stale_on_its_way_is_made_anew() {
    for date in Production::dates() {
        let mut world = World::<Production>::paired(Plan::at(date));
        let before = world.leaf.conversation();
        world.leave_in_a_drawer(2 * DAY);
        world.talk();
        world.send("asks for new keys");
        let request = world.tell_leaf(vec![]);
        let _lost_welcome = world.phone.exchange(world.now, request);
        assert_eq!(world.leaf.conversation(), before);

        world.leave_in_a_drawer(10 * DAY);
        world.talk();
        assert_eq!((world.events().len(), world.phone.read().len()), (1, 1));
        assert!(world.leaf.conversation().is_some_and(|id| Some(id) != before));
        world.converse(1);
    }
}

#[test]
fn a_message_that_waits_through_several_key_updates_loses_no_conversation() {
    let mut world = World::<Production>::paired(Plan::at(Production::dates()[1]));
    let texts = Vec::from_iter((0..9).map(|n| format!("{n}, of which the inbox takes 8")));
    texts.iter().for_each(|text| world.phone.send(world.now, Message::new(&**text)));
    world.talk_for(5);
    for day in 0..3 {
        let before = world.leaf.conversation();
        world.pass(DAY + 60 * SECOND);
        world.send(&format!("day {day}"));
        world.until(|world| world.leaf.conversation().is_some_and(|id| Some(id) != before));
    }

    let mut read = Vec::new();
    world.until(|world| {
        read.extend(world.read());
        read.len() == texts.len()
    });
    assert_eq!((read, world.leaf.take_refusal()), (texts, None));
}

#[test]
fn a_phone_that_keeps_asking_uses_up_one_key_package() {
    let mut world = World::<OpenMls>::paired(Plan::at(OpenMls::dates()[0]));
    let before = world.leaf.stats().key_packages;
    for tag in 0..6 {
        let ask = world.phone.control(world.leaf.date(), &Control::Ask(tag));
        assert!(!world.tell_leaf(ask).is_empty());
    }
    assert_eq!(world.leaf.stats().key_packages, before + 1);
}

#[test]
fn a_leaf_follows_no_commit_and_asks_for_another_conversation() {
    let mut world = World::<OpenMls>::paired(Plan::at(OpenMls::dates()[0]));
    let before = world.leaf.conversation().unwrap();
    let commit = world.phone.commit();
    world.tell_leaf(commit);
    assert_eq!(
        (world.leaf.take_refusal(), world.leaf.conversation()),
        (Some(Refusal::Invalid), None)
    );
    world.converse(1);
    assert!(world.leaf.conversation().is_some_and(|id| id != before));
}

#[test]
fn what_a_leaf_could_never_hold_is_refused_by_name() {
    let mut world = World::<Production>::paired(Plan::at(Production::dates()[1]));
    let (client, leaf) = (world.phone.client.clone(), world.label.address());
    let refused = client.send(leaf, Message::new([0; 2_049])).unwrap_err().to_string();
    assert!(refused.ends_with(&SendError::TooLarge { bytes: 2_049, limit: 2_048 }.to_string()));

    client.send_reader(leaf, &b"its bytes"[..], Message::new("a file")).unwrap();
    world.talk();
    assert_eq!(world.phone.outcomes(), [failed(Failure::TooLarge, true)]);
}
