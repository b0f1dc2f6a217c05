//! What lies between the host and one link: a small buffer outwards, and a budget inwards. Only the
//! link's side ever waits.

use std::{mem, time::Duration};

use parking_lot::{Condvar, Mutex};

use super::{LinkClosed, Packet};

/// A window of a file's chunks, so that they can share a commit.
const INBOUND_BYTES: usize = 256 << 10;
/// What goes to a relay is not held back by a full buffer: about 1.3 MiB may be on its way to each
/// recipient, and all mail is answered.
const BACKLOG_BYTES: usize = 128 << 20;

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
    nudged: bool,
    closed: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Fill {
    Room,
    Full,
    /// All that waited is discarded, and the link must go down.
    Overflowed,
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

    pub fn push(&self, packet: Packet) -> Fill {
        let mut state = self.state.lock();
        state.outbound_bytes += packet.len();
        state.outbound.push(packet);
        if state.outbound_bytes + size_of_val(&state.outbound[..]) > BACKLOG_BYTES {
            (state.outbound, state.outbound_bytes) = (Vec::new(), 0);
            return Fill::Overflowed;
        }
        if state.outbound_bytes >= self.buffer_bytes { Fill::Full } else { Fill::Room }
    }

    /// Ends the writer's wait, or its next, with or without packets.
    pub fn nudge(&self) {
        self.state.lock().nudged = true;
        self.wake_writer();
    }

    pub fn wake_writer(&self) {
        self.has_packets.notify_one();
    }

    /// What was pushed before it closed can still be taken: it may be the last ACK.
    pub fn take(&self, timeout: Duration) -> Result<Taken, LinkClosed> {
        let mut state = self.state.lock();
        let idle = |state: &mut State| state.outbound.is_empty() && !state.nudged && !state.closed;
        self.has_packets.wait_while_for(&mut state, idle, timeout);
        state.nudged = false;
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

    pub fn is_closed(&self) -> bool {
        self.state.lock().closed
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

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    /// Whether a delivery of 1 MiB waits for the engine to see an earlier one that takes `bytes`.
    fn waits_behind(bytes: usize) -> bool {
        let (pipe, earlier) = (Pipe::new(0), [vec![0; bytes - size_of::<Packet>()]]);
        pipe.admit(&earlier).unwrap();
        thread::scope(|scope| {
            let next = scope.spawn(|| pipe.admit(&[vec![0; 1 << 20]]));
            // Waking it is the one way to learn that it sleeps.
            while !next.is_finished() && !pipe.has_budget.notify_one() {
                thread::yield_now();
            }
            let waits = pipe.state.lock().inbound_bytes == bytes;
            pipe.release(&earlier);
            assert_eq!(next.join().unwrap(), Ok(()));
            waits
        })
    }

    #[test]
    fn a_delivery_of_any_size_waits_only_behind_256_kib() {
        assert_eq!([(256 << 10) - 1, 256 << 10].map(waits_behind), [false, true]);
    }

    #[test]
    fn a_backlog_that_is_never_taken_overflows_and_is_freed() {
        let pipe = Pipe::new(64 << 10);
        assert_eq!(pipe.push(vec![0]), Fill::Room);
        for _ in 0..127 {
            assert_eq!(pipe.push(vec![0; 1 << 20]), Fill::Full);
        }
        assert_eq!(pipe.push(vec![0; 1 << 20]), Fill::Overflowed);
        assert!(pipe.take(Duration::ZERO).unwrap().packets.is_empty());
    }
}
