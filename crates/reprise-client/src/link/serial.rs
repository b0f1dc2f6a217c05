//! Packets over any stream of bytes, in the frames that a leaf speaks.

use std::io::{self, ErrorKind, Read, Write};

use reprise_leaf::serial::{Decoder, MAX_PACKET_BYTES, encode};

use super::{Mtu, Packet};

/// Several packets, and all that a serial port's driver buffers.
const READ_BYTES: usize = 4_096;

/// A serial port, a socket or a pipe, as a way for packets. Noise costs only the packets that it
/// touches. To read and write on two threads, make one of each half of the stream.
#[derive(Debug)]
pub struct Serial<S> {
    stream: S,
    decoder: Decoder,
}

impl<S> Serial<S> {
    /// The largest packet.
    pub const MTU: Mtu = Mtu::new(MAX_PACKET_BYTES).expect("it is above the least");

    /// The stream need not be at the start of a frame.
    pub fn new(stream: S) -> Self {
        Self { stream, decoder: Decoder::new() }
    }

    /// How many frames that arrived were damaged, too long or of another version.
    pub fn dropped(&self) -> u64 {
        self.decoder.dropped()
    }
}

impl<S: Read> Serial<S> {
    /// Reads once, and returns the packets which that completes. There may be none, as when the
    /// stream's own timeout passes. The end of the stream is [`ErrorKind::UnexpectedEof`].
    pub fn receive(&mut self) -> io::Result<Vec<Packet>> {
        use ErrorKind::{Interrupted, TimedOut, UnexpectedEof, WouldBlock};

        let mut bytes = [0; READ_BYTES];
        let len = match self.stream.read(&mut bytes) {
            Ok(0) => return Err(UnexpectedEof.into()),
            Err(error) if matches!(error.kind(), Interrupted | TimedOut | WouldBlock) => 0,
            read => read?,
        };
        Ok(bytes[..len].iter().filter_map(|&byte| self.decoder.push(byte)).collect())
    }
}

impl<S: Write> Serial<S> {
    /// Writes and flushes packets. If one is over the [MTU](Self::MTU), none is written.
    pub fn send(&mut self, packets: &[Packet]) -> io::Result<()> {
        if let Some(len) = packets.iter().map(Vec::len).find(|&len| len > MAX_PACKET_BYTES) {
            let why = format!("a packet has {len} bytes; the limit is {MAX_PACKET_BYTES}");
            return Err(io::Error::new(ErrorKind::InvalidInput, why));
        }
        let bytes: Vec<_> = packets.iter().flat_map(|packet| encode(packet)).collect();
        self.stream.write_all(&bytes)?;
        self.stream.flush()
    }
}
