//! The bound on the memory that answers hold while clients read them.

use std::sync::Arc;

use axum::{
    body::{Bytes, HttpBody, to_bytes},
    response::Response,
};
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
        let size = response.body().size_hint().lower();
        if size <= UNCOUNTED_BYTES {
            return Ok(response);
        }
        let busy = || Code::Busy.because("too many large answers are being sent");
        let size = u32::try_from(size).map_err(|_| busy())?;
        let _room = self.0.clone().try_acquire_many_owned(size).map_err(|_| busy())?;
        let (head, body) = response.into_parts();
        let bytes = to_bytes(body, usize::MAX).await.map_err(|_| busy())?;
        Ok(Response::from_parts(head, Bytes::from_owner(Counted { bytes, _room }).into()))
    }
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
