//! The app's calls, and when each may be answered.

use std::mem;

use super::{Host, Reply};
use crate::{
    Error, Message, MessageId, PeerId, Result, SendError, StoreError, Timestamp,
    store::{Batch, BlobId, Draft},
};

/// Answers a caller, given why its commit failed if it did.
pub(super) type AfterCommit = Box<dyn FnOnce(&mut Host, Option<&StoreError>) + Send>;

impl Host {
    pub fn look<T: Send + 'static>(
        &mut self,
        look: impl FnOnce(&mut Self) -> Result<T> + Send + 'static,
        reply: Reply<T>,
    ) {
        self.awaiting_round.push(Box::new(|host| {
            reply.send(host.health.readable().map_err(Error::from).and_then(|()| look(host)));
        }));
    }

    /// Makes a change now, and answers once it is on disk.
    pub fn change<T: Send + 'static>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T>,
        reply: Reply<T>,
    ) {
        let answer = self.health.readable().map_err(Error::from).and_then(|()| change(self));
        self.awaiting_commit.push(Box::new(|_, failure| {
            reply.send(failure.map_or(answer, |error| Err(error.clone().into())));
        }));
    }

    pub fn send(
        &mut self,
        to: PeerId,
        messages: Vec<Message>,
        reply: Reply<Vec<Result<MessageId>>>,
    ) {
        self.apart_if_cramped(|host| {
            if let Err(error) = host.load(to) {
                return reply.send(Err(error));
            }
            let now = host.now();
            let queued = messages.into_iter().map(|message| host.offer(now, to, message));
            let queued: Vec<_> = queued.collect();
            host.awaiting_commit.push(Box::new(|host, failure| {
                let results =
                    queued.into_iter().map(|id| host.sent(id.map_err(Into::into), failure));
                reply.send(Ok(results.collect()));
            }));
        });
    }

    /// One step of a [`change`](Self::change), which is what waits for the commit.
    pub fn enqueue(&mut self, to: PeerId, message: Message) -> Result<MessageId> {
        self.load(to)?;
        let queued = self.offer(self.now(), to, message).map_err(Error::from);
        let reported = queued.clone();
        self.awaiting_commit.push(Box::new(|host, failure| drop(host.sent(reported, failure))));
        queued
    }

    /// The draft becomes a blob in the same step as a record comes to name it, so no sweep can come
    /// between the two.
    pub fn send_file(
        &mut self,
        to: PeerId,
        message: Message,
        (blob, draft): (BlobId, Box<dyn Draft>),
        reply: Reply<MessageId>,
    ) {
        self.apart_if_cramped(|host| {
            let queued = host.load(to).and_then(|()| {
                draft.publish()?;
                Ok(host.node.send(host.now(), to, message)?)
            });
            if queued.is_err() {
                host.store.commit(Batch { blob_deletes: vec![blob], ..Batch::default() }).ok();
            }
            host.awaiting_commit.push(Box::new(|host, failure| {
                reply.send(host.sent(queued, failure));
            }));
        });
    }

    pub(super) fn load(&mut self, peer: PeerId) -> Result<()> {
        self.health.readable()?;
        Ok(self.store.load_into(&mut self.node, peer)?)
    }

    pub(super) fn answer_callers(&mut self, failure: Option<&StoreError>) {
        mem::take(&mut self.awaiting_commit).into_iter().for_each(|answer| answer(self, failure));
    }

    fn offer(
        &mut self,
        now: Timestamp,
        to: PeerId,
        message: Message,
    ) -> Result<MessageId, SendError> {
        self.leaves.check_size(to, message.payload().len())?;
        self.node.send(now, to, message)
    }

    fn sent(
        &mut self,
        queued: Result<MessageId>,
        failure: Option<&StoreError>,
    ) -> Result<MessageId> {
        let result = queued.and_then(|id| self.if_stored(id, failure));
        if let Some(reporter) = &mut self.reporter {
            reporter.on_send(self.clock.now(), &result);
        }
        result
    }

    /// A commit that failed may have reached the disk all the same. The restored engine knows.
    fn if_stored(&self, id: MessageId, failure: Option<&StoreError>) -> Result<MessageId> {
        match failure {
            Some(error) if self.health.readable().is_err() => Err(Error::InDoubt(error.clone())),
            Some(error) if self.node.status(id).is_none() => Err(error.clone().into()),
            _ => Ok(id),
        }
    }

    /// While commits are failing, a send gets one to itself. Otherwise an app that kept sending to
    /// a full disk would undo, each time, the acknowledgements that would have made room.
    pub(super) fn apart_if_cramped(&mut self, send: impl FnOnce(&mut Self)) {
        if self.health.is_cramped() {
            self.flush();
            send(self);
            self.flush();
        } else {
            send(self);
        }
    }
}
