//! The system's randomness, which is where every key comes from.

use std::io;

use crate::{Error, Result};

pub(crate) fn bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::io("draw a random number", io::Error::other(error.to_string())))?;
    Ok(bytes)
}

pub(crate) fn number() -> Result<u64> {
    bytes().map(u64::from_le_bytes)
}
