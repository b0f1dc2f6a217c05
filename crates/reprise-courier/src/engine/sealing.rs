//! For a layer that encrypts messages, or leaves them with a relay. It can add its own records to
//! any batch, so that its keys and the message change together.

use alloc::vec::Vec;

use super::{Courier, send::within};
use crate::{
    MessageId, SendError,
    outbox::{Phase, Queue, Record, Sealing},
    store::Subject,
};

impl Courier {
    /// The messages that [wait to be sealed](crate::Message::needs_sealing), with their payloads.
    pub fn unsealed(&self) -> impl Iterator<Item = (MessageId, &[u8])> {
        let (outbox, index) = (&self.state.outbox, self.state.outbox.index());
        let ids =
            index.peers().flat_map(|peer| outbox.queued(peer, Queue::Unsealed..=Queue::Unsealed));
        ids.filter_map(|id| Some((id, &outbox.get(id)?.payload[..])))
    }

    /// Gives the bytes that every attempt at a message will send. `Ok(false)` if it is not waiting
    /// for them.
    pub fn seal(&mut self, id: MessageId, sealed: Vec<u8>) -> Result<bool, SendError> {
        within(sealed.len() as u64, self.max_payload_bytes() as u64)?;
        let waiting = |record: &Record| record.sealing == Sealing::Wanted;
        Ok(self.restage(id, waiting, |record| record.sealing = Sealing::Sealed(sealed)))
    }

    /// Drops a message's sealed bytes, because the receiver cannot open them. It waits to be sealed
    /// again, with the lifetime that it has left. False if it has none.
    pub fn unseal(&mut self, id: MessageId) -> bool {
        let sealed = |record: &Record| matches!(record.sealing, Sealing::Sealed(_));
        self.restage(id, sealed, |record| {
            (record.sealing, record.in_custody) = (Sealing::Wanted, false)
        })
    }

    /// Says whether a relay holds a message. While one does, no attempt is made or used up; the
    /// message still settles by its ACK, and still expires. False if it has not left this device.
    pub fn set_in_custody(&mut self, id: MessageId, in_custody: bool) -> bool {
        self.restage(id, |record| record.left_device, |record| record.in_custody = in_custody)
    }

    fn restage(
        &mut self,
        id: MessageId,
        applies: impl FnOnce(&Record) -> bool,
        change: impl FnOnce(&mut Record),
    ) -> bool {
        let applies = self.state.outbox.get(id).is_some_and(applies);
        if applies {
            self.state.outbox.update(id, |record| {
                change(record);
                record.phase = Phase::Due;
            });
            self.state.journal.note(Subject::Outgoing(id));
            self.state.to_dispatch.insert(id.peer);
        }
        applies
    }
}
