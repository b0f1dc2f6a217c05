//! What every store must do. Each test is handed a way to open the same store again.

use std::{
    collections::BTreeSet,
    io::{Read, Write},
};

use reprise_client::{
    Address, Client, Message, Stage,
    store::{Batch, BlobId, BlobWrite, ClientStore, InMemory, Key, SqliteStore},
};

use crate::support::*;

macro_rules! on_every_store {
    ($($test:ident,)*) => {
        mod memory {
            $(#[test] fn $test() {
                let stores = <[super::InMemory; 2]>::default();
                super::$test(|n: usize| stores[n].clone());
            })*
        }
        mod sqlite {
            $(#[test] fn $test() {
                let folder = tempfile::tempdir().unwrap();
                let path = |n: usize| folder.path().join(n.to_string());
                super::$test(|n| super::SqliteStore::open(path(n), &super::store_key(), None).unwrap());
            })*
        }
    };
}

on_every_store! {
    records_are_put_replaced_and_deleted,
    only_peers_with_work_are_needed_at_start,
    a_record_is_set_aside_before_its_place_is_taken,
    blobs_are_written_anywhere_and_read_exactly,
    a_sweep_takes_strays_and_spares_drafts,
    ten_are_delivered_and_both_ends_restart,
    a_message_in_mid_retry_is_still_queued_after_a_restart,
    a_corrupt_record_is_set_aside_and_the_rest_goes_on,
    a_full_outbox_outlasts_a_restart_and_arrives_in_reverse,
}

const WORK: u8 = 1;

fn key(peer: Address, kind: u8) -> Key {
    Key { peer: peer.peer(), name: [kind; _] }
}

fn put(records: impl IntoIterator<Item = (Key, Vec<u8>)>) -> Batch {
    let records = records.into_iter().map(|(key, record)| (key, Some(record))).collect();
    Batch { records, ..Batch::default() }
}

fn write(blob: u64, offset: u64, bytes: &[u8]) -> Batch {
    let blob_writes = vec![BlobWrite { blob: BlobId(blob), offset, bytes: bytes.into() }];
    Batch { blob_writes, ..Batch::default() }
}

fn records_are_put_replaced_and_deleted<S: ClientStore>(open: impl Fn(usize) -> S) {
    let [first, gone, last] = [0, WORK, u8::MAX].map(|kind| key(alice(), kind));
    let mut store = open(0);
    store.commit(put([first, gone, last, key(bob(), WORK)].map(|key| (key, vec![1])))).unwrap();
    let records = vec![(first, Some(noise(1 << 20))), (gone, None), (last, Some(Vec::new()))];
    store.commit(Batch { records, ..Batch::default() }).unwrap();
    drop(store);

    assert!(
        open(0).records_of(alice().peer()).unwrap()
            == [(first, noise(1 << 20)), (last, Vec::new())]
    );
}

fn only_peers_with_work_are_needed_at_start<S: ClientStore>(open: impl Fn(usize) -> S) {
    let keys = [key(alice(), Key::LAZY_FROM), key(bob(), WORK), key(bob(), Key::LAZY_FROM - 1)];
    open(0).commit(put(keys.map(|key| (key, vec![1])))).unwrap();

    assert_eq!(open(0).peers_needed_at_start().unwrap(), [bob().peer()]);
}

fn a_record_is_set_aside_before_its_place_is_taken<S: ClientStore>(open: impl Fn(usize) -> S) {
    let (mut store, keys) = (open(0), [key(bob(), 1), key(bob(), 2)]);
    store.commit(put(keys.map(|key| (key, vec![1])))).unwrap();
    store.commit(Batch { set_aside: keys.into(), ..put([(keys[0], vec![2])]) }).unwrap();

    assert_eq!(store.records_of(bob().peer()).unwrap(), [(keys[0], vec![2])]);
}

fn blobs_are_written_anywhere_and_read_exactly<S: ClientStore>(open: impl Fn(usize) -> S) {
    for batch in [write(1, 3, b"def"), write(1, 0, b"abc"), write(2, 0, b"")] {
        open(0).commit(batch).unwrap();
    }

    let mut store = open(0);
    assert_eq!(store.read_blob(BlobId(1), 2, 3).unwrap(), b"cde");
    assert!(store.read_blob(BlobId(1), 2, 5).is_err());
    assert_eq!(store.read_blob(BlobId(2), 0, 0).unwrap(), b"");
    store.commit(Batch { blob_deletes: vec![BlobId(1), BlobId(3)], ..Batch::default() }).unwrap();
    assert!(store.open_blob(BlobId(1)).is_err());
}

fn a_sweep_takes_strays_and_spares_drafts<S: ClientStore>(open: impl Fn(usize) -> S) {
    let mut store = open(0);
    store.commit(write(1, 0, b"kept")).unwrap();
    store.commit(write(2, 0, b"stray")).unwrap();
    let mut draft = store.draft_blob(BlobId(3)).unwrap();
    draft.write_all(b"draft").unwrap();

    store.keep_only_blobs(&BTreeSet::from([BlobId(1)])).unwrap();
    draft.publish().unwrap();

    let texts = [1, 2, 3].map(|blob| {
        let mut text = String::new();
        store.open_blob(BlobId(blob)).ok()?.read_to_string(&mut text).unwrap();
        Some(text)
    });
    assert_eq!(texts, [Some("kept".into()), None, Some("draft".into())]);
}

fn start<S: ClientStore + 'static>(open: impl Fn(usize) -> S) -> [Client; 2] {
    [(0, alice()), (1, bob())].map(|(n, me)| Client::with_store(open(n), config(me)).unwrap())
}

fn ten_are_delivered_and_both_ends_restart<S: ClientStore + 'static>(open: impl Fn(usize) -> S) {
    let [sender, receiver] = start(&open);
    introduce(&sender, &receiver);
    let link = greeted(&sender, link_to(bob()));
    let ids = send_numbers(&sender, bob(), 10);
    // Every ACK is lost, so that all ten are sent again.
    sender.stats().unwrap();
    let packets = link.take(PATIENCE).unwrap();
    receiver.attach(link_to(alice())).unwrap().deliver(packets).unwrap();
    let before = take_texts(&receiver, 1);
    drop((sender, receiver));

    let [sender, receiver] = start(&open);
    join(&sender, &receiver);
    assert_delivered(&sender, &ids);
    assert_eq!([before, take_texts(&receiver, 9)].concat(), numbers(10));
    drop((sender, receiver));

    start(&open).iter().for_each(assert_idle);
}

fn a_full_outbox_outlasts_a_restart_and_arrives_in_reverse<S: ClientStore + 'static>(
    open: impl Fn(usize) -> S,
) {
    let [sender, receiver] = start(&open);
    introduce(&sender, &receiver);
    let full = config(alice()).delivery.outbox.count;
    let mut ids = send_numbers(&sender, bob(), full);
    drop((sender, receiver));

    let [sender, receiver] = start(&open);
    let link = sender.attach(link_to(bob())).unwrap();
    while !sender.outbox().unwrap().is_empty() {
        let packets = link.take(PATIENCE).unwrap().into_iter().rev().collect();
        link.deliver(receiver.respond(alice(), packets).unwrap()).unwrap();
    }
    assert_eq!(take_texts(&receiver, full), numbers(full));
    let events = sender.settled_many(usize::MAX, NO_WAIT).unwrap();
    ids.retain(|&id| !events.iter().any(|it| it.id == id && it.outcome.is_delivered()));
    assert_eq!((ids, events.len(), sender.stats().unwrap().sealed), (vec![], full, 0));
}

fn a_message_in_mid_retry_is_still_queued_after_a_restart<S: ClientStore + 'static>(
    open: impl Fn(usize) -> S,
) {
    let time = Time::default();
    let sender = Client::with_store(open(0), time.config(alice())).unwrap();
    introduce(&sender, &Client::with_store(open(1), config(bob())).unwrap());
    let silent = greeted(&sender, link_to(bob()));
    let id = sender.send(bob(), Message::new("0")).unwrap();
    for _ in 0..2 {
        assert!(!silent.take(PATIENCE).unwrap().is_empty());
        time.pass(config(alice()).delivery.ack_timeout, &sender);
        time.pass(config(alice()).delivery.first_backoff * 2, &sender);
    }
    assert_eq!(sender.outbox().unwrap()[0].stage, Stage::InFlight);
    drop(sender);

    let [sender, receiver] = start(&open);
    let pending = sender.outbox().unwrap()[0];
    assert_eq!((pending.id, pending.attempts, pending.may_have_arrived), (id, 2, true));
    join(&sender, &receiver);
    assert_delivered(&sender, &[id]);
    assert_eq!(take_texts(&receiver, 1), numbers(1));
}

fn a_corrupt_record_is_set_aside_and_the_rest_goes_on<S: ClientStore + 'static>(
    open: impl Fn(usize) -> S,
) {
    use reprise_client::{Failure, Notice, Outcome};

    let ids = send_numbers(&start(&open)[0], bob(), 3);
    let (damaged, mut record) = open(0).records_of(bob().peer()).unwrap().remove(1);
    record[3] ^= 1;
    open(0).commit(put([(damaged, record)])).unwrap();

    let [sender, receiver] = start(&open);
    assert_eq!(sender.notice(PATIENCE).unwrap(), Some(Notice::Corrupt(damaged)));
    let lost = Outcome::Failed { reason: Failure::Corrupt, may_have_arrived: true };
    assert_eq!(take_event(&sender), (ids[1], lost));
    join(&sender, &receiver);
    assert_eq!(take_texts(&receiver, 2), ["0", "2"]);
    assert_delivered(&sender, &[ids[0], ids[2]]);
}
