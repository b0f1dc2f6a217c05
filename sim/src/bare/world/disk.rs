//! Commits: slow, failed, or cut short at any write.

use anyhow::{Context, Result};
use reprise_courier::{
    Input,
    store::{Batch, MemoryStore, Store},
};

use super::{Event, World};
use crate::bare::fault::Fault;

#[derive(Default)]
pub struct Disk {
    pub writing: Option<Batch>,
    /// While it is, a batch fails unless it frees as much as it takes.
    pub full: bool,
    /// A host waits after a failure, or the same batch would fail for ever at one instant.
    just_failed: bool,
}

/// How much of a batch reached the disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Written {
    Nothing,
    SomeBlobs,
    Records,
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Ending {
    Committed,
    Failed,
    Crashed,
}

const MISHAPS: [(Fault, Written, Ending); 6] = [
    (Fault::CommitFailed, Written::SomeBlobs, Ending::Failed),
    (Fault::CommitFailedButLanded, Written::Records, Ending::Failed),
    (Fault::CrashBeforeWrite, Written::Nothing, Ending::Crashed),
    (Fault::CrashAfterBlobs, Written::SomeBlobs, Ending::Crashed),
    (Fault::CrashAfterRecords, Written::Records, Ending::Crashed),
    (Fault::CrashBeforeHearing, Written::All, Ending::Crashed),
];

impl World {
    pub(super) fn begin_commit(&mut self, node: usize, batch: Batch) {
        self.model.commit_began(node);
        self.nodes[node].disk.writing = Some(batch);
        let slow = self.nodes[node].disk.just_failed || self.dice.strikes(Fault::SlowCommit);
        let after = if slow { self.up_to(1) } else { 0 };
        self.agenda.add(after, node, Event::DiskDone);
    }

    pub(super) fn finish_commit(&mut self, node: usize) -> Result<()> {
        let batch = self.nodes[node].disk.writing.take().context("no commit is under way")?;
        let (written, ending) = self.fate(node, &batch);
        trace!(self, node, "    wrote {written:?}, and {ending:?}");
        self.write(node, batch, written)?;
        self.nodes[node].disk.just_failed = ending == Ending::Failed;
        match ending {
            Ending::Committed => {
                self.nodes[node].handle(Input::Committed);
                self.check_what_the_app_sees(node)?;
            }
            Ending::Failed => {
                self.model.roll_back(node, &mut self.dice.tally);
                self.nodes[node].app.doubt_reservations();
                self.nodes[node].handle(Input::CommitFailed);
                self.restore(node)?;
            }
            Ending::Crashed => self.crash(node),
        }
        Ok(())
    }

    fn fate(&mut self, node: usize, batch: &Batch) -> (Written, Ending) {
        if self.nodes[node].disk.full && grows(&self.nodes[node].store, batch) {
            return (Written::SomeBlobs, Ending::Failed);
        }
        let mut possible = MISHAPS.into_iter().filter(|&(fault, ..)| {
            fault != Fault::CrashAfterBlobs || !batch.blob_writes.is_empty()
        });
        let mishap = possible.find(|&(fault, ..)| self.dice.strikes(fault));
        mishap.map_or((Written::All, Ending::Committed), |(_, written, ending)| (written, ending))
    }

    fn write(&mut self, node: usize, mut batch: Batch, written: Written) -> Result<()> {
        if written < Written::All {
            batch.blob_deletes.truncate(self.dice.rng.usize(..=batch.blob_deletes.len()));
        }
        if written < Written::Records {
            let most = if written == Written::Nothing { 0 } else { batch.blob_writes.len() };
            batch.blob_writes.truncate(self.dice.rng.usize(..=most));
            batch = Batch { blob_writes: batch.blob_writes, ..Batch::default() };
        } else {
            self.model.commit_landed(node)?;
        }
        Ok(self.nodes[node].store.commit(batch)?)
    }
}

fn grows(store: &MemoryStore, batch: &Batch) -> bool {
    let records = batch.records.iter();
    let taken = records.clone().filter_map(|(_, record)| record.as_ref());
    let taken = taken.chain(batch.blob_writes.iter().map(|write| &write.bytes));
    let freed = records.filter_map(|(key, _)| store.records.get(key));
    let freed = freed.chain(batch.blob_deletes.iter().filter_map(|blob| store.blobs.get(blob)));
    taken.map(Vec::len).sum::<usize>() > freed.map(Vec::len).sum()
}
