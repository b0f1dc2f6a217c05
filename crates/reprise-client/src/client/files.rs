//! Files, which are streamed through their cipher on the caller's thread.

use std::{
    fs,
    io::{self, BufRead, Read, Write},
    path::Path,
};

use reprise_courier::File;
use reprise_seal::FileCipher;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::Client;
use crate::{
    Address, Error, Message, MessageId, Named, Received, Result, SendError, StoreError,
    file_key::FileKey, random, store::BlobId,
};

const BUFFER_BYTES: usize = 64 << 10;

impl Client {
    /// Copies a file into the store and queues it, with `note` as what the receiver reads about it.
    /// Once this returns, the original is not needed. An error means what it does for
    /// [`send`](Self::send).
    pub fn send_file(
        &self,
        to: Address,
        path: impl AsRef<Path>,
        note: Message,
    ) -> Result<MessageId> {
        let path = path.as_ref();
        let unreadable = |error| Error::io(format!("read {}", path.display()), error);
        let file = fs::File::open(path).map_err(unreadable)?;
        self.check_size(file.metadata().map_err(unreadable)?.len())?;
        self.send_copy(to, file, note, unreadable)
    }

    /// Sends all that `reader` gives, as a file.
    pub fn send_reader(&self, to: Address, reader: impl Read, note: Message) -> Result<MessageId> {
        self.send_copy(to, reader, note, |error| Error::io("read the file", error))
    }

    /// Reads the file that came with a message. Do it before confirming the message. A read fails
    /// with [`InvalidData`](io::ErrorKind::InvalidData) if the file is damaged.
    pub fn open_file(&self, message: &Received) -> Result<impl Read + Send + use<>> {
        self.file_of(message.id)
    }

    fn file_of(&self, id: MessageId) -> Result<impl Read + Send + use<>> {
        self.0.host.look(move |host| {
            let (File { blob, .. }, note) = host.node.file_of(id).ok_or(Error::NoFile)?;
            let (key, _) = FileKey::split_note(note).ok_or(Error::NoFile)?;
            Ok(key.decrypt(host.store.open_blob(blob)?))
        })
    }

    /// Copies the file that came with a message to `path`, and returns once the copy is on disk.
    /// Only a whole copy replaces what is there, and on Unix only its owner can read it.
    pub fn save_file(&self, message: impl Into<MessageId>, path: impl AsRef<Path>) -> Result<()> {
        let (file, path) = (self.file_of(message.into())?, path.as_ref());
        let save = || {
            let folder = std::path::absolute(path)?.with_file_name("");
            let mut copy = NamedTempFile::new_in(&folder)?;
            io::copy(&mut io::BufReader::with_capacity(BUFFER_BYTES, file), copy.as_file_mut())?;
            copy.as_file().sync_all()?;
            copy.persist(path)?;
            crate::store::sync_folder(&folder)
        };
        save().map_err(|error| Error::io(format!("save {}", path.display()), error))
    }

    fn send_copy(
        &self,
        to: Address,
        source: impl Read,
        note: Message,
        unreadable: impl Fn(io::Error) -> Error,
    ) -> Result<MessageId> {
        let (blob, key) = (BlobId(random::number()?), FileKey::generate()?);
        let mut draft = self.0.host.look(move |host| Ok(host.store.draft_blob(blob)?))?;
        let mut encrypted = key.encrypt(source);
        let (mut size, mut hash) = (0, Sha256::new());
        loop {
            let bytes = encrypted.fill_buf().map_err(&unreadable)?;
            let len = bytes.len();
            if len == 0 {
                break;
            }
            size += len as u64;
            self.check_size(FileCipher::plain_size(size))?;
            hash.update(bytes);
            draft.write_all(bytes).map_err(StoreError::from)?;
            encrypted.consume(len);
        }
        draft.flush().map_err(StoreError::from)?;

        let file = File { blob, size, sha256: hash.finalize().into() };
        let message = key.add_to_note(note).with_file(file);
        self.0
            .host
            .call(move |host, reply| host.send_file(to.peer(), message, (blob, draft), reply))
    }

    fn check_size(&self, bytes: u64) -> Result<(), SendError> {
        let limit = FileCipher::largest_within(self.0.config.delivery.media_outbox.bytes);
        if bytes <= limit { Ok(()) } else { Err(SendError::TooLarge { bytes, limit }) }
    }
}
