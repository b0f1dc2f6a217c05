//! Connections that were turned away are read again a few at a time.
//!
//! The runtime polls its tasks in turn. In a flood, a run that has been replayed would otherwise
//! wait behind thousands of refusals at each of its remaining steps, and so would every other client.

use std::{
    future::poll_fn,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    task::Poll,
};

use axum::http::StatusCode;
use futures_util::FutureExt;
use tokio::{sync::Semaphore, task::yield_now};

/// In each of the runtime's rounds. Refusing this many takes about as long as one short replay.
const AT_A_TIME: usize = 16;

pub(super) struct Gate(Semaphore);

impl Gate {
    pub fn new() -> Self {
        Self(Semaphore::new(AT_A_TIME))
    }

    /// Runs a connection to its end, and has it pass after each request that is turned away.
    pub async fn drive<T>(
        &self,
        mut connection: impl Future<Output = T> + Unpin,
        latest: &Latest,
    ) -> T {
        loop {
            let ended = poll_fn(|context| {
                let mut polled = connection.poll_unpin(context);
                if polled.is_pending() && latest.is_turned_away.load(Relaxed) {
                    // Only now does hyper see a body that was left unread, and close.
                    polled = connection.poll_unpin(context);
                }
                match polled {
                    Poll::Pending if latest.is_turned_away.swap(false, Relaxed) => {
                        Poll::Ready(None)
                    }
                    polled => polled.map(Some),
                }
            });
            match ended.await {
                Some(ended) => return ended,
                None => self.pass().await,
            }
        }
    }

    /// A place is held for one round, so nobody waits while the runtime is idle.
    async fn pass(&self) {
        let _place = self.0.acquire().await;
        yield_now().await;
    }

    #[cfg(test)]
    pub async fn shut(&self) -> impl Drop {
        self.0.acquire_many(AT_A_TIME as u32).await.expect("it is never closed")
    }
}

/// What became of a connection's latest request.
#[derive(Default)]
pub(super) struct Latest {
    is_turned_away: AtomicBool,
}

impl Latest {
    /// One that was pipelined behind a refusal may hold what others need, and must go on.
    pub fn began(&self) {
        self.is_turned_away.store(false, Relaxed);
    }

    pub fn answered(&self, status: StatusCode) {
        let later = [StatusCode::TOO_MANY_REQUESTS, StatusCode::SERVICE_UNAVAILABLE];
        self.is_turned_away.store(later.contains(&status), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use parking_lot::Mutex;
    use tokio::task::JoinSet;

    use super::*;

    #[tokio::test]
    async fn work_that_has_begun_overtakes_a_flood_which_then_passes_in_order() {
        const FLOOD: usize = 4_000;
        let (gate, passed) = (Arc::new(Gate::new()), Arc::new(Mutex::new(Vec::new())));
        let mut flood = JoinSet::new();
        for nth in 0..FLOOD {
            let (gate, passed) = (gate.clone(), passed.clone());
            flood.spawn(async move {
                gate.pass().await;
                passed.lock().push(nth);
            });
        }
        for _step in 0..3 {
            tokio::spawn(async {}).await.expect("it does nothing");
        }
        assert!(passed.lock().len() <= 4 * AT_A_TIME);

        flood.join_all().await;
        let passed = passed.lock();
        let latest = passed.iter().enumerate().map(|(place, &nth)| place.abs_diff(nth)).max();
        assert!(passed.len() == FLOOD && latest <= Some(2 * AT_A_TIME), "{latest:?}");
    }
}
