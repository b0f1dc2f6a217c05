//! The list of leaves, in the store. It goes in the node's batches, so a pairing and its keys come
//! and go together.

use std::{array, mem};

use reprise_courier::codec::{DecodeError, decode, encode};

use super::{Leaves, Wish};
use crate::{
    Notice, PeerId, StoreError,
    host::Host,
    store::{Batch, Key, LoadError},
};

/// Its peer is the curve's neutral point, which is no address, so the node never loads it.
fn key() -> Key {
    let peer = PeerId::from_bytes(array::from_fn(|at| u8::from(at == 0)));
    Key { peer, name: [Key::LAZY_FROM; _] }
}

impl Leaves {
    pub(in crate::host) fn has_changed(&self) -> bool {
        self.has_changed
    }

    pub(in crate::host) fn add_changes(&mut self, mut batch: Batch) -> Batch {
        if mem::take(&mut self.has_changed) {
            batch.records.push((key(), Some(encode(&self.known))));
        }
        batch
    }
}

impl Host {
    pub(super) fn save_leaves(&mut self) {
        self.leaves.has_changed = true;
    }

    /// If the list is damaged, each leaf has to be paired again.
    pub(in crate::host) fn restore_leaves(&mut self) -> Result<(), StoreError> {
        let record = self.store.records_of(key().peer)?.into_iter().find(|it| it.0 == key());
        self.leaves.known = match record.map(|(_, bytes)| decode(&bytes)).transpose() {
            Ok(known) => known.unwrap_or_default(),
            Err(DecodeError::Version(format)) => return Err(LoadError { format }.into()),
            Err(DecodeError::Damaged) => {
                self.remote.notices.post(Notice::Corrupt(key()));
                Default::default()
            }
        };
        self.leaves.has_changed = false;
        // What was said on the way to a pairing may rest on keys that were not stored.
        let paired = self.leaves.known.iter().filter(|(_, known)| known.wish == Wish::Talk);
        let paired: Vec<_> = paired.map(|(&leaf, _)| leaf).collect();
        self.redial(|line| !paired.contains(&line.leaf));
        Ok(())
    }
}
