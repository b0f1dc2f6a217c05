//! Ways to a peer: a relay, the local network, TCP, requests and responses, or anything else that moves packets.

pub(crate) mod exchange;
pub(crate) mod line;
pub(crate) mod nearby;
mod pipe;
pub(crate) mod relay;
mod serial;
mod socket;
mod task;
pub(crate) mod tcp;

use std::{sync::Arc, time::Duration};

pub(crate) use exchange::EXCHANGE_BYTES;
pub use exchange::Exchange;
pub use line::Called;
pub use nearby::Nearby;
pub(crate) use pipe::{Fill, Pipe};
pub use relay::Relay;
use reprise_courier::LinkId;
pub use reprise_courier::{LinkInfo, Mtu};
pub use serial::Serial;
pub(crate) use task::Stop;
pub use task::Task;
pub use tcp::{Listener, Tcp};

use crate::{
    Result,
    host::{Event, Host, MAX_PACKETS_PER_EVENT, Remote},
};

/// A message may find a link's buffer full of a file, so it holds this many packets at most,
const BUFFER_PACKETS: usize = 64;
/// and this many bytes: enough for a window of short messages to leave in one write.
const BUFFER_BYTES: usize = 64 << 10;

/// Bytes that a link moves whole or not at all.
pub type Packet = Vec<u8>;

/// A way to one peer that is up. The app [takes](Self::take) packets from it and carries them
/// across, and [delivers](Self::deliver) those that come back. It may lose, repeat or reorder them.
///
/// A clone is the same link, for another thread; dropping the last [closes](Self::close) it.
#[derive(Debug, Clone)]
pub struct Link(Arc<Attached>);

#[derive(Debug)]
struct Attached {
    id: LinkId,
    pipe: Arc<Pipe>,
    host: Remote,
}

/// The link is down, or its client is closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the link is closed")]
pub struct LinkClosed;

impl Link {
    pub(crate) fn attach(host: &Remote, info: LinkInfo) -> Result<Self> {
        let buffer = info.mtu.get().saturating_mul(BUFFER_PACKETS).min(BUFFER_BYTES);
        Self::attach_with_buffer(host, info, buffer)
    }

    fn attach_with_buffer(host: &Remote, info: LinkInfo, buffer: usize) -> Result<Self> {
        Self::bring_up(host, buffer, move |host, pipe| host.attach(info, pipe))
    }

    fn to_relay(host: &Remote, name: String) -> Result<Self> {
        Self::bring_up(host, BUFFER_BYTES, move |host, pipe| host.attach_relay(&name, pipe))
    }

    fn bring_up(
        host: &Remote,
        buffer: usize,
        attach: impl FnOnce(&mut Host, Arc<Pipe>) -> Result<LinkId> + Send + 'static,
    ) -> Result<Self> {
        let pipe = Arc::new(Pipe::new(buffer));
        let hosts_end = pipe.clone();
        let id = host.call(move |host, reply| reply.send(attach(host, hosts_end)))?;
        Ok(Self(Arc::new(Attached { id, pipe, host: host.clone() })))
    }

    /// The packets that are to be sent, none larger than the MTU, waiting up to `timeout` for one.
    /// The client makes only a few ahead, so taking them slowly is all the back-pressure it needs.
    pub fn take(&self, timeout: Duration) -> Result<Vec<Packet>, LinkClosed> {
        let taken = self.0.pipe.take(timeout)?;
        if taken.was_full {
            self.0.host.tell(Event::LinkReady(self.0.id));
        }
        Ok(taken.packets)
    }

    /// Hands over packets that have arrived. Those of one call share a write to the disk. It waits
    /// while the client is behind with this link's earlier ones.
    pub fn deliver(&self, packets: Vec<Packet>) -> Result<(), LinkClosed> {
        self.0.pipe.admit(&packets)?;
        let mut packets = packets.into_iter();
        while packets.len() > 0 {
            let some = packets.by_ref().take(MAX_PACKETS_PER_EVENT).collect();
            self.0.host.tell(Event::Packets(self.0.id, some));
        }
        Ok(())
    }

    /// Takes the link down, for all clones. What was in flight on it goes by another.
    pub fn close(&self) {
        self.0.close();
    }

    /// Whether it is down. Its last packets may still be there to take.
    pub fn is_closed(&self) -> bool {
        self.0.pipe.is_closed()
    }

    fn nudge(&self) {
        self.0.pipe.nudge();
    }
}

impl Attached {
    fn close(&self) {
        self.pipe.close();
        self.host.tell(Event::LinkDown(self.id));
    }
}

impl Drop for Attached {
    fn drop(&mut self) {
        self.close();
    }
}
