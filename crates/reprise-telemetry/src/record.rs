//! How a value is stored: a version, the value in postcard, and a CRC-32 of both.

use alloc::{vec, vec::Vec};

use postcard::ser_flavors::Size;
use serde::{Serialize, de::DeserializeOwned};

const VERSION: u8 = 1;
const INFALLIBLE: &str = "our types have known lengths";

/// The store is intact, and was written by a later release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the telemetry store has format {0}, which needs a newer release of Reprise")]
pub struct NewerFormat(pub u8);

pub(crate) fn append(value: &impl Serialize, bytes: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, bytes).expect(INFALLIBLE)
}

pub(crate) fn size(value: &impl Serialize) -> usize {
    postcard::serialize_with_flavor(value, Size::default()).expect(INFALLIBLE)
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = append(value, vec![VERSION]);
    bytes.extend(crc32(&bytes).to_le_bytes());
    bytes.shrink_to_fit();
    bytes
}

/// `None` if it is damaged.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<Option<T>, NewerFormat> {
    let Some((checked, checksum)) = bytes.split_last_chunk() else { return Ok(None) };
    match checked {
        _ if crc32(checked) != u32::from_le_bytes(*checksum) => Ok(None),
        [VERSION, value @ ..] => Ok(postcard::from_bytes(value).ok()),
        [version, ..] => Err(NewerFormat(*version)),
        [] => Ok(None),
    }
}

fn crc32(bytes: &[u8]) -> u32 {
    cfg_select! {
        target_arch = "wasm32" => crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISO_HDLC).checksum(bytes),
        _ => crc32fast::hash(bytes),
    }
}
