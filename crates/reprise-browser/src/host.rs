//! The byte strings that come with a call, and the values that go back.

use alloc::{string::String, vec, vec::Vec};
use core::{iter, time::Duration};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Negative when none is left.
    safe fn next_length() -> isize;
    fn take_next(into: *mut u8);
    fn give_bytes(from: *const u8, length: usize);
    pub safe fn give_number(number: f64);
}

pub fn take() -> Option<Vec<u8>> {
    let mut bytes = vec![0; next_length().try_into().ok()?];
    // SAFETY: the host writes as many bytes as it has just said.
    unsafe { take_next(bytes.as_mut_ptr()) };
    Some(bytes)
}

pub fn take_array<const N: usize>() -> Option<[u8; N]> {
    take()?.as_slice().try_into().ok()
}

pub fn take_text() -> Option<String> {
    String::from_utf8(take()?).ok()
}

/// The rest, as keys and their records.
pub fn take_records<const N: usize>() -> impl Iterator<Item = ([u8; N], Vec<u8>)> {
    iter::from_fn(|| take_array().zip(take()))
}

pub fn give(bytes: &[u8]) {
    // SAFETY: the host copies them before it returns.
    unsafe { give_bytes(bytes.as_ptr(), bytes.len()) }
}

pub fn duration(millis: f64) -> Duration {
    Duration::from_millis(millis as u64)
}
