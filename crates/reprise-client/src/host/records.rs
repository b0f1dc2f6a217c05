//! Named records. They go in the engine's next batch, so one call can change a record, send and
//! confirm, and a crash leaves all of that or none.

use std::{collections::BTreeMap, mem};

use super::Host;
use crate::{
    Notice, Result,
    store::{
        Batch, Key,
        named::{self, Stored},
    },
};

/// What has been set since the last commit.
#[derive(Default)]
pub(super) struct Staged(BTreeMap<Key, Option<Vec<u8>>>);

impl Staged {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn move_into(&mut self, mut batch: Batch) -> Batch {
        let wrap = |(key, value): (Key, Option<Vec<u8>>)| (key, value.as_deref().map(named::wrap));
        batch.records.extend(mem::take(&mut self.0).into_iter().map(wrap));
        batch
    }
}

impl Host {
    pub fn record(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let key = named::key(name);
        if let Some(value) = self.staged.0.get(&key) {
            return Ok(value.clone());
        }
        Ok(match named::read(&mut *self.store, key)? {
            Stored::Value(value) => Some(value),
            Stored::Missing => None,
            Stored::Damaged => {
                self.remote.notices.post(Notice::Corrupt(key));
                None
            }
        })
    }

    pub fn set_record(&mut self, name: &str, value: Option<Vec<u8>>) {
        self.staged.0.insert(named::key(name), value);
    }
}
