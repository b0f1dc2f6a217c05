//! Pairing with leaves. Any link to a leaf's address will do, before or after these calls.

use std::time::{Duration, Instant};

use super::Client;
use crate::{Address, Label, LeafInfo, Report, Result};

impl Client {
    /// Pairs with the leaf that bears `label`, and waits up to `timeout` for it to confirm. The
    /// attempt is on disk, and goes on until the leaf takes or refuses the label, or it is
    /// [unpaired](Self::unpair).
    ///
    /// Pairing again gives the two new keys and the leaf this clock's date, and loses no message.
    pub fn pair(&self, label: &Label, timeout: Duration) -> Result<()> {
        let (label, until) = (label.clone(), Instant::now().checked_add(timeout));
        self.0.host.call(move |host, reply| host.pair(label, until, reply))
    }

    /// Cancels what is pending for a leaf, and deletes the keys that the two share. The leaf is told
    /// when there is a link, and does the same. Doing it twice is harmless.
    pub fn unpair(&self, leaf: Address) -> Result<()> {
        self.change(move |host| host.unpair(leaf))
    }

    /// Asks a leaf how it stands, and waits up to `timeout` for it to say. Neither end stores anything.
    pub fn probe(&self, leaf: Address, timeout: Duration) -> Result<Report> {
        let until = Instant::now().checked_add(timeout);
        self.0.host.call(move |host, reply| host.probe(leaf, until, reply))
    }

    /// The leaves that it is paired with, or is pairing or unpairing.
    pub fn leaves(&self) -> Result<Vec<LeafInfo>> {
        self.0.host.look(|host| Ok(host.leaves.list()))
    }
}
