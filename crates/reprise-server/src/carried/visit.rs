//! One change to what the server keeps of a device: load it, let a node work, and commit.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use reprise_courier::MessageId;
use reprise_node::Named;
use reprise_seal::Address;

use super::{
    engine::{Effects, Engine},
    off_the_runtime,
    queries::{
        queue, records, replies,
        usage::{self, ROW_BYTES},
    },
};
use crate::{
    StoreError,
    app::App,
    config::Millis,
    devices::{self, Device},
    relay::mailbox,
    store::{Bell, Sql, StoreResult},
};

/// Each one that is lost was won by another server.
const MAX_RACES: usize = 16;
/// Twice what a full inbox and its answers take. A device that makes the server keep more is
/// forgotten, and starts again as after any lost store: its tickets still hold their verdicts.
const MAX_DEVICE_BYTES: usize = 16 << 20;

/// How and when the packets of a visit came.
#[derive(Debug, Clone, Copy)]
pub(super) struct Arrival {
    /// The neighbour that handed them over or, for its relay, the server.
    pub via: Address,
    pub at: Millis,
}

/// A visit that is not on disk yet.
struct Draft {
    device: Device,
    address: Address,
    effects: Effects,
    arrived: Vec<MessageId>,
    /// Of all its records, once it is on disk.
    bytes: usize,
}

/// Returns once all that `work` caused is on disk, with `None` if the device is not bound. Replies
/// go back the way of the `arrival`, or with none by every way that the device has lately used.
pub(super) async fn visit<T: Send + 'static>(
    app: &Arc<App>,
    address: Address,
    arrival: Option<Arrival>,
    work: impl Fn(&mut Engine) -> T + Send + Sync + 'static,
) -> StoreResult<Option<T>> {
    let _turn = app.courier.turn(address).await;
    let work = Arc::new(work);
    for _ in 0..MAX_RACES {
        let (shared, work) = (app.clone(), work.clone());
        let drafted = off_the_runtime(move || draft(&shared, address, &*work));
        let Some((draft, result)) = drafted.await? else { return Ok(None) };
        if draft.changes_nothing() {
            return Ok(Some(result));
        }
        let (shared, has_runs) = (app.clone(), !draft.arrived.is_empty());
        let stored = app.store.write(move |sql| draft.commit(sql, &shared, arrival));
        let Some(to_wake) = stored.await? else {
            app.metrics.carried.races.inc();
            continue;
        };
        to_wake.iter().for_each(|owner| app.store.doorbells().ring(Bell::Mail(owner.to_bytes())));
        if has_runs {
            app.courier.queued.send_replace(());
        }
        return Ok(Some(result));
    }
    Err(StoreError::new("other servers kept changing a device's records"))
}

/// `None` if the device is not bound. Nothing is written.
pub(super) async fn look<T: Send + 'static>(
    app: &Arc<App>,
    address: Address,
    read: impl FnOnce(&mut Engine) -> T + Send + 'static,
) -> StoreResult<Option<(Device, T)>> {
    let app = app.clone();
    let drafted = off_the_runtime(move || draft(&app, address, read)).await?;
    Ok(drafted.map(|(draft, result)| (draft.device, result)))
}

fn draft<T>(
    app: &App,
    address: Address,
    work: impl FnOnce(&mut Engine) -> T,
) -> StoreResult<Option<(Draft, T)>> {
    // The version is read first, so that records which are newer than it cannot be committed on.
    let stored = app.store.read_blocking(|sql| {
        let Some(device) = devices::find(sql, address)? else { return Ok(None) };
        let records = records::of(sql, device.id, address.peer())?;
        Ok(Some((device, records, records::key_packages(sql)?)))
    })?;
    let Some((device, records, key_packages)) = stored else { return Ok(None) };
    let mut sizes: BTreeMap<_, _> =
        records.iter().map(|(key, it)| (*key, Some(it.len()))).collect();

    let mut engine = Engine::new(&app.courier.identity, key_packages, app.config.clock.now())?;
    engine.meet(address, records)?;
    let held: BTreeSet<_> = engine.inbox().map(|message| message.id).collect();
    let result = work(&mut engine);
    let arrived = engine.inbox().map(|it| it.id).filter(|id| !held.contains(id)).collect();
    let effects = engine.finish();

    sizes.extend(effects.records.iter().map(|(key, it)| (*key, it.as_ref().map(Vec::len))));
    let bytes: usize = sizes.into_values().flatten().map(|size| size + ROW_BYTES).sum();
    Ok(Some((Draft { device, address, effects, arrived, bytes }, result)))
}

impl Draft {
    fn changes_nothing(&self) -> bool {
        let Effects { records, replies, answered, .. } = &self.effects;
        records.is_empty() && replies.is_empty() && answered.is_empty()
    }

    /// Returns whose connections have something new, or `None` if it has lost a race.
    fn commit(
        self,
        sql: &Sql,
        app: &App,
        arrival: Option<Arrival>,
    ) -> StoreResult<Option<Vec<Address>>> {
        let (Self { device, address, effects, .. }, now) = (&self, app.config.clock.now());
        if !devices::advance(sql, *device, now)? {
            return Ok(None);
        }
        records::change_key_packages(sql, &effects.key_packages)?;
        let note_usage = |bytes| {
            let room = app.config.retention.carried_bytes;
            let forgotten = usage::note(sql, device.id, bytes, room, now)?;
            app.metrics.carried.forgotten.inc_by(forgotten);
            StoreResult::Ok(())
        };
        if self.bytes > MAX_DEVICE_BYTES {
            records::forget(sql, device.id)?;
            queue::forget(sql, device.id)?;
            return note_usage(0).map(|()| Some(Vec::new()));
        }
        records::change(sql, device.id, &effects.records)?;
        let arrived_at = arrival.map_or(now, |arrival| arrival.at);
        self.arrived.iter().try_for_each(|&id| queue::add(sql, device.id, id, arrived_at))?;
        effects.answered.iter().try_for_each(|&id| queue::remove(sql, id))?;

        let ways = match arrival {
            Some(Arrival { via, .. }) => vec![replies::note_way(sql, device.id, via, now)?],
            None => replies::ways(sql, device.id)?,
        };
        let server = app.courier.address;
        let post = |way: replies::Way| {
            if way.via != server {
                return replies::post(sql, way, &effects.replies).map(|()| way.via);
            }
            mailbox::deposit(sql, &app.config.relay, (server, *address), &effects.replies, now)?;
            Ok(*address)
        };
        let to_wake = ways.into_iter().map(post).collect::<StoreResult<_>>()?;
        note_usage(self.bytes).map(|()| Some(to_wake))
    }
}
