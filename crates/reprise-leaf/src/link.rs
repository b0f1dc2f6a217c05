//! The way to a phone.

use alloc::vec::Vec;

use embedded_io::{Read, ReadReady, Write};
use reprise_courier::Mtu;

use crate::serial::{Decoder, MAX_PACKET_BYTES, encode};

/// A way for packets, to one phone at a time. It may lose, repeat, reorder and damage them, so it
/// has no errors, and anyone may be at its other end.
pub trait Link {
    /// The largest packet that it sends.
    fn mtu(&self) -> Mtu;

    /// Sends a packet. It may wait for room.
    fn send(&mut self, packet: &[u8]);

    /// A packet that has arrived. It must not wait for one.
    fn receive(&mut self) -> Option<Vec<u8>>;
}

/// A UART or any other stream of bytes, in [frames](crate::serial).
#[derive(Debug)]
pub struct SerialLink<T> {
    port: T,
    decoder: Decoder,
}

impl<T> SerialLink<T> {
    /// Several frames, so that endless noise cannot hold the firmware up.
    const MAX_BYTES_AT_ONCE: usize = 4 * MAX_PACKET_BYTES;

    /// The stream need not be at the start of a frame.
    pub fn new(port: T) -> Self {
        Self { port, decoder: Decoder::new() }
    }

    /// The stream.
    pub fn port(&mut self) -> &mut T {
        &mut self.port
    }
}

impl<T: Read + ReadReady + Write> Link for SerialLink<T> {
    fn mtu(&self) -> Mtu {
        const { Mtu::new(MAX_PACKET_BYTES).unwrap() }
    }

    fn send(&mut self, packet: &[u8]) {
        self.port.write_all(&encode(packet)).and_then(|()| self.port.flush()).ok();
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        for _ in 0..Self::MAX_BYTES_AT_ONCE {
            let mut byte = [0];
            if !self.port.read_ready().ok()? || self.port.read(&mut byte).ok()? == 0 {
                break;
            }
            if let Some(packet) = self.decoder.push(byte[0]) {
                return Some(packet);
            }
        }
        None
    }
}
