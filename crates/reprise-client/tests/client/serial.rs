//! Clients at the two ends of a noisy stream of bytes.

use std::{
    io::{self, ErrorKind, Write},
    num::NonZeroU32,
    thread,
    time::Duration,
};

use fastrand::Rng;
use reprise_client::{
    Client, Message,
    link::{Link, LinkInfo, Mtu, Serial},
};

use crate::support::*;

/// Loses, alters or adds a byte now and then.
struct Noisy(io::PipeWriter, Rng);

impl Write for Noisy {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Self(pipe, rng) = self;
        let disturb = |&byte: &u8| match rng.u16(..1_500) {
            0 => vec![],
            1 => vec![!byte],
            2 => vec![rng.u8(..), byte],
            _ => vec![byte],
        };
        pipe.write_all(&bytes.iter().flat_map(disturb).collect::<Vec<_>>()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Returns how many frames were dropped, once `from` is closed.
fn wire(from: Link, to: Link, seed: u64) -> thread::JoinHandle<u64> {
    let (reader, writer) = io::pipe().unwrap();
    let mut writer = Serial::new(Noisy(writer, Rng::with_seed(seed)));
    thread::spawn(move || while from.take(PATIENCE).is_ok_and(|all| writer.send(&all).is_ok()) {});
    thread::spawn(move || {
        let mut reader = Serial::new(reader);
        while reader.receive().is_ok_and(|packets| to.deliver(packets).is_ok()) {}
        reader.dropped()
    })
}

#[test]
fn messages_cross_a_noisy_line_in_whole_packets_and_in_those_of_twenty_bytes() {
    for (seed, mtu) in [(1, Serial::<()>::MTU), (3, Mtu::MIN)] {
        let time = Time::default();
        let [sender, receiver] = [alice(), bob()].map(|me| {
            let mut config = time.config(me);
            config.delivery.max_attempts = NonZeroU32::MAX;
            Client::in_memory(config).unwrap()
        });
        let near = sender.attach(LinkInfo { mtu, ..link_to(bob()) }).unwrap();
        let far = receiver.attach(LinkInfo { mtu, ..link_to(alice()) }).unwrap();
        let forth = wire(near.clone(), far.clone(), seed);
        wire(far, near.clone(), seed + 1);

        let long = "long ".repeat(400);
        send_numbers(&sender, bob(), 20);
        sender.send(bob(), Message::new(&*long)).unwrap();
        for _ in 0..PATIENCE.as_millis() / 10 {
            if sender.outbox().unwrap().is_empty() {
                break;
            }
            time.pass(Duration::from_secs(10), &sender);
            receiver.notice(Duration::from_millis(10)).unwrap();
        }
        let events = sender.settled_many(99, NO_WAIT).unwrap();
        assert_eq!(events.iter().filter(|it| it.outcome.is_delivered()).count(), 21, "seed {seed}");
        assert_eq!(take_texts(&receiver, 21), [numbers(20), vec![long]].concat(), "seed {seed}");
        near.close();
        assert!(forth.join().unwrap() > 0, "seed {seed}");
    }
}

#[test]
fn a_packet_over_the_limit_is_refused_and_the_end_of_the_stream_is_an_error() {
    let mut line = Vec::new();
    let refused = Serial::new(&mut line).send(&[vec![1], vec![2; 513]]).unwrap_err();
    assert_eq!(refused.to_string(), "a packet has 513 bytes; the limit is 512");
    Serial::new(&mut line).send(&[vec![3; 512]]).unwrap();

    let mut reader = Serial::new(&line[..]);
    assert_eq!(reader.receive().unwrap(), [[3; 512]]);
    assert_eq!(reader.receive().unwrap_err().kind(), ErrorKind::UnexpectedEof);
}
