//! Links over TCP. They are neither encrypted nor authenticated: each end is who it says it is.

mod connection;
mod framing;

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs},
    thread::{self, ScopedJoinHandle},
    time::Duration,
};

use super::{Stop, Task};
use crate::{PeerId, host::Remote};

/// Accepting fails when the process is out of files, which trying again at once would not mend.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// The limits of TCP links.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
    pub me: PeerId,
    pub options: Tcp,
}

impl Endpoint<'_> {
    pub fn listen(&self, socket: &TcpListener, address: SocketAddr) {
        // The one portable way to interrupt an accept is to give it a connection.
        let timeout = self.options.hello_timeout;
        let _armed =
            self.stop.arm(move || drop(TcpStream::connect_timeout(&local(address), timeout)));
        thread::scope(|scope| {
            let mut connections: Vec<ScopedJoinHandle<_>> = Vec::new();
            while !self.stop.is_raised() {
                let Ok((stream, _)) = socket.accept() else {
                    self.stop.sleep(ACCEPT_PAUSE);
                    continue;
                };
                connections.retain(|connection| !connection.is_finished());
                if connections.len() < self.options.max_connections {
                    let thread = thread::Builder::new().name("reprise-read".into());
                    connections.extend(thread.spawn_scoped(scope, || self.serve(stream, None)));
                }
            }
        });
    }

    pub fn connect(&self, peer: PeerId, address: &str) {
        self.stop.keep_trying(self.host, peer, self.options.max_backoff, || {
            let served = self.dial(address).and_then(|stream| self.serve(stream, Some(peer)));
            served.map_err(|error| io::Error::new(error.kind(), format!("{address}: {error}")))
        });
    }

    /// The name is looked up each time, since a device that moves gets other answers.
    fn dial(&self, address: &str) -> io::Result<TcpStream> {
        let mut last = Err(io::Error::other("the name has no address"));
        for address in address.to_socket_addrs()? {
            last = TcpStream::connect_timeout(&address, self.options.hello_timeout);
            if last.is_ok() || self.stop.is_raised() {
                break;
            }
        }
        last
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
