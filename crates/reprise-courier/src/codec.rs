//! How frames and records become bytes: a version, the value in postcard, and a CRC-32 of both.

use alloc::vec::Vec;

use postcard::{
    ser_flavors::{Flavor, Size},
    serialize_with_flavor,
};
use serde::{Deserialize, Serialize};

use crate::FULL;

pub(crate) const VERSION: u8 = 1;
/// More than any frame adds to the bytes that it carries.
pub(crate) const MAX_OVERHEAD: usize = 128;
/// More than sealing adds to a payload, padding aside.
pub(crate) const MAX_SEAL_OVERHEAD: usize = 512;
/// More than wrapping adds to a frame, with the handshakes that ride along.
pub(crate) const MAX_WRAP_OVERHEAD: usize = 8 << 10;

/// Why bytes are not a value.
#[derive(Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// The checksum is wrong, or the value is.
    Damaged,
    /// Intact, and written by another release.
    Version(u8),
}

/// The bytes of a value whose sequences know their lengths.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    const INFALLIBLE: &str = "our types have known lengths";
    // Measuring saves a large value from being copied, and is a second serializer for each type.
    let size = FULL.then(|| serialize_with_flavor(value, Size::default()).expect(INFALLIBLE));
    serialize_with_flavor(value, Framing::for_value_of(size.unwrap_or(0))).expect(INFALLIBLE)
}

/// Puts the version before what postcard writes, and the checksum after.
struct Framing(Vec<u8>);

impl Framing {
    fn for_value_of(size: usize) -> Self {
        let mut bytes = Vec::with_capacity(1 + size + size_of::<u32>());
        bytes.push(VERSION);
        Self(bytes)
    }
}

impl Flavor for Framing {
    type Output = Vec<u8>;

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            // Most numbers, which are not worth a call to copy.
            [byte] if FULL => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        let Self(mut bytes) = self;
        let sum = checksum(&bytes).to_le_bytes();
        bytes.reserve_exact(sum.len());
        bytes.extend_from_slice(&sum);
        // A small host's has grown by doubling, and waits in a batch with others.
        bytes.shrink_to_fit();
        Ok(bytes)
    }
}

/// Reads what [`encode`] wrote.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, DecodeError> {
    match postcard::take_from_bytes(unframed(bytes)?) {
        Ok((value, [])) => Ok(value),
        _ => Err(DecodeError::Damaged),
    }
}

fn unframed(bytes: &[u8]) -> Result<&[u8], DecodeError> {
    let (checked, sum) = bytes.split_last_chunk().ok_or(DecodeError::Damaged)?;
    match checked {
        _ if checksum(checked) != u32::from_le_bytes(*sum) => Err(DecodeError::Damaged),
        [VERSION, value @ ..] => Ok(value),
        [version, ..] => Err(DecodeError::Version(*version)),
        [] => Err(DecodeError::Damaged),
    }
}

/// CRC-32, as in Ethernet and zlib.
pub fn checksum(bytes: &[u8]) -> u32 {
    cfg_select! {
        feature = "full" => crc32fast::hash(bytes),
        // The other's tables are 16 KiB.
        _ => const { crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISO_HDLC) }.checksum(bytes),
    }
}
