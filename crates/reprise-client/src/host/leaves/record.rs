//! The list of leaves, in the store. It goes in the node's batches, so a pairing and its keys come
//! and go together.

use reprise_node::wire::{decode, encode};

use super::Wish;
use crate::{
    Notice, StoreError,
    host::Host,
    store::named::{self, Stored},
};

const RECORD: &str = "leaves";

impl Host {
    pub(super) fn save_leaves(&mut self) {
        self.set_record(RECORD, Some(encode(&self.leaves.known)));
    }

    /// If the list is damaged, each leaf has to be paired again.
    pub(in crate::host) fn restore_leaves(&mut self) -> Result<(), StoreError> {
        let key = named::key(RECORD);
        let known = match named::read(&mut *self.store, key)? {
            Stored::Missing => Some(Default::default()),
            Stored::Value(bytes) => decode(&bytes).ok(),
            Stored::Damaged => None,
        };
        if known.is_none() {
            self.remote.notices.post(Notice::Corrupt(key));
        }
        self.leaves.known = known.unwrap_or_default();
        // What was said on the way to a pairing may rest on keys that were not stored.
        let paired = self.leaves.known.iter().filter(|(_, known)| known.wish == Wish::Talk);
        let paired: Vec<_> = paired.map(|(&leaf, _)| leaf).collect();
        self.redial(|line| !paired.contains(&line.leaf));
        Ok(())
    }
}
