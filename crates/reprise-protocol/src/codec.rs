use alloc::vec::Vec;

use serde::{Serialize, de::DeserializeOwned};

/// Version 1. No UTF-8 text starts with it, so an app's own messages are seldom mistaken for ours.
const VERSION: u8 = 0xb1;
const LATER_VERSIONS: core::ops::RangeInclusive<u8> = 0xb2..=0xbf;

/// Why bytes are not what they were read as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// Its first byte is a later version.
    #[error("it was written by a newer release of Reprise")]
    Newer,
    /// It is cut short, or is something else.
    #[error("it is not in Reprise's format")]
    Malformed,
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::from([VERSION])).expect("our types have known lengths")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DecodeError> {
    match bytes.split_first() {
        Some((&VERSION, body)) => match postcard::take_from_bytes(body) {
            Ok((value, [])) => Ok(value),
            _ => Err(DecodeError::Malformed),
        },
        Some((version, _)) if LATER_VERSIONS.contains(version) => Err(DecodeError::Newer),
        _ => Err(DecodeError::Malformed),
    }
}
