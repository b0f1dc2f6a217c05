//! Files, which are streamed on the caller's thread.

use std::{
    fs,
    io::{self, Read, Write},
    path::Path,
};

use sha2::{Digest, Sha256};

use super::Client;
use crate::{
    Error, File, Message, MessageId, PeerId, Received, Result, SendError, StoreError, host,
    store::BlobId,
};

const BUFFER_BYTES: usize = 64 << 10;

impl Client {
    /// Copies a file into the store and queues it, with `note` as what the receiver reads about it.
    /// Once this returns, the original is not needed. An error means what it does for
    /// [`send`](Self::send).
    pub fn send_file(
        &self,
        to: PeerId,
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
    pub fn send_reader(&self, to: PeerId, reader: impl Read, note: Message) -> Result<MessageId> {
        self.send_copy(to, reader, note, |error| Error::io("read the file", error))
    }

    /// Reads the file that came with a message. Do it before confirming the message.
    pub fn open_file(&self, message: &Received) -> Result<impl Read + Send + use<>> {
        let File { blob, .. } = message.file.ok_or(Error::NoFile)?;
        self.0.host.look(move |host| {
            if !host.courier.blobs().any(|kept| kept == blob) {
                return Err(Error::NoFile);
            }
            Ok(host.store.open_blob(blob)?)
        })
    }

    /// Copies the file that came with a message to `path`, over whatever is there, and returns once
    /// the copy is on disk.
    pub fn save_file(&self, message: &Received, path: impl AsRef<Path>) -> Result<()> {
        let (file, path) = (self.open_file(message)?, path.as_ref());
        let save = || {
            let mut copy = fs::File::create(path)?;
            io::copy(&mut io::BufReader::with_capacity(BUFFER_BYTES, file), &mut copy)?;
            copy.sync_all()?;
            std::path::absolute(path)?.parent().map_or(Ok(()), crate::store::sync_folder)
        };
        save().map_err(|error| Error::io(format!("save {}", path.display()), error))
    }

    fn send_copy(
        &self,
        to: PeerId,
        mut source: impl Read,
        note: Message,
        unreadable: impl Fn(io::Error) -> Error,
    ) -> Result<MessageId> {
        let blob = BlobId(host::random()?);
        let mut draft = self.0.host.look(move |host| Ok(host.store.draft_blob(blob)?))?;
        let (mut size, mut hash, mut buffer) = (0, Sha256::new(), vec![0; BUFFER_BYTES]);
        loop {
            let bytes = match source.read(&mut buffer) {
                Ok(0) => break,
                Ok(len) => &buffer[..len],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(unreadable(error)),
            };
            size += bytes.len() as u64;
            self.check_size(size)?;
            hash.update(bytes);
            draft.write_all(bytes).map_err(StoreError::from)?;
        }
        draft.flush().map_err(StoreError::from)?;

        let message = note.with_file(File { blob, size, sha256: hash.finalize().into() });
        self.0.host.call(move |host, reply| host.send_file(to, message, (blob, draft), reply))
    }

    fn check_size(&self, bytes: u64) -> Result<(), SendError> {
        let limit = self.0.config.delivery.media_outbox.bytes;
        if bytes <= limit { Ok(()) } else { Err(SendError::TooLarge { bytes, limit }) }
    }
}
