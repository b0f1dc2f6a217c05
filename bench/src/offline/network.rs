//! What stands between the devices and the server. It breaks on demand, and counts what passes.

use std::{
    collections::HashMap,
    io,
    net::{SocketAddr, TcpListener, TcpStream},
    sync::Arc,
    thread,
    time::Instant,
};

use anyhow::Result;
use parking_lot::{Mutex, MutexGuard};

use super::wire::{Wire, second_word};

const PORTAL: &[u8] =
    b"HTTP/1.1 200 OK\r\ncontent-type: text/html\r\ncontent-length: 16\r\n\r\n<h1>Sign in</h1>";

#[derive(Clone)]
pub struct Network {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
}

pub struct State {
    pub server: SocketAddr,
    pub weather: Weather,
    /// Those that were lost, or answered by a portal, while it was [`Weather::Bad`].
    pub faults: usize,
    pub requests: usize,
    /// By path, which has the ticket.
    pub runs: HashMap<String, Submitted>,
    pub last_accepted: Instant,
    dice: fastrand::Rng,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weather {
    Good,
    Bad,
    Down,
}

pub struct Submitted {
    pub request: Vec<u8>,
    /// How often the server said 201, whether or not the device heard it.
    pub created: usize,
}

#[derive(PartialEq, Eq)]
enum Fate {
    Passes,
    RequestLost,
    AnswerLost,
    Portal,
}

impl Network {
    pub fn start(server: SocketAddr) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let state = State {
            server,
            weather: Weather::Good,
            faults: 0,
            requests: 0,
            runs: HashMap::new(),
            last_accepted: Instant::now(),
            dice: fastrand::Rng::with_seed(1),
        };
        let network = Self { address: listener.local_addr()?, state: Arc::new(state.into()) };
        let accepting = network.clone();
        thread::spawn(move || {
            for device in listener.incoming().flatten() {
                let network = accepting.clone();
                thread::spawn(move || network.carry(device));
            }
        });
        Ok(network)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    fn carry(&self, device: TcpStream) -> io::Result<()> {
        let server = self.state().server;
        let (mut device, mut server) = (Wire::new(device)?, Wire::to(server)?);
        loop {
            let request = device.read()?;
            let fate = self.state().decide();
            match fate {
                Fate::RequestLost => return Ok(()),
                Fate::Portal => device.write(PORTAL)?,
                Fate::Passes | Fate::AnswerLost => {
                    let answer = server.exchange(&request)?;
                    self.state().note(request, &answer);
                    if fate == Fate::AnswerLost {
                        return Ok(());
                    }
                    device.write(&answer)?;
                }
            }
        }
    }
}

impl State {
    fn decide(&mut self) -> Fate {
        let fate = match (self.weather, self.dice.u8(..100)) {
            (Weather::Down, _) => return Fate::RequestLost,
            (Weather::Bad, 0..5) => Fate::RequestLost,
            (Weather::Bad, 5..10) => Fate::AnswerLost,
            (Weather::Bad, 10) => Fate::Portal,
            _ => Fate::Passes,
        };
        self.faults += usize::from(fate != Fate::Passes);
        self.requests += 1;
        fate
    }

    fn note(&mut self, request: Vec<u8>, answer: &[u8]) {
        let path = second_word(&request).to_owned();
        if path.ends_with("/run") && second_word(answer) == "201" {
            self.runs.entry(path).or_insert(Submitted { request, created: 0 }).created += 1;
            self.last_accepted = Instant::now();
        }
    }
}
