//! A thread that hashes the files that have arrived, so that the engine's never waits for one.

use std::{
    collections::BTreeSet,
    io::{self, Read},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, Sender},
    },
    thread::JoinHandle,
};

use sha2::{Digest, Sha256};

use super::{Event, Remote, spawn};
use crate::{
    Result,
    store::{BlobId, ClientStore},
};

type Job = (BlobId, Option<Box<dyn Read + Send>>);

pub(super) struct Hasher {
    worker: Option<(Sender<Job>, JoinHandle<()>)>,
    stopping: Arc<AtomicBool>,
    /// Each restore asks again for the hashes that are missing.
    under_way: BTreeSet<BlobId>,
}

impl Hasher {
    pub fn start(host: Remote) -> Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let stopping = Arc::new(AtomicBool::new(false));
        let stop = stopping.clone();
        let thread = spawn("reprise-hasher", move || {
            for (blob, file) in queue {
                host.tell(Event::Hashed(blob, file.and_then(|file| sha256(file, &stop))));
            }
        })?;
        Ok(Self { worker: Some((jobs, thread)), stopping, under_way: BTreeSet::new() })
    }

    pub fn hash(&mut self, blob: BlobId, store: &mut dyn ClientStore) {
        if let Some((jobs, _)) = &self.worker
            && self.under_way.insert(blob)
        {
            jobs.send((blob, store.open_blob(blob).ok())).ok();
        }
    }

    pub fn forget(&mut self, blob: BlobId) {
        self.under_way.remove(&blob);
    }
}

impl Drop for Hasher {
    fn drop(&mut self) {
        self.stopping.store(true, Relaxed);
        if let Some((jobs, thread)) = self.worker.take() {
            drop(jobs);
            thread.join().ok();
        }
    }
}

fn sha256(mut file: impl Read, stopping: &AtomicBool) -> Option<[u8; 32]> {
    let (mut hash, mut buffer) = (Sha256::new(), vec![0; 64 << 10]);
    while !stopping.load(Relaxed) {
        match file.read(&mut buffer) {
            Ok(0) => return Some(hash.finalize().into()),
            Ok(len) => hash.update(&buffer[..len]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(_) => break,
        }
    }
    None
}
