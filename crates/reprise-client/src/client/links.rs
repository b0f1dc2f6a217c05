//! Giving a client ways to its peers.

use std::{
    io,
    net::{TcpListener, ToSocketAddrs},
};

use super::Client;
use crate::{
    Error, PeerId, Result,
    host::Remote,
    link::{Exchange, Link, LinkInfo, Listener, Packet, Stop, Task, Tcp, exchange, tcp},
};

impl Client {
    /// Accepts TCP connections, each of which is a link to whoever it says that it is.
    pub fn listen(&self, address: impl ToSocketAddrs) -> Result<Listener> {
        self.listen_with(address, Tcp::default())
    }

    /// [`listen`](Self::listen), with other limits.
    pub fn listen_with(&self, address: impl ToSocketAddrs, options: Tcp) -> Result<Listener> {
        let failed = |error| Error::io("listen", error);
        let socket = TcpListener::bind(address).map_err(failed)?;
        let (address, me) = (socket.local_addr().map_err(failed)?, self.id());
        let task = self.start("reprise-listen", move |host, stop| {
            tcp::Endpoint { host, stop, me, options }.listen(&socket, address);
        })?;
        Ok(Listener { address, task })
    }

    /// Keeps a TCP connection to `peer` at `address` (`host:port`), connecting again whenever it
    /// breaks. It returns at once; failures are [notices](crate::Notice::LinkFailed).
    pub fn connect(&self, peer: PeerId, address: impl ToString) -> Result<Task> {
        self.connect_with(peer, address, Tcp::default())
    }

    /// [`connect`](Self::connect), with other limits.
    pub fn connect_with(&self, peer: PeerId, address: impl ToString, options: Tcp) -> Result<Task> {
        let (address, me) = (address.to_string(), self.id());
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
        peer: PeerId,
        options: Exchange,
        exchange: impl FnMut(Vec<Packet>) -> io::Result<Vec<Packet>> + Send + 'static,
    ) -> Result<Task> {
        self.start("reprise-request", move |host, stop| {
            exchange::keep_asking(host, stop, peer, options, exchange);
        })
    }

    /// Takes the packets of one request and, once they are on disk, returns the response: the
    /// replies, and whatever else is waiting for that peer. The caller vouches for `from`.
    pub fn respond(&self, from: PeerId, request: Vec<Packet>) -> Result<Vec<Packet>> {
        self.0.host.call(move |host, reply| host.respond(from, &request, reply))
    }

    /// Brings up a link whose packets the app moves itself.
    pub fn attach(&self, info: LinkInfo) -> Result<Link> {
        Link::attach(&self.0.host, info)
    }

    fn start(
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
