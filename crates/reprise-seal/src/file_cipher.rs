//! A file is encrypted once, under a key of its own, which travels in a sealed message.
//!
//! The construction is STREAM, with AES-256-GCM. Every segment is full but the last.

use alloc::vec::Vec;

use aead_stream::{NewStream, StreamBE32, StreamPrimitive};
use aes_gcm::Aes256Gcm;

use crate::Refusal;

const SEGMENT_BYTES: u64 = 64 << 10;
const TAG_BYTES: u64 = 16;

/// Encrypts or decrypts one file, a segment at a time.
pub struct FileCipher {
    stream: StreamBE32<Aes256Gcm>,
    encrypts: bool,
    /// `None` after the last.
    position: Option<u32>,
}

impl FileCipher {
    /// `key` must be random, and encrypt nothing else.
    pub fn encrypting(key: &[u8; 32]) -> Self {
        Self { encrypts: true, ..Self::decrypting(key) }
    }

    /// Gives no byte that is not the sender's, and fails if the end is missing.
    pub fn decrypting(key: &[u8; 32]) -> Self {
        let stream = StreamBE32::new(key.into(), &Default::default());
        Self { stream, encrypts: false, position: Some(0) }
    }

    /// How many bytes [`apply`](Self::apply) takes next, or `None` once the file has ended.
    pub fn wants(&self) -> Option<u64> {
        self.position.map(|_| SEGMENT_BYTES + if self.encrypts { 0 } else { TAG_BYTES })
    }

    /// Changes the next segment in place. One that is shorter than was wanted is the last.
    pub fn apply(&mut self, segment: &mut Vec<u8>) -> Result<(), Refusal> {
        let (position, wanted) = self.position.zip(self.wants()).ok_or(Refusal::Malformed)?;
        let last = (segment.len() as u64) < wanted;
        let next = position.checked_add(1).ok_or(Refusal::Malformed)?;
        let apply = match self.encrypts {
            true => StreamBE32::encrypt_in_place,
            false => StreamBE32::decrypt_in_place,
        };
        apply(&self.stream, position, last, &[], segment).map_err(|_| Refusal::Forged)?;
        self.position = (!last).then_some(next);
        Ok(())
    }

    /// How many of a file's own bytes are in `encrypted` bytes.
    pub fn plain_size(encrypted: u64) -> u64 {
        let full = SEGMENT_BYTES + TAG_BYTES;
        encrypted / full * SEGMENT_BYTES + (encrypted % full).saturating_sub(TAG_BYTES)
    }

    /// The largest file that takes at most `encrypted` bytes.
    pub fn largest_within(encrypted: u64) -> u64 {
        let lacks_a_last_tag = encrypted % (SEGMENT_BYTES + TAG_BYTES) < TAG_BYTES;
        Self::plain_size(encrypted).saturating_sub(lacks_a_last_tag.into())
    }
}
