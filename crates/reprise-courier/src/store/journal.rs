use super::{Batch, Subject};
use crate::{FULL, MessageId, collections::QueueSet};

/// What has changed since the last batch. It names records and holds no copy of them, so however
/// often one changes it is written once, as it then stands.
#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// Each on its own is mostly noted in order.
    outgoing: QueueSet<MessageId>,
    incoming: QueueSet<MessageId>,
    others: QueueSet<Subject>,
    /// The next batch, but for its records.
    pub batch: Batch,
}

impl Journal {
    #[inline]
    pub fn note(&mut self, subject: Subject) {
        match subject {
            Subject::Outgoing(id) if FULL => self.outgoing.insert(id),
            Subject::Incoming(id) if FULL => self.incoming.insert(id),
            _ => self.others.insert(subject),
        };
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0 && self.batch.set_aside.is_empty() && self.batch.blob_deletes.is_empty()
    }

    /// Takes out one of the subjects.
    pub fn pop(&mut self) -> Option<Subject> {
        if FULL && let Some(id) = self.outgoing.pop_first() {
            return Some(Subject::Outgoing(id));
        }
        if FULL && let Some(id) = self.incoming.pop_first() {
            return Some(Subject::Incoming(id));
        }
        self.others.pop_first()
    }

    pub fn len(&self) -> usize {
        self.outgoing.len() + self.incoming.len() + self.others.len()
    }
}
