//! Packets over a stream of bytes that may lose, add and alter some.
//!
//! A frame is a version, the packet and a CRC-32 of both, in COBS, between two zeros. COBS leaves no
//! zero inside a frame, so whatever noise came before, a reader is in step again at the next one.
//!
//! ```
//! use reprise_leaf::serial::{Decoder, encode};
//!
//! let line = [b"noise".to_vec(), encode(b"hello")].concat();
//! let mut decoder = Decoder::new();
//! let packets: Vec<_> = line.into_iter().filter_map(|byte| decoder.push(byte)).collect();
//! assert_eq!((packets, decoder.dropped()), (vec![b"hello".to_vec()], 1));
//! ```

use alloc::{vec, vec::Vec};
use core::mem;

use cobs::{DecodeResult, DecoderState};
use reprise_courier::codec;

/// The longest packet that a [`Decoder`] takes. It is 45 ms at 115,200 baud, so a flipped bit costs
/// little, and a short sealed message fits in one.
pub const MAX_PACKET_BYTES: usize = 512;

const VERSION: u8 = 1;
const DELIMITER: u8 = 0;
const MAX_FRAME_BYTES: usize = 1 + MAX_PACKET_BYTES + size_of::<u32>();

/// The bytes to write for a packet of at most [`MAX_PACKET_BYTES`].
pub fn encode(packet: &[u8]) -> Vec<u8> {
    let mut frame = [&[VERSION], packet].concat();
    frame.extend_from_slice(&codec::checksum(&frame).to_le_bytes());
    let mut bytes = vec![DELIMITER; 2 + cobs::max_encoding_length(frame.len())];
    let len = cobs::encode(&frame, &mut bytes[1..]);
    bytes.truncate(1 + len);
    bytes.push(DELIMITER);
    bytes
}

/// Finds the packets in what was read. It holds one frame at most.
#[derive(Debug, Default)]
pub struct Decoder {
    cobs: DecoderState,
    frame: Vec<u8>,
    is_too_long: bool,
    dropped: u64,
}

impl Decoder {
    /// One that is between frames.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next byte, and returns the packet that it completes.
    pub fn push(&mut self, byte: u8) -> Option<Vec<u8>> {
        match self.cobs.feed(byte) {
            Ok(DecodeResult::NoData | DecodeResult::DataStart) => {}
            Ok(DecodeResult::DataContinue(_)) if self.frame.len() == MAX_FRAME_BYTES => {
                self.is_too_long = true;
            }
            Ok(DecodeResult::DataContinue(byte)) => self.frame.push(byte),
            Ok(DecodeResult::DataComplete) => return self.end_frame(true),
            Err(_) => return self.end_frame(false),
        }
        None
    }

    /// How many frames were damaged, too long or of another version.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    fn end_frame(&mut self, is_whole: bool) -> Option<Vec<u8>> {
        let (frame, is_too_long) = (mem::take(&mut self.frame), mem::take(&mut self.is_too_long));
        let packet = packet_in(&frame).filter(|_| is_whole && !is_too_long).map(Vec::from);
        self.dropped += u64::from(packet.is_none());
        packet
    }
}

fn packet_in(frame: &[u8]) -> Option<&[u8]> {
    let (checked, checksum) = frame.split_last_chunk()?;
    let is_intact = codec::checksum(checked) == u32::from_le_bytes(*checksum);
    checked.strip_prefix(&[VERSION]).filter(|_| is_intact)
}
