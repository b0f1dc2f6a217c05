//! A WebSocket that carries frames, and fails with an [`Ending`].

use std::{io::ErrorKind, time::Duration};

use axum::body::Bytes;
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use reprise_node::hop::MAX_PACKET_BYTES;
use tokio::{
    io::{self, AsyncWriteExt, Join, ReadHalf, WriteHalf},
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
/// The largest packet, and the frame around it.
const MAX_MESSAGE_BYTES: usize = MAX_PACKET_BYTES + (1 << 10);
const LINGER: Duration = Duration::from_secs(2);

type Stream = TokioIo<Upgraded>;

pub(super) struct Socket(WebSocketStream<Join<Meter<ReadHalf<Stream>>, WriteHalf<Stream>>>);

impl Socket {
    pub async fn new(stream: Upgraded, large_place: Lease<Peer>) -> Self {
        let (reader, writer) = io::split(TokioIo::new(stream));
        let stream = io::join(Meter::new(reader, large_place), writer);
        let config = WebSocketConfig::default()
            .read_buffer_size(BUFFER_BYTES)
            .write_buffer_size(BUFFER_BYTES)
            .max_frame_size(Some(MAX_MESSAGE_BYTES))
            .max_message_size(Some(MAX_MESSAGE_BYTES));
        Self(WebSocketStream::from_raw_socket(stream, Role::Server, Some(config)).await)
    }

    /// The next frame, or `None` for a ping or a pong. Nothing is lost if it is cancelled.
    pub async fn receive(&mut self) -> Result<Option<Bytes>, Ending> {
        match self.0.next().await.ok_or(Ending::Gone)?? {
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

    /// It may wait in a buffer until the next [`flush`](Self::flush).
    pub async fn send(&mut self, frame: Vec<u8>) -> Result<(), Ending> {
        if !self.meter().admits(frame.len()) {
            return Err(Ending::Busy);
        }
        Ok(self.0.feed(Message::binary(frame)).await?)
    }

    pub async fn ping(&mut self) -> Result<(), Ending> {
        Ok(self.0.feed(Message::Ping(Bytes::new())).await?)
    }

    pub async fn flush(&mut self) -> Result<(), Ending> {
        Ok(self.0.flush().await?)
    }

    /// Says why, and reads what is still on its way: closing with that unread would reset the
    /// connection, and the device could lose its last answers.
    pub async fn close(&mut self, why: Ending) {
        let farewell = async {
            let _ = self.0.close(Some(why.close_frame())).await;
            let _ = self.0.flush().await;
            let _ = self.0.get_mut().shutdown().await;
            io::copy(self.meter().unmetered(), &mut io::sink()).await
        };
        let _ = timeout(LINGER, farewell).await;
    }

    pub fn meter(&mut self) -> &mut Meter<ReadHalf<Stream>> {
        self.0.get_mut().reader_mut()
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
