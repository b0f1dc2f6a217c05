//! Tapes at rest are Zstandard frames, which name their own format.

use std::{cell::RefCell, io};

use zstd::bulk::Compressor;

/// The fastest ordinary level.
const LEVEL: i32 = 1;

thread_local! {
    /// Setting one up costs half as much as compressing a usual tape.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
}

pub(super) fn compress(tape: &[u8]) -> io::Result<Vec<u8>> {
    COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.set_compression_level(LEVEL)?;
        compressor.compress(tape)
    })
}

pub(crate) fn decompress(stored: &[u8]) -> io::Result<Vec<u8>> {
    zstd::decode_all(stored)
}
