//! The app's own records, in the client's encrypted store.

use super::Client;
use crate::{Result, SendError};

/// A write holds up every message while it lasts.
const MAX_RECORD_BYTES: u64 = 16 << 20;

impl Client {
    /// What was last [kept](Self::keep_record) under `name`. One that is damaged is `None`, with a
    /// [notice](crate::Notice::Corrupt).
    pub fn record(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let name = apps(name);
        self.0.host.look(move |host| host.record(&name))
    }

    /// Keeps up to 16 MiB under `name`, in place of what was there, and returns once it is on disk.
    pub fn keep_record(&self, name: &str, value: impl Into<Vec<u8>>) -> Result<()> {
        let value = value.into();
        let (bytes, limit) = (value.len() as u64, MAX_RECORD_BYTES);
        if bytes > limit {
            return Err(SendError::TooLarge { bytes, limit }.into());
        }
        self.set_record(name, Some(value))
    }

    /// Deletes a record. Doing it twice is harmless.
    pub fn delete_record(&self, name: &str) -> Result<()> {
        self.set_record(name, None)
    }

    fn set_record(&self, name: &str, value: Option<Vec<u8>>) -> Result<()> {
        let name = apps(name);
        self.0.host.transact(move |host| {
            host.set_record(&name, value);
            Ok(())
        })
    }
}

/// Apart from those of any layer.
fn apps(name: &str) -> String {
    format!("app/{name}")
}
