//! Encryption at rest, with AES-256-SIV (RFC 5297). Equal bytes in the same place encrypt alike. So
//! a peer's records can be found without its address being on disk, and a record that has changed
//! in a few bytes costs a database a few pages.

use alloc::vec::Vec;

use aes_siv::{
    KeyInit,
    siv::{Aes256Siv, IV_SIZE},
};

/// Small against a page of the database, and large against the tag that each one has.
const SEGMENT_BYTES: usize = 1_024;
const FEW_HEADERS: &str = "SIV fails only when it is given over 126 headers";

/// Encrypts the records of one store.
#[derive(Debug)]
pub struct RecordCipher {
    siv: Aes256Siv,
}

impl RecordCipher {
    /// The size of an [`alias`](Self::alias).
    pub const ALIAS_BYTES: usize = IV_SIZE + 32;

    /// `key` must be this store's alone.
    pub fn new(key: &[u8; 64]) -> Self {
        Self { siv: Aes256Siv::new(key.into()) }
    }

    /// What stands for a peer in the keys of its records.
    pub fn alias(&mut self, peer: &[u8; 32]) -> [u8; Self::ALIAS_BYTES] {
        let mut alias = [0; _];
        alias.copy_from_slice(&self.siv.encrypt([b"peer"], peer).expect(FEW_HEADERS));
        alias
    }

    /// Whom an alias stands for, unless it is damaged.
    pub fn peer(&mut self, alias: &[u8]) -> Option<[u8; 32]> {
        self.siv.decrypt([b"peer"], alias).ok()?.try_into().ok()
    }

    /// The result opens only whole, and only in the same `place`.
    pub fn encrypt(&mut self, place: &[u8], record: &[u8]) -> Vec<u8> {
        let segments = record.chunks_exact(SEGMENT_BYTES);
        let last = segments.remainder();
        let mut stored = Vec::with_capacity(record.len() + (segments.len() + 1) * IV_SIZE);
        let mut tags = Vec::new();
        for segment in segments {
            let encrypted =
                self.siv.encrypt([place, &position(&tags)], segment).expect(FEW_HEADERS);
            tags.extend(&encrypted[..IV_SIZE]);
            stored.extend(encrypted);
        }
        stored.extend(self.siv.encrypt([place, b"last", &tags], last).expect(FEW_HEADERS));
        stored
    }

    /// `None` if it is damaged, or was encrypted for another place or under another key.
    pub fn decrypt(&mut self, place: &[u8], stored: &[u8]) -> Option<Vec<u8>> {
        let segments = stored.chunks_exact(IV_SIZE + SEGMENT_BYTES);
        let last = segments.remainder();
        let (mut record, mut tags) = (Vec::with_capacity(stored.len()), Vec::new());
        for segment in segments {
            record.extend(self.siv.decrypt([place, &position(&tags)], segment).ok()?);
            tags.extend(&segment[..IV_SIZE]);
        }
        record.extend(self.siv.decrypt([place, b"last", &tags], last).ok()?);
        Some(record)
    }
}

fn position(tags_before: &[u8]) -> [u8; 8] {
    ((tags_before.len() / IV_SIZE) as u64).to_be_bytes()
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use super::*;

    #[test]
    fn a_record_opens_only_whole_and_in_its_place() {
        let mut cipher = RecordCipher::new(&[7; 64]);
        for len in [0, 1, SEGMENT_BYTES, 3 * SEGMENT_BYTES + 1] {
            let stored = cipher.encrypt(b"here", &vec![1; len]);
            assert_eq!(cipher.decrypt(b"here", &stored), Some(vec![1; len]));
            assert_eq!(cipher.decrypt(b"there", &stored), None);
            for cut in (0..stored.len()).step_by(IV_SIZE) {
                assert_eq!(cipher.decrypt(b"here", &stored[..cut]), None);
            }
        }
    }

    #[test]
    fn parts_of_two_versions_of_a_record_do_not_make_a_third() {
        let mut cipher = RecordCipher::new(&[7; 64]);
        let [old, new] = [1, 2].map(|byte| cipher.encrypt(b"here", &[byte; 2 * SEGMENT_BYTES]));
        let at = IV_SIZE + SEGMENT_BYTES;
        assert_eq!(cipher.decrypt(b"here", &[&old[..at], &new[at..]].concat()), None);
    }
}
