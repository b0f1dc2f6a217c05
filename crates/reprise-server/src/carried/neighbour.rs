//! A device that has made the server its neighbour. It sends packets of its own and those that it
//! carries, and takes the replies to both. The hops are a node's, and need no records here.

use std::{collections::BTreeMap, convert::Infallible, sync::Arc};

use axum::{
    body::Bytes,
    extract::{Request, State},
    response::Response,
};
use futures_util::future::try_join_all;
use reprise_node::{
    hop::{Hop, NotHeld},
    wire::{Body, Letter, decode, encode},
};
use reprise_seal::{Address, Envelope};
use tokio::time::{Instant, MissedTickBehavior, interval_at, timeout};

use super::{
    LIFETIME, Packet,
    intake::{Fate, take_in},
    key_package, off_the_runtime,
    queries::replies::{self, Reply},
    unbound,
    visit::Arrival,
};
use crate::{
    app::{App, AppState},
    http::{Peer, Problem},
    relay::{Ending, Pace, Socket, Upgrade, Window},
    store::{Bell, StoreResult},
};

/// More than a carrier with the default limits can be given, so that no packet shuts one out.
const MAX_MESSAGE_BYTES: usize = 5 << 18;
/// As [`Pace`] counts: a carrier's whole window.
const BATCH_KIB: usize = 256;

pub(crate) async fn connect(
    State(app): AppState,
    peer: Peer,
    request: Request,
) -> Result<Response, Problem> {
    let (response, upgrade) = Upgrade::accept(&app, peer, request)?;
    tokio::spawn(upgrade.serve(MAX_MESSAGE_BYTES, async move |socket: &mut Socket| {
        let meeting = timeout(app.config.relay.login_timeout, Neighbour::meet(&app, socket, peer));
        meeting.await.map_err(|_| Ending::LoginTimeout)??.run().await
    }));
    Ok(response)
}

struct Neighbour<'a> {
    app: &'a Arc<App>,
    socket: &'a mut Socket,
    peer: Peer,
    address: Address,
    envelope: Envelope,
    window: Window,
    /// It carries mail that there will be room for, and offers that again only on a new connection.
    has_mail_left: bool,
}

/// The frames that arrived in a row.
#[derive(Default)]
struct Batch {
    kib: usize,
    hello: Option<u64>,
    own: Vec<Packet>,
    /// By sender: the tags, and the packets.
    carried: BTreeMap<Address, (Vec<u64>, Vec<Packet>)>,
    replies_taken: Vec<i64>,
}

impl<'a> Neighbour<'a> {
    /// Nothing is proved: whoever lacks the key can read no reply, and cannot take one.
    async fn meet(app: &'a Arc<App>, socket: &'a mut Socket, peer: Peer) -> Result<Self, Ending> {
        socket.send(Hop::Meet(app.courier.address).encode()).await?;
        let Ok(Hop::Meet(address)) = Hop::decode(&next_frame(socket).await?) else {
            return Err(Ending::BadLogin);
        };
        let envelope = Envelope::between(&app.courier.identity, address);
        let hello = envelope.open(&next_frame(socket).await?).unwrap_or_default();
        let Ok(Letter { body: Body::Hop(Hop::Hello { challenge, .. }), .. }) = decode(&hello)
        else {
            return Err(Ending::BadLogin);
        };
        let window = Window::default();
        let mut met = Self { app, socket, peer, address, envelope, window, has_mail_left: false };
        met.answer_hello(challenge).await?;
        app.metrics.carried.meetings.inc();
        Ok(met)
    }

    async fn run(&mut self) -> Result<Infallible, Ending> {
        let mut doorbell = self.app.store.doorbells().listen(Bell::Mail(self.address.to_bytes()));
        let interval = self.app.config.relay.ping_interval;
        let mut pings = interval_at(Instant::now() + interval, interval);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            self.push_replies().await?;
            tokio::select! {
                // Boxed, so that an idle connection does not carry the room for it.
                first = self.socket.receive() => Box::pin(self.serve_batch(first?)).await?,
                () = doorbell.rung() => {}
                _ = pings.tick() => match self.has_mail_left {
                    true => return Err(Ending::Busy),
                    false => self.socket.ping().await?,
                },
            }
        }
    }

    /// Serves `first`, and whatever has already arrived behind it.
    async fn serve_batch(&mut self, first: Option<Bytes>) -> Result<(), Ending> {
        let (app, mut batch) = (self.app, Batch::default());
        let turn = app.courier.batches.acquire().await;
        let gathered = self.gather(first, &mut batch);
        let arrival = Arrival { via: self.address, at: app.config.clock.now() };
        let Batch { kib, hello, own, carried, replies_taken } = batch;
        self.remove_replies(replies_taken).await?;
        let mut answers = self.take_own(arrival, own).await?;
        answers.extend(self.take_carried(arrival, carried).await?);
        drop(turn);

        if let Some(challenge) = hello {
            self.answer_hello(challenge).await?;
        }
        for answer in answers {
            self.socket.send(answer).await?;
        }
        let flushed = self.socket.flush().await;
        app.relay.pace.pay(self.address, self.peer, kib).await;
        gathered.and(flushed)
    }

    fn gather(&mut self, mut next: Option<Bytes>, batch: &mut Batch) -> Result<(), Ending> {
        loop {
            batch.kib += Pace::cost(next.as_ref().map_or(0, Bytes::len));
            next.map_or(Ok(()), |frame| self.sort(frame, batch))?;
            let arrived = (batch.kib < BATCH_KIB).then(|| self.socket.arrived()).flatten();
            let Some(arrived) = arrived else { return Ok(()) };
            next = arrived?;
        }
    }

    fn sort(&mut self, frame: Bytes, batch: &mut Batch) -> Result<(), Ending> {
        let letter = self.envelope.open(&frame).map_err(|_| Ending::Malformed)?;
        match decode::<Letter>(&letter).map_err(|_| Ending::Malformed)?.body {
            Body::Nothing | Body::Courier(_) => batch.own.push(frame.into()),
            Body::Hop(Hop::Hello { challenge, .. }) => batch.hello = Some(challenge),
            Body::Hop(Hop::Mail { tag, from, packet }) => {
                let (tags, packets) = batch.carried.entry(from).or_default();
                tags.push(tag);
                packets.push(packet.into());
            }
            Body::Hop(Hop::Took { tag }) => {
                self.window.answered(tag.cast_signed());
                batch.replies_taken.push(tag.cast_signed());
            }
            Body::Hop(Hop::Refused { tag, .. }) => self.window.answered(tag.cast_signed()),
            Body::Hop(_) => return Err(Ending::Malformed),
        }
        Ok(())
    }

    async fn answer_hello(&mut self, challenge: u64) -> Result<(), Ending> {
        let package = key_package(self.app).await?;
        let last_resort = package.as_bytes();
        self.say(Hop::Hello { is_answer: true, challenge, carries: false, last_resort }).await
    }

    /// Returns what a device that is not bound is told. Replies to any other go through the database.
    async fn take_own(
        &mut self,
        arrival: Arrival,
        packets: Vec<Packet>,
    ) -> StoreResult<Vec<Packet>> {
        let (app, device) = (self.app, self.address);
        if packets.is_empty()
            || !take_in(app, device, arrival, packets.clone()).await?.contains(&Fate::NotBound)
        {
            return Ok(Vec::new());
        }
        let (server, package) = (app.courier.identity.clone(), key_package(app).await?);
        let put_off = move || Ok(unbound::put_off(&server, &package, device, &packets, arrival.at));
        off_the_runtime(put_off).await
    }

    /// Returns what the carrier is told of each packet.
    async fn take_carried(
        &mut self,
        arrival: Arrival,
        carried: BTreeMap<Address, (Vec<u64>, Vec<Packet>)>,
    ) -> StoreResult<Vec<Packet>> {
        let app = self.app;
        let taken = try_join_all(carried.into_iter().map(|(from, (tags, packets))| async move {
            take_in(app, from, arrival, packets).await.map(|fates| tags.into_iter().zip(fates))
        }));
        let answers = taken.await?.into_iter().flatten().map(|(tag, fate)| {
            self.has_mail_left |= fate == Fate::NoRoom;
            self.wrap(match fate {
                Fate::Taken | Fate::Unreadable => Hop::Took { tag },
                Fate::NoRoom | Fate::NotBound => Hop::Refused { tag, why: NotHeld::Unavailable },
            })
        });
        Ok(answers.collect())
    }

    async fn push_replies(&mut self) -> Result<(), Ending> {
        let (via, mut sent) = (self.address, Vec::new());
        while let Some(after) = self.window.room_after() {
            let next = self.app.store.lookup(move |sql| replies::next(sql, via, after)).await?;
            let Some(Reply { id, to, packet }) = next else { break };
            self.window.pushed(id, packet.len());
            if to == via {
                // If it is lost on the way, the device asks again when it next connects.
                self.window.answered(id);
                sent.push(id);
                self.socket.send(packet).await?;
            } else {
                let (tag, lifetime_s) = (id.cast_unsigned(), LIFETIME.as_secs() as u32);
                self.say(Hop::Deposit { tag, to, lifetime_s, packet: &packet }).await?;
            }
        }
        self.socket.flush().await?;
        self.remove_replies(sent).await
    }

    async fn remove_replies(&mut self, ids: Vec<i64>) -> Result<(), Ending> {
        if !ids.is_empty() {
            let via = self.address;
            let removed = self.app.store.write(move |sql| replies::remove(sql, via, &ids)).await?;
            self.app.metrics.carried.replies.inc_by(removed as u64);
        }
        Ok(())
    }

    async fn say(&mut self, hop: Hop<'_>) -> Result<(), Ending> {
        self.socket.send(self.wrap(hop)).await
    }

    fn wrap(&self, hop: Hop) -> Packet {
        self.envelope.wrap(&encode(&Letter { controls: Vec::new(), body: Body::Hop(hop) }))
    }
}

async fn next_frame(socket: &mut Socket) -> Result<Bytes, Ending> {
    loop {
        socket.flush().await?;
        if let Some(frame) = socket.receive().await? {
            return Ok(frame);
        }
    }
}
