//! A WebSocket that carries frames, and fails with an [`Ending`].

use std::{io::ErrorKind, time::Duration};

use axum::body::Bytes;
use futures_util::{FutureExt, SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use tokio::{
    io::{self, AsyncWriteExt, Join, ReadHalf, WriteHalf},
    sync::watch,
    task::unconstrained,
    time::timeout,
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Error, Message,
        protocol::{Role, WebSocketConfig},
    },
};

use super::{ending::Ending, meter::Meter};
use crate::{http::Peer, quota::Lease};

/// Every connection has one for reading, idle or not.
const BUFFER_BYTES: usize = 4 << 10;
/// A device that has said nothing since this many pings is taken to be gone.
const MAX_UNANSWERED_PINGS: u8 = 2;
const LINGER: Duration = Duration::from_secs(2);

type Stream = TokioIo<Upgraded>;

pub(crate) struct Socket {
    stream: WebSocketStream<Join<Meter<ReadHalf<Stream>>, WriteHalf<Stream>>>,
    unanswered_pings: u8,
    stopping: watch::Receiver<bool>,
}

impl Socket {
    pub(super) async fn new(
        stream: Upgraded,
        large_place: Lease<Peer>,
        max_bytes: usize,
        stopping: watch::Receiver<bool>,
    ) -> Self {
        let (reader, writer) = io::split(TokioIo::new(stream));
        let stream = io::join(Meter::new(reader, large_place), writer);
        let config = WebSocketConfig::default()
            .read_buffer_size(BUFFER_BYTES)
            .write_buffer_size(BUFFER_BYTES)
            .max_frame_size(Some(max_bytes))
            .max_message_size(Some(max_bytes));
        let stream = WebSocketStream::from_raw_socket(stream, Role::Server, Some(config)).await;
        Self { stream, unanswered_pings: 0, stopping }
    }

    /// The next frame, or `None` for a ping or a pong. Nothing is lost if it is cancelled.
    pub async fn receive(&mut self) -> Result<Option<Bytes>, Ending> {
        let message = tokio::select! {
            biased;
            _ = self.stopping.wait_for(|&stop| stop) => return Err(Ending::Stopping),
            message = self.stream.next() => message,
        };
        match message.ok_or(Ending::Gone)?? {
            Message::Binary(frame) => {
                self.meter().end_of_message();
                Ok(Some(frame))
            }
            // These may come between the fragments of a message.
            Message::Ping(payload) | Message::Pong(payload) => {
                self.meter().discount_control_frame(payload.len());
                Ok(None)
            }
            Message::Close(_) => Err(Ending::Gone),
            Message::Text(_) | Message::Frame(_) => Err(Ending::Malformed),
        }
    }

    /// What [`receive`](Self::receive) would give without waiting, if anything.
    pub fn arrived(&mut self) -> Option<Result<Option<Bytes>, Ending>> {
        unconstrained(self.receive()).now_or_never()
    }

    /// It may wait in a buffer until the next [`flush`](Self::flush).
    pub async fn send(&mut self, frame: Vec<u8>) -> Result<(), Ending> {
        if !self.meter().admits(frame.len()) {
            return Err(Ending::Busy);
        }
        Ok(self.stream.feed(Message::binary(frame)).await?)
    }

    /// Fails if the device is silent, or keeps a place that it does not need.
    pub async fn ping(&mut self) -> Result<(), Ending> {
        if self.meter().has_heard() {
            self.unanswered_pings = 0;
        }
        if self.unanswered_pings == MAX_UNANSWERED_PINGS {
            return Err(Ending::Silent);
        }
        if self.meter().hoards_a_place() {
            return Err(Ending::Busy);
        }
        self.unanswered_pings += 1;
        Ok(self.stream.feed(Message::Ping(Bytes::new())).await?)
    }

    pub async fn flush(&mut self) -> Result<(), Ending> {
        Ok(self.stream.flush().await?)
    }

    /// Says why, and reads what is still on its way: closing with that unread would reset the
    /// connection, and the device could lose its last answers.
    pub async fn close(&mut self, why: Ending) {
        let farewell = async {
            let _ = self.stream.close(Some(why.close_frame())).await;
            let _ = self.stream.flush().await;
            let _ = self.stream.get_mut().shutdown().await;
            io::copy(self.meter().unmetered(), &mut io::sink()).await
        };
        let _ = timeout(LINGER, farewell).await;
    }

    pub(super) fn meter(&mut self) -> &mut Meter<ReadHalf<Stream>> {
        self.stream.get_mut().reader_mut()
    }
}

impl From<Error> for Ending {
    fn from(error: Error) -> Self {
        use tokio_tungstenite::tungstenite::error::ProtocolError::ResetWithoutClosingHandshake;
        match error {
            Error::Io(error) if error.kind() == ErrorKind::OutOfMemory => Self::Busy,
            Error::Capacity(_) => Self::TooLarge,
            Error::Protocol(ResetWithoutClosingHandshake) => Self::Gone,
            Error::Protocol(_) | Error::Utf8(_) => Self::Malformed,
            _ => Self::Gone,
        }
    }
}
