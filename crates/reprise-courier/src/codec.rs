//! How frames and records become bytes: a version, the value in postcard, and a CRC-32 of both.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

pub(crate) const VERSION: u8 = 1;
/// More than any frame or record adds to the bytes that it carries.
pub(crate) const MAX_OVERHEAD: usize = 128;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum DecodeError {
    Damaged,
    /// Intact, and written by another release.
    Version(u8),
}

pub(crate) fn encode(value: &impl Serialize, carried_bytes: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(carried_bytes + MAX_OVERHEAD);
    bytes.push(VERSION);
    let mut bytes = postcard::to_extend(value, bytes).expect("a vector has room for anything");
    let checksum = crc32fast::hash(&bytes);
    bytes.extend_from_slice(&checksum.to_le_bytes());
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
