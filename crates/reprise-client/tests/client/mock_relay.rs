//! Enough of a relay to connect to, in memory, with TLS or without.

use std::{
    collections::{HashMap, VecDeque},
    io::{ErrorKind, Read, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use reprise_client::Address;
use reprise_node::hop::{Hop, check_login};
use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivateKeyDer};
use tungstenite::{Error, Message, WebSocket};

const CHALLENGE: [u8; 32] = [7; 32];
const POLL: Duration = Duration::from_millis(5);

#[derive(Clone)]
pub struct MockRelay {
    pub name: String,
    /// In PEM.
    pub certificate: String,
    pub state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub struct State {
    /// Every byte that devices have sent it.
    pub heard: Vec<u8>,
    /// Set to have it drop the connection that looks next.
    pub hang_up: bool,
    packages: HashMap<Address, Vec<u8>>,
    mail: HashMap<Address, VecDeque<Vec<u8>>>,
}

/// With its certificate in PEM.
pub fn self_signed() -> (Arc<ServerConfig>, String) {
    let own = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let key = PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
    #[allow(deprecated, reason = "it is the client's provider")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let tls = tls.unwrap().with_no_client_auth();
    (Arc::new(tls.with_single_cert(vec![own.cert.der().clone()], key).unwrap()), own.cert.pem())
}

impl MockRelay {
    pub fn start(with_tls: bool) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let (tls, certificate) = self_signed();
        let name = socket.local_addr().unwrap().to_string();
        let relay = Self { name, certificate, state: Arc::default() };

        let accepting = relay.clone();
        thread::spawn(move || {
            for socket in socket.incoming().flatten() {
                let (relay, tls) = (accepting.clone(), ServerConnection::new(tls.clone()).unwrap());
                thread::spawn(move || match with_tls {
                    true => relay.serve(StreamOwned::new(tls, &socket), &socket),
                    false => relay.serve(&socket, &socket),
                });
            }
        });
        relay
    }

    fn serve(&self, stream: impl Read + Write, socket: &TcpStream) -> Option<()> {
        let mut device = tungstenite::accept(stream).ok()?;
        socket.set_read_timeout(Some(POLL)).unwrap();
        send(&mut device, Hop::Challenge(CHALLENGE).encode())?;
        let mut login = None;
        while !std::mem::take(&mut self.state.lock().hang_up) {
            match device.read() {
                Ok(Message::Binary(frame)) => {
                    let answer = self.answer(&frame, &mut login);
                    answer.into_iter().try_for_each(|answer| send(&mut device, answer))?;
                }
                Ok(Message::Ping(_)) => {}
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => {}
                _ => return None,
            }
            let mail = login.and_then(|owner| self.state.lock().mail.remove(&owner));
            mail.into_iter().flatten().try_for_each(|mail| send(&mut device, mail))?;
        }
        None
    }

    fn answer(&self, frame: &[u8], login: &mut Option<Address>) -> Option<Vec<u8>> {
        let state = &mut *self.state.lock();
        state.heard.extend(frame);
        match Hop::decode(frame).unwrap() {
            Hop::Login { address, signature } => {
                check_login(address, &self.name, &CHALLENGE, &signature).unwrap();
                *login = Some(address);
            }
            Hop::Publish { last_resort, .. } => {
                state.packages.extend(login.zip(last_resort.map(Vec::from)));
            }
            Hop::Claim { of } => {
                let package = state.packages.get(&of).map(Vec::as_slice);
                return Some(Hop::Claimed { of, package }.encode());
            }
            Hop::Deposit { tag, to, packet, .. } => {
                let mail = Hop::Mail { tag, from: (*login)?, packet };
                state.mail.entry(to).or_default().push_back(mail.encode());
                return Some(Hop::Took { tag }.encode());
            }
            _ => return None,
        }
        let last_resort = state.packages.get(&(*login)?).map(Vec::as_slice);
        Some(Hop::Stock { one_time: 100, last_resort }.encode())
    }
}

fn send(device: &mut WebSocket<impl Read + Write>, frame: Vec<u8>) -> Option<()> {
    device.send(Message::binary(frame)).ok()
}
