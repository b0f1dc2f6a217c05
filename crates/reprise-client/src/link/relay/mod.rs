//! Links to a server, as a relay or as a neighbour: a WebSocket whose binary messages are packets.
//! What they say is the node's business.

mod stream;
mod url;

use std::{
    io,
    net::{Shutdown, TcpStream},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use reprise_node::hop::Hop;
use rustls::ClientConfig;
use tungstenite::{
    Bytes, HandshakeError, Message, WebSocket,
    protocol::{Role, WebSocketConfig},
};

use super::{Link, LinkInfo, Stop, socket};
use crate::{Address, Named, Notice, host::Remote};
use stream::{Reading, Stream};
use url::Location;

/// Twice the largest message that an app can send by default.
const MAX_MESSAGE_BYTES: usize = 2 << 20;
/// Dearer than TCP or an exchange, as it crosses the internet.
const SERVER_COST: u32 = 30;

/// The limits of a link to a relay or a server, and whom it trusts.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relay {
    /// Certificates in PEM, to trust as well as the public web's authorities.
    pub extra_roots: Option<String>,
    /// How long connecting may take, and then each step of the handshakes.
    pub connect_timeout: Duration,
    /// How long the relay may be silent, or take no bytes, before the connection is dropped. It is
    /// pinged three times as often.
    pub idle_timeout: Duration,
    /// The longest wait before connecting again.
    pub max_backoff: Duration,
}

impl Default for Relay {
    fn default() -> Self {
        Self {
            extra_roots: None,
            connect_timeout: Duration::from_secs(10),
            idle_timeout: Duration::from_secs(75),
            max_backoff: Duration::from_secs(30),
        }
    }
}

/// What a server is dialled as.
#[derive(Clone, Copy)]
pub(crate) enum Service {
    Relay,
    /// A neighbour of the device with this address.
    NeighbourOf(Address),
}

pub(crate) struct Dialler {
    service: Service,
    location: Location,
    tls: Arc<ClientConfig>,
    options: Relay,
}

/// The latest ping that the writer has yet to answer. One pong does for all before it.
type Ping = Mutex<Option<Bytes>>;

impl Dialler {
    /// Refuses what could never work, without touching the network.
    pub fn new(url: &str, service: Service, options: Relay) -> io::Result<Self> {
        let tls = stream::tls_config(options.extra_roots.as_deref())?;
        let endpoint = match service {
            Service::Relay => "/v1/relay",
            Service::NeighbourOf(_) => "/v1/courier",
        };
        Ok(Self { service, location: Location::parse(url, endpoint)?, tls, options })
    }

    pub fn keep_connected(&self, host: &Remote, stop: &Stop) {
        let failed = |error| {
            let (name, why) = (&self.location.name, socket::explain(error));
            host.notices.post(match self.service {
                Service::Relay => {
                    Notice::RelayFailed { relay: name.clone(), reason: why.to_string() }
                }
                Service::NeighbourOf(_) => {
                    Notice::LinkFailed { peer: None, reason: format!("{name}: {why}") }
                }
            });
        };
        stop.keep_trying(self.options.max_backoff, || self.session(host, stop), failed);
    }

    fn session(&self, host: &Remote, stop: &Stop) -> io::Result<()> {
        let Relay { connect_timeout, idle_timeout, .. } = self.options;
        let socket = Arc::new(socket::dial(&*self.location.name, connect_timeout, stop)?);
        let greeting = socket.clone();
        let armed = stop.arm(move || drop(greeting.shutdown(Shutdown::Both)));
        socket::set_timeouts(&socket, connect_timeout)?;
        let stream = self.secure(&socket)?;
        let mut reader = self.upgrade(&stream)?;
        let mut writer = WebSocket::from_raw_socket(&stream, Role::Client, None);
        let server = match self.service {
            Service::Relay => None,
            Service::NeighbourOf(me) => Some(meet(me, &mut reader, &mut writer)?),
        };
        drop(armed);

        socket::set_timeouts(&socket, idle_timeout)?;
        let link = match server.map(|server| LinkInfo::to(server.peer())) {
            Some(info) => Link::attach(host, LinkInfo { cost: SERVER_COST, ..info }),
            None => Link::to_relay(host, self.location.name.clone()),
        };
        let link = link.map_err(io::Error::other)?;
        // A server's first packet is its answer to our hello, which has its key package.
        let mut ready = server.map(|server| Notice::ServerReady { server });
        let delivered = || ready.take().into_iter().for_each(|it| host.notices.post(it));
        let (ping, ping_every) = (Ping::default(), idle_timeout / 3);
        socket::carry(
            &socket,
            &link,
            stop,
            || read(reader, &link, &ping, delivered),
            || write(writer, &link, &ping, ping_every),
        )
    }

    fn secure<'a>(&self, socket: &'a TcpStream) -> io::Result<Stream<'a>> {
        match self.location.tls.clone() {
            Some(server) => Stream::secure(socket, self.tls.clone(), server),
            None => Ok(Stream::plain(socket)),
        }
    }

    fn upgrade<'a>(&self, stream: &'a Stream) -> io::Result<WebSocket<Reading<'a>>> {
        let stream = Reading { stream, muted: false };
        let most = Some(MAX_MESSAGE_BYTES);
        let config = WebSocketConfig::default().max_message_size(most).max_frame_size(most);
        match tungstenite::client::client_with_config(&self.location.url, stream, Some(config)) {
            Ok((mut socket, _)) => {
                socket.get_mut().muted = true;
                Ok(socket)
            }
            Err(HandshakeError::Interrupted(_)) => Err(io::ErrorKind::TimedOut.into()),
            Err(HandshakeError::Failure(error)) => Err(as_io(error)),
        }
    }
}

/// Returns the server's address.
fn meet(
    me: Address,
    reader: &mut WebSocket<Reading>,
    writer: &mut WebSocket<&Stream>,
) -> io::Result<Address> {
    writer.send(Message::binary(Hop::Meet(me).encode())).map_err(as_io)?;
    match Hop::decode(&reader.read().map_err(as_io)?.into_data()) {
        Ok(Hop::Meet(server)) => Ok(server),
        _ => Err(io::Error::other("the server did not say who it is")),
    }
}

fn read(
    mut socket: WebSocket<Reading>,
    link: &Link,
    ping: &Ping,
    mut delivered: impl FnMut(),
) -> io::Result<()> {
    loop {
        match socket.read().map_err(as_io)? {
            Message::Binary(packet) => {
                let Ok(()) = link.deliver(vec![packet.into()]) else { return Ok(()) };
                delivered();
            }
            Message::Ping(payload) => {
                *ping.lock() = Some(payload);
                link.nudge();
            }
            Message::Close(Some(close)) if !close.reason.is_empty() => {
                let why = close.reason.escape_debug();
                return Err(io::Error::other(format!("the server closed the connection: {why}")));
            }
            Message::Close(_) => return Err(io::ErrorKind::UnexpectedEof.into()),
            _ => {}
        }
    }
}

fn write(
    mut socket: WebSocket<&Stream>,
    link: &Link,
    ping: &Ping,
    ping_every: Duration,
) -> io::Result<()> {
    let mut pinged = Instant::now();
    while let Ok(packets) = link.take(ping_every.saturating_sub(pinged.elapsed())) {
        let unanswered = ping.lock().take();
        if let Some(payload) = unanswered {
            socket.write(Message::Pong(payload)).map_err(as_io)?;
        }
        for packet in packets {
            socket.write(Message::binary(packet)).map_err(as_io)?;
        }
        if pinged.elapsed() >= ping_every {
            socket.write(Message::Ping(Default::default())).map_err(as_io)?;
            pinged = Instant::now();
        }
        socket.flush().map_err(as_io)?;
    }
    socket.close(None).ok();
    Ok(())
}

fn as_io(error: tungstenite::Error) -> io::Error {
    use tungstenite::{Error, error::ProtocolError::ResetWithoutClosingHandshake};
    match error {
        Error::Io(error) => error,
        Error::Protocol(ResetWithoutClosingHandshake) => io::ErrorKind::UnexpectedEof.into(),
        Error::Http(response) => {
            io::Error::other(format!("the server answered {}", response.status()))
        }
        other => io::Error::other(other),
    }
}
