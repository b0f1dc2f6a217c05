//! How frames and records become bytes: a version, the value in postcard, and a CRC-32 of both.

use alloc::{vec, vec::Vec};

use postcard::ser_flavors::Size;
use serde::{Deserialize, Serialize};

pub(crate) const VERSION: u8 = 1;
/// More than any frame adds to the bytes that it carries.
pub(crate) const MAX_OVERHEAD: usize = 128;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum DecodeError {
    Damaged,
    /// Intact, and written by another release.
    Version(u8),
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    const INFALLIBLE: &str = "our types have known lengths, and the buffer is measured for them";
    let size = postcard::serialize_with_flavor(value, Size::default()).expect(INFALLIBLE);
    let mut bytes = vec![VERSION; 1 + size + size_of::<u32>()];
    let (checked, checksum) = bytes.split_at_mut(1 + size);
    postcard::to_slice(value, &mut checked[1..]).expect(INFALLIBLE);
    checksum.copy_from_slice(&crc32fast::hash(checked).to_le_bytes());
    bytes
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, DecodeError> {
    let (checked, checksum) = bytes.split_last_chunk().ok_or(DecodeError::Damaged)?;
    match checked {
        _ if crc32fast::hash(checked) != u32::from_le_bytes(*checksum) => Err(DecodeError::Damaged),
        [VERSION, value @ ..] => match postcard::take_from_bytes(value) {
            Ok((value, [])) => Ok(value),
            _ => Err(DecodeError::Damaged),
        },
        [version, ..] => Err(DecodeError::Version(*version)),
        [] => Err(DecodeError::Damaged),
    }
}
