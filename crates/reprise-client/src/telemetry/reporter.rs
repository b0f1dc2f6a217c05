//! What a [`Client`] tells its telemetry.

use std::collections::{BTreeMap, BTreeSet};

use reprise_courier::Notice::Deferred;
use reprise_node::{Node, Notice as News};

use super::{
    Queue, Schema, Telemetry,
    reasons::{self, Delivered, Ended, LinkChange, QUEUES, Reason, StoreFault},
};
use crate::{Client, Error, MessageId, Notice, Outcome, Result, Timestamp};

impl Client {
    /// The events that a client reports. An app adds its own, opens a [`Telemetry`] with them, and
    /// puts that in the client's [`Config`](crate::Config::telemetry).
    pub fn telemetry_schema() -> Schema {
        reasons::schema().expect("our names are valid and distinct")
    }
}

/// Follows messages from their send to their terminal event.
pub(crate) struct Reporter {
    telemetry: Telemetry,
    queues: Vec<Queue>,
    /// `None` while telemetry is off, when following would cost each commit a walk for nothing.
    following: Option<Following>,
}

struct Following {
    since: Timestamp,
    /// Of the messages that are in the outbox.
    sent_at: BTreeMap<MessageId, Timestamp>,
    /// The terminal events that are counted, and wait to be confirmed.
    counted: BTreeSet<MessageId>,
}

impl Reporter {
    pub fn new(telemetry: Telemetry, node: &Node, now: Timestamp) -> Result<Self> {
        let schema = telemetry.schema();
        let queues = QUEUES.into_iter().map(|name| schema.queue(name)).collect::<Result<_, _>>();
        let is_whole = schema.includes(&Client::telemetry_schema());
        let queues = queues.ok().filter(|_| is_whole).ok_or(Error::TelemetrySchema)?;
        let mut reporter = Self { telemetry, queues, following: None };
        reporter.follow_if_on(now, node);
        Ok(reporter)
    }

    /// Comes before each commit, so that the endings in the first one after a turning on are new.
    pub fn follow_if_on(&mut self, now: Timestamp, node: &Node) {
        if !self.telemetry.is_on() {
            self.following = None;
        } else if self.following.is_none() {
            // These were counted by an earlier start, or ended while it was off.
            let counted = node.settled().map(|event| event.id).collect();
            self.following = Some(Following { since: now, sent_at: BTreeMap::new(), counted });
        }
    }

    pub fn on_send(&mut self, now: Timestamp, result: &Result<MessageId>) {
        match (result, &mut self.following) {
            // A send under a key that is in use gets the earlier message's id.
            (Ok(id), Some(following)) if !following.counted.contains(id) => {
                following.sent_at.entry(*id).or_insert(now);
            }
            (Err(Error::Refused(why)), _) => self.telemetry.report(why, 0),
            _ => {}
        }
    }

    /// For what the app is not told. The rest is counted as it is posted.
    pub fn on_news(&self, news: &News) {
        if let News::Courier(Deferred { why, .. }) = news {
            self.telemetry.report(why, 0);
        }
    }

    /// Only what is on disk is counted, so an ending that a failed commit undoes is not.
    pub fn on_committed(&mut self, now: Timestamp, node: &Node) {
        let Some(following) = &mut self.following else { return };
        let before = std::mem::take(&mut following.counted);
        for event in node.settled() {
            following.counted.insert(event.id);
            if !before.contains(&event.id) {
                following.on_settled(&self.telemetry, now, event.id, &event.outcome);
            }
        }
        let (stats, courier) = (node.stats(), node.stats().courier);
        let used = [
            courier.outbox,
            courier.media_outbox,
            courier.inbox,
            courier.media_inbox,
            stats.carrying,
        ];
        for (&queue, used) in self.queues.iter().zip(used).filter(|(_, used)| used.count > 0) {
            self.telemetry.depth(queue, used.count.try_into().unwrap_or(u32::MAX));
        }
    }
}

impl Following {
    fn on_settled(
        &mut self,
        telemetry: &Telemetry,
        now: Timestamp,
        id: MessageId,
        outcome: &Outcome,
    ) {
        let (how, since) = match self.sent_at.remove(&id) {
            Some(sent) => (Delivered::Timed, sent),
            None => (Delivered::Resumed, self.since),
        };
        let millis = now.0.saturating_sub(since.0).try_into().unwrap_or(u32::MAX);
        match outcome {
            Outcome::Delivered { .. } => telemetry.report(&how, millis),
            Outcome::Rejected { .. } => telemetry.report(&Ended::Rejected, millis),
            Outcome::Sent => telemetry.report(&Ended::SentWithoutAck, millis),
            Outcome::Failed { reason, .. } => telemetry.report(reason, millis),
        }
    }
}

impl Telemetry {
    pub(crate) fn report_notice(&self, notice: &Notice) {
        match notice {
            Notice::Held { by, .. } => self.report(by, 0),
            Notice::NotHeld { why, .. } => self.report(why, 0),
            Notice::Refused { why, .. } => self.report(why, 0),
            Notice::Carrying(what) => self.report(what, 0),
            Notice::Corrupt(_) => self.report(&StoreFault::Corrupt, 0),
            Notice::StoreFailed(_) => self.report(&StoreFault::Failed, 0),
            Notice::Reachable { reachable: true, .. } => self.report(&LinkChange::PeerUp, 0),
            Notice::Reachable { reachable: false, .. } => self.report(&LinkChange::PeerDown, 0),
            Notice::LinkFailed { .. } | Notice::Rebuffed { .. } => {
                self.report(&LinkChange::PeerFailed, 0)
            }
            Notice::RelayReady { .. } => self.report(&LinkChange::RelayReady, 0),
            Notice::RelayFailed { .. } => self.report(&LinkChange::RelayFailed, 0),
            Notice::Sending { .. }
            | Notice::Receiving { .. }
            | Notice::GroupChanged(_)
            | Notice::ServerReady { .. }
            | Notice::Paired(_) => {}
        }
    }

    /// A client starts only with a schema that has every one of its names.
    fn report<R: Reason>(&self, reason: &R, value: u32) {
        self.emit_named(R::KIND, reason.name(), value).ok();
    }
}
