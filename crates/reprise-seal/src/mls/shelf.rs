//! Where the library puts one group's state, so that the caller can store it with everything else.

use alloc::{collections::VecDeque, sync::Arc, vec::Vec};
use core::{convert::Infallible, fmt, time::Duration};

use mls_rs_core::group::{EpochRecord, GroupState, GroupStateStorage};
use serde::{Deserialize, Serialize};
use spin::Mutex;
use zeroize::{Zeroize, Zeroizing};

use crate::Time;

/// How long the keys of past epochs are kept, with the keys of their skipped messages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Retention {
    /// From the end of the epoch: as long as a message of it can live.
    pub age: Duration,
    /// The most epochs.
    pub epochs: usize,
}

/// A group as it is stored. It holds secrets.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SavedGroup {
    #[serde(with = "serde_bytes")]
    pub(super) id: Vec<u8>,
    #[serde(with = "serde_bytes")]
    state: Vec<u8>,
    past: VecDeque<PastEpoch>,
    /// When the present epoch began, here.
    pub(super) since: Time,
}

#[derive(Clone, Serialize, Deserialize)]
struct PastEpoch {
    number: u64,
    ended: Time,
    #[serde(with = "serde_bytes")]
    keys: Vec<u8>,
}

impl SavedGroup {
    /// Its size, which grows by about 50 bytes with each message that is skipped.
    pub fn bytes(&self) -> usize {
        self.state.len() + self.past.iter().map(|epoch| epoch.keys.len()).sum::<usize>()
    }

    /// Returns whether any was.
    pub(super) fn forget_old_epochs(&mut self, now: Time, keep: Retention) -> bool {
        let too_old = self.past.iter().take_while(|epoch| now.since(epoch.ended) > keep.age);
        let forgotten = too_old.count().max(self.past.len().saturating_sub(keep.epochs));
        self.past.drain(..forgotten);
        forgotten > 0
    }
}

impl Drop for SavedGroup {
    fn drop(&mut self) {
        self.state.zeroize();
    }
}

impl Drop for PastEpoch {
    fn drop(&mut self) {
        self.keys.zeroize();
    }
}

impl fmt::Debug for SavedGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedGroup").field("id", &self.id).finish_non_exhaustive()
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Shelf(pub Arc<Mutex<SavedGroup>>);

impl GroupStateStorage for Shelf {
    type Error = Infallible;

    fn state(&self, _: &[u8]) -> Result<Option<Zeroizing<Vec<u8>>>, Infallible> {
        Ok(Some(self.0.lock().state.clone().into()))
    }

    fn epoch(&self, _: &[u8], number: u64) -> Result<Option<Zeroizing<Vec<u8>>>, Infallible> {
        let saved = self.0.lock();
        let epoch = saved.past.iter().find(|epoch| epoch.number == number);
        Ok(epoch.map(|epoch| epoch.keys.clone().into()))
    }

    fn write(
        &mut self,
        state: GroupState,
        ended: Vec<EpochRecord>,
        changed: Vec<EpochRecord>,
    ) -> Result<(), Infallible> {
        let saved = &mut *self.0.lock();
        saved.state.zeroize();
        (saved.id, saved.state) = (state.id, state.data.to_vec());
        let past =
            |EpochRecord { id, data }, ended| PastEpoch { number: id, ended, keys: data.to_vec() };
        saved.past.extend(ended.into_iter().map(|record| past(record, saved.since)));
        for record in changed {
            if let Some(epoch) = saved.past.iter_mut().find(|epoch| epoch.number == record.id) {
                *epoch = past(record, epoch.ended);
            }
        }
        Ok(())
    }

    fn max_epoch_id(&self, _: &[u8]) -> Result<Option<u64>, Infallible> {
        Ok(self.0.lock().past.back().map(|epoch| epoch.number))
    }
}
