//! Whoever is in range, and has no label.

use fastrand::Rng;
use reprise_client::{Identity, Label, Message, Rebuff, Refusal, link::Packet};
use reprise_leaf::{
    Time,
    wire::{Greeting, Hello, Intent, Nonce, Tunnel, Word},
};
use reprise_node::{hop::Hop, wire::Body};

use super::{
    openmls::OpenMls,
    phone::Phone,
    world::{DATES, Plan, SECOND, World, YEAR, wrong_label},
};

fn stranger() -> Identity {
    Identity::from_secret([9; 32])
}

fn knock(world: &mut World) -> Nonce {
    let answer = world.tell_leaf(vec![Greeting::Knock.encode()]);
    match Greeting::decode(answer.last().unwrap()) {
        Some(Greeting::Challenge { challenge, .. }) => challenge,
        other => panic!("{other:?}"),
    }
}

/// With a date that would do harm.
fn hello(world: &mut World, label: Option<&Label>) -> Hello {
    let (challenge, me) = (knock(world), stranger().address());
    let intent = label.map_or(Intent::Talk, |label| Intent::pair(label, &challenge, me));
    let date = Time(world.now.0 / 1_000).after(YEAR);
    Hello { challenge, nonce: [1; 16], phone: me.to_bytes(), date, intent }
}

/// `None` unless the leaf answers in the hello's tunnel.
fn say(world: &mut World, hello: &Hello) -> Option<Result<(), Rebuff>> {
    let leaf = world.label.address();
    let answer = world.tell_leaf(vec![hello.clone().sign(&stranger(), leaf).encode()]);
    let word = Tunnel::new(&stranger(), leaf, hello).open(answer.first()?)?;
    Some(if let Some(Word::Rebuffed(why)) = Word::decode(&word) { Err(why) } else { Ok(()) })
}

/// The stranger's doings change nothing, and the paired phone's connection goes on.
#[track_caller]
fn in_vain(doings: impl FnOnce(&mut World)) {
    let mut world: World = World::paired(Plan::at(DATES[1]));
    world.talk_for(5);
    let writes = world.flash.operations();
    doings(&mut world);
    assert_eq!((world.flash.operations(), world.leaf.date()), (writes, Time(world.now.0 / 1_000)));
    assert!(world.leaf.phones().eq([world.phone.address()]));
    world.converse(1);
}

#[test]
fn a_hello_without_the_label_is_rebuffed() {
    in_vain(|world| {
        let talk = hello(world, None);
        assert_eq!(say(world, &talk), Some(Err(Rebuff::NotPaired)));
        let unpair = Hello { intent: Intent::Unpair, ..talk };
        assert_eq!(say(world, &unpair), Some(Err(Rebuff::NotPaired)));
    });
}

#[test]
fn a_hello_in_a_paired_phones_name_is_refused() {
    in_vain(|world| {
        let phone = world.phone.address().to_bytes();
        for intent in [Intent::Talk, Intent::Unpair] {
            let forged = Hello { phone, intent, ..hello(world, None) };
            assert_eq!(
                (say(world, &forged), world.leaf.take_refusal()),
                (None, Some(Refusal::Forged))
            );
        }
    });
}

#[test]
fn a_proof_is_good_for_one_phone_and_one_challenge() {
    in_vain(|world| {
        let (label, ours) = (world.label.clone(), hello(world, None));
        let anothers = Intent::pair(&label, &ours.challenge, world.phone.address());
        let earlier = Intent::pair(&label, &[0; 16], stranger().address());
        for intent in [anothers, earlier] {
            let overheard = Hello { intent, ..ours.clone() };
            assert_eq!(say(world, &overheard), Some(Err(Rebuff::WrongSecret)));
        }
    });
}

#[test]
fn nothing_of_an_earlier_connection_opens() {
    in_vain(|world| {
        let recording = world.recorded[0].clone();
        world.reboot();
        world.talk();
        assert!(world.leaf.connected().is_some());
        let answers = world.tell_leaf(recording);
        assert!(!answers.is_empty() && answers.iter().all(|it| Greeting::decode(it).is_some()));
    });
}

#[test]
fn a_hello_that_is_held_back_for_a_minute_is_stale() {
    for (held, answer) in [(59, Some(Ok(()))), (60, None)] {
        let mut world: World = World::new(Plan::at(DATES[1]));
        let label = world.label.clone();
        let hello = hello(&mut world, Some(&label));
        world.pass(held * SECOND);
        assert_eq!(say(&mut world, &hello), answer);
    }
}

#[test]
fn guesses_are_checked_four_at_once_and_then_one_a_second() {
    in_vain(|world| {
        let guess = hello(world, Some(&wrong_label()));
        let checked = [(); 3].map(|()| {
            world.pass(SECOND);
            (0..10).filter_map(|_| say(world, &guess)).count()
        });
        assert_eq!(checked, [4, 1, 1]);
    });
}

#[test]
fn noise_is_answered_with_a_short_packet_at_most_and_the_firmware_gets_its_turn() {
    in_vain(|world| {
        let mut rng = Rng::with_seed(1);
        let mut noise = || -> Packet {
            let first = [0x41, 0x51, 0x81, 0xc1, rng.u8(..)][rng.usize(..5)];
            [first, rng.u8(..4)].into_iter().chain((0..rng.u8(..)).map(|_| rng.u8(..))).collect()
        };
        world.leaf.link().arriving.extend((0..2_000).map(|_| noise()));
        assert!(world.leaf.poll(world.uptime).unwrap().is_zero());
        assert_eq!(world.leaf.link().arriving.len(), 2_000 - 64);

        let answers = world.tell_leaf(vec![]);
        assert!(answers.len() <= 2_000 && answers.iter().all(|answer| answer.len() == 20));
    });
}

#[test]
fn no_mail_is_taken_from_a_phone_that_carries() {
    let mut world = World::<OpenMls>::paired(Plan::at(OpenMls::dates()[0]));
    let hello = Hop::Hello { is_answer: true, challenge: 0, carries: true, last_resort: &[] };
    let mail = Hop::Mail { tag: 1, from: world.phone.address(), packet: b"anything" };
    for hop in [hello, mail] {
        assert!(world.tell_leaf(world.phone.letter(vec![], Body::Hop(hop))).is_empty());
    }
    assert_eq!(world.leaf.take_refusal(), None);
    world.phone.send(world.now, Message::new("its own"));
    world.talk();
    assert_eq!(world.read(), ["its own"]);
}
