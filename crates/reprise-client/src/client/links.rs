//! Giving a client ways to its peers.

use std::{
    io,
    net::{TcpListener, ToSocketAddrs},
};

use super::Client;
use crate::{
    Address, Error, Result,
    host::{Host, Remote},
    link::{
        Called, Exchange, Link, LinkInfo, Listener, Nearby, Packet, Relay, Stop, Task, Tcp,
        exchange, line,
        nearby::Presence,
        relay::{Dialler, Service},
        tcp,
    },
    random,
};

impl Client {
    /// Keeps a connection to the relay of the server at `url`, which may be `https`, `wss`, `http`
    /// or `ws`. It returns at once; failures are [notices](crate::Notice::RelayFailed).
    pub fn use_relay(&self, url: &str) -> Result<Task> {
        self.use_relay_with(url, Relay::default())
    }

    /// [`use_relay`](Self::use_relay), with other limits or more authorities to trust.
    pub fn use_relay_with(&self, url: &str, options: Relay) -> Result<Task> {
        let dialler = Dialler::new(url, Service::Relay, options)
            .map_err(|error| Error::io(format!("use {url} as a relay"), error))?;
        self.start("reprise-relay", move |host, stop| dialler.keep_connected(host, stop))
    }

    /// Keeps a direct link to the server at `url` itself, which takes runs. A device that
    /// [carries](crate::Config::carry) hands over what it has for the server, and takes the ACKs
    /// back. It returns at once; [`ServerReady`](crate::Notice::ServerReady) and
    /// [`LinkFailed`](crate::Notice::LinkFailed) tell how it goes.
    pub fn use_server(&self, url: &str) -> Result<Task> {
        self.use_server_with(url, Relay::default())
    }

    /// [`use_server`](Self::use_server), with other limits or more authorities to trust.
    pub fn use_server_with(&self, url: &str, options: Relay) -> Result<Task> {
        let dialler = Dialler::new(url, Service::NeighbourOf(self.address()), options)
            .map_err(|error| Error::io(format!("use {url} as a server"), error))?;
        self.start("reprise-server", move |host, stop| dialler.keep_connected(host, stop))
    }

    /// Announces this device on the local network, and keeps a link to each other that does.
    /// Whoever is on that network can learn this client's address.
    pub fn find_nearby(&self) -> Result<Task> {
        self.find_nearby_with(Nearby::default())
    }

    /// [`find_nearby`](Self::find_nearby), with other limits.
    pub fn find_nearby_with(&self, options: Nearby) -> Result<Task> {
        let presence = Presence::announce(options, random::number()?)
            .map_err(|error| Error::io("look for nearby devices", error))?;
        let me = self.address();
        self.start("reprise-nearby", move |host, stop| presence.meet_neighbours(host, stop, me))
    }

    /// Accepts TCP connections, each of which is a link to whoever it says that it is.
    pub fn listen(&self, address: impl ToSocketAddrs) -> Result<Listener> {
        self.listen_with(address, Tcp::default())
    }

    /// [`listen`](Self::listen), with other limits.
    pub fn listen_with(&self, address: impl ToSocketAddrs, options: Tcp) -> Result<Listener> {
        let failed = |error| Error::io("listen", error);
        let socket = TcpListener::bind(address).map_err(failed)?;
        let (address, me) = (socket.local_addr().map_err(failed)?, self.address());
        let task = self.start("reprise-listen", move |host, stop| {
            tcp::Endpoint { host, stop, me, options }.listen(&socket, |_| usize::MAX);
        })?;
        Ok(Listener { address, task })
    }

    /// Keeps a TCP connection to `peer`, or with `None` to whoever answers, at `address`
    /// (`host:port`), connecting again whenever it breaks. It returns at once; failures are
    /// [notices](crate::Notice::LinkFailed).
    pub fn connect(
        &self,
        peer: impl Into<Option<Address>>,
        address: impl ToString,
    ) -> Result<Task> {
        self.connect_with(peer, address, Tcp::default())
    }

    /// [`connect`](Self::connect), with other limits.
    pub fn connect_with(
        &self,
        peer: impl Into<Option<Address>>,
        address: impl ToString,
        options: Tcp,
    ) -> Result<Task> {
        let (peer, address, me) = (peer.into(), address.to_string(), self.address());
        tcp::check_address(&address)
            .map_err(|error| Error::io(format!("connect to {address}"), error))?;
        self.start("reprise-connect", move |host, stop| {
            tcp::Endpoint { host, stop, me, options }.connect(peer, &address);
        })
    }

    /// Reaches `peer` by requests and responses. `exchange` carries packets to the peer's
    /// [`respond`](Self::respond) and returns what that returned. It needs a timeout of its own,
    /// since closing the client waits for it.
    pub fn request_with(
        &self,
        peer: Address,
        options: Exchange,
        exchange: impl FnMut(Vec<Packet>) -> io::Result<Vec<Packet>> + Send + 'static,
    ) -> Result<Task> {
        self.start("reprise-request", move |host, stop| {
            exchange::keep_asking(host, stop, peer, options, exchange);
        })
    }

    /// Takes the packets of one request and, once they are on disk, returns the response: the
    /// replies, and whatever else is waiting for that peer. The caller vouches for `from`.
    pub fn respond(&self, from: Address, request: Vec<Packet>) -> Result<Vec<Packet>> {
        self.0.host.call(move |host, reply| host.respond(from, &request, reply))
    }

    /// Brings up a link whose packets the app moves itself.
    pub fn attach(&self, info: LinkInfo) -> Result<Link> {
        Link::attach(&self.0.host, info)
    }

    /// Keeps a line to `peer`, in place of any other. `call` takes the payload of each
    /// [callable](crate::Message::callable) message there, one at a time. It needs a timeout of its
    /// own, since closing the client waits for it.
    pub fn keep_line(
        &self,
        peer: Address,
        call: impl FnMut(&[u8]) -> Called + Send + 'static,
    ) -> Result<Task> {
        self.start("reprise-line", move |host, stop| line::keep_calling(host, stop, peer, call))
    }

    /// Ends every line's backoff, as when the system says that the network is back.
    pub fn call_now(&self) {
        self.0.host.ask(Host::end_line_backoffs);
    }

    pub(crate) fn start(
        &self,
        name: &str,
        work: impl FnOnce(&Remote, &Stop) + Send + 'static,
    ) -> Result<Task> {
        let (mut tasks, host) = (self.0.tasks.lock(), self.0.host.clone());
        let tasks = tasks.as_mut().ok_or(Error::Closed)?;
        let task = Task::start(name, move |stop| work(&host, stop))?;
        tasks.retain(Task::is_running);
        tasks.push(task.clone());
        Ok(task)
    }
}
