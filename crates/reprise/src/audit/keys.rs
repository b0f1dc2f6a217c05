//! The keys that an audit believes.

use anyhow::{Context, Result};
use parking_lot::Mutex;
use reprise_receipt::PublicKeys;
use reprise_replay::ReplayFile;

use super::server::Server;

pub enum Keys {
    Pinned(PublicKeys),
    /// As the server last gave them. It may make a new one during the audit.
    Published(Mutex<PublicKeys>),
}

impl Keys {
    pub fn of(server: &Server, pinned: Option<PublicKeys>) -> Result<Self> {
        Ok(match pinned {
            Some(keys) => Self::Pinned(keys),
            None => Self::Published(fetch(server)?.into()),
        })
    }

    pub fn to_check(&self, file: &ReplayFile, server: &Server) -> Result<PublicKeys> {
        let mut keys = match self {
            Self::Pinned(keys) => return Ok(keys.clone()),
            Self::Published(keys) => keys.lock(),
        };
        let receipt = file.labels.get("receipt").and_then(|receipt| receipt.as_str());
        if receipt.is_some_and(|receipt| keys.lack_key_of(receipt)) {
            *keys = fetch(server)?;
        }
        Ok(keys.clone())
    }
}

fn fetch(server: &Server) -> Result<PublicKeys> {
    let answer = server.get(&["server"], &[])??;
    PublicKeys::from_json(&String::from_utf8_lossy(&answer)).context("the server's keys")
}
