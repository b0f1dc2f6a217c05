//! A backup ends in the SHA-256 of all before it and then [`MARK`], which SQLite ignores. SQLite
//! itself would not notice a changed byte in a value.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::Path,
};

use sha2::{Digest, Sha256};

/// Its last character is the format's version.
const MARK: &[u8; 16] = b"Reprise backup 1";
const TRAILER_BYTES: u64 = 32 + MARK.len() as u64;
/// The length of a SQLite database is a multiple of this.
const SMALLEST_PAGE: u64 = 512;

/// It opens no file that may be a database, since closing one would drop this process's locks on it.
pub(in crate::store) fn is_backup(path: &Path) -> bool {
    let has_mark = || -> io::Result<bool> {
        let (mut file, mut end) = (File::open(path)?, [0; MARK.len()]);
        file.seek(SeekFrom::End(-(MARK.len() as i64)))?;
        file.read_exact(&mut end).map(|()| &end == MARK)
    };
    path.metadata().is_ok_and(|it| it.len() % SMALLEST_PAGE == TRAILER_BYTES)
        && has_mark().unwrap_or(false)
}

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
