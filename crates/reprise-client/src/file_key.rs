//! A file is encrypted as it is copied into the sender's store, and stays so until the receiving app
//! reads it. Its key travels in its note, which MLS seals.

use std::io::{self, BufRead, Cursor, ErrorKind, Read};

use reprise_seal::FileCipher;
use zeroize::Zeroizing;

use crate::{Message, Result, random};

const VERSION: u8 = 1;

pub(crate) struct FileKey(Zeroizing<[u8; 32]>);

impl FileKey {
    pub fn generate() -> Result<Self> {
        Ok(Self(random::bytes()?.into()))
    }

    pub fn add_to_note(&self, note: Message) -> Message {
        note.prefixed(&*self.0).prefixed(&[VERSION])
    }

    /// The key and the app's note.
    pub fn split_note(note: &[u8]) -> Option<(Self, &[u8])> {
        let (key, apps_note) = note.strip_prefix(&[VERSION])?.split_first_chunk()?;
        Some((Self((*key).into()), apps_note))
    }

    pub fn encrypt<R: Read>(&self, source: R) -> Segments<R> {
        Segments { source, cipher: FileCipher::encrypting(&self.0), ready: Some(Cursor::default()) }
    }

    pub fn decrypt<R: Read>(&self, source: R) -> Segments<R> {
        Segments { source, cipher: FileCipher::decrypting(&self.0), ready: Some(Cursor::default()) }
    }
}

pub(crate) struct Segments<R> {
    source: R,
    cipher: FileCipher,
    /// `None` after a failure, which must never come to look like the end.
    ready: Option<Cursor<Vec<u8>>>,
}

impl<R: Read> BufRead for Segments<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let mut ready = self.ready.take().ok_or_else(damaged)?;
        if let (Some(wanted), []) = (self.cipher.wants(), ready.fill_buf()?) {
            ready.set_position(0);
            let segment = ready.get_mut();
            segment.clear();
            self.source.by_ref().take(wanted).read_to_end(segment)?;
            self.cipher.apply(segment).map_err(|_| damaged())?;
        }
        self.ready.insert(ready).fill_buf()
    }

    fn consume(&mut self, len: usize) {
        self.ready.iter_mut().for_each(|ready| ready.consume(len));
    }
}

impl<R: Read> Read for Segments<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

fn damaged() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "the file is damaged, or its key does not open it")
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEGMENT_BYTES: u64 = 64 << 10;
    const TAG_BYTES: u64 = 16;

    fn all(mut reader: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map(|_| bytes)
    }

    #[test]
    fn every_size_around_a_segment_comes_back_and_is_known_from_its_ciphertext() {
        let key = FileKey::generate().unwrap();
        for size in [0, 1, SEGMENT_BYTES - 1, SEGMENT_BYTES, SEGMENT_BYTES + 1] {
            let stored = all(key.encrypt(io::repeat(7).take(size))).unwrap();
            assert!(all(key.decrypt(&stored[..])).unwrap() == vec![7; size as usize]);
            let stored = stored.len() as u64;
            assert_eq!(
                (FileCipher::plain_size(stored), FileCipher::largest_within(stored)),
                (size, size)
            );
            assert_eq!(FileCipher::largest_within(stored - 1), size.saturating_sub(1));
        }
    }

    #[test]
    fn a_file_that_is_cut_or_changed_fails_and_goes_on_failing() {
        let key = FileKey::generate().unwrap();
        let stored = all(key.encrypt(io::repeat(7).take(2 * SEGMENT_BYTES))).unwrap();
        let (first, rest) = stored.split_at((SEGMENT_BYTES + TAG_BYTES) as usize);
        for wrong in [&[], first, rest, &[first, first, &rest[first.len()..]].concat()] {
            let mut reader = key.decrypt(wrong);
            assert!(all(&mut reader).is_err() && all(&mut reader).is_err());
        }
    }
}
