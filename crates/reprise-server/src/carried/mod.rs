//! The server as a courier peer, which takes runs that are sealed to its address.
//!
//! No node outlives one piece of work. Each [`visit`] builds one from a device's records, and commits
//! what it changed if no other has done so since. So any server can take any packet, and any can
//! judge the run in it. `docs/carried-runs.md` has the rules.

mod engine;
mod intake;
mod judging;
mod key_package;
mod mailbox;
mod metrics;
mod neighbour;
mod queries;
mod unbound;
mod visit;

use std::{convert::Infallible, sync::Arc, time::Duration};

use futures_util::future::join_all;
use reprise_seal::{Address, Identity, KeyPackage, Time};
use tokio::sync::{Mutex, MutexGuard, Semaphore, watch};

pub(crate) use key_package::key_package;
pub(crate) use metrics::CarriedMetrics;
pub(crate) use neighbour::connect;

use crate::{StoreError, app::App, config::Millis, store::StoreResult};

/// Visits at a time, each of which holds a thread and a device's records.
const VISITS: usize = 8;
/// Neighbours' batches being gathered or stored, which bounds the memory that they hold.
const BATCHES: usize = 32;
/// How soon work is found that has come due, or that another server has left.
const LOOK_EVERY: Duration = Duration::from_millis(250);
/// A run may be as long on its way as a stocked ticket lasts, and its Welcome and its verdict too.
const LIFETIME: Duration = Duration::from_hours(30 * 24);

type Packet = Vec<u8>;

/// What the server's connections and workers share. Losing any of it costs only time.
pub(crate) struct Courier {
    pub address: Address,
    identity: Identity,
    key_package: Mutex<Option<KeyPackage>>,
    turns: [Mutex<()>; VISITS],
    batches: Semaphore,
    /// Told when runs have been queued.
    queued: watch::Sender<()>,
}

impl Courier {
    pub fn new(identity: Identity) -> Self {
        Self {
            address: identity.address(),
            identity,
            key_package: Mutex::default(),
            turns: Default::default(),
            batches: Semaphore::new(BATCHES),
            queued: watch::Sender::new(()),
        }
    }

    /// A device always waits for the same one, so that visits on one server do not race.
    async fn turn(&self, device: Address) -> MutexGuard<'_, ()> {
        self.turns[usize::from(device.to_bytes()[0]) % VISITS].lock().await
    }
}

/// Reads the server's mailbox and judges what is queued, until `stopping` is true.
pub(crate) async fn work(app: &Arc<App>, stopping: watch::Receiver<bool>) {
    let judges = (0..app.config.replay_slots.get()).map(|_| judging::work(app, stopping.clone()));
    let chores = async {
        tokio::select! {
            never = mailbox::read_forever(app) => match never {},
            never = sweep_forever(app) => match never {},
            () = stopped(stopping.clone()) => {}
        }
    };
    tokio::join!(join_all(judges), chores);
}

async fn sweep_forever(app: &App) -> Infallible {
    loop {
        tokio::time::sleep(app.config.relay.sweep_interval).await;
        let before = app.config.clock.now() - app.config.relay.lifetime.as_millis() as Millis;
        let sweep = async {
            while app.store.lookup(move |sql| queries::replies::any_way_before(sql, before)).await?
            {
                app.store.write(move |sql| queries::replies::forget_ways(sql, before)).await?;
            }
            StoreResult::Ok(())
        };
        if let Err(error) = sweep.await {
            tracing::error!(%error, "cannot sweep the replies to carried runs");
        }
    }
}

async fn stopped(mut stopping: watch::Receiver<bool>) {
    let _ = stopping.wait_for(|&stop| stop).await;
}

/// For cryptography, which would hold up every request on the runtime's thread.
async fn off_the_runtime<T: Send + 'static>(
    work: impl FnOnce() -> StoreResult<T> + Send + 'static,
) -> StoreResult<T> {
    tokio::task::spawn_blocking(work).await.map_err(StoreError::new)?
}

fn seconds(now: Millis) -> Time {
    Time(now.unsigned_abs() / 1_000)
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn eight_devices_have_a_turn_at_a_time_and_the_others_wait() {
        let identity = |who| Identity::from_secret([who; 32]);
        let (courier, device) = (Courier::new(identity(0)), |who| identity(who).address());
        let turns: Vec<_> =
            (1..100).filter_map(|who| courier.turn(device(who)).now_or_never()).collect();
        assert_eq!(turns.len(), 8);

        let mut late = pin!(courier.turn(device(100)));
        assert!(late.as_mut().now_or_never().is_none());
        drop(turns);
        assert!(late.now_or_never().is_some());
    }
}
