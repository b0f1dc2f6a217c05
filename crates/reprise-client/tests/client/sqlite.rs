//! What only a store on disk has: an owner, a schema and a size.

use std::{fs, iter, path::Path};

use reprise_client::{Acknowledge, Answer, Client, Error, Message, MessageId, Outcome, StoreError};
use rusqlite::Connection;
use tempfile::tempdir;

use crate::support::*;

fn open(folder: &Path) -> Result<Client, StoreError> {
    Client::open(folder, &store_key(), config(alice())).map_err(|error| match error {
        Error::Store(error) => error,
        other => panic!("{other}"),
    })
}

fn database(folder: &Path) -> Connection {
    Connection::open(folder.join("courier.db")).unwrap()
}

#[test]
fn a_folder_has_one_owner_until_its_last_handle_is_dropped() {
    let folder = tempdir().unwrap();
    let first = open(folder.path()).unwrap();
    let clone = first.clone();
    drop(first);
    assert_eq!(open(folder.path()).unwrap_err(), StoreError::InUse(folder.path().into()));

    drop(clone);
    let second = open(folder.path()).unwrap();
    second.close();
    open(folder.path()).unwrap();
}

#[test]
fn a_file_that_is_no_database_is_refused_and_left_alone() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("courier.db");
    open(folder.path()).unwrap();
    fs::write(&path, noise(10_000)).unwrap();

    assert!(matches!(open(folder.path()), Err(StoreError::Damaged(_))));
    assert!(fs::read(path).unwrap() == noise(10_000));
}

#[test]
fn a_damaged_row_is_kept_in_a_table_of_its_own() {
    let folder = tempdir().unwrap();
    open(folder.path()).unwrap().send(bob(), Message::new(noise(50_000))).unwrap();
    let damage = "UPDATE records SET value = 'oops' WHERE length(value) > 50000";
    assert_eq!(database(folder.path()).execute(damage, []), Ok(1));

    assert_eq!(open(folder.path()).unwrap().stats().unwrap().courier.corrupt, 1);
    assert_eq!(open(folder.path()).unwrap().stats().unwrap().courier.corrupt, 0);
    let kept =
        database(folder.path()).query_row("SELECT value FROM set_aside", [], |row| row.get(0));
    assert_eq!(kept, Ok(String::from("oops")));
}

#[test]
fn a_full_store_refuses_by_name_then_drains_and_has_room_again() {
    const QUOTA: u64 = 512 << 10;
    for bytes in [1_000, 60_000] {
        let (folder, mut config) = (tempdir().unwrap(), config(alice()));
        config.quota = Some(QUOTA);
        let sender = on_disk(folder.path(), config);
        let fill = || -> Vec<MessageId> {
            let send = || match sender.send(bob(), Message::new("x".repeat(bytes))) {
                Err(Error::Store(StoreError::Full)) => None,
                sent => Some(sent.unwrap()),
            };
            iter::from_fn(send).take(400).collect()
        };
        let ids = fill();
        assert!((1..400).contains(&ids.len()), "{} fitted", ids.len());
        assert_eq!(sender.outbox().unwrap().len(), ids.len());

        let receiver = in_memory(bob());
        join(&sender, &receiver);
        assert_delivered(&sender, &ids);
        take_texts(&receiver, ids.len());
        assert_idle(&receiver);

        receiver.close();
        // These are sealed as they are sent, and so take twice the room.
        assert!(fill().len() >= ids.len() / 3);
        sender.close();
        assert!(fs::metadata(folder.path().join("courier.db")).unwrap().len() <= QUOTA);
    }
}

/// A full disk has only the spare file's room in which to write that they have left.
#[test]
fn sending_a_window_of_large_messages_takes_less_room_than_the_spare_file() {
    let folder = tempdir().unwrap();
    let messages = vec![Message::new(noise(60_000)); 200];
    introduce(&open(folder.path()).unwrap(), &in_memory(bob()));
    assert!(open(folder.path()).unwrap().send_all(bob(), messages).iter().all(Result::is_ok));

    let sender = open(folder.path()).unwrap();
    sender.attach(link_to(bob())).unwrap().take(PATIENCE).unwrap();
    assert!(sender.outbox().unwrap()[100].may_have_arrived);
    let size = |name| fs::metadata(folder.path().join(name)).unwrap().len();
    assert!(size("courier.db-wal") < size("spare"), "{}", size("courier.db-wal"));
}

#[test]
fn a_full_store_has_room_for_events_that_are_larger_than_their_messages() {
    let (folder, mut full, mut answering) = (tempdir().unwrap(), config(alice()), config(bob()));
    (full.quota, answering.delivery.acknowledge) = (Some(256 << 10), Acknowledge::WhenAnswered);
    let sender = on_disk(folder.path(), full);
    let sent = iter::from_fn(|| sender.send(bob(), Message::new(noise(1_000))).ok());
    let ids: Vec<_> = sent.take(400).collect();

    let (receiver, answer) = (Client::in_memory(answering).unwrap(), noise(Answer::MAX_BYTES));
    join(&sender, &receiver);
    for &id in &ids[..10] {
        let question = receiver.receive(PATIENCE).unwrap().unwrap();
        receiver.answer(question.id, Answer::Accept(answer.clone())).unwrap();
        assert_eq!(question.id, id.at_other_end(alice().peer()));
    }
    for &id in &ids[..10] {
        assert!(take_event(&sender) == (id, Outcome::Delivered { answer: answer.clone() }));
    }
}
