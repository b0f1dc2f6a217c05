//! What lies between the host and one link: a small buffer outwards, and a budget inwards. Only the
//! link's side ever waits.

use std::{mem, time::Duration};

use parking_lot::{Condvar, Mutex};

use super::{LinkClosed, Packet};

/// A window of a file's chunks, so that they can share a commit.
const INBOUND_BYTES: usize = 256 << 10;

#[derive(Debug)]
pub(crate) struct Pipe {
    buffer_bytes: usize,
    state: Mutex<State>,
    has_packets: Condvar,
    has_budget: Condvar,
}

#[derive(Debug, Default)]
struct State {
    outbound: Vec<Packet>,
    outbound_bytes: usize,
    /// Delivered, and not yet seen by the engine.
    inbound_bytes: usize,
    closed: bool,
}

pub(crate) struct Taken {
    pub packets: Vec<Packet>,
    /// The engine has stopped, and must be told to go on.
    pub was_full: bool,
}

impl Pipe {
    pub fn new(buffer_bytes: usize) -> Self {
        let (has_packets, has_budget) = Default::default();
        Self { buffer_bytes, state: Mutex::default(), has_packets, has_budget }
    }

    /// Returns whether the buffer is now full.
    pub fn push(&self, packet: Packet) -> bool {
        let mut state = self.state.lock();
        state.outbound_bytes += packet.len();
        state.outbound.push(packet);
        state.outbound_bytes >= self.buffer_bytes
    }

    pub fn wake_writer(&self) {
        self.has_packets.notify_one();
    }

    /// What was pushed before it closed can still be taken: it may be the last ACK.
    pub fn take(&self, timeout: Duration) -> Result<Taken, LinkClosed> {
        let mut state = self.state.lock();
        let idle = |state: &mut State| state.outbound.is_empty() && !state.closed;
        self.has_packets.wait_while_for(&mut state, idle, timeout);
        if state.closed && state.outbound.is_empty() {
            return Err(LinkClosed);
        }
        let was_full = mem::take(&mut state.outbound_bytes) >= self.buffer_bytes;
        Ok(Taken { packets: mem::take(&mut state.outbound), was_full })
    }

    pub fn admit(&self, packets: &[Packet]) -> Result<(), LinkClosed> {
        let mut state = self.state.lock();
        let spent = |state: &mut State| state.inbound_bytes >= INBOUND_BYTES && !state.closed;
        self.has_budget.wait_while(&mut state, spent);
        if state.closed {
            return Err(LinkClosed);
        }
        state.inbound_bytes += memory_of(packets);
        Ok(())
    }

    /// Returns how much of the budget they had taken.
    pub fn release(&self, packets: &[Packet]) -> usize {
        let bytes = memory_of(packets);
        self.state.lock().inbound_bytes -= bytes;
        self.has_budget.notify_all();
        bytes
    }

    pub fn close(&self) {
        self.state.lock().closed = true;
        self.has_packets.notify_all();
        self.has_budget.notify_all();
    }
}

fn memory_of(packets: &[Packet]) -> usize {
    size_of_val(packets) + packets.iter().map(Vec::len).sum::<usize>()
}
