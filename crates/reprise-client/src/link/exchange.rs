//! The asking end of a link that is requests and responses, as HTTP is.

use std::{io, time::Duration};

use super::{Link, LinkInfo, Packet, Stop};
use crate::{Address, Named, Notice, host::Remote};

/// A request or a response holds this much and one packet more: a window of a file's chunks.
pub(crate) const EXCHANGE_BYTES: usize = 256 << 10;
/// A response that held something may have more behind it. This wait lets its replies be made.
const FOLLOW_UP: Duration = Duration::from_millis(50);

/// How a request-and-response link behaves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exchange {
    /// Of a peer's links that work, the cheapest is used.
    pub cost: u32,
    /// The peer cannot write unasked, so with nothing to send it is still asked this often.
    pub ask_every: Duration,
    /// The longest wait after a request has failed.
    pub max_backoff: Duration,
}

impl Default for Exchange {
    fn default() -> Self {
        Self { cost: 20, ask_every: Duration::from_secs(5), max_backoff: Duration::from_secs(30) }
    }
}

pub(crate) fn keep_asking(
    host: &Remote,
    stop: &Stop,
    peer: Address,
    options: Exchange,
    mut exchange: impl FnMut(Vec<Packet>) -> io::Result<Vec<Packet>>,
) {
    let session = || {
        // The link is up only once the peer has answered, so that no message counts as having left
        // a device that is offline.
        let mut response = exchange(Vec::new())?;
        let info = LinkInfo { cost: options.cost, ..LinkInfo::to(peer.peer()) };
        let link =
            Link::attach_with_buffer(host, info, EXCHANGE_BYTES).map_err(io::Error::other)?;
        let interrupted = link.clone();
        let _armed = stop.arm(move || interrupted.close());
        loop {
            let pause = if response.is_empty() { options.ask_every } else { FOLLOW_UP };
            let request = link.deliver(response).and_then(|()| link.take(pause));
            let Ok(request) = request else { return Ok(()) };
            response = exchange(request)?;
        }
    };
    stop.keep_trying(options.max_backoff, session, |error| {
        host.notices.post(Notice::LinkFailed { peer: Some(peer), reason: error.to_string() });
    });
}
