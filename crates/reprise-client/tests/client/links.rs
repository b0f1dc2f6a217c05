//! Links whose packets the app moves.

use std::io;

use reprise_client::{
    Error, Message, Notice, Refusal,
    link::{LinkClosed, LinkInfo, Mtu},
};

use crate::support::*;

#[test]
fn messages_and_a_file_cross_a_link_of_twenty_bytes() {
    let (sender, receiver) = (in_memory(alice()), in_memory(bob()));
    join_with(&sender, &receiver, Mtu::MIN);
    let long = "long ".repeat(1_000);
    let mut ids = send_numbers(&sender, bob(), 20);
    ids.push(sender.send(bob(), Message::new(&*long)).unwrap());
    assert_eq!(take_texts(&receiver, 21), [numbers(20), vec![long]].concat());
    assert_delivered(&sender, &ids);

    let file = "file ".repeat(8_000);
    let id = sender.send_reader(bob(), file.as_bytes(), Message::default()).unwrap();
    assert_delivered(&sender, &[id]);
    let arrived = receiver.open_file(&receiver.receive(PATIENCE).unwrap().unwrap()).unwrap();
    assert!(io::read_to_string(arrived).unwrap() == file);
}

#[test]
fn a_message_passes_a_file_on_a_link_that_is_full() {
    let (sender, receiver) = (in_memory(alice()), in_memory(bob()));
    introduce(&sender, &receiver);
    let link = greeted(&sender, link_to(bob()));
    sender.send_reader(bob(), &noise(1 << 20)[..], Message::default()).unwrap();
    link.deliver(receiver.respond(alice(), link.take(PATIENCE).unwrap()).unwrap()).unwrap();
    sender.stats().unwrap();

    sender.send(bob(), Message::new("urgent")).unwrap();
    let ahead: usize = link.take(PATIENCE).unwrap().iter().map(Vec::len).sum();
    assert!((64 << 10..80 << 10).contains(&ahead), "{ahead} bytes were ahead of it");
    receiver.respond(alice(), link.take(PATIENCE).unwrap()[..1].into()).unwrap();
    assert_eq!(take_texts(&receiver, 1), ["urgent"]);
}

#[test]
fn a_link_that_takes_nothing_delays_no_other_peer() {
    let (sender, receiver, carol) = (in_memory(alice()), in_memory(bob()), carol());
    introduce(&sender, &in_memory(carol));
    let _stuck = sender.attach(link_to(carol)).unwrap();
    for _ in 0..10 {
        sender.send(carol, Message::new(noise(100_000))).unwrap();
    }

    join(&sender, &receiver);
    assert_delivered(&sender, &send_numbers(&sender, bob(), 300));
}

#[test]
fn the_cheaper_link_is_used_until_it_goes_down() {
    let (sender, receiver) = (in_memory(alice()), in_memory(bob()));
    introduce(&sender, &receiver);
    // A link has its cost only once its hello has been answered.
    let [dear, cheap] = [2, 1].map(|cost| {
        let link = sender.attach(LinkInfo { cost, ..link_to(bob()) }).unwrap();
        link.deliver(receiver.respond(alice(), link.take(PATIENCE).unwrap()).unwrap()).unwrap();
        sender.stats().unwrap();
        link.take(NO_WAIT).unwrap();
        link
    });
    send_numbers(&sender, bob(), 1);
    let packets = cheap.take(PATIENCE).unwrap();
    assert_eq!((packets.len(), dear.take(NO_WAIT).unwrap().len()), (1, 0));

    cheap.close();
    assert_eq!(dear.take(PATIENCE), Ok(packets));
    assert_eq!(cheap.deliver(vec![vec![1]]), Err(LinkClosed));
    let reachable = |reachable| Some(Notice::Reachable { peer: bob(), reachable });
    assert_eq!(sender.notice(NO_WAIT).unwrap(), reachable(true));
    drop(dear);
    assert_eq!(sender.notice(PATIENCE).unwrap(), reachable(false));
}

#[test]
fn noise_is_counted_and_dropped_and_gives_its_budget_back() {
    let client = in_memory(alice());
    let link = client.attach(link_to(bob())).unwrap();
    for _ in 0..50 {
        link.deliver(vec![vec![0; 100_000], Vec::new()]).unwrap();
    }
    let stats = client.stats().unwrap();
    assert_eq!(stats.refused + stats.courier.malformed, 100);
}

#[test]
fn an_impostor_reads_nothing_causes_nothing_and_is_refused_by_name() {
    let (sender, receiver, impostor) = (in_memory(alice()), in_memory(bob()), in_memory(carol()));
    introduce(&sender, &receiver);
    let link = sender.attach(link_to(bob())).unwrap();
    let ids = send_numbers(&sender, bob(), 1);
    send_numbers(&impostor, alice(), 1);
    sender.stats().unwrap();
    link.deliver(impostor.respond(alice(), link.take(PATIENCE).unwrap()).unwrap()).unwrap();

    let refusal = Notice::Refused { peer: bob(), why: Refusal::Forged };
    await_notice(&sender, |notice| (notice == refusal).then_some(()));
    assert!([&sender, &impostor].iter().all(|it| it.wait(1, NO_WAIT).unwrap().is_empty()));
    link.close();
    join(&sender, &receiver);
    assert_delivered(&sender, &ids);
}

#[test]
fn a_link_to_oneself_or_to_no_device_is_refused() {
    let client = in_memory(alice());
    let group = client.create_group(&[]).unwrap();
    for peer in [alice().peer(), group.peer()] {
        assert!(matches!(client.attach(LinkInfo::to(peer)), Err(Error::NotAnotherDevice)));
    }
}

#[test]
fn a_link_that_takes_nothing_is_given_64_mtus_or_64_kib() {
    for (mtu, room) in [(512, 64 * 512), (4_096, 64 << 10)] {
        let sender = in_memory(alice());
        introduce(&sender, &in_memory(bob()));
        let info = LinkInfo { mtu: Mtu::new(mtu).unwrap(), ..link_to(bob()) };
        let stuck = sender.attach(info).unwrap();
        for _ in 0..10 {
            sender.send(bob(), Message::new(noise(20_000))).unwrap();
        }
        sender.stats().unwrap();
        let buffered = stuck.take(NO_WAIT).unwrap().concat().len();
        assert!((room / 2..=room + mtu).contains(&buffered), "{buffered} at {mtu}");
    }
}
