//! A backup ends in the SHA-256 of all before it and then [`MARK`], which SQLite ignores. SQLite
//! itself would not notice a changed byte in a value.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, Write},
};

use sha2::{Digest, Sha256};

/// Its last character is the format's version.
const MARK: &[u8; 16] = b"Reprise backup 1";
const TRAILER_BYTES: u64 = 32 + MARK.len() as u64;

pub(super) fn append(mut file: &File) -> io::Result<()> {
    let trailer = trailer(file, file.metadata()?.len())?;
    file.write_all(&trailer)?;
    file.sync_all()
}

/// Fails unless it is right.
pub(super) fn remove(mut file: &File) -> io::Result<()> {
    let length = file.metadata()?.len().saturating_sub(TRAILER_BYTES);
    let (expected, mut found) = (trailer(file, length)?, Vec::new());
    file.read_to_end(&mut found)?;
    if !found.ends_with(MARK) {
        return Err(io::Error::other("it is cut short, or is not what `reprise backup` writes"));
    }
    if found != expected {
        return Err(io::Error::other("it is damaged: its checksum differs"));
    }
    file.set_len(length)
}

/// For a file's first `length` bytes, which it is left just after.
fn trailer(mut file: &File, length: u64) -> io::Result<Vec<u8>> {
    file.rewind()?;
    let (mut reader, mut digest) = (BufReader::new(file.take(length)), Sha256::new());
    while let piece @ [_, ..] = reader.fill_buf()? {
        digest.update(piece);
        let read = piece.len();
        reader.consume(read);
    }
    Ok([&digest.finalize()[..], MARK].concat())
}
