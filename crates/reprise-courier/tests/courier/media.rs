use reprise_courier::*;

use crate::util::*;

const CHUNK: usize = 100;

fn small_chunks(config: &mut Config) {
    config.chunk_bytes = (CHUNK as u16).try_into().unwrap();
}

fn bytes(len: usize) -> Vec<u8> {
    (0..len).map(|at| (at % 251) as u8).collect()
}

fn send_file(node: &mut Node, len: usize) -> MessageId {
    let file = node.file(&bytes(len));
    node.send(file)
}

fn round_trips(alice: &mut Node, bob: &mut Node, count: usize) {
    for _ in 0..count {
        bob.receive(&alice.packets());
        alice.receive(&bob.packets());
    }
}

#[track_caller]
fn assert_arrived_once(alice: &mut Node, bob: &mut Node, id: MessageId, len: usize) {
    let file = bob.courier.inbox().next().unwrap().file.unwrap();
    assert!(bob.store.blobs[&file.blob] == bytes(len));
    assert_eq!((alice.events(), bob.read()), (vec![(id, delivered())], vec!["a file".into()]));
    alice.assert_no_trace();
    bob.assert_no_trace();
}

#[test]
fn a_file_of_any_size_arrives_whole() {
    for len in [0, 1, CHUNK, CHUNK + 1, 16 * CHUNK, 100 * CHUNK - 1] {
        let (mut alice, mut bob) = pair(small_chunks);
        let id = send_file(&mut alice, len);
        assert_eq!(talk(&mut alice, &mut bob), 1 + len.div_ceil(CHUNK));
        assert_arrived_once(&mut alice, &mut bob, id, len);
    }
}

#[test]
fn both_ends_hear_of_progress() {
    let (mut alice, mut bob) = pair(small_chunks);
    let id = send_file(&mut alice, 250);
    talk(&mut alice, &mut bob);
    assert_eq!(alice.notices, [0, 100, 200].map(|done| Notice::Sending { id, done, total: 250 }));
    let id = id.at_other_end(peer(1));
    assert_eq!(bob.notices, [100, 200, 250].map(|done| Notice::Receiving { id, done, total: 250 }));
}

#[test]
fn a_transfer_resumes_after_a_restart_at_either_end() {
    let (mut alice, mut bob) = pair(small_chunks);
    let id = send_file(&mut alice, 100 * CHUNK);
    round_trips(&mut alice, &mut bob, 3);
    alice.restart();
    alice.connect();
    round_trips(&mut alice, &mut bob, 3);
    alice.packets();
    bob.restart();
    bob.connect();
    alice.connect();
    assert_eq!(talk(&mut alice, &mut bob), 1 + 100 - 4 * 16);
    assert_arrived_once(&mut alice, &mut bob, id, 100 * CHUNK);
}

#[test]
fn only_lost_chunks_are_sent_again_and_progress_renews_the_attempts() {
    let (mut alice, mut bob) = pair(|config| {
        small_chunks(config);
        config.max_attempts = 2.try_into().unwrap();
    });
    let id = send_file(&mut alice, 160 * CHUNK);
    let mut sent = 0;
    for _ in 0..9 {
        round_trips(&mut alice, &mut bob, 1);
        let window = alice.packets();
        sent += window.len();
        bob.receive(&window[..window.len() - 1]);
        bob.packets().iter().take(1).for_each(|reply| alice.receive([reply]));
        alice.packets();
        alice.wait(11 * SECOND);
    }
    assert_eq!((sent, talk(&mut alice, &mut bob)), (9 * 16, 1 + 160 - 9 * 15));
    assert_arrived_once(&mut alice, &mut bob, id, 160 * CHUNK);
}

#[test]
fn a_transfer_evicted_midway_fails_once_and_leaves_no_retry_at_either_end() {
    let (mut alice, mut bob) = pair(|config| {
        small_chunks(config);
        config.media_outbox.bytes = 15_000;
    });
    let (evicted, message) = (send_file(&mut alice, 100 * CHUNK), alice.say("has its own outbox"));
    round_trips(&mut alice, &mut bob, 2);
    let in_flight = alice.packets();
    let id = send_file(&mut alice, 99 * CHUNK);
    assert_eq!(alice.events(), [(message, delivered()), (evicted, failed(Failure::Evicted, true))]);

    bob.read();
    bob.receive(&in_flight);
    assert_eq!(talk(&mut alice, &mut bob), 1 + 99);
    assert_arrived_once(&mut alice, &mut bob, id, 99 * CHUNK);
}

#[test]
fn a_file_that_is_damaged_or_gone_fails_by_name() {
    let (mut alice, mut bob) = pair(small_chunks);
    let ids = [(); 2].map(|()| send_file(&mut alice, 3 * CHUNK));
    alice.store.blobs.get_mut(&BlobId(0)).unwrap()[150] ^= 1;
    alice.store.blobs.remove(&BlobId(1));
    talk(&mut alice, &mut bob);
    let expected = [(ids[1], Failure::FileUnreadable), (ids[0], Failure::HashMismatch)];
    assert_eq!(alice.events(), expected.map(|(id, reason)| (id, failed(reason, true))));
    assert_eq!(bob.read(), [""; 0]);
}

#[test]
fn a_message_passes_a_file_in_the_middle_of_a_chunk() {
    let (mut alice, mut bob) = pair(|_| {});
    alice.connect_by(LINK, LinkInfo { mtu: Mtu::MIN, ..LinkInfo::to(peer(2)) });
    send_file(&mut alice, 1 << 20);
    bob.receive(&alice.packets());
    let (now, courier) = (alice.now, &mut alice.courier);
    courier.handle(now, Input::Packet(LINK, &bob.packets()[0].bytes));
    while let Some(output) = courier.poll() {
        match output {
            Output::ReadChunk(chunk) => {
                courier.handle(now, Input::ChunkRead(chunk, Some(&bytes(chunk.len))))
            }
            Output::Transmit { .. } => courier.handle(now, Input::LinkFull(LINK)),
            _ => {}
        }
    }
    let urgent = alice.send(Message::new("hi").priority(Priority::Low));
    alice.handle(Input::LinkReady(LINK));
    assert_eq!(alice.packets()[0].message, Some(urgent));
}

#[test]
fn a_stalled_transfer_gives_up_its_room_to_another() {
    let (mut alice, mut bob) = pair(|config| config.media_inbox.count = 1);
    send_file(&mut alice, 1_000);
    bob.receive(&alice.packets());
    bob.packets();

    let (mut carol, link) = (Node::new(peer(2), |_| {}), LinkId(5));
    carol.connect_by(link, LinkInfo::to(peer(2)));
    bob.connect_by(link, LinkInfo::to(peer(3)));
    let id = send_file(&mut carol, 10);
    talk(&mut carol, &mut bob);
    assert_eq!(carol.pending(id).stage, Stage::AtReceiver);
    bob.wait(3_600 * SECOND);
    carol.wait(SECOND);
    talk(&mut carol, &mut bob);
    assert_arrived_once(&mut carol, &mut bob, id, 10);
}

#[test]
fn a_repeated_key_keeps_the_first_file_and_deletes_the_second() {
    let (mut alice, mut bob) = pair(|_| {});
    let first = alice.file(&bytes(10)).key("photo");
    let id = alice.send(first.clone());
    let second = alice.file(&bytes(20)).key("photo");
    assert_eq!([alice.send(second), alice.send(first)], [id, id]);
    talk(&mut alice, &mut bob);
    assert_arrived_once(&mut alice, &mut bob, id, 10);
}

#[test]
fn a_chunk_that_is_slow_to_leave_uses_up_no_attempt_and_one_that_is_lost_does() {
    let (mut alice, mut bob) = pair(small_chunks);
    alice.connect_by(LINK, LinkInfo { mtu: Mtu::MIN, ..LinkInfo::to(peer(2)) });
    let id = send_file(&mut alice, CHUNK);
    bob.receive(&alice.packets());
    alice.handle(Input::LinkFull(LINK));
    alice.receive(&bob.packets());
    for _fragment in 0..9 {
        alice.wait(9 * SECOND);
        alice.courier.handle(alice.now, Input::LinkReady(LINK));
        if let Some(Output::ReadChunk(chunk)) = alice.courier.poll() {
            alice.courier.handle(alice.now, Input::ChunkRead(chunk, Some(&bytes(CHUNK))));
            alice.courier.poll();
        }
        alice.handle(Input::LinkFull(LINK));
        assert_eq!((alice.pending(id).stage, alice.pending(id).attempts), (Stage::InFlight, 0));
    }
    alice.wait(10 * SECOND);
    assert_eq!(alice.pending(id).attempts, 1);
}

#[test]
fn files_that_are_refused_do_not_keep_the_one_that_has_the_room_from_finishing() {
    let (mut alice, mut bob) = pair(|config| config.media_inbox.count = 1);
    let ids = [(); 3].map(|()| send_file(&mut alice, 10));
    bob.receive(&alice.packets()[..1]);
    bob.packets();
    for _ in 0..30 {
        alice.wait(SECOND);
        talk(&mut alice, &mut bob);
        bob.read();
    }
    assert_eq!(alice.events(), ids.map(|id| (id, delivered())));
}

#[test]
fn a_file_that_either_end_cannot_read_for_a_moment_still_arrives() {
    let (mut alice, mut bob) = pair(small_chunks);
    let id = send_file(&mut alice, 3 * CHUNK);
    (alice.reads_to_fail, bob.reads_to_fail) = (2, 1);
    for _ in 0..60 {
        talk(&mut alice, &mut bob);
        alice.wait(SECOND);
    }
    assert_eq!((alice.reads_to_fail, bob.reads_to_fail), (0, 0));
    assert_arrived_once(&mut alice, &mut bob, id, 3 * CHUNK);
}
