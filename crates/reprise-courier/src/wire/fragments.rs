//! Frames that are larger than a link's packets.
//!
//! A fragment is tagged with part of its frame's checksum. A retry is most often the same bytes
//! under the same tag, so it fills the gaps that the last attempt left, and a long frame gets
//! across a lossy link on which no single attempt would.

use alloc::{borrow::Cow, collections::VecDeque, vec::Vec};

use super::Malformed;
use crate::{Capacity, Mtu, codec, collections::Map};

/// A whole frame starts with a byte below 0x80.
const FRAGMENT: u8 = 0x80 | codec::VERSION;
const LAST_FRAGMENT: u8 = 0xc0 | codec::VERSION;
const HEADER_BYTES: usize = 6;
const LEAST_BYTES: usize = Mtu::MIN.get() - HEADER_BYTES;
/// What an index of three bytes can count at the smallest MTU.
pub(crate) const MAX_FRAME_BYTES: usize = LEAST_BYTES << 24;
/// A default window of messages and two transfers' chunks, each of which lost a fragment.
const MAX_PARTIAL_FRAMES: usize = 256;

/// A frame on its way out, one packet at a time.
#[derive(Debug)]
pub struct Fragments {
    frame: Vec<u8>,
    next: usize,
}

impl Fragments {
    /// Its first byte must be below 0x80, and its last two are its tag.
    pub fn new(frame: Vec<u8>) -> Self {
        Self { frame, next: 0 }
    }

    /// The next packet, and what is left after it.
    pub fn split_off(self, mtu: Mtu) -> (Vec<u8>, Option<Self>) {
        if self.frame.len() <= mtu.get() {
            return (self.frame, None);
        }
        let mut pieces = self.frame.chunks(mtu.get() - HEADER_BYTES);
        let piece = pieces.nth(self.next).unwrap_or_default();
        let last = pieces.len() == 0;
        let kind = if last { LAST_FRAGMENT } else { FRAGMENT };
        let tag = &self.frame[self.frame.len() - 2..];
        let packet = [&[kind], tag, &self.next.to_le_bytes()[..3], piece].concat();
        (packet, (!last).then(|| Self { next: self.next + 1, ..self }))
    }
}

/// What a packet amounts to.
pub(crate) enum Arrival<'a> {
    Frame(Cow<'a, [u8]>),
    Incomplete,
    /// The frame is dropped. This is its first piece, if that had come.
    TooLarge(Vec<u8>),
}

/// The frames of one link that have partly arrived, oldest first.
#[derive(Debug, Default)]
pub struct Reassembly {
    partial: VecDeque<Partial>,
    bytes: usize,
}

#[derive(Debug, Default)]
struct Partial {
    tag: [u8; 2],
    pieces: Map<u32, Vec<u8>>,
    last: Option<u32>,
    bytes: usize,
}

impl Reassembly {
    /// It holds at most twice `max_frame` bytes of pieces.
    pub(crate) fn add<'a>(
        &mut self,
        packet: &'a [u8],
        max_frame: usize,
    ) -> Result<Arrival<'a>, Malformed> {
        let room = Capacity { count: MAX_PARTIAL_FRAMES, bytes: 2 * max_frame as u64 };
        self.add_within(packet, max_frame, room)
    }

    /// The frame that `packet` is, or completes. Incomplete frames that outgrow `room` are dropped,
    /// oldest first.
    pub fn complete<'a>(&mut self, packet: &'a [u8], room: Capacity) -> Option<Cow<'a, [u8]>> {
        match self.add_within(packet, usize::try_from(room.bytes).unwrap_or(usize::MAX), room) {
            Ok(Arrival::Frame(frame)) => Some(frame),
            _ => None,
        }
    }

    fn add_within<'a>(
        &mut self,
        packet: &'a [u8],
        max_frame: usize,
        room: Capacity,
    ) -> Result<Arrival<'a>, Malformed> {
        let (last, tag, index, piece) = match *packet {
            [0..=0x7f, ..] => return Ok(Arrival::Frame(packet.into())),
            [kind @ (FRAGMENT | LAST_FRAGMENT), t0, t1, i0, i1, i2, ref piece @ ..] => {
                (kind == LAST_FRAGMENT, [t0, t1], u32::from_le_bytes([i0, i1, i2, 0]), piece)
            }
            _ => return Err(Malformed),
        };
        if piece.len() < if last { 1 } else { LEAST_BYTES } {
            return Err(Malformed);
        }

        let mut frame = self.take(tag);
        // Only a last piece may be tiny, so one of them for each frame keeps the bound honest.
        if last && frame.last.is_some_and(|other| other != index) {
            return Err(Malformed);
        }
        frame.add(index, piece, last);
        if frame.is_complete() {
            return Ok(Arrival::Frame(frame.pieces.into_values().flatten().collect()));
        }
        if frame.bytes > max_frame {
            return Ok(Arrival::TooLarge(frame.pieces.remove(&0).unwrap_or_default()));
        }
        self.bytes += frame.bytes;
        self.partial.push_back(frame);
        while !room.holds(Capacity { count: self.partial.len(), bytes: self.bytes as u64 }) {
            self.bytes -= self.partial.pop_front().map_or(0, |oldest| oldest.bytes);
        }
        Ok(Arrival::Incomplete)
    }

    fn take(&mut self, tag: [u8; 2]) -> Partial {
        let at = self.partial.iter().rposition(|frame| frame.tag == tag);
        let frame = at.and_then(|at| self.partial.remove(at));
        let frame = frame.unwrap_or_else(|| Partial { tag, ..Partial::default() });
        self.bytes -= frame.bytes;
        frame
    }
}

impl Partial {
    fn add(&mut self, index: u32, piece: &[u8], last: bool) {
        self.bytes += piece.len();
        self.bytes -= self.pieces.insert(index, piece.into()).map_or(0, |replaced| replaced.len());
        self.last = last.then_some(index).or(self.last);
    }

    /// Two frames that share a tag may pass for one here. The checksum then fails, which clears the
    /// way for the next attempt.
    fn is_complete(&self) -> bool {
        self.last.is_some_and(|last| self.pieces.len() > last as usize)
    }
}
