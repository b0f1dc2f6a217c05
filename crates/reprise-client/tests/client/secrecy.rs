//! What a thief finds on the disk, and an eavesdropper on a link.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use reprise_client::{
    Client, Config, Error, Message, StoreError, StoreKey,
    store::{Batch, Key, SqliteStore, Store},
};
use rusqlite::Connection;
use sha2::{Digest, Sha256};
use tempfile::tempdir;

use crate::support::*;

const SECRET: &str = "the key is under the mat";

fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.is_dir() {
        true => files_in(&path),
        false => [(path.clone(), fs::read(path).unwrap())].into(),
    };
    paths.filter(|path| !path.ends_with("spare")).flat_map(read).collect()
}

fn is_in(folder: &Path, part: &[u8]) -> bool {
    files_in(folder).values().any(|bytes| holds(bytes, part))
}

fn refusal(opened: Result<Client, Error>) -> StoreError {
    match opened {
        Err(Error::Store(error)) => error,
        other => panic!("{other:?}"),
    }
}

#[test]
fn no_message_file_or_address_can_be_read_on_either_disk_or_on_the_link() {
    let folder = tempdir().unwrap();
    let sender = on_disk(folder.path().join("alice"), config(alice()));
    let receiver = on_disk(folder.path().join("bob"), config(bob()));
    let file = SECRET.repeat(1_000);
    let ids = [
        sender.send(bob(), Message::new(SECRET).key(SECRET)).unwrap(),
        sender.send_reader(bob(), file.as_bytes(), Message::new(SECRET)).unwrap(),
    ];
    let assert_unreadable = || {
        for part in [SECRET.as_bytes(), &alice().to_bytes(), &bob().to_bytes()] {
            assert!(!is_in(folder.path(), part));
        }
    };
    assert_unreadable();

    let overheard = join_overheard(&sender, &receiver);
    assert_delivered(&sender, &ids);
    assert_unreadable();
    assert!(overheard.lock().len() > file.len() && !holds(&overheard.lock(), SECRET.as_bytes()));
    let arrived = receiver.receive_many(2, NO_WAIT).unwrap();
    assert!(arrived.iter().map(|message| &message.payload[..]).eq([SECRET.as_bytes(); 2]));
}

#[test]
fn a_wrong_key_is_named_and_touches_nothing() {
    let (folder, copy) = (tempdir().unwrap(), tempdir().unwrap());
    let client = on_disk(&folder, config(alice()));
    let ids = send_numbers(&client, bob(), 1);
    // A copy of a folder that is open is what a crash leaves: a log that has yet to be replayed.
    for (path, bytes) in files_in(folder.path()) {
        fs::write(copy.path().join(path.file_name().unwrap()), bytes).unwrap();
    }
    let before = files_in(copy.path());

    let opened = Client::open(&copy, &StoreKey::generate().unwrap(), config(alice()));
    assert_eq!(refusal(opened), StoreError::WrongKey);
    assert!(files_in(copy.path()) == before);
    assert_eq!(on_disk(&copy, config(alice())).outbox().unwrap()[0].id, ids[0]);
}

#[test]
fn a_header_that_is_damaged_or_gone_is_not_taken_for_a_wrong_key_or_a_new_store() {
    let folder = tempdir().unwrap();
    drop(on_disk(&folder, config(alice())));
    let open = || refusal(Client::open(&folder, &store_key(), config(alice())));
    let mut header = fs::read(folder.path().join("header")).unwrap();
    header[10] ^= 1;
    fs::write(folder.path().join("header"), header).unwrap();
    assert!(matches!(open(), StoreError::Damaged(why) if why.contains("checksum")));
    fs::remove_file(folder.path().join("header")).unwrap();
    assert!(matches!(open(), StoreError::Damaged(why) if why.contains("missing")));
}

#[test]
fn no_changed_header_opens_even_with_a_right_checksum() {
    let folder = tempdir().unwrap();
    drop(on_disk(&folder, config(alice())));
    let file = folder.path().join("header");
    let header = fs::read(&file).unwrap();
    let (valid, _) = header.split_last_chunk::<32>().unwrap();
    for fields in mutants::of(valid, 500).filter(|fields| fields != valid) {
        fs::write(&file, [&fields[..], &Sha256::digest(&fields)].concat()).unwrap();
        refusal(Client::open(&folder, &store_key(), config(alice())));
    }
    fs::write(&file, header).unwrap();
    on_disk(&folder, config(alice()));
}

#[test]
fn a_store_keeps_the_identity_that_it_was_first_opened_with() {
    let [made, other, supplied] = [(); 3].map(|()| tempdir().unwrap());
    let addresses = [&made, &made, &other].map(|at| on_disk(at, Config::default()).address());
    assert!(addresses[0] == addresses[1] && addresses[0] != addresses[2]);
    assert_eq!(on_disk(&supplied, config(alice())).address(), alice());

    for (folder, config) in
        [(&made, config(alice())), (&supplied, config(bob())), (&supplied, Config::default())]
    {
        assert_eq!(refusal(Client::open(folder, &store_key(), config)), StoreError::WrongIdentity);
    }
}

#[test]
fn a_record_does_not_open_under_another_records_key() {
    let folder = tempdir().unwrap();
    let open = || SqliteStore::open(&folder, &store_key(), None).unwrap();
    let keys = [1, 2].map(|name| Key { peer: bob().peer(), name: [name; _] });
    let records = keys.map(|key| (key, Some(vec![7]))).into();
    open().commit(Batch { records, ..Batch::default() }).unwrap();
    let copy = "UPDATE records SET value = (SELECT value FROM records ORDER BY key LIMIT 1)";
    Connection::open(folder.path().join("courier.db")).unwrap().execute(copy, []).unwrap();

    assert_eq!(
        open().records_of(bob().peer()).unwrap(),
        [(keys[0], vec![7]), (keys[1], Vec::new())]
    );
}

#[test]
fn what_is_deleted_is_off_the_disk_in_ten_seconds() {
    let (folder, time) = (tempdir().unwrap(), Time::default());
    let id = on_disk(&folder, config(alice())).send(bob(), Message::new(noise(50_000))).unwrap();
    let largest = "SELECT value FROM records ORDER BY length(value) DESC LIMIT 1";
    let database = Connection::open(folder.path().join("courier.db")).unwrap();
    let stored: Vec<u8> = database.query_row(largest, [], |row| row.get(0)).unwrap();
    drop(database);
    let remains = || stored.chunks_exact(5_000).any(|part| is_in(folder.path(), &part[..16]));

    let client = on_disk(&folder, time.config(alice()));
    client.cancel(id).unwrap();
    assert!(remains());
    time.pass(Duration::from_secs(10), &client);
    client.stats().unwrap();
    assert!(!remains());
}
