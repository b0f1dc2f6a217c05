use std::{
    io::{Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    time::Duration,
};

use reprise_client::{Address, Client, Error, Message, Notice, link::Tcp};

use crate::support::*;

const ANY_PORT: &str = "127.0.0.1:0";
const SOON: Duration = Duration::from_millis(300);

fn hello(version: u8, from: Address) -> Vec<u8> {
    [&b"reprise"[..], &[version], &from.to_bytes()].concat()
}

fn listening(options: Tcp) -> (Client, SocketAddr) {
    let client = in_memory(bob());
    let address = client.listen_with(ANY_PORT, options).unwrap().address();
    (client, address)
}

fn say(address: SocketAddr, bytes: &[u8]) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
    stream.write_all(bytes).unwrap();
    stream
}

fn until_dropped(mut stream: TcpStream) -> Vec<u8> {
    let mut heard = Vec::new();
    let ended = stream.read_to_end(&mut heard).err().map(|error| error.kind());
    assert!(matches!(ended, None | Some(std::io::ErrorKind::ConnectionReset)), "{ended:?}");
    heard
}

fn failure(client: &Client) -> String {
    await_notice(client, |notice| match notice {
        Notice::LinkFailed { reason, .. } => Some(reason),
        _ => None,
    })
}

#[test]
fn one_connection_carries_both_ways_and_more_than_a_packet() {
    let (caller, (listener, address)) = (in_memory(alice()), listening(Tcp::default()));
    caller.connect(bob(), address).unwrap();

    for (from, to) in [(&caller, &listener), (&listener, &caller)] {
        let largest = "x".repeat(1 << 20);
        let mut ids = send_numbers(from, to.address(), 300);
        ids.push(from.send(to.address(), Message::new(&*largest)).unwrap());
        assert!(take_texts(to, 301) == [numbers(300), vec![largest]].concat());
        assert_delivered(from, &ids);
    }
}

#[test]
fn a_broken_connection_is_made_again() {
    let (sender, receiver) = (in_memory(alice()), in_memory(bob()));
    let listener = receiver.listen(ANY_PORT).unwrap();
    sender.connect(bob(), listener.address()).unwrap();
    assert_delivered(&sender, &send_numbers(&sender, bob(), 1));

    listener.stop();
    assert!(failure(&sender).starts_with(&listener.address().to_string()));
    let ids = send_numbers(&sender, bob(), 1);
    receiver.listen(listener.address()).unwrap();
    assert_delivered(&sender, &ids);
}

#[test]
fn the_wrong_peer_protocol_or_version_is_named_and_sent_nothing() {
    let greetings = [
        (hello(1, carol()), "answered, not"),
        (hello(2, bob()), "speaks version 2"),
        (b"HTTP/1.1 400 Bad Request\r\n".into(), "not a Reprise client"),
    ];
    for (greeting, reason) in greetings {
        let (sender, socket) = (in_memory(alice()), TcpListener::bind(ANY_PORT).unwrap());
        introduce(&sender, &in_memory(bob()));
        send_numbers(&sender, bob(), 1);
        sender.connect(bob(), socket.local_addr().unwrap()).unwrap();
        let (mut stream, _) = socket.accept().unwrap();
        stream.write_all(&greeting).unwrap();

        assert!(failure(&sender).contains(reason));
        assert!(!sender.outbox().unwrap()[0].may_have_arrived);
    }
}

#[test]
fn an_address_without_a_port_is_refused_at_once() {
    assert!(matches!(in_memory(alice()).connect(bob(), "127.0.0.1"), Err(Error::Io { .. })));
}

#[test]
fn half_a_hello_or_too_long_a_packet_ends_the_connection() {
    let (_client, address) = listening(usual(|it: &mut Tcp| it.hello_timeout = SOON));
    until_dropped(say(address, b"repr"));
    until_dropped(say(address, &[hello(1, alice()), vec![0x80, 0x01]].concat()));
}

#[test]
fn a_silent_peer_is_sent_keepalives_and_then_dropped() {
    let (_client, address) = listening(usual(|it: &mut Tcp| it.idle_timeout = SOON * 5));
    let heard = until_dropped(say(address, &hello(1, alice())));
    assert!(heard.starts_with(&hello(1, bob())) && heard.ends_with(&[0, 0]), "{heard:?}");
}

#[test]
fn connections_past_the_limit_are_turned_away() {
    let (_client, address) = listening(usual(|it: &mut Tcp| it.max_connections = 1));
    let _first = say(address, &hello(1, alice()));
    assert_eq!(until_dropped(say(address, b"")), b"");
}

#[test]
fn a_peer_that_reads_nothing_delays_neither_another_nor_the_close() {
    let (client, address) = listening(usual(|it: &mut Tcp| it.idle_timeout = Duration::MAX));
    let (carol, other) = (carol(), in_memory(alice()));
    introduce(&client, &in_memory(carol));
    let _deaf = say(address, &hello(1, carol));
    await_notice(&client, |notice| matches!(notice, Notice::Reachable { .. }).then_some(()));
    for _ in 0..15 {
        client.send(carol, Message::new(vec![0; 1 << 20])).unwrap();
    }

    other.connect(bob(), address).unwrap();
    assert_delivered(&client, &send_numbers(&client, alice(), 10));
    drop((other, client));
    TcpListener::bind(address).unwrap();
}
