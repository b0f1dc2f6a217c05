//! Doorbells ring between servers as notifications, on a connection of their own. They are sent
//! after the commit, so one can be lost.

use std::{collections::HashSet, convert::Infallible, sync::OnceLock, time::Duration};

use futures_util::{TryStreamExt, future, stream};
use tokio::{
    sync::broadcast::{Receiver, error::TryRecvError},
    time::{Instant, sleep, timeout, timeout_at},
};
use tokio_postgres::{AsyncMessage, Client};

use super::Address;
use crate::store::{Bell, Doorbells, StoreError, StoreResult};

/// A notification wakes every server's backend, so rings are passed on in batches.
const PAUSE: Duration = Duration::from_millis(10);
/// Commits are many, and those who listen for them look at most once a second.
const COMMIT_PAUSE: Duration = Duration::from_millis(250);
/// An idle connection is tried this often, and one that is silent for as long is replaced.
const HEARTBEAT: Duration = Duration::from_secs(15);
const RECONNECT_PAUSE: Duration = Duration::from_secs(1);

pub(in crate::store) async fn pass_rings(address: &Address, doorbells: &Doorbells) -> Infallible {
    let mut outgoing = doorbells.outgoing();
    loop {
        // Whoever uses the database next reports that it is out of reach.
        if let Ok((client, mut socket)) = address.connect().await {
            let own_backend = OnceLock::new();
            let messages = stream::poll_fn(|context| socket.poll_message(context));
            let hear = messages.try_for_each(|message| {
                if let AsyncMessage::Notification(notification) = message
                    && own_backend.get() != Some(&notification.process_id())
                    && let Some(bell) = parse(notification.payload())
                {
                    doorbells.ring_here(bell);
                }
                future::ok(())
            });
            let send = async {
                let backend = answered(client.query_one("SELECT pg_backend_pid()", &[])).await?;
                let _ = own_backend.set(backend.try_get(0)?);
                listen_and_send(&client, doorbells, &mut outgoing).await
            };
            let error = tokio::select! {
                ended = hear => ended.map_or_else(Into::into, |()| StoreError::new("it hung up")),
                Err(error) = send => error,
            };
            tracing::warn!(%error, "cannot hear other servers, so their news will come late");
        }
        sleep(RECONNECT_PAUSE).await;
    }
}

async fn listen_and_send(
    client: &Client,
    doorbells: &Doorbells,
    outgoing: &mut Receiver<Bell>,
) -> StoreResult<Infallible> {
    answered(client.batch_execute("SET synchronous_commit = off; LISTEN reprise")).await?;
    let notify = "SELECT pg_notify('reprise', bell) FROM unnest($1::text[]) AS bell";
    let notify = answered(client.prepare(notify)).await?;
    // Any number may have been missed.
    doorbells.ring_all_here();
    loop {
        let bells: Vec<_> = gather(outgoing).await.into_iter().map(payload).collect();
        answered(client.execute(&notify, &[&bells])).await?;
        sleep(PAUSE).await;
    }
}

/// Waits until there is mail to tell of, or a commit has waited long enough, or it is time for a
/// heartbeat.
async fn gather(outgoing: &mut Receiver<Bell>) -> HashSet<Bell> {
    let (mut bells, mut due) = (HashSet::new(), Instant::now() + HEARTBEAT);
    while let Ok(rung) = timeout_at(due, outgoing.recv()).await {
        bells.extend(rung.clone());
        due = due.min(Instant::now() + COMMIT_PAUSE);
        if rung != Ok(Bell::Commit) || due <= Instant::now() {
            break;
        }
    }
    loop {
        match outgoing.try_recv() {
            Err(TryRecvError::Empty | TryRecvError::Closed) => return bells,
            rung => bells.extend(rung),
        }
    }
}

async fn answered<T>(
    request: impl Future<Output = Result<T, tokio_postgres::Error>>,
) -> StoreResult<T> {
    Ok(timeout(HEARTBEAT, request).await.map_err(|_| StoreError::new("it does not answer"))??)
}

fn payload(bell: Bell) -> String {
    match bell {
        Bell::Commit => "commit".into(),
        Bell::Mail(address) => format!("mail {}", hex::encode(address)),
    }
}

/// A later release may ring bells that this one does not know.
fn parse(payload: &str) -> Option<Bell> {
    match payload.strip_prefix("mail ") {
        Some(address) => hex::decode(address).ok()?.try_into().ok().map(Bell::Mail),
        None => (payload == "commit").then_some(Bell::Commit),
    }
}
