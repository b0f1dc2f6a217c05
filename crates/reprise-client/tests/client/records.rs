use std::fs;

use reprise_client::{Error, Notice, SendError};
use tempfile::tempdir;

use crate::support::*;

#[test]
fn a_record_outlasts_the_client_and_is_unreadable_on_disk() {
    let folder = tempdir().unwrap();
    let client = on_disk(&folder, config(alice()));
    client.keep_record("password", "first").unwrap();
    client.keep_record("password", "open sesame").unwrap();
    client.keep_record("empty", []).unwrap();
    client.keep_record("gone", "soon").unwrap();
    client.delete_record("gone").unwrap();
    let too_large = client.keep_record("password", vec![0; (16 << 20) + 1]);
    assert!(matches!(too_large, Err(Error::Refused(SendError::TooLarge { .. }))));
    drop(client);

    let database = fs::read(folder.path().join("courier.db")).unwrap();
    assert!(!holds(&database, b"open sesame") && !holds(&database, b"password"));
    let client = on_disk(&folder, config(alice()));
    let read = ["password", "empty", "gone"].map(|name| client.record(name).unwrap());
    assert_eq!(read, [Some(b"open sesame".into()), Some(Vec::new()), None]);
}

#[test]
fn a_damaged_record_is_reported_and_can_be_replaced() {
    let folder = tempdir().unwrap();
    on_disk(&folder, config(alice())).keep_record("large", noise(5_000)).unwrap();
    let database = rusqlite::Connection::open(folder.path().join("courier.db")).unwrap();
    database.execute("UPDATE records SET value = x'00' WHERE length(value) > 5000", []).unwrap();
    drop(database);

    let client = on_disk(&folder, config(alice()));
    assert_eq!(client.record("large").unwrap(), None);
    assert!(matches!(client.notice(NO_WAIT).unwrap(), Some(Notice::Corrupt(_))));
    client.keep_record("large", "small").unwrap();
    assert_eq!(client.record("large").unwrap(), Some(b"small".into()));
}
