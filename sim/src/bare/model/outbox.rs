//! What a sender may hold, and what it may send.

use anyhow::{Error, Result, bail, ensure};
use reprise_courier::{Capacity, Courier, MessageId, Pending};

use super::{Call, History, Model};
use crate::clock::Clock;

impl Model {
    pub fn check_transmit(&mut self, node: usize, id: MessageId) -> Result<()> {
        let history = self.accounts[node].history(id)?;
        ensure!(history.on_disk, "{id:?} went out before it was on disk");
        ensure!(history.outcome.is_none() && !history.cancelled, "{id:?} went out once settled");
        let Some(payload) = &history.wire_payload else { bail!("{id:?} went out unsealed") };
        if history.sent_as.last() != Some(payload) {
            history.sent_as.push(payload.clone());
        }
        history.packets += 1;
        Ok(())
    }

    pub fn check_outbox(&mut self, node: usize, courier: &Courier, clock: Clock) -> Result<()> {
        courier.audit().map_err(Error::msg)?;
        let account = &mut self.accounts[node];
        let (mut messages, mut files) = (Capacity::default(), Capacity::default());
        for pending in courier.outbox() {
            let history = account.history(pending.id)?;
            check_pending(pending, history, clock)?;
            let letter = &history.letter;
            let used = if letter.is_file() { &mut files } else { &mut messages };
            used.count += 1;
            used.bytes += letter.payload.len() as u64 + letter.file_size();
        }

        let (stats, config, pending) =
            (courier.stats(), &account.config, messages.count + files.count);
        ensure!(config.outbox.holds(messages), "the outbox is over its cap: {messages:?}");
        ensure!(
            config.outbox.holds(stats.outbox),
            "reserved room is over the cap: {:?}",
            stats.outbox
        );
        ensure!(config.media_outbox.holds(files), "the media outbox is over its cap: {files:?}");
        ensure!(stats.scheduled == pending, "{} are scheduled, of {pending}", stats.scheduled);

        // What was queued while there was room for events may still become one.
        let most_events = config.max_events + config.outbox.count + config.media_outbox.count;
        ensure!(stats.events <= most_events, "{} events are waiting", stats.events);
        let confirmed = account.staged_count(|call| *call == Call::ConfirmEvent);
        let (held, owed) = (pending + stats.events, account.unsettled.len() + account.events.len());
        ensure!(held + confirmed == owed, "it has {held} records and events, of {owed}");
        Ok(())
    }
}

fn check_pending(pending: Pending, history: &History, clock: Clock) -> Result<()> {
    let Pending { id, attempts, may_have_arrived, expires_at, .. } = pending;
    ensure!(history.outcome.is_none(), "{id:?} settled, and is in the outbox again");
    ensure!(may_have_arrived || history.packets == 0, "{id:?} has forgotten that it left");
    ensure!(attempts <= history.packets, "{id:?} used up an attempt that it never made");
    if clock.set_back_by == history.sent_at.set_back_by {
        let due = history.sent_at.now().0 + history.lifetime;
        // A step forward may have been taken for the mending of an earlier step back.
        let allowed = due..=due + clock.set_back_by;
        ensure!(
            allowed.contains(&expires_at.0),
            "{id:?} expires at {expires_at:?}, not {allowed:?}"
        );
    }
    Ok(())
}
