//! Links over TCP. Each end says who it is; the node seals every packet, so an impostor gains nothing.

mod connection;
mod framing;

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream},
    thread::{self, ScopedJoinHandle},
    time::Duration,
};

use super::{Stop, Task, socket};
use crate::{Address, Notice, host::Remote};

/// Accepting fails when the process is out of files, which trying again at once would not mend.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// The limits of TCP links.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tcp {
    /// Of a peer's links that work, the cheapest is used.
    pub cost: u32,
    /// How many connections a listener keeps at once. Each takes two threads.
    pub max_connections: usize,
    /// How long connecting may take, and then the hello.
    pub hello_timeout: Duration,
    /// How long the other end may be silent, or take no bytes, before the connection is dropped. A
    /// keepalive is sent after a third of it, so the two ends should agree.
    pub idle_timeout: Duration,
    /// The longest wait before connecting again.
    pub max_backoff: Duration,
}

impl Default for Tcp {
    fn default() -> Self {
        Self {
            cost: 10,
            max_connections: 256,
            hello_timeout: Duration::from_secs(5),
            idle_timeout: Duration::from_secs(45),
            max_backoff: Duration::from_secs(10),
        }
    }
}

/// A socket that accepts connections until it is stopped or its client is closed. Dropping this
/// handle does neither.
#[derive(Debug, Clone)]
pub struct Listener {
    pub(crate) address: SocketAddr,
    pub(crate) task: Task,
}

impl Listener {
    /// Where it listens, with the port that was chosen if 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Closes the socket and every connection that it accepted.
    pub fn stop(&self) {
        self.task.stop();
    }
}

pub(crate) struct Endpoint<'a> {
    pub host: &'a Remote,
    pub stop: &'a Stop,
    pub me: Address,
    pub options: Tcp,
}

impl Endpoint<'_> {
    /// `share` says how many connections an IP address may have.
    pub fn listen(&self, socket: &TcpListener, share: impl Fn(IpAddr) -> usize) {
        // The one portable way to interrupt an accept is to give it a connection.
        let (address, timeout) = (socket.local_addr().map(local), self.options.hello_timeout);
        let _armed = self.stop.arm(move || {
            address.and_then(|address| TcpStream::connect_timeout(&address, timeout)).ok();
        });
        thread::scope(|scope| {
            let mut connections: Vec<(IpAddr, ScopedJoinHandle<_>)> = Vec::new();
            while !self.stop.is_raised() {
                let Ok((stream, from)) = socket.accept() else {
                    self.stop.sleep(ACCEPT_PAUSE);
                    continue;
                };
                connections.retain(|(_, connection)| !connection.is_finished());
                let its_own = connections.iter().filter(|(ip, _)| *ip == from.ip()).count();
                if connections.len() < self.options.max_connections && its_own < share(from.ip()) {
                    let thread = thread::Builder::new().name("reprise-read".into());
                    let serving = thread.spawn_scoped(scope, || self.serve(stream, None));
                    connections.extend(serving.map(|serving| (from.ip(), serving)));
                }
            }
        });
    }

    pub fn connect(&self, peer: Option<Address>, address: &str) {
        let Tcp { hello_timeout, max_backoff, .. } = self.options;
        let session = || self.serve(socket::dial(address, hello_timeout, self.stop)?, peer);
        self.stop.keep_trying(max_backoff, session, |error| self.report(peer, address, error));
    }

    pub fn report(&self, peer: Option<Address>, place: &str, error: io::Error) {
        let reason = format!("{place}: {}", socket::explain(error));
        self.host.notices.post(Notice::LinkFailed { peer, reason });
    }
}

/// Refuses what could never work, without looking the name up: the device may be offline.
pub(crate) fn check_address(address: &str) -> io::Result<()> {
    match address.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => Ok(()),
        _ => Err(io::Error::new(io::ErrorKind::InvalidInput, "an address must be host:port")),
    }
}

fn local(mut address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    address
}
