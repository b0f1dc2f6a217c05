//! Packets that were left for the server at its own relay.

use std::{collections::HashMap, convert::Infallible, sync::Arc, time::Duration};

use futures_util::future::join_all;
use reprise_seal::Address;
use tokio::time::{Instant, timeout};

use super::{
    LOOK_EVERY, VISITS,
    intake::{Fate, take_in},
    visit::Arrival,
};
use crate::{
    app::App,
    relay::mailbox::{self, Bundle},
    store::{Bell, StoreResult},
};

/// How long a sender's mail is left alone when it could not all be taken.
const REST: Duration = Duration::from_secs(2);

pub(super) async fn read_forever(app: &Arc<App>) -> Infallible {
    let mut doorbell = app.store.doorbells().listen(Bell::Mail(app.courier.address.to_bytes()));
    let mut resting = HashMap::new();
    loop {
        match go_round(app, &mut resting).await {
            Ok(true) => {}
            Ok(false) => drop(timeout(LOOK_EVERY, doorbell.rung()).await),
            Err(error) => {
                tracing::error!(%error, "cannot read the server's mailbox");
                tokio::time::sleep(REST).await;
            }
        }
    }
}

/// Takes one bundle from each sender, so that none holds up another. Returns whether it took any.
async fn go_round(app: &Arc<App>, resting: &mut HashMap<Address, Instant>) -> StoreResult<bool> {
    resting.retain(|_, since| since.elapsed() < REST);
    let (server, mut last, mut took_any) = (app.courier.address, None, false);
    loop {
        let now = app.config.clock.now();
        let next =
            app.store.scan(move |sql| mailbox::senders(sql, server, last, VISITS as u32, now));
        let mut senders = next.await?;
        last = senders.last().copied();
        if last.is_none() {
            return Ok(took_any);
        }
        senders.retain(|sender| !resting.contains_key(sender));
        let taken = join_all(senders.iter().map(|&sender| take_bundle(app, sender))).await;
        for (sender, taken) in senders.into_iter().zip(taken) {
            match taken.inspect_err(|error| tracing::error!(%error, "cannot take a device's mail"))
            {
                Ok(true) => took_any = true,
                Ok(false) | Err(_) => drop(resting.insert(sender, Instant::now())),
            }
        }
    }
}

/// Returns whether there was room for all of it.
async fn take_bundle(app: &Arc<App>, sender: Address) -> StoreResult<bool> {
    let (server, now) = (app.courier.address, app.config.clock.now());
    let bundle = app.store.scan(move |sql| mailbox::oldest(sql, server, sender, now)).await?;
    let Some(Bundle { arrived_at, ids, packets }) = bundle else { return Ok(true) };
    let fates = take_in(app, sender, Arrival { via: server, at: arrived_at }, packets).await?;

    let done = ids.into_iter().zip(&fates).filter(|&(_, &fate)| fate != Fate::NoRoom);
    let done: Vec<_> = done.map(|(id, _)| id).collect();
    app.store.write(move |sql| mailbox::remove(sql, server, &done)).await?;
    Ok(!fates.contains(&Fate::NoRoom))
}
