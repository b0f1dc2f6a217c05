//! Links to whoever else is on the local network, found by multicast DNS.
//!
//! Each device announces a random name and a port. Of any two, the one whose name sorts first
//! connects, so a pair has one connection.

mod discovery;
mod neighbours;
mod subnet;

use std::{
    io,
    net::{Ipv4Addr, TcpListener},
    thread,
    time::{Duration, Instant},
};

use super::{Stop, Tcp, socket, tcp::Endpoint};
use crate::{Address, host::Remote};
use discovery::Discovery;
use neighbours::Neighbours;

/// A neighbour that fails this many times in a row gives up its place, until it is announced again.
const TRIES: u32 = 4;
/// Doubled by each failure in a row.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A connection that lasted this long was no failure.
const STEADY: Duration = Duration::from_secs(20);

/// The limits of links to nearby devices.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Nearby {
    /// Its `max_connections` bounds those that are accepted, and again those that are made.
    pub tcp: Tcp,
    /// How many of each may be with one IP address, since identities cost nothing.
    pub max_per_ip: usize,
    /// The port to listen on, for a firewall's sake. 0 takes any.
    pub port: u16,
}

impl Default for Nearby {
    fn default() -> Self {
        // A device that is carried out of range says no goodbye, so its silence is noticed soon.
        let idle_timeout = Duration::from_secs(15);
        let tcp = Tcp { max_connections: 32, idle_timeout, ..Tcp::default() };
        Self { tcp, max_per_ip: 8, port: 0 }
    }
}

pub(crate) struct Presence {
    socket: TcpListener,
    discovery: Discovery,
    options: Nearby,
}

impl Presence {
    pub fn announce(options: Nearby, name: u64) -> io::Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::UNSPECIFIED, options.port))?;
        let discovery = Discovery::start(name, socket.local_addr()?.port())?;
        Ok(Self { socket, discovery, options })
    }

    pub fn meet_neighbours(&self, host: &Remote, stop: &Stop, me: Address) {
        let Nearby { tcp, max_per_ip, .. } = self.options;
        let endpoint = &Endpoint { host, stop, me, options: tcp };
        let neighbours = &Neighbours::new(tcp.max_connections, max_per_ip);
        thread::scope(|scope| {
            let named = |name: &str| thread::Builder::new().name(name.into());
            let share = move |ip| if subnet::is_local(ip) { max_per_ip } else { 0 };
            let listen = move || endpoint.listen(&self.socket, share);
            if let Err(error) = named("reprise-listen").spawn_scoped(scope, listen) {
                return endpoint.report(None, "listening", error);
            }
            self.discovery.watch(stop, |name, addresses| {
                if let Some(place) = neighbours.update(name, addresses) {
                    let visit = move || visit(endpoint, &place);
                    named("reprise-visit").spawn_scoped(scope, visit).ok();
                }
            });
        });
    }
}

fn visit(endpoint: &Endpoint, neighbour: &neighbours::Place) {
    let mut failures = 0;
    while failures < TRIES && !endpoint.stop.is_raised() {
        let addresses = neighbour.addresses();
        if addresses.is_empty() {
            return;
        }
        let dialled = socket::dial(&addresses[..], endpoint.options.hello_timeout, endpoint.stop);
        let began = Instant::now();
        // Neighbours come and go, and `Notice::Reachable` says so.
        dialled.and_then(|stream| endpoint.serve(stream, None)).ok();
        failures = if began.elapsed() < STEADY { failures + 1 } else { 0 };
        endpoint.stop.sleep(FIRST_PAUSE * 2u32.pow(failures));
    }
}
