//! Ids, tokens and seeds, all from the operating system's generator.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

use crate::http::{Code, Problem};

pub(crate) fn id() -> Result<String, Problem> {
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes::<15>()?))
}

pub(crate) fn token() -> Result<String, Problem> {
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes::<32>()?))
}

pub(crate) fn number() -> Result<u64, Problem> {
    bytes().map(u64::from_le_bytes)
}

pub(crate) fn bytes<const N: usize>() -> Result<[u8; N], Problem> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| {
        tracing::error!(%error, "the operating system gave no randomness");
        Code::Unavailable.because("the server has no source of randomness")
    })?;
    Ok(bytes)
}
