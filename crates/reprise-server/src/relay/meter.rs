//! The bound on the memory that sockets hold. A WebSocket's buffers grow to its largest message and
//! never shrink, so only so many connections at a time may have had a large one.

use std::{
    io, mem,
    pin::Pin,
    task::{Context, Poll, ready},
};

use tokio::io::{AsyncRead, ReadBuf};

use crate::{http::Peer, quota::Lease};

/// More than a file's chunk, so that files never wait for a place.
const SMALL_BYTES: usize = 32 << 10;
/// Of a ping or a pong from a client, mask included.
const CONTROL_HEADER_BYTES: usize = 6;

/// Counts a message's bytes as they arrive, and so before they are buffered.
pub(super) struct Meter<Reader> {
    reader: Reader,
    arrived: usize,
    place: Lease<Peer>,
    used_place: bool,
    heard: bool,
}

impl<Reader> Meter<Reader> {
    pub fn new(reader: Reader, place: Lease<Peer>) -> Self {
        Self { reader, arrived: 0, place, used_place: false, heard: false }
    }

    pub fn end_of_message(&mut self) {
        self.arrived = 0;
    }

    pub fn discount_control_frame(&mut self, payload_bytes: usize) {
        self.arrived = self.arrived.saturating_sub(CONTROL_HEADER_BYTES + payload_bytes);
    }

    pub fn admits(&mut self, message_bytes: usize) -> bool {
        let is_large = message_bytes > SMALL_BYTES;
        self.used_place |= is_large;
        !is_large || self.place.amount() > 0 || self.place.grow(1)
    }

    /// Whether it holds a place that others may need, and has not used it since it was last asked.
    pub fn hoards_a_place(&mut self) -> bool {
        !mem::take(&mut self.used_place) && self.place.amount() > 0 && self.place.is_scarce()
    }

    /// Whether any bytes have arrived since it was last asked.
    pub fn has_heard(&mut self) -> bool {
        mem::take(&mut self.heard)
    }

    pub fn unmetered(&mut self) -> &mut Reader {
        &mut self.reader
    }
}

impl<Reader: AsyncRead + Unpin> AsyncRead for Meter<Reader> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let meter = self.get_mut();
        if !meter.admits(meter.arrived) {
            return Poll::Ready(Err(io::ErrorKind::OutOfMemory.into()));
        }
        let before = buffer.filled().len();
        ready!(Pin::new(&mut meter.reader).poll_read(context, buffer))?;
        meter.arrived += buffer.filled().len() - before;
        meter.heard = true;
        Poll::Ready(Ok(()))
    }
}
