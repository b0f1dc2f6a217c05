//! The handle that an app holds.

mod groups;
mod links;
mod read;
mod send;

use std::mem;

use parking_lot::Mutex;
use reprise_client::{Address, StoreKey};

use crate::{
    error::{RepriseError, Result},
    link::Pump,
    options::Options,
};

/// An outbox and an inbox, and the threads that serve them. Every call blocks, and any thread may
/// make it.
#[derive(uniffi::Object)]
pub struct Client {
    pub(crate) inner: reprise_client::Client,
    pumps: Mutex<Vec<Pump>>,
}

#[uniffi::export]
impl Client {
    /// Opens the store in `folder`, or makes one, with a new identity, under `key`. The key is 32
    /// random bytes, which the app keeps somewhere else.
    #[uniffi::constructor(default(options))]
    pub fn new(folder: String, key: Vec<u8>, options: Options) -> Result<Self> {
        let key = key[..].try_into().map(StoreKey::from_bytes).map_err(|_| {
            RepriseError::InvalidInput(format!("a key has 32 bytes, and this has {}", key.len()))
        })?;
        let inner = reprise_client::Client::open(folder, &key, options.into())?;
        Ok(Self { inner, pumps: Mutex::default() })
    }

    /// What others write to.
    pub fn address(&self) -> Address {
        self.inner.address()
    }

    /// What two people compare, by voice or side by side, to be sure of each other's address.
    pub fn safety_number(&self, other: Address) -> Result<String> {
        Ok(self.inner.safety_number(other).to_string())
    }

    /// Stops every thread and frees the store. Calls that are waiting, and any made later, fail.
    /// What is queued stays queued. It waits for any transport that is in the middle of a send.
    pub fn shut_down(&self) {
        self.inner.close();
        let pumps = mem::take(&mut *self.pumps.lock());
        pumps.into_iter().for_each(Pump::join);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.shut_down();
    }
}
