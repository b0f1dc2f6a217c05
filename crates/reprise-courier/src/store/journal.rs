use alloc::vec::Vec;
use core::mem;

use super::{Batch, Subject};
use crate::FULL;

/// What has changed since the last batch. It names records and holds no copy of them, so however
/// often one changes it is written once, as it then stands.
#[derive(Debug, Default)]
pub(crate) struct Journal {
    changed: Vec<Subject>,
    /// The last counter or window that was noted. Every message of a stream changes the same one.
    last_shared: Option<Subject>,
    /// The next batch, but for its records.
    pub batch: Batch,
}

impl Journal {
    pub fn note(&mut self, subject: Subject) {
        let shared = matches!(subject, Subject::Counter(..) | Subject::Window(..));
        if !FULL {
            // A small build has few notes, and keeps them in order so that it needs no sort.
            let at = self.changed.iter().take_while(|&&other| other < subject).count();
            self.changed.insert(at, subject);
        } else if !shared || self.last_shared.replace(subject) != Some(subject) {
            self.changed.push(subject);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.changed.is_empty()
            && self.batch.set_aside.is_empty()
            && self.batch.blob_deletes.is_empty()
    }

    pub fn take(&mut self) -> (Vec<Subject>, Batch) {
        let Self { mut changed, batch, .. } = mem::take(self);
        // The notes come in a few ascending runs, which the stable sort only has to merge.
        if FULL {
            changed.sort();
        }
        changed.dedup();
        (changed, batch)
    }
}
