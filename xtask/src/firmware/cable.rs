//! The serial line between the emulator and the phone, as two sockets. As on a wire, neither end is
//! told that the other has gone.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use super::process::lock;

const DEVICE: usize = 0;
const PHONE: usize = 1;

pub struct Cable {
    pub device_end: SocketAddr,
    pub phone_end: SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    ends: [Option<TcpStream>; 2],
    /// How many more bytes get across, in the two directions together.
    allowance: Option<usize>,
}

impl Cable {
    pub fn new() -> io::Result<Self> {
        let state = Arc::new(Mutex::new(State::default()));
        let listen = |end: usize| {
            let (listener, state) = (TcpListener::bind("127.0.0.1:0")?, state.clone());
            let address = listener.local_addr();
            thread::spawn(move || {
                for socket in listener.incoming().flatten() {
                    carry(socket, end, &state).ok();
                }
            });
            address
        };
        Ok(Self { device_end: listen(DEVICE)?, phone_end: listen(PHONE)?, state })
    }

    /// So it breaks in the middle of a frame.
    pub fn cut_after(&self, bytes: usize) {
        lock(&self.state).allowance = Some(bytes);
    }

    pub fn is_cut(&self) -> bool {
        lock(&self.state).allowance == Some(0)
    }

    pub fn mend(&self) {
        lock(&self.state).allowance = None;
    }

    /// The phone does notice this, and opens its port again.
    pub fn unplug_phone(&self) {
        lock(&self.state).ends[PHONE].take().map(|socket| socket.shutdown(Shutdown::Both));
    }
}

fn carry(mut socket: TcpStream, end: usize, state: &Mutex<State>) -> io::Result<()> {
    socket.set_nodelay(true)?;
    lock(state).ends[end] = Some(socket.try_clone()?);
    let mut bytes = [0; 1_024];
    while let read @ 1.. = socket.read(&mut bytes)? {
        let State { ends, allowance } = &mut *lock(state);
        let passed = allowance.map_or(read, |left| left.min(read));
        *allowance = allowance.map(|left| left - passed);
        ends[1 - end].as_ref().map(|mut other| other.write_all(&bytes[..passed]));
    }
    Ok(())
}
