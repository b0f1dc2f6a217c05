//! A device that has logged in.

use std::{convert::Infallible, sync::Arc};

use axum::body::Bytes;
use reprise_node::hop::Hop;
use reprise_seal::Address;
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use super::{
    batch::{Answer, Batch},
    ending::Ending,
    pace::Pace,
    queries::{key_packages, mail},
    socket::Socket,
    window::Window,
};
use crate::{StoreError, app::App, http::Peer, store::Bell};

/// As [`Pace`] counts: 64 short frames, or 16 of a file's chunks.
const BATCH_KIB: usize = 256;

pub(super) struct Session<'a> {
    app: &'a Arc<App>,
    socket: &'a mut Socket,
    device: Address,
    peer: Peer,
    window: Window,
    /// How many one-time key packages the device was last told that it has here.
    told_stock: Option<u32>,
}

impl<'a> Session<'a> {
    pub fn new(app: &'a Arc<App>, socket: &'a mut Socket, device: Address, peer: Peer) -> Self {
        let window = Window::default();
        Self { app, socket, device, peer, window, told_stock: None }
    }

    pub async fn run(&mut self) -> Result<Infallible, Ending> {
        let mut doorbell = self.app.store.doorbells().listen(Bell::Mail(self.device.to_bytes()));
        let interval = self.app.config.relay.ping_interval;
        let mut pings = interval_at(Instant::now() + interval, interval);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            self.tell_of_lower_stock().await?;
            self.push_mail().await?;
            self.socket.flush().await?;
            tokio::select! {
                // Boxed, so that an idle connection does not carry the room for it.
                first = self.socket.receive() => Box::pin(self.serve_batch(first?)).await?,
                () = doorbell.rung() => {}
                _ = pings.tick() => self.ping().await?,
            }
        }
    }

    /// Serves `first`, and whatever has already arrived behind it.
    async fn serve_batch(&mut self, first: Option<Bytes>) -> Result<(), Ending> {
        let relay = &self.app.relay;
        let turn = relay.turns.acquire().await;
        let (mut batch, mut kib) = (Batch::new(self.app.clone(), self.device), 0);
        let gathered = self.gather(first, &mut batch, &mut kib);
        let (answers, stored) = batch.commit().await;
        drop(turn);

        for answer in answers {
            self.answer(answer).await?;
        }
        stored?;
        let flushed = self.socket.flush().await;
        relay.pace.pay(self.device, self.peer, kib).await;
        gathered.and(flushed)
    }

    fn gather(
        &mut self,
        mut next: Option<Bytes>,
        batch: &mut Batch,
        kib: &mut usize,
    ) -> Result<(), Ending> {
        loop {
            *kib += Pace::cost(next.as_ref().map_or(0, Bytes::len));
            if let Some(frame) = next {
                let hop = Hop::decode(&frame).map_err(|_| Ending::Malformed)?;
                if let Hop::Took { tag } | Hop::Refused { tag, .. } = hop {
                    self.window.answered(tag.cast_signed());
                }
                batch.add(hop)?;
            }
            if *kib >= BATCH_KIB {
                return Ok(());
            }
            let Some(arrived) = self.socket.arrived() else {
                return Ok(());
            };
            next = arrived?;
        }
    }

    async fn answer(&mut self, answer: Answer) -> Result<(), Ending> {
        match &answer {
            Answer::Stock(stock) => self.told_stock = Some(stock.one_time),
            Answer::Deposit { fate, .. } => self.app.metrics.relay.count_deposit(*fate),
            Answer::Claimed { .. } => {}
        }
        self.socket.send(answer.encode()).await
    }

    async fn tell_of_lower_stock(&mut self) -> Result<(), Ending> {
        let (device, now) = (self.device.to_bytes(), self.app.config.clock.now());
        let stock =
            self.app.store.lookup(move |sql| key_packages::stock(sql, &device, now)).await?;
        if self.told_stock.is_none_or(|told| stock.one_time < told) {
            self.answer(Answer::Stock(stock)).await?;
        }
        Ok(())
    }

    async fn push_mail(&mut self) -> Result<(), Ending> {
        let device = self.device.to_bytes();
        while let Some(after) = self.window.room_after() {
            let now = self.app.config.clock.now();
            let next =
                self.app.store.lookup(move |sql| mail::next(sql, &device, after, now)).await?;
            let Some(mail::Mail { id, sender, packet }) = next else { break };
            let from = Address::from_bytes(sender).map_err(StoreError::new)?;
            let frame = Hop::Mail { tag: id.cast_unsigned(), from, packet: &packet }.encode();
            // Closing instead would let one large packet shut its recipient out of the relay.
            if !self.socket.meter().admits(frame.len()) {
                self.window.postpone(id, frame.len());
                continue;
            }
            self.window.pushed(id, packet.len());
            drop(packet);
            self.socket.send(frame).await?;
        }
        Ok(())
    }

    async fn ping(&mut self) -> Result<(), Ending> {
        self.socket.ping().await?;
        self.window.resume_if(|length| self.socket.meter().admits(length));
        Ok(())
    }
}
