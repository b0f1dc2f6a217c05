use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::Arc,
    thread,
};

use parking_lot::Mutex;
use rustls::{ServerConnection, StreamOwned};

use crate::{mock_relay::self_signed, support::holds};

/// What becomes of a request.
#[derive(Debug, Clone, Default)]
pub enum Network {
    #[default]
    Up,
    Down,
    /// The server gets it, and its answer is lost.
    Deaf,
    /// It is swallowed, and the connection stays open.
    Silent,
    /// It waits while the lock is held.
    Slow(Arc<Mutex<()>>),
    /// Something else answers, with a status and headers, and a body.
    Answers(String, String),
}

#[derive(Clone)]
pub struct Proxy {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    network: (&'static str, Network),
    connections: usize,
    requests: Vec<String>,
}

impl Proxy {
    pub fn to(server: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (proxy, server) = (Self { url, state: Arc::default() }, server.replace("http://", ""));
        let serving = proxy.clone();
        thread::spawn(move || {
            for device in listener.incoming().flatten() {
                serving.state.lock().connections += 1;
                let (proxy, server) = (serving.clone(), server.clone());
                thread::spawn(move || proxy.serve(&device, &server));
            }
        });
        proxy
    }

    pub fn set(&self, network: Network) {
        self.spoil("", network);
    }

    /// Only the requests whose first line has `part` in it.
    pub fn spoil(&self, part: &'static str, network: Network) {
        self.state.lock().network = (part, network);
    }

    pub fn connections(&self) -> usize {
        self.state.lock().connections
    }

    /// The first line of each request that has `part` in it, whatever became of the request.
    pub fn requests(&self, part: &str) -> Vec<String> {
        self.whole_requests(part).iter().map(|request| first_line(request).into()).collect()
    }

    /// The same requests, with their heads and bodies.
    pub fn whole_requests(&self, part: &str) -> Vec<String> {
        let requests = &self.state.lock().requests;
        requests.iter().filter(|request| first_line(request).contains(part)).cloned().collect()
    }

    fn note(&self, request: &[u8]) -> Network {
        let State { network: (part, network), requests, .. } = &mut *self.state.lock();
        let request = requests.push_mut(String::from_utf8_lossy(request).into());
        if first_line(request).contains(*part) { network.clone() } else { Network::Up }
    }

    fn serve(&self, mut device: &TcpStream, server: &str) -> io::Result<()> {
        let mut from_device = BufReader::new(device);
        loop {
            let request = read_message(&mut from_device)?;
            match self.note(&request) {
                Network::Up if holds(&request, b"Sec-WebSocket-Key") => {
                    return tunnel(device, &request, server);
                }
                Network::Up => device.write_all(&forward(&request, server)?)?,
                Network::Down => return Ok(()),
                Network::Deaf => return forward(&request, server).map(drop),
                Network::Silent => {}
                Network::Slow(lock) => {
                    drop(lock.lock());
                    device.write_all(&forward(&request, server)?)?;
                }
                Network::Answers(head, body) => {
                    let length = body.len();
                    let answer =
                        format!("HTTP/1.1 {head}\r\ncontent-length: {length}\r\n\r\n{body}");
                    device.write_all(answer.as_bytes())?;
                }
            }
        }
    }
}

/// An HTTPS address for the server, and the certificate that it shows.
pub fn with_tls(server: &str) -> (String, String) {
    let (listener, server) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), server.replace("http://", ""));
    let (url, (tls, certificate)) =
        (format!("https://{}", listener.local_addr().unwrap()), self_signed());
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let tls = ServerConnection::new(tls.clone()).unwrap();
            let mut device = BufReader::new(StreamOwned::new(tls, socket));
            while let Ok(request) = read_message(&mut device) {
                device.get_mut().write_all(&forward(&request, &server).unwrap()).unwrap();
            }
        }
    });
    (url, certificate)
}

fn first_line(request: &str) -> &str {
    request.lines().next().unwrap()
}

fn forward(request: &[u8], server: &str) -> io::Result<Vec<u8>> {
    let mut server = TcpStream::connect(server)?;
    server.write_all(request)?;
    read_message(&mut BufReader::new(server))
}

fn tunnel(device: &TcpStream, request: &[u8], server: &str) -> io::Result<()> {
    let server = &TcpStream::connect(server)?;
    { server }.write_all(request)?;
    let pump = |mut from: &TcpStream, mut to: &TcpStream| {
        io::copy(&mut from, &mut to).ok();
        to.shutdown(Shutdown::Both)
    };
    thread::scope(|scope| {
        scope.spawn(|| pump(server, device));
        pump(device, server)
    })
}

fn read_message(from: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if from.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let length = |line: &str| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok();
    let length = head.lines().find_map(length).unwrap_or(0);
    let mut message = head.into_bytes();
    from.take(length).read_to_end(&mut message)?;
    Ok(message)
}
