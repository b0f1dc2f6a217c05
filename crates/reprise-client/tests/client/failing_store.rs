//! A client whose store fails when the test says so.

use std::{
    collections::BTreeSet,
    io::{self, Read},
    sync::{Arc, mpsc},
    thread,
};

use parking_lot::Mutex;
use reprise_client::{
    Client, Error, Message, Notice, PeerId, StoreError,
    store::{Batch, BlobId, ClientStore, Draft, InMemory, Key, Store},
};

use crate::support::*;

type Commit = Box<dyn FnMut(&mut InMemory, Batch) -> Result<(), StoreError> + Send>;

#[derive(Clone, Default)]
pub struct Faulty {
    store: InMemory,
    commit: Arc<Mutex<Option<Commit>>>,
    unreadable: Arc<Mutex<bool>>,
}

impl Faulty {
    fn start() -> (Self, Client) {
        let store = Self::default();
        (store.clone(), Client::with_store(store, config(alice())).unwrap())
    }

    pub fn commit_with(
        &self,
        commit: impl FnMut(&mut InMemory, Batch) -> Result<(), StoreError> + Send + 'static,
    ) {
        *self.commit.lock() = Some(Box::new(commit));
    }

    /// Refuses every batch that holds the word.
    fn doom(&self, word: &'static [u8]) {
        self.commit_with(move |store, batch| {
            let mut records = batch.records.iter().filter_map(|(_, record)| record.as_ref());
            let doomed = records.any(|record| record.windows(word.len()).any(|part| part == word));
            if doomed { Err(StoreError::Full) } else { store.commit(batch) }
        });
    }

    fn heal(&self) {
        *self.commit.lock() = None;
        *self.unreadable.lock() = false;
    }
}

pub fn broken() -> StoreError {
    StoreError::Failed("the disk is on fire".into())
}

impl Store for Faulty {
    type Error = StoreError;

    fn commit(&mut self, batch: Batch) -> Result<(), StoreError> {
        match &mut *self.commit.lock() {
            Some(commit) => commit(&mut self.store, batch),
            None => self.store.commit(batch),
        }
    }

    fn peers_needed_at_start(&mut self) -> Result<Vec<PeerId>, StoreError> {
        if *self.unreadable.lock() { Err(broken()) } else { self.store.peers_needed_at_start() }
    }

    fn records_of(&mut self, peer: PeerId) -> Result<Vec<(Key, Vec<u8>)>, StoreError> {
        self.store.records_of(peer)
    }

    fn read_blob(&mut self, blob: BlobId, offset: u64, len: usize) -> Result<Vec<u8>, StoreError> {
        self.store.read_blob(blob, offset, len)
    }

    fn keep_only_blobs(&mut self, blobs: &BTreeSet<BlobId>) -> Result<(), StoreError> {
        self.store.keep_only_blobs(blobs)
    }
}

impl ClientStore for Faulty {
    fn draft_blob(&mut self, blob: BlobId) -> Result<Box<dyn Draft>, StoreError> {
        self.store.draft_blob(blob)
    }

    fn open_blob(&mut self, blob: BlobId) -> Result<Box<dyn Read + Send>, StoreError> {
        self.store.open_blob(blob)
    }

    fn owner(&mut self) -> Result<Option<Vec<u8>>, StoreError> {
        self.store.owner()
    }

    fn set_owner(&mut self, owner: &[u8]) -> Result<(), StoreError> {
        self.store.set_owner(owner)
    }
}

#[test]
fn a_send_that_failed_never_goes_out() {
    let ((store, sender), receiver) = (Faulty::start(), in_memory(bob()));
    join(&sender, &receiver);
    store.doom(b"doomed");
    let failed = sender.send(bob(), Message::new("doomed"));
    assert!(matches!(failed, Err(Error::Store(StoreError::Full))), "{failed:?}");
    await_notice(&sender, |notice| (notice == Notice::StoreFailed(StoreError::Full)).then_some(()));

    store.heal();
    assert_delivered(&sender, &send_numbers(&sender, bob(), 1));
    assert_eq!(take_texts(&receiver, 1), numbers(1));
    assert_idle(&receiver);
}

#[test]
fn a_send_that_landed_although_its_commit_failed_is_a_success() {
    let (store, sender) = Faulty::start();
    store.commit_with(|store, batch| store.commit(batch).and(Err(broken())));

    let id = sender.send(bob(), Message::new("hello")).unwrap();
    assert_eq!(sender.outbox().unwrap()[0].id, id);
}

#[test]
fn a_store_that_cannot_be_read_leaves_one_send_in_doubt_and_may_come_back() {
    let (store, sender) = Faulty::start();
    store.commit_with(|store, batch| store.commit(batch).and(Err(broken())));
    *store.unreadable.lock() = true;
    let send = |key| sender.send(bob(), Message::new(key).key(key));
    assert!(matches!(send("first"), Err(Error::InDoubt(_))));
    assert!(matches!(send("second"), Err(Error::Store(_))));
    assert!(matches!(sender.receive(PATIENCE), Err(Error::Store(_))));

    store.heal();
    // The round that is under way may have tried the store just before it healed.
    sender.stats().ok();
    let id = send("first").unwrap();
    assert!(sender.outbox().unwrap().iter().map(|pending| pending.id).eq([id]));
}

#[test]
fn a_doomed_send_does_not_undo_the_acks_that_came_with_it() {
    let ((store, sender), receiver) = (Faulty::start(), in_memory(bob()));
    introduce(&sender, &receiver);
    let ids = send_numbers(&sender, bob(), 1);
    store.doom(b"doomed");
    sender.send(bob(), Message::new("doomed")).unwrap_err();
    let link = sender.attach(link_to(bob())).unwrap();
    sender.stats().unwrap();
    let acks = receiver.respond(alice(), link.take(PATIENCE).unwrap()).unwrap();

    // Messages are drawn on the caller's thread just before the send, so the two arrive together.
    let doomed = std::iter::once_with(|| {
        link.deliver(acks).unwrap();
        Message::new("doomed")
    });
    sender.send(bob(), Message::new("doomed")).unwrap_err();
    assert!(sender.send_all(bob(), doomed)[0].is_err());
    assert_eq!(sender.settled(NO_WAIT).unwrap().map(|event| event.id), Some(ids[0]));
}

#[test]
fn a_file_that_is_being_copied_survives_a_restore() {
    struct FailsACommit(Client);

    impl Read for FailsACommit {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            self.0.send(bob(), Message::new("doomed")).unwrap_err();
            Ok(0)
        }
    }

    let ((store, sender), receiver) = (Faulty::start(), in_memory(bob()));
    store.doom(b"doomed");
    let file = b"before".chain(FailsACommit(sender.clone())).chain(&b" and after"[..]);
    let id = sender.send_reader(bob(), file, Message::default()).unwrap();

    join(&sender, &receiver);
    assert_delivered(&sender, &[id]);
    let file = receiver.open_file(&receiver.receive(PATIENCE).unwrap().unwrap()).unwrap();
    assert_eq!(io::read_to_string(file).unwrap(), "before and after");
}

#[test]
fn nothing_is_returned_or_sent_before_the_one_commit_that_many_share() {
    let (store, sender) = Faulty::start();
    introduce(&sender, &in_memory(bob()));
    let link = greeted(&sender, link_to(bob()));
    let ((began, commits), (finish, may_finish)) = (mpsc::channel(), mpsc::channel::<()>());
    store.commit_with(move |store, batch| {
        began.send(()).unwrap();
        may_finish.recv().ok();
        store.commit(batch)
    });

    thread::scope(|scope| {
        let sending = scope.spawn(|| send_numbers(&sender, bob(), 100));
        commits.recv().unwrap();
        let early = (sending.is_finished(), link.take(NO_WAIT).unwrap().len());
        drop(finish);
        assert_eq!(early, (false, 0));
    });
    sender.stats().unwrap();
    assert_eq!((commits.try_iter().count(), link.take(NO_WAIT).unwrap().len()), (0, 100));
}
