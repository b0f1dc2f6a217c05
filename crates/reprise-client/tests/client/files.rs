use std::{
    fs,
    io::{self, Read},
};

use reprise_client::{Client, Error, Message, Notice, SendError};
use tempfile::tempdir;

use crate::support::*;

#[test]
fn a_file_arrives_with_progress_and_leaves_nothing_behind() {
    for size in [0, 1, 1_000_003] {
        let folder = tempdir().unwrap();
        let path = |name| folder.path().join(name);
        let sender = on_disk(path("alice"), config(alice()));
        let receiver = on_disk(path("bob"), config(bob()));
        fs::write(path("original"), noise(size)).unwrap();
        let id = sender.send_file(bob(), path("original"), Message::new("photo")).unwrap();
        fs::remove_file(path("original")).unwrap();

        join(&sender, &receiver);
        let message = receiver.receive(PATIENCE).unwrap().unwrap();
        receiver.save_file(&message, path("copy")).unwrap();
        assert!(message.payload == b"photo" && fs::read(path("copy")).unwrap() == noise(size));
        assert_delivered(&sender, &[id]);
        receiver.confirm(message.id).unwrap();
        assert!(matches!(receiver.open_file(&message), Err(Error::NoFile)));
        assert_eq!([blob_count(&path("alice")), blob_count(&path("bob"))], [0, 0]);

        let progress = std::iter::from_fn(|| receiver.notice(NO_WAIT).unwrap())
            .filter(|notice| matches!(notice, Notice::Receiving { .. }));
        let whole = Notice::Receiving { id: message.id, done: size as u64, total: size as u64 };
        assert!(progress.eq([whole]));
    }
}

#[test]
fn a_damaged_file_leaves_the_destination_as_it_was() {
    let (store, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let (sender, receiver) = (in_memory(alice()), on_disk(store.path(), config(bob())));
    join(&sender, &receiver);
    sender.send_reader(bob(), &noise(200_000)[..], Message::default()).unwrap();
    let message = receiver.receive(PATIENCE).unwrap().unwrap();
    let blob = fs::read_dir(store.path().join("blobs")).unwrap().next().unwrap().unwrap().path();
    fs::File::options().write(true).open(blob).unwrap().set_len(150_000).unwrap();

    let path = folder.path().join("copy");
    fs::write(&path, "old").unwrap();
    let failure = receiver.save_file(&message, &path).unwrap_err().to_string();
    assert!(failure.contains("damaged"), "{failure}");
    assert!(fs::read(path).unwrap() == b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_file_that_is_not_queued_leaves_no_blob() {
    struct Unplugged;

    impl Read for Unplugged {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("unplugged"))
        }
    }

    let (folder, mut config) = (tempdir().unwrap(), config(alice()));
    config.delivery.media_outbox.bytes = 1_000;
    let client = on_disk(folder.path(), config);
    let send = |file: &mut dyn Read, key: &str| {
        client.send_reader(bob(), file, Message::default().key(key))
    };
    let id = send(&mut &b"first"[..], "key").unwrap();

    assert_eq!(send(&mut &b"again"[..], "key").unwrap(), id);
    let failures = [
        send(&mut io::repeat(0), "endless"),
        send(&mut b"half".chain(Unplugged), "broken"),
        send(&mut &b"fine"[..], &"long".repeat(100)),
    ];
    assert!(matches!(
        failures,
        [
            Err(Error::Refused(SendError::TooLarge { limit: 984, .. })),
            Err(Error::Io { .. }),
            Err(Error::Refused(SendError::KeyTooLong)),
        ]
    ));
    assert_eq!((blob_count(folder.path()), client.outbox().unwrap().len()), (1, 1));
}

#[test]
fn a_file_that_is_missing_or_can_never_fit_is_refused_by_name() {
    let (folder, mut config) = (tempdir().unwrap(), config(alice()));
    config.delivery.media_outbox.bytes = 1_000;
    let (client, path) = (Client::in_memory(config).unwrap(), folder.path().join("film"));
    let refusal = || client.send_file(bob(), &path, Message::default()).unwrap_err().to_string();
    assert!(refusal().starts_with(&format!("cannot read {}: ", path.display())));

    fs::File::create(&path).unwrap().set_len(5_000_000).unwrap();
    assert_eq!(refusal(), "the message was refused: it has 5000000 bytes, and the limit is 984");
}
