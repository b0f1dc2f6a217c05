//! How frames and records become bytes: a version, the value in postcard, and a CRC-32 of both.

use alloc::{vec, vec::Vec};

use postcard::ser_flavors::Size;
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
    const INFALLIBLE: &str = "our types have known lengths, and the buffer is measured for them";
    // Measuring saves a large value from being copied, and is a second serializer for each type.
    if !FULL {
        return framed(&postcard::to_allocvec(value).expect(INFALLIBLE));
    }
    let size = postcard::serialize_with_flavor(value, Size::default()).expect(INFALLIBLE);
    let mut bytes = vec![VERSION; 1 + size + size_of::<u32>()];
    let (checked, sum) = bytes.split_at_mut(1 + size);
    postcard::to_slice(value, &mut checked[1..]).expect(INFALLIBLE);
    sum.copy_from_slice(&checksum(checked).to_le_bytes());
    bytes
}

fn framed(value: &[u8]) -> Vec<u8> {
    let mut bytes = [&[VERSION], value, &[0; size_of::<u32>()]].concat();
    let (checked, sum) = bytes.split_at_mut(1 + value.len());
    sum.copy_from_slice(&checksum(checked).to_le_bytes());
    bytes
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
