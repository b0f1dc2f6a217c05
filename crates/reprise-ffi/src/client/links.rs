//! Giving a client ways to its peers.

use std::sync::Arc;

use reprise_client::{
    Address, Named,
    link::{LinkInfo, Mtu, Relay},
};

use super::Client;
use crate::{
    error::{RepriseError, Result},
    link::{Link, Pump, Task, Transport},
};

#[uniffi::export]
impl Client {
    /// Keeps a connection to the relay of the server at `url`. It returns at once, and failures are
    /// notices. `extra_roots` are certificates in PEM, to trust as well as the web's authorities.
    #[uniffi::method(default(extra_roots = None))]
    pub fn use_relay(&self, url: String, extra_roots: Option<String>) -> Result<Task> {
        let mut options = Relay::default();
        options.extra_roots = extra_roots;
        Ok(Task(self.inner.use_relay_with(&url, options)?))
    }

    /// Announces this device on the local network, and keeps a link to each other that does.
    /// Whoever is on that network can learn this client's address.
    pub fn find_nearby(&self) -> Result<Task> {
        Ok(Task(self.inner.find_nearby()?))
    }

    /// Brings up a link to `peer` whose packets, of up to `mtu` bytes, the app moves itself. Of a
    /// peer's links that work, the one with the lowest `cost` is used.
    #[uniffi::method(default(cost = 20))]
    pub fn attach(
        &self,
        peer: Address,
        transport: Arc<dyn Transport>,
        mtu: u32,
        cost: u32,
    ) -> Result<Link> {
        let mtu = Mtu::new(mtu as usize).ok_or_else(|| {
            RepriseError::InvalidInput(format!("an MTU is at least {} bytes", Mtu::MIN.get()))
        })?;
        let mut pumps = self.pumps.lock();
        let link = self.inner.attach(LinkInfo { peer: peer.peer(), mtu, cost })?;
        pumps.retain(Pump::is_running);
        pumps.push(Pump::start(link.clone(), transport)?);
        Ok(Link(link))
    }
}
