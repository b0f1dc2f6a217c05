//! The bound on the memory that answers hold while clients read them.

use std::sync::Arc;

use axum::{
    body::{Body, Bytes, HttpBody, to_bytes},
    response::Response,
};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{Code, Problem};

/// An answer this small is covered by the bound on connections, so that large downloads cannot
/// crowd out verdicts and boards.
const UNCOUNTED_BYTES: u64 = 64 << 10;

pub(crate) struct AnswerBytes(Arc<Semaphore>);

impl AnswerBytes {
    pub fn new(total: usize) -> Self {
        Self(Arc::new(Semaphore::new(total.min(Semaphore::MAX_PERMITS))))
    }

    /// Counts a large answer until its last byte is written or its connection is gone.
    pub async fn hold(&self, response: Response) -> Result<Response, Problem> {
        if response.body().size_hint().lower() <= UNCOUNTED_BYTES {
            return Ok(response);
        }
        let (head, body) = response.into_parts();
        let bytes = to_bytes(body, usize::MAX).await.map_err(|_| busy())?;
        Ok(Response::from_parts(head, self.count(bytes)?.into()))
    }

    /// The same for one piece of an answer that is streamed.
    pub fn count(&self, bytes: Bytes) -> Result<Bytes, Problem> {
        if bytes.len() as u64 <= UNCOUNTED_BYTES {
            return Ok(bytes);
        }
        let size = u32::try_from(bytes.len()).map_err(|_| busy())?;
        let _room = self.0.clone().try_acquire_many_owned(size).map_err(|_| busy())?;
        Ok(Bytes::from_owner(Counted { bytes, _room }))
    }
}

/// The first piece is read before the answer begins, while a failure can still be its status. A
/// later one breaks the connection, so that a part cannot pass for the whole.
pub(crate) async fn streamed(
    opening: Bytes,
    pieces: impl Stream<Item = Result<Bytes, Problem>> + Send + 'static,
) -> Result<Body, Problem> {
    let mut pieces = Box::pin(pieces.fuse());
    let first = pieces.try_next().await?.unwrap_or_default();
    let rest = pieces.map_err(|problem| problem.detail.into_owned());
    Ok(Body::from_stream(stream::iter([Ok(opening), Ok(first)]).chain(rest)))
}

fn busy() -> Problem {
    Code::Busy.because("too many large answers are being sent")
}

struct Counted {
    bytes: Bytes,
    _room: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
